//! A corpus that is grown to a given number of sections, and a tenth of it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use kbdb::operations::Compact;

use super::engine;
use crate::Options;
use crate::contenders::{Kbdb, new_folder};
use crate::process::peak_bytes;
use crate::race::time;
use crate::sections::Section;
use crate::table::{self, Figure};

const SECTIONS_PER_FILE: usize = 20;
const PARAGRAPHS: std::ops::RangeInclusive<usize> = 1..=3;
/// Three of them stay below the size at which kbdb cuts a section.
const PARAGRAPH_BYTES: usize = 1_000;

pub fn measure(options: &Options, pool: &[Section], scratch: &Path) -> Result<()> {
    let sections = recombine(pool, options.sections, options.seed)?;
    let bytes: usize = sections.iter().map(|it| it.heading.len() + it.prose.len()).sum();
    let text = Figure::Bytes(bytes as u64).text();
    println!("\n### Recombined\n\n{} sections, {text} of text.", sections.len());

    let (_, tenth) = follow(&sections[..sections.len().div_ceil(10)], scratch)?;
    let (kbdb, all) = follow(&sections, scratch)?;
    table::header(&["Growth", "A tenth", "All"]);
    let rows = ["`follow`", "Merging after that", "The daemon's peak memory", "Index on disk"];
    for (work, (tenth, all)) in rows.into_iter().zip(tenth.into_iter().zip(all)) {
        table::line(&[work, &tenth.text(), &all.text()]);
    }
    engine::measure(options, &kbdb, &sections, scratch)
}

/// Each section gets the heading of one in the pool, and the paragraphs of others.
fn recombine(pool: &[Section], count: usize, seed: u64) -> Result<Vec<Section>> {
    // Other lines could start a heading or a block of code, and the sections would differ.
    let is_prose = |text: &&str| {
        (1..=PARAGRAPH_BYTES).contains(&text.len())
            && text.lines().all(|line| line.starts_with(char::is_alphabetic))
    };
    let headings: Vec<_> = pool.iter().map(|it| it.heading.as_str()).filter(is_prose).collect();
    let paragraphs = pool.iter().flat_map(|it| it.prose.split("\n\n")).map(str::trim);
    let paragraphs: Vec<_> = paragraphs.filter(is_prose).collect();
    let mut rng = Rng::with_seed(seed);
    let section = |number: usize| {
        let prose = (0..rng.usize(PARAGRAPHS)).map(|_| rng.choice(&paragraphs).copied());
        Some(Section {
            source: format!("{}.md", number / SECTIONS_PER_FILE),
            prose: prose.collect::<Option<Vec<_>>>()?.join("\n\n"),
            heading: rng.choice(&headings)?.to_string(),
        })
    };
    (0..count).map(section).collect::<Option<_>>().context("the corpora hold no plain prose")
}

fn follow(sections: &[Section], scratch: &Path) -> Result<(Kbdb, [Figure; 4])> {
    let folder = new_folder(scratch)?.join("corpus");
    fs::create_dir(&folder)?;
    for file in sections.chunk_by(|a, b| a.source == b.source) {
        let text = file.iter().map(|it| format!("## {}\n\n{}\n\n", it.heading, it.prose));
        fs::write(folder.join(&file[0].source), text.collect::<String>())?;
    }
    let kbdb = Kbdb::new(scratch)?;
    let following = kbdb.take_in("follow", &folder)?;
    let merging = time(|| Ok(kbdb.database.run(&Compact {})?))?;
    let status = kbdb.database.run(&Compact {})?;
    ensure!(status.sections as usize == sections.len(), "kbdb made {} sections", status.sections);
    let [peak, index] = [peak_bytes(kbdb.daemon()?)?, status.index_bytes].map(Figure::Bytes);
    kbdb.stop()?;
    Ok((kbdb, [following.into(), merging.into(), peak, index]))
}
