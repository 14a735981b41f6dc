//! Sets up and drives each of the programs that are measured.

mod kbdb;
mod qmd;
mod sqlite;
mod tantivy;

pub use self::kbdb::Kbdb;
pub use self::qmd::Qmd;
pub use self::sqlite::index_with_fts5;
pub use self::tantivy::Tantivy;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

/// Every search asks for this many results.
const LIMIT: usize = 10;

/// It stays until `scratch` goes: removing many files would slow the next contender down.
pub fn new_folder(scratch: &Path) -> Result<PathBuf> {
    // `learn` refuses what lies in a hidden folder, which the usual prefix would make it.
    Ok(TempDir::with_prefix_in("run-", scratch)?.keep())
}
