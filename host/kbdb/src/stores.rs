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

/// What a change of storage did to the records.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Moved {
    /// Written to the new store.
    pub copied: u32,
}

pub(crate) fn move_records(
    project: &Project,
    environment: &Environment,
    loader: &Loader,
    _on_progress: &(dyn Fn(kbdb_ipc::Progress) + Sync),
    _from: Option<&Part>,
    to: Option<&Part>,
) -> Result<Moved> {
    swapped_folders(project, environment, loader, to).map(|_| Moved::default())
}

impl std::fmt::Display for Moved {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Copied {} records", self.copied)
    }
}
