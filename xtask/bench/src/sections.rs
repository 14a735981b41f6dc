//! Reads the sections of a learned corpus from its records, so that tantivy gets the very same ones.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

pub struct Section {
    pub source: String,
    pub heading: String,
    pub prose: String,
}

#[derive(Deserialize)]
struct Revision {
    title: String,
    path: String,
    sections: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    kbid: String,
    #[serde(default)]
    headings: Vec<String>,
    #[serde(default)]
    heading_lines: usize,
}

/// `database` is a `.kbdb` folder in which each document has one revision.
pub fn read(database: &Path) -> Result<Vec<Section>> {
    let mut revisions: Vec<Revision> = Vec::new();
    for shard in database.join("documents").read_dir()? {
        for file in shard?.path().read_dir()? {
            revisions.push(toml_edit::de::from_slice(&fs::read(file?.path())?)?);
        }
    }
    revisions.sort_by(|a, b| a.path.cmp(&b.path));
    let mut sections = Vec::new();
    for Revision { title, path, sections: places } in revisions {
        for Place { kbid, mut headings, heading_lines } in places {
            let file = database.join(format!("sections/{}/{kbid}.sec", &kbid[..2]));
            let record = fs::read_to_string(file)?;
            let (_, body) = record.split_once("\n---\n").context("a section has no header")?;
            sections.push(Section {
                source: path.clone(),
                heading: headings.pop().unwrap_or_else(|| title.clone()),
                prose: body.split_inclusive('\n').skip(heading_lines).collect(),
            });
        }
    }
    Ok(sections)
}

/// The files that these sections are from, relative to their corpus.
pub fn files(sections: &[Section]) -> Vec<&Path> {
    let firsts = sections.chunk_by(|a, b| a.source == b.source).map(|file| &file[0].source);
    // A source starts with the name of its folder.
    firsts.filter_map(|source| Some(Path::new(source.split_once('/')?.1))).collect()
}
