//! What is searched together: the user's own database, the project's, and the skills of plugins.

use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;

use kbdb_runtime::wit::types::Layer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::environment::private_folder;
use crate::plugins::Installed;
use crate::{Environment, Error, Project, Result, files};

/// In order of precedence.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
/// One of the databases that are searched together.
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The personal database, which is seen from every project and never enters one.
    Mine,
    /// The project's database, which the team commits.
    #[default]
    Shared,
    /// The skills of the installed plugins. Nothing can be written there.
    Plugin,
}

impl Scope {
    /// The two that are databases.
    pub const ALL: [Self; 2] = [Self::Mine, Self::Shared];
    /// Their names, in the same order.
    pub const NAMES: &[&str] = &["mine", "shared"];
    /// Each that a skill can have.
    pub const WITH_PLUGINS: [Self; 3] = [Self::Mine, Self::Shared, Self::Plugin];
    /// Their names.
    pub const NAMES_WITH_PLUGINS: &[&str] = &["mine", "shared", "plugin"];

    /// As in JSON and on the command line.
    pub fn name(self) -> &'static str {
        Self::NAMES_WITH_PLUGINS[self as usize]
    }

    /// The one that something is promoted from.
    pub fn other(self) -> Self {
        if self == Self::Shared { Self::Mine } else { Self::Shared }
    }

    pub(crate) fn require_writable(self) -> Result<()> {
        match self {
            Self::Mine | Self::Shared => Ok(()),
            Self::Plugin => {
                Err(Error::invalid("what a plugin brings changes only with the plugin")
                    .hint("use `kbdb skill disable` or `kbdb plugin remove`"))
            }
        }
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
        Self::ALL.get(usize::from(layer / 2)).copied().unwrap_or(Self::Plugin)
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::WITH_PLUGINS.into_iter().find(|scope| scope.name() == text);
        found.ok_or_else(|| Error::invalid(format!("{text:?} is not one of mine, shared, plugin")))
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
            Scope::Plugin => {
                let plugins = Installed::folder(environment);
                Self { records: plugins.clone(), state: plugins, root: None }
            }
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
