//! What this user decided about a project's skills. None of it is tracked, so no clone can bring it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::Context;
use crate::files::{read_state, write_state};
use crate::{Result, Scope};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// The names of the skills that this user does not want offered.
    pub disabled: BTreeSet<String>,
    /// Every skill of the project counts as approved, future ones too.
    pub trusted: bool,
    /// The clients' folders that are kept in step, relative to the project.
    pub clients: BTreeSet<String>,
    /// The sources of the folders of skills that this user chose to follow, and no clone did.
    pub followed: BTreeSet<String>,
}

impl Context<'_> {
    /// Only the owner writes them, so it reads them once.
    pub(crate) fn preferences(&self) -> Result<Arc<Preferences>> {
        if self.is_guest() {
            // Guests get the project's skills as they are, and have no client's folder to guard.
            return Ok(Arc::new(Preferences { trusted: true, ..Preferences::default() }));
        }
        let mut cached = self.session.preferences.lock();
        let read = || read_state(&self.preferences_file()).map(Arc::new);
        let preferences = cached.take().map_or_else(read, Ok)?;
        Ok(cached.insert(preferences).clone())
    }

    pub(crate) fn prefer(&self, change: impl FnOnce(&mut Preferences)) -> Result<()> {
        let mut preferences = self.preferences()?;
        change(Arc::make_mut(&mut preferences));
        // Whoever sees the file change must not be answered from the old ones.
        let mut cached = self.session.preferences.lock();
        write_state(&self.preferences_file(), &*preferences)?;
        *cached = Some(preferences);
        Ok(())
    }

    fn preferences_file(&self) -> PathBuf {
        self.paths(Scope::Shared).state.join("skills.json")
    }
}
