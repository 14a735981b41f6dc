//! Where a swapped storage keeps a project's records.

use kbdb_runtime::{Folders, Loader, Part};

use crate::{Environment, Error, Project, Result};

/// Nothing for the built-in storage.
pub(crate) fn swapped_folders(
    _project: &Project,
    _environment: &Environment,
    _loader: &Loader,
    part: Option<&Part>,
) -> Result<Option<Folders>> {
    match part {
        Some(part) => Err(Error::invalid(format!("the records cannot be moved to {}", part.name))),
        None => Ok(None),
    }
}
