//! Embedding a corpus, and searching it by meaning, beside the same search by words.

use std::path::Path;

use anyhow::{Result, ensure};
use kbdb::operations::{Compact, Embed, Mode, Search};

use crate::contenders::{Kbdb, new_folder};
use crate::process::{self, resident_bytes};
use crate::race::{race, time, timed};
use crate::table::{self, Figure};

const ROUNDS: usize = 3;

pub fn measure(model: &Path, corpus: &Path, queries: &[String], scratch: &Path) -> Result<()> {
    // A model serves every database of a cache, so it gets one of its own.
    let (kbdb, _) = Kbdb::holding("follow", corpus, &new_folder(scratch)?)?;
    kbdb.database.run(&Compact {})?;
    process::output(kbdb.command().args(["model", "install"]).arg(model.canonicalize()?))?;
    table::comparison("Questions, with a model", "by words");
    table::compare("Embedding", time(|| Ok(Embed::wait(&kbdb.database, &|_| {})?))?, None);

    let kbdb = &kbdb;
    let search = |mode, query: &String| {
        let found = kbdb.database.run(&Search { mode: Some(mode), ..Kbdb::request(query) })?;
        ensure!(found.total > 0 && found.embedded.is_none(), "{query:?} was not searched in full");
        Ok(())
    };
    let modes = [Mode::Hybrid, Mode::Lexical];
    let first = |mode| kbdb.stop().and_then(|()| time(|| search(mode, &queries[0])));
    table::compare("Search, no daemon running", first(modes[0])?, Some(first(modes[1])?));
    let times = race(ROUNDS, queries, modes.map(|mode| timed(move |query| search(mode, query))))?;
    table::compare("Search over the socket", times[0], Some(times[1]));
    let memory = Figure::Bytes(resident_bytes(&[kbdb.daemon()?])?);
    table::compare("Memory of the daemon after that", memory, None);
    Ok(())
}
