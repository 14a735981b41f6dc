//! The user's own folders and settings. Nothing in a project can change them.

use std::ffi::OsString;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, str};

use etcetera::BaseStrategy;
use etcetera::base_strategy::choose_native_strategy;
use kbdb_ipc::Address;
use kbdb_runtime::{Limits, Loader};

use crate::error::Doing;
use crate::{Components, Error, Project, Result};

/// In a database's state and in its cache: what is kept for guests.
pub(crate) const GUESTS: &str = "guests";

const HOME: &str = "KBDB_HOME";
const CACHE: &str = "KBDB_CACHE";
const SOCKETS: &str = "KBDB_SOCKETS";
const IDLE_SECONDS: &str = "KBDB_IDLE_SECONDS";
const MEMORY_MIB: &str = "KBDB_MEMORY_MIB";
/// One call may check a whole database, or wait for a busy disk.
const BUILT_IN_TIME: Duration = Duration::from_secs(10 * 60);

/// The user's own folders and settings. Nothing in a project can change them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Environment {
    /// What cannot be made again: journals, and where outside folders lie.
    pub home: PathBuf,
    /// Indexes and compiled components. It may be deleted at any time.
    pub cache: PathBuf,
    /// Holds the sockets of all databases. Processes meet only if they agree on it.
    pub sockets: PathBuf,
    /// How long a daemon waits for a request before it exits.
    pub idle: Duration,
    /// The limit for each instance of a component.
    pub memory_mib: usize,
    /// What runs in place of the built-in components, in this process.
    pub components: Components,
    /// It stands in for the owner's, so what is cached for a database is kept apart.
    pub(crate) is_for_guests: bool,
}

impl Environment {
    /// The default settings, with these folders.
    pub fn new(home: impl Into<PathBuf>, cache: impl Into<PathBuf>) -> Self {
        Self {
            home: home.into(),
            cache: cache.into(),
            sockets: Address::default_folder(),
            idle: Duration::from_secs(10 * 60),
            memory_mib: 4096,
            components: Components::default(),
            is_for_guests: false,
        }
    }

    /// Reads the `KBDB_*` variables, and falls back on the platform's folders.
    pub fn of_process() -> Result<Self> {
        let platform = choose_native_strategy().ok();
        let home = folder(HOME, platform.as_ref().map(|it| it.data_dir().join("kbdb")))?;
        let cache = folder(CACHE, platform.as_ref().map(|it| it.cache_dir().join("kbdb")))?;
        let defaults = Self::new(home, cache);
        Ok(Self {
            sockets: folder(SOCKETS, Some(defaults.sockets))?,
            idle: number(IDLE_SECONDS)?.map_or(defaults.idle, Duration::from_secs),
            memory_mib: number(MEMORY_MIB)?.unwrap_or(defaults.memory_mib),
            ..defaults
        })
    }

    /// Those of the built-in components.
    pub(crate) fn limits(&self) -> Limits {
        Limits { memory_bytes: self.memory_mib.saturating_mul(1 << 20), time: BUILT_IN_TIME }
    }

    /// For a database that is not the project's, whose records must not move into its storage.
    pub(crate) fn for_others(&self) -> Self {
        let mut environment = self.clone();
        environment.components.storage = None;
        environment
    }

    /// Compiles components, and keeps their machine code in the cache.
    #[doc(hidden)]
    pub fn loader(&self) -> Result<Loader> {
        Ok(Loader::new(&private_folder(&self.cache.join("components"))?)?)
    }

    /// The same, with a home that holds nothing of this user's.
    pub(crate) fn for_guests_of(&self, project: &Project) -> Self {
        Self { home: project.state_folder(self).join(GUESTS), is_for_guests: true, ..self.clone() }
    }

    /// The variables that give a daemon this environment, whatever folder it runs in.
    pub(crate) fn variables(&self) -> [(&str, OsString); 5] {
        let absolute = |folder: &PathBuf| path::absolute(folder).unwrap_or(folder.clone()).into();
        [
            (HOME, absolute(&self.home)),
            (CACHE, absolute(&self.cache)),
            (SOCKETS, absolute(&self.sockets)),
            (IDLE_SECONDS, self.idle.as_secs().max(1).to_string().into()),
            (MEMORY_MIB, self.memory_mib.to_string().into()),
        ]
    }
}

/// Makes a folder, and those above it, for this user alone.
pub(crate) fn private_folder(folder: &Path) -> Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).doing("create", folder)?;
    Ok(folder.to_owned())
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn folder(name: &str, default: Option<PathBuf>) -> Result<PathBuf> {
    let folder = variable(name).map(PathBuf::from).or(default);
    folder.ok_or_else(|| Error::invalid("you have no home folder").hint(format!("set {name}")))
}

fn number<T: str::FromStr>(name: &str) -> Result<Option<T>> {
    let parse = |value: OsString| {
        let number = value.to_str().and_then(|text| text.parse().ok());
        number.ok_or_else(|| Error::invalid(format!("{name} is {value:?}, not a whole number")))
    };
    variable(name).map(parse).transpose()
}
