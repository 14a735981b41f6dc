//! What an operation runs with.

use std::fs::File;
use std::path::{Path, PathBuf};

use kbdb_ipc::Caller;
use kbdb_runtime::Loader;
use kbdb_runtime::wit::types::Layer;

use super::Session;
use super::meaning::Meaning;
use super::workers::{Remedy, Workers};
use crate::access::Role;
use crate::config::Config;
use crate::files::Extractors;
use crate::scope::ScopePaths;
use crate::{Code, Environment, Error, Project, Result, Scope};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) role: Role,
    pub(crate) project: &'a Project,
    pub(crate) environment: &'a Environment,
    pub(crate) session: &'a Session,
    pub(crate) workers: &'a Workers,
    pub(crate) loader: &'a Loader,
    pub(crate) meaning: &'a Meaning,
    pub(crate) caller: &'a dyn Caller,
}

/// The same between two sessions. None may open, if a component is missing or broken.
pub struct Closed<'a> {
    pub(crate) project: &'a Project,
    pub(crate) environment: &'a Environment,
    pub(crate) loader: &'a Loader,
    pub(crate) caller: &'a dyn Caller,
}

/// Leave to write to a scope, for as long as it is held.
pub(crate) struct Writing {
    pub layer: Layer,
    _lock: Option<File>,
}

impl Context<'_> {
    /// For long work, wherever stopping leaves everything whole.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        crate::cancellation::check(self.caller)
    }

    pub(crate) fn paths(&self, scope: Scope) -> ScopePaths {
        ScopePaths::new(scope, self.project, self.environment)
    }

    pub(crate) fn is_guest(&self) -> bool {
        self.role != Role::Owner
    }

    /// A path for an answer. A guest learns only its place in the project, if it has one.
    pub(crate) fn shown(&self, path: PathBuf) -> PathBuf {
        match self.is_guest() {
            true => path.strip_prefix(self.project.root()).map_or_default(Path::to_owned),
            false => path,
        }
    }

    /// The project's database has no other writer, and the personal one may.
    pub(crate) fn write_to(&self, scope: Scope) -> Result<Writing> {
        scope.require_writable()?;
        if scope == Scope::Mine && self.is_guest() {
            return Err(Error::new(Code::Forbidden, "only the server's owner has the scope mine")
                .hint("leave out the scope"));
        }
        let lock = (scope == Scope::Mine).then(|| self.paths(scope).lock()).transpose()?;
        Ok(Writing { layer: scope.layer(), _lock: lock })
    }

    /// A skill replaces what the index shows, and another project may have written during the wait.
    pub(crate) fn write_skills_to(&self, scope: Scope) -> Result<Writing> {
        let writing = self.write_to(scope)?;
        self.session.catch_up(self).map(|()| writing)
    }

    /// They last as long as the session, which ends when others are chosen.
    pub(crate) fn extractors(&self) -> Result<&Extractors> {
        if let Some(extractors) = self.session.extractors.get() {
            return Ok(extractors);
        }
        let extractors = Extractors::new(self.loader, self.environment)?;
        Ok(self.session.extractors.get_or_init(|| extractors))
    }

    pub(crate) fn config(&self, scope: Scope) -> Result<Config> {
        let folder = self.paths(scope).records;
        Config::at(&folder).map_err(|error| match scope {
            // A new session makes a new personal database.
            Scope::Mine if !folder.join(crate::config::FILE).exists() => {
                self.workers.prescribe(Remedy::Restart);
                Error::new(Code::Unavailable, "the personal database was deleted")
            }
            _ => error,
        })
    }
}
