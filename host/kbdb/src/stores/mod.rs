//! Which store holds a project's records, and how they get into another.
//!
//! `config.toml` names the store to the whole team, and each user chooses the component that reads it.
//! Where the two disagree, nothing runs: an answer would be stale, and a write would reach nobody.

mod ledger;
mod moving;
mod side;

pub use moving::Moved;
pub(crate) use moving::move_records;

use std::fs;
use std::path::{Path, PathBuf};

use kbdb_runtime::{Folders, Loader, Part, Storage};
use serde::{Deserialize, Serialize};

use crate::config::{self, Config};
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Code, Environment, Error, Project, Result, Scope, files};

/// The format of the files in `.kbdb`, which hold the records unless `config.toml` names a store.
const FILES: &str = "fs-database";
/// In `.kbdb`: a folder for each other format.
const FOLDER: &str = "stores";

/// A store, as `config.toml` names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Store {
    pub format: String,
    /// Tells it from other stores of that format. It is made when the records move in.
    id: String,
}

impl Store {
    /// Nothing if the records are the files in `.kbdb`.
    pub fn of(project: &Project) -> Result<Option<Self>> {
        Ok(Config::read(project)?.storage)
    }

    /// Refuses a storage that does not hold the project's records.
    pub fn served_by(storage: &mut Storage, project: &Project) -> Result<Option<Self>> {
        let named = Self::of(project)?;
        match holds(storage, named.as_ref())? {
            true => Ok(named),
            false => Err(mismatch(named.as_ref(), &format_of(storage)?)),
        }
    }

    pub fn is_well_formed(&self) -> bool {
        is_storage_format(&self.format) && ledger::is_id(&self.id)
    }
}

/// The folders of a storage that was swapped in.
pub(crate) fn swapped_folders(
    project: &Project,
    environment: &Environment,
    loader: &Loader,
    part: Option<&Part>,
) -> Result<Option<Folders>> {
    // An application that chooses a storage in code runs no `component use`.
    if environment.components.storage.is_some() && Store::of(project)?.is_none() {
        move_records(project, environment, loader, &|_| {}, None, part)?;
    }
    part.map(|part| folders(project, environment, loader, part)).transpose()
}

fn folders(
    project: &Project,
    environment: &Environment,
    loader: &Loader,
    part: &Part,
) -> Result<Folders> {
    let own =
        |path: &str| private_folder(&project.state_folder(environment).join(FOLDER).join(path));
    // Its folders depend on its format, so it is asked with an empty one.
    let empty = own("")?;
    let empty = tempfile::tempdir_in(&empty).doing("write to", &empty)?;
    let folders_in = |records: &Path, journal, cache| Folders {
        records: vec![(Scope::Shared.layer(), records.to_owned())],
        journal,
        cache,
    };
    let bare = folders_in(empty.path(), empty.path().into(), empty.path().into());
    let format = format_of(&mut Storage::start(loader, part, 0, &bare)?)?;
    let records = match format.as_str() {
        FILES => project.folder().to_owned(),
        _ => make_folder(&make_folder(project.folder(), FOLDER)?, &format)?,
    };
    let cache = private_folder(&project.cache_folder(environment).join(FOLDER).join(&format))?;
    Ok(folders_in(&records, own(&format)?, cache))
}

/// A clone could put a link in its place.
fn make_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    let folder = parent.join(name);
    if folder.symlink_metadata().is_err() {
        fs::create_dir(&folder).doing("create", &folder)?;
        files::sync_folder(parent)?;
    }
    match files::is_free_of_links(&folder) && folder.is_dir() {
        true => Ok(folder),
        false => Err(Error::invalid("it is a link or a file, not a folder").at(&folder)),
    }
}

fn format_of(storage: &mut Storage) -> Result<String> {
    let format = storage.format()?;
    if !is_storage_format(&format) {
        let message = format!("the storage calls its format {format:?}, which is no valid name");
        return Err(Error::new(Code::ComponentFailed, message).hint("run `kbdb component check`"));
    }
    Ok(format)
}

/// Whether a name is one that `identity.format` may give.
pub fn is_storage_format(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn holds(storage: &mut Storage, named: Option<&Store>) -> Result<bool> {
    let format = format_of(storage)?;
    match named {
        Some(store) => Ok(store.format == format && ledger::exists(storage, &store.id)?),
        None => Ok(format == FILES),
    }
}

/// `running` is the format of a storage that does not hold the records.
fn mismatch(named: Option<&Store>, running: &str) -> Error {
    let file = config::FILE;
    let (message, hint) = match named.map(|store| store.format.as_str()) {
        None => (
            format!(
                "{file} says that the records are files in .kbdb, and you use the storage {running}"
            ),
            "`kbdb component reset fs-database` goes back to them, and brings yours along".into(),
        ),
        Some(format) if format == running => (
            format!("your {format} storage does not hold the records of this database"),
            format!(
                "ask your team for its settings or its files; to start again from the files in .kbdb, \
                 remove `storage` from {file} and run `kbdb component use` again"
            ),
        ),
        Some(format) => (
            format!(
                "{file} says that the records are in the storage {format}, which you do not use"
            ),
            format!(
                "get the component for {format}, and run `kbdb component use fs-database FILE.wasm`"
            ),
        ),
    };
    Error::new(Code::VersionMismatch, message).hint(hint)
}
