//! SQLite's FTS5 on disk, with a row for each section.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::sections::{self, Section};

/// It reads the files of `corpus`, as any indexer must, but gets their sections without splitting
/// them. It stores those in one transaction.
pub fn index_with_fts5(corpus: &Path, sections: &[Section], folder: &Path) -> Result<()> {
    for file in sections::files(sections) {
        fs::read(corpus.join(file))?;
    }
    let mut connection = Connection::open(folder.join("index.sqlite"))?;
    let transaction = connection.transaction()?;
    transaction.execute_batch(
        "CREATE VIRTUAL TABLE sections
         USING fts5(source UNINDEXED, heading, body, tokenize = 'porter unicode61')",
    )?;
    let mut insert = transaction.prepare("INSERT INTO sections VALUES (?, ?, ?)")?;
    for Section { source, heading, prose } in sections {
        insert.execute((source, heading, prose))?;
    }
    drop(insert);
    Ok(transaction.commit()?)
}
