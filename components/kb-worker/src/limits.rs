//! The sizes past which input is refused. `docs/limits.md` lists them for users.

use crate::error::Result;
use crate::types::Error;

pub const DOCUMENT_BYTES: usize = 16 << 20;
pub const SECTIONS_PER_DOCUMENT: usize = 50_000;
pub const PAGES_PER_DOCUMENT: usize = 100_000;
pub const TITLE_BYTES: usize = 2_000;
pub const DESCRIPTION_BYTES: usize = 8_000;
pub const TAGS: usize = 1_000;
pub const TAG_BYTES: usize = 500;
pub const FOLDER_BYTES: usize = 1_024;
pub const ATTACHMENTS: usize = 100;
pub const FILE_BYTES: usize = 64 << 20;
pub const NAME_BYTES: usize = 64;
pub const DEFINITION_BYTES: usize = 1 << 20;
pub const SKILL_FILES: usize = 512;
pub const SKILL_BYTES: usize = 16 << 20;
pub const RENDERED_BYTES: usize = 16 << 20;
pub const QUERY_BYTES: usize = 32 << 10;
pub const PAGE: usize = 10_000;
pub const RECALL_IDS: usize = 1_000;

/// `what` and `unit` complete "WHAT has 7 UNIT".
pub fn at_most(limit: usize, what: &str, size: usize, unit: &str) -> Result<()> {
    if size > limit {
        return Err(Error::limit(format!("{what} has {size} {unit}; the limit is {limit}")));
    }
    Ok(())
}
