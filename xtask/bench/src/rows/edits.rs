//! One edited file until it is searchable, in a corpus and in a tenth of it.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use kbdb::operations::Compact;

use crate::contenders::Kbdb;
use crate::corpus::Corpus;
use crate::race::{Contender, race, timed};
use crate::table;

const ROUNDS: usize = 5;
const FILES: usize = 20;

pub fn measure(corpus: &Corpus, files: &[&Path], scratch: &Path) -> Result<()> {
    let tenth: Vec<_> = files.iter().copied().step_by(10).collect();
    let edited: Vec<_> = tenth.iter().copied().step_by(tenth.len().div_ceil(FILES)).collect();
    let contenders = [editor(corpus, files, scratch)?, editor(corpus, &tenth, scratch)?];
    let times = race(ROUNDS, &edited, contenders)?;
    table::compare("One edited file until searchable, beside a tenth", times[0], Some(times[1]));
    Ok(())
}

/// Follows a copy of some files. It then adds a new word to one, and searches for that.
fn editor<'a>(corpus: &Corpus, files: &[&Path], scratch: &Path) -> Result<Contender<'a, &'a Path>> {
    let copy = corpus.copy(files, scratch)?;
    let (kbdb, _) = Kbdb::holding("follow", &copy, scratch)?;
    kbdb.database.run(&Compact {})?;
    let mut edits = 0;
    Ok(timed(move |file: &&Path| {
        edits += 1;
        let word = format!("edited{edits}");
        writeln!(File::options().append(true).open(copy.join(file))?, "\n{word}")?;
        let found = kbdb.database.run(&Kbdb::request(&format!("\"{word}\"")))?;
        ensure!(found.total == 1, "the edit of {} is not searchable", file.display());
        Ok(())
    }))
}
