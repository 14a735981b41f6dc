//! The plugins that this user has installed.
//!
//! One file lists them all, and each has a folder of its own that never changes. So a plugin is
//! installed, replaced or removed in one step, and nothing but its own folder holds its skills.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::components::{Description, Kind, Offer};
use crate::environment::private_folder;
use crate::files::{read_state, write_state};
use crate::operations::Followed;
use crate::{Code, Environment, Error, FollowedPath, Result, Scope, files};

const FILE: &str = "installed.json";
pub(super) const SKILLS: &str = "skills";

pub(crate) struct Installed {
    folder: PathBuf,
    entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    pub source: String,
    pub commit: Option<String>,
    /// The name of its folder.
    pub folder: String,
    pub components: Vec<Offer>,
    pub skills: Vec<String>,
}

/// One entry of `kbdb plugin list`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plugin {
    /// As in its manifest.
    pub name: String,
    /// As in its manifest.
    pub version: String,
    /// As in its manifest.
    pub description: Option<String>,
    /// The folder or the git URL that it came from.
    pub source: String,
    /// The commit, if it came from git.
    pub commit: Option<String>,
    /// Its extractors, with their grants, and what it offers for a role, with what that asks for.
    pub components: Vec<Description>,
    /// The names of its skills' folders.
    pub skills: Vec<String>,
}

impl Installed {
    pub fn folder(environment: &Environment) -> PathBuf {
        let folder = environment.home.join("plugins");
        files::resolve(&folder).unwrap_or(folder)
    }

    pub fn read(environment: &Environment) -> Result<Self> {
        let folder = Self::folder(environment);
        Ok(Self { entries: read_state(&folder.join(FILE))?, folder })
    }

    /// For a change to the plugins, or to any database's choice of components.
    pub fn lock(environment: &Environment) -> Result<(Self, File)> {
        let lock = files::lock_folder(&private_folder(&Self::folder(environment))?)?;
        Ok((Self::read(environment)?, lock))
    }

    /// Answers whether a plugin has been installed, changed or removed since this was called.
    pub fn change_check(environment: &Environment) -> impl Fn() -> bool + use<> {
        let file = Self::folder(environment).join(FILE);
        let stamp = move || file.metadata().ok().map(|it| (it.ino(), it.ctime(), it.ctime_nsec()));
        let before = stamp();
        move || stamp() != before
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn get(&self, name: &str) -> Result<&Entry> {
        self.entries.get(name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("no plugin {name:?} is installed"))
                .hint("`kbdb plugin list` shows them")
        })
    }

    /// In the order of their plugins' names.
    pub fn extractors(&self) -> impl Iterator<Item = &Offer> {
        self.entries().flat_map(|it| &it.components).filter(|it| it.role == Kind::Extractor)
    }

    pub fn skill_folders(&self) -> Vec<Followed> {
        let followed = |entry: &Entry| {
            let (tags, selection) = Default::default();
            let path = format!("{}/{SKILLS}", entry.name);
            let location = self.folder.join(&entry.folder).join(SKILLS);
            let setting = FollowedPath { path, tags, selection, skills: true };
            Followed { setting, location, scope: Scope::Plugin }
        };
        self.entries().filter(|entry| !entry.skills.is_empty()).map(followed).collect()
    }

    /// Needs the lock. It also removes each folder that no entry names.
    pub fn replace(&mut self, name: &str, entry: Option<Entry>) -> Result<()> {
        match entry {
            Some(entry) => self.entries.insert(name.to_owned(), entry),
            None => self.entries.remove(name),
        };
        write_state(&self.folder.join(FILE), &self.entries)?;
        for found in fs::read_dir(&self.folder)?.flatten() {
            if found.file_name() != FILE && self.entries().all(|it| found.file_name() != *it.folder)
            {
                // A folder that stays behind is never read, and goes with the next change.
                let _ = fs::remove_dir_all(found.path());
            }
        }
        Ok(())
    }
}

impl Entry {
    pub fn describe(&self, environment: &Environment) -> Plugin {
        let Self { name, version, description, source, commit, components, skills, .. } =
            self.clone();
        let components = components.iter().map(|offer| offer.describe(environment)).collect();
        Plugin { name, version, description, source, commit, components, skills }
    }
}
