//! What this user decided about a project's skills. None of it is tracked, so no clone can bring it.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{read_state, write_state};
use crate::engine::Context;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Result, Scope, files};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// The names of the skills that this user does not want offered.
    pub disabled: BTreeSet<String>,
    /// Every skill of the project counts as approved, future ones too.
    pub trusted: bool,
    /// The clients' folders that are kept in step, relative to the project.
    pub clients: BTreeSet<String>,
}

impl Context<'_> {
    /// Only the owner writes them, so it reads them once.
    pub(crate) fn preferences(&self) -> Result<Preferences> {
        if self.is_guest() {
            // Guests get the project's skills as they are, and have no client's folder to guard.
            return Ok(Preferences { trusted: true, ..Preferences::default() });
        }
        let mut cached = self.session.preferences.lock();
        let preferences = cached.take().map_or_else(|| read_state(&self.preferences_file()), Ok)?;
        Ok(cached.insert(preferences).clone())
    }

    pub(crate) fn prefer(&self, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let mut preferences = self.preferences()?;
        change(&mut preferences);
        write_state(&self.preferences_file(), &preferences)?;
        *self.session.preferences.lock() = Some(preferences);
        Ok(())
    }

    fn preferences_file(&self) -> PathBuf {
        self.paths(Scope::Shared).state.join("skills.json")
    }
}

/// The versions of skills that a person has approved: an empty file for each kbid.
pub struct Approvals {
    folders: [PathBuf; Scope::ALL.len()],
    trusted: bool,
}

impl Approvals {
    pub fn of(context: &Context) -> Result<Self> {
        let folders = Scope::ALL.map(|scope| context.paths(scope).state.join("approved"));
        Ok(Self { folders, trusted: context.preferences()?.trusted })
    }

    pub fn cover(&self, scope: Scope, kbid: &str) -> bool {
        (self.trusted && scope == Scope::Shared) || self.folders[scope as usize].join(kbid).exists()
    }

    pub fn add<'a>(&self, scope: Scope, kbids: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let folder = private_folder(&self.folders[scope as usize])?;
        for marker in kbids.into_iter().map(|kbid| folder.join(kbid)) {
            fs::write(&marker, "").doing("write", &marker)?;
        }
        files::sync_folder(&folder)
    }
}
