//! Plugins: components and skills that a user installs once, for all of their projects.
//!
//! These functions run in the caller's process. Each owner of a database notices the change before
//! its next answer.

mod installed;
mod manifest;
mod staging;

pub(crate) use installed::Installed;
pub use installed::Plugin;
pub(crate) use manifest::Manifest;
pub use staging::{Origin, Staged};

use kbdb_runtime::Role;

use crate::components::{Choices, Kind, Offer};
use crate::{Code, Environment, Error, Result};

/// The installed plugins, by name.
pub fn list(environment: &Environment) -> Result<Vec<Plugin>> {
    let installed = Installed::read(environment)?;
    Ok(installed.entries().map(|entry| entry.describe(environment)).collect())
}

/// Withdraws a plugin's skills and components, and forgets its settings. A database that used its
/// analyser or worker goes back to the built-in one. While one uses its storage, it is refused.
pub fn remove(name: &str, environment: &Environment) -> Result<Plugin> {
    let (mut installed, _lock) = Installed::lock(environment)?;
    let plugin = installed.get(name)?.describe(environment);
    let uses = |choices: &Choices, role| {
        choices.get(role).is_some_and(|offer| offer.plugin.as_deref() == Some(name))
    };
    let mut everywhere = Choices::everywhere(environment)?;
    let stored = everywhere.iter().filter(|it| uses(it, Role::Storage) && it.database().exists());
    let stored: Vec<_> = stored.map(|it| it.database().display().to_string()).collect();
    if !stored.is_empty() {
        let message = format!("{name} keeps the records of {}", stored.join(" and "));
        let hint = "`kbdb component reset fs-database` there copies them back into files";
        return Err(Error::new(Code::Conflict, message).hint(hint));
    }
    for choices in &mut everywhere {
        for role in Role::ALL {
            if uses(choices, role) {
                choices.choose(role, None)?;
            }
        }
    }
    installed.replace(name, None).map(|()| plugin)
}

/// The extractor that `kbdb component list` gives this name.
pub fn extractor(name: &str, environment: &Environment) -> Result<Offer> {
    let installed = Installed::read(environment)?;
    installed
        .extractors()
        .find(|offer| offer.name == name)
        .cloned()
        .ok_or_else(|| no_extractor(name))
}

/// Gives an installed extractor other terms or settings.
pub fn amend(extractor: Offer, environment: &Environment) -> Result<()> {
    let (mut installed, _lock) = Installed::lock(environment)?;
    let mut entry = installed.get(extractor.plugin.as_deref().unwrap_or_default())?.clone();
    let is_it = |it: &&mut Offer| (it.role, &it.file) == (Kind::Extractor, &extractor.file);
    let kept =
        entry.components.iter_mut().find(is_it).ok_or_else(|| no_extractor(&extractor.name))?;
    extractor.grants(environment)?;
    *kept = extractor;
    installed.replace(&entry.name.clone(), Some(entry))
}

fn no_extractor(name: &str) -> Error {
    Error::new(Code::NotFound, format!("{name:?} is neither a role nor a plugin's extractor"))
        .hint("`kbdb component list` shows them")
}
