//! `.kbdb/.gitattributes`, without which git may convert the line ends of records.

use std::path::Path;

use crate::operations::Problem;
use crate::{Code, Result, files};

pub const FILE: &str = ".gitattributes";
const RULE: &str = "* -text";

pub fn create(database: &Path) -> Result<()> {
    files::create_durably(&database.join(FILE), &text())
}

pub fn problem(database: &Path) -> Option<Problem> {
    let cause = match files::read_regular(&database.join(FILE), files::DOCUMENT_BYTES) {
        Ok(text) if text.lines().any(|line| line.trim() == RULE) => return None,
        Ok(_) => format!("it lacks the line `{RULE}`"),
        Err(error) if error.code == Code::NotFound => "missing".into(),
        Err(error) => error.message,
    };
    Some(Problem { path: FILE.into(), reason: format!("{cause}; git may damage every record") })
}

pub fn text() -> String {
    format!("# Records are named by their bytes, so git must not convert them.\n{RULE}\n")
}
