//! The git repository that a project lies in: repairing from it, merging in it, and comparing with it.
//!
//! As in [`sharing`](crate::sharing), git runs in the caller's process. The worker judges its bytes.

pub(crate) mod attributes;
mod diff;
mod driver;
pub(crate) mod markers;
mod objects;
mod repair;

pub use diff::{Diff, diff};
pub use driver::{GitSetup, merge_file, set_up};
pub use repair::{Repaired, repair};

use std::path::Path;

use crate::sharing::git;
use crate::{Code, Error, Result};

/// What git printed, without its line end.
fn ask(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git::run(folder, arguments)?).trim_end_matches('\n').to_owned())
}

fn require_repository(folder: &Path) -> Result<()> {
    if !is_in_repository(folder) {
        return Err(Error::new(Code::NotFound, "it is in no git repository").at(folder));
    }
    Ok(())
}

/// Without asking git, so that its failures are not mistaken for a no.
fn is_in_repository(folder: &Path) -> bool {
    folder.ancestors().any(|above| above.join(".git").exists())
}
