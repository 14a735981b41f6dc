//! What a component asks for, as a manifest or a user writes it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use kbdb_runtime::{Role, World};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What a component is for: one of the engine's roles, or a file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Kind {
    /// It takes the place of a built-in component.
    Role(Role),
    /// It turns files into Markdown.
    Extractor,
}

/// In a folder's path and in a host, `{name}` stands for a setting.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Terms {
    /// The folders that it may use.
    pub folders: Vec<Folder>,
    /// The hosts that it may send HTTP requests to, such as `https://example.com`.
    pub http: Vec<String>,
    /// Each `HOST:PORT` that it may connect to.
    pub sockets: Vec<String>,
    /// The names of the environment variables that it gets.
    pub variables: Vec<String>,
    /// The memory of each instance.
    #[serde(alias = "memory-mib")]
    pub memory_mib: Option<u32>,
    /// The time for each call.
    pub seconds: Option<u32>,
    /// The settings that it reads. If it names none, it may be given any.
    pub settings: BTreeMap<String, Setting>,
}

/// A folder of the user's, as a component sees it.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Folder {
    /// Its absolute path on this machine.
    pub path: String,
    /// The absolute path at which the component finds it.
    pub at: String,
    /// The component may change it.
    #[serde(default)]
    pub writable: bool,
}

/// A value that the user gives to a component.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    /// What to give.
    pub description: Option<String>,
    /// Its value until the user gives another.
    pub default: Option<String>,
    /// It is never shown.
    pub secret: bool,
    /// The component is not started without it.
    pub required: bool,
}

impl Kind {
    pub(crate) fn world(self) -> World {
        match self {
            Self::Role(role) => role.world(),
            Self::Extractor => World::Extractor,
        }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Role::ALL.map(Self::Role).into_iter().chain([Self::Extractor])
    }
}

impl Terms {
    /// Adds the grants of `more`, and takes its limits.
    pub fn extend(&mut self, more: Self) {
        fn unite(list: &mut Vec<String>, more: Vec<String>) {
            list.retain(|it| !more.contains(it));
            list.extend(more);
        }
        self.folders.retain(|old| more.folders.iter().all(|new| new.at != old.at));
        self.folders.extend(more.folders);
        unite(&mut self.http, more.http);
        unite(&mut self.sockets, more.sockets);
        unite(&mut self.variables, more.variables);
        self.memory_mib = more.memory_mib.or(self.memory_mib);
        self.seconds = more.seconds.or(self.seconds);
    }

    /// Whether it goes beyond what any component gets.
    pub fn asks_for_anything(&self) -> bool {
        *self != Self { settings: self.settings.clone(), ..Self::default() }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Role(role) => role.name(),
            Self::Extractor => "extractor",
        })
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|kind| kind.to_string() == text).ok_or_else(|| {
            let names = Vec::from_iter(Self::all().map(String::from)).join(", ");
            Error::invalid(format!("{text:?} is not one of {names}"))
        })
    }
}

impl TryFrom<String> for Kind {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Kind> for String {
    fn from(kind: Kind) -> Self {
        kind.to_string()
    }
}
