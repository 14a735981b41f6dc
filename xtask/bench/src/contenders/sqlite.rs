//! SQLite's FTS5 on disk, with a row for each section.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::sections::Section;

/// It gets the sections read and split, and stores them in one transaction.
pub fn index_with_fts5(sections: &[Section], folder: &Path) -> Result<()> {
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
