//! A component and its terms, as a person is shown them. No secret is among them.

use std::collections::BTreeMap;
use std::fmt;

use kbdb_runtime::Part;
use serde::{Deserialize, Serialize};

use super::{Folder, Kind, Offer, Terms};
use crate::Environment;

/// One entry of `kbdb component list`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    /// What it is for.
    pub role: Kind,
    /// What failures call it.
    pub name: String,
    /// It is part of kbdb.
    pub built_in: bool,
    /// The installed plugin that it comes from.
    pub plugin: Option<String>,
    /// That of its file.
    pub sha256: String,
    /// Those of the files that an extractor reads.
    pub extensions: Vec<String>,
    /// The folders that it may use.
    pub folders: Vec<Folder>,
    /// The hosts that it may send HTTP requests to.
    pub http: Vec<String>,
    /// The ports that it may connect to.
    pub sockets: Vec<String>,
    /// The names of the environment variables that it gets.
    pub variables: Vec<String>,
    /// Each setting that has a value. A secret's is left out.
    pub settings: BTreeMap<String, Option<String>>,
    /// The memory of each instance.
    pub memory_mib: usize,
    /// The time for each call.
    pub seconds: u64,
}

impl Description {
    pub(crate) fn built_in(role: Kind, part: &Part) -> Self {
        let (plugin, folders, http, sockets, variables, settings) = Default::default();
        Self {
            role,
            name: part.name.clone(),
            built_in: true,
            plugin,
            sha256: part.wasm.sha256(),
            extensions: Vec::new(),
            folders,
            http,
            sockets,
            variables,
            settings,
            memory_mib: part.limits.memory_bytes >> 20,
            seconds: part.limits.time.as_secs(),
        }
    }

    /// What it may do and what it is given, a line each.
    pub fn terms(&self) -> Vec<String> {
        let folder = |Folder { path, writable, .. }: &Folder| {
            format!("may read{} the folder {path}", if *writable { " and write" } else { "" })
        };
        let setting = |(name, value): (&String, &Option<String>)| match value {
            Some(value) if !value.contains('\n') => format!("has the setting {name} = {value}"),
            _ => format!("has the setting {name}"),
        };
        let limits = format!("may use {} MiB, and {} s for a call", self.memory_mib, self.seconds);
        (self.extensions.iter().map(|extension| format!("reads .{extension} files")))
            .chain(self.folders.iter().map(folder))
            .chain(self.http.iter().map(|host| format!("may send HTTP requests to {host}")))
            .chain(self.sockets.iter().map(|port| format!("may connect to {port}")))
            .chain(self.variables.iter().map(|name| format!("gets the variable {name}")))
            .chain(self.settings.iter().map(setting))
            .chain([limits])
            .collect()
    }
}

impl Offer {
    /// What to show before it is granted, and after.
    pub fn describe(&self, environment: &Environment) -> Description {
        let Terms { folders, http, sockets, variables, .. } = self.filled_terms();
        let shown = |(name, value): (String, String)| {
            let value = (!self.is_secret(&name)).then_some(value);
            (name, value)
        };
        let limits = self.limits(environment);
        Description {
            role: self.role,
            name: self.name.clone(),
            built_in: false,
            plugin: self.plugin.clone(),
            sha256: self.sha256.clone(),
            extensions: self.extensions.clone(),
            folders,
            http,
            sockets,
            variables,
            settings: self.settings().into_iter().map(shown).collect(),
            memory_mib: limits.memory_bytes >> 20,
            seconds: limits.time.as_secs(),
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "The component {}, as {}, with SHA-256 {}",
            self.name.escape_debug(),
            self.role,
            self.sha256
        )?;
        // A line break in a manifest must not pass for a line of kbdb's.
        self.terms().iter().try_for_each(|line| writeln!(f, "  {}", line.replace('\n', "\\n")))
    }
}
