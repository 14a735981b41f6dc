//! The three components that make up the engine, each of which a user can swap.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::World;
use crate::part::{Embedded, embedded};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    #[serde(rename = "fs-database")]
    Storage,
    #[serde(rename = "query-parser")]
    Analyser,
    #[serde(rename = "kb-worker")]
    Worker,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Storage, Self::Analyser, Self::Worker];

    /// That of its built-in component.
    pub fn name(self) -> &'static str {
        match self {
            Self::Storage => "fs-database",
            Self::Analyser => "query-parser",
            Self::Worker => "kb-worker",
        }
    }

    pub fn world(self) -> World {
        match self {
            Self::Storage => World::Storage,
            Self::Analyser => World::Analyser,
            Self::Worker => World::Worker,
        }
    }

    /// The component that is embedded in kbdb.
    pub fn built_in(self) -> &'static [u8] {
        self.embedded().bytes
    }

    pub(crate) fn embedded(self) -> Embedded {
        match self {
            Self::Storage => embedded!("fs-database"),
            Self::Analyser => embedded!("query-parser"),
            Self::Worker => embedded!("kb-worker"),
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
