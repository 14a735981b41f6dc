//! The components that this user chose for one database. They lie in the user's own folder, so no
//! clone can bring one.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use kbdb_runtime::Role;
use serde::{Deserialize, Serialize};

use super::Offer;
use crate::environment::private_folder;
use crate::files::{read_state, write_state};
use crate::{Environment, Project, Result};

const FOLDER: &str = "components";
const FILE: &str = "choices.json";

pub(crate) struct Choices {
    folder: PathBuf,
    kept: Kept,
}

#[derive(Default, Serialize, Deserialize)]
struct Kept {
    /// The `.kbdb` folder.
    database: PathBuf,
    /// Each refers to a copy beside this file.
    roles: BTreeMap<Role, Offer>,
}

impl Choices {
    pub fn read(project: &Project, environment: &Environment) -> Result<Self> {
        let mut choices = Self::in_state(project.state_folder(environment))?;
        choices.kept.database = project.folder().to_owned();
        Ok(choices)
    }

    /// Those of each of this user's databases.
    pub fn everywhere(environment: &Environment) -> Result<Vec<Self>> {
        let states = fs::read_dir(environment.home.join("databases")).into_iter().flatten();
        states.map(|state| Self::in_state(state?.path())).collect()
    }

    fn in_state(state: PathBuf) -> Result<Self> {
        let folder = state.join(FOLDER);
        Ok(Self { kept: read_state(&folder.join(FILE))?, folder })
    }

    pub fn database(&self) -> &PathBuf {
        &self.kept.database
    }

    pub fn get(&self, role: Role) -> Option<&Offer> {
        self.kept.roles.get(&role)
    }

    /// Keeps a copy of the offer's file. Without an offer, the role goes back to the built-in one.
    pub fn choose(&mut self, role: Role, offer: Option<&Offer>) -> Result<()> {
        let folder = std::path::absolute(private_folder(&self.folder)?)?;
        match offer {
            Some(offer) => self.kept.roles.insert(role, offer.copied_to(&folder)?),
            None => self.kept.roles.remove(&role),
        };
        write_state(&folder.join(FILE), &self.kept)?;
        for path in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()) {
            if !path.ends_with(FILE) && self.kept.roles.values().all(|it| it.file != path) {
                // A copy that stays behind is never read, and goes with the next choice.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
