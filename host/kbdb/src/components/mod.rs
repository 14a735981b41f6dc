//! Which components run, and on what terms.

pub use kbdb_runtime::{Endpoint, FolderGrant, Grants, Limits, Part, Role, Wasm};

use kbdb_runtime::{Loader, Parts};

use crate::{Environment, Project, Result, stores};

/// Components that an application chooses in code. They win over the user's choices.
#[derive(Clone, Debug, Default)]
pub struct Components {
    /// Keeps the project's records. The personal database and the index stay with the built-in one.
    pub storage: Option<Part>,
    /// Turns text and queries into terms.
    pub analyser: Option<Part>,
    /// Splits, indexes, ranks and recalls.
    pub worker: Option<Part>,
    /// They are asked before those of plugins and the built-in ones.
    pub extractors: Vec<Part>,
}

impl Components {
    /// Whether nothing was chosen.
    pub fn is_empty(&self) -> bool {
        Role::ALL.iter().all(|role| self.get(*role).is_none()) && self.extractors.is_empty()
    }

    pub(crate) fn get(&self, role: Role) -> Option<&Part> {
        match role {
            Role::Storage => self.storage.as_ref(),
            Role::Analyser => self.analyser.as_ref(),
            Role::Worker => self.worker.as_ref(),
        }
    }
}

/// What plays each role for a project.
pub(crate) fn parts(
    project: &Project,
    environment: &Environment,
    loader: &Loader,
) -> Result<Parts> {
    let Components { storage, analyser, worker, .. } = environment.components.clone();
    let folders = stores::swapped_folders(project, environment, loader, storage.as_ref())?;
    let built_in = Parts::built_in(environment.limits());
    Ok(Parts {
        swapped: storage.zip(folders),
        analyser: analyser.unwrap_or(built_in.analyser),
        worker: worker.unwrap_or(built_in.worker),
        ..built_in
    })
}
