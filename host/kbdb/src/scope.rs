//! The two databases that are searched together: the project's, and the user's own.

use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;

use kbdb_runtime::wit::types::Layer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::environment::private_folder;
use crate::{Environment, Error, Project, Result, files};

/// In order of precedence.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The personal database, which is seen from every project and never enters one.
    Mine,
    /// The project's database, which the team commits.
    #[default]
    Shared,
}

impl Scope {
    pub const ALL: [Self; 2] = [Self::Mine, Self::Shared];
    pub const NAMES: &[&str] = &["mine", "shared"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn other(self) -> Self {
        Self::ALL[1 - self as usize]
    }

    /// The layer of its records and followed files.
    pub(crate) fn layer(self) -> Layer {
        self as Layer * 2
    }

    /// The layer of its followed skills, which a stored skill of the same name wins over.
    pub(crate) fn followed_skills_layer(self) -> Layer {
        self.layer() + 1
    }

    pub(crate) fn of_layer(layer: Layer) -> Self {
        if layer < Self::Shared.layer() { Self::Mine } else { Self::Shared }
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|scope| scope.name() == text);
        found.ok_or_else(|| Error::invalid(format!("{text:?} is not one of mine, shared")))
    }
}

/// Where the files of a scope lie.
pub(crate) struct ScopePaths {
    /// The database.
    pub records: PathBuf,
    /// What this user keeps about it.
    pub state: PathBuf,
    /// What sources are relative to. To the personal database, every folder is an outside one.
    pub root: Option<PathBuf>,
}

impl ScopePaths {
    pub fn new(scope: Scope, project: &Project, environment: &Environment) -> Self {
        match scope {
            Scope::Mine => {
                let personal = environment.home.join("personal");
                Self { records: personal.clone(), state: personal, root: None }
            }
            Scope::Shared => Self {
                records: project.folder().to_owned(),
                state: project.state_folder(environment),
                root: Some(project.root().to_owned()),
            },
        }
    }

    /// Makes the personal database, unless it is there.
    pub fn create(&self) -> Result<()> {
        Config::create(&private_folder(&self.records)?)
    }

    /// The owners of all of a user's projects write to the personal database, so they take turns.
    pub fn lock(&self) -> Result<File> {
        files::lock_folder(&self.records)
    }
}
