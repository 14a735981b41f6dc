//! Finds and makes databases, and says where the user's own files for each one lie.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use kbdb_ipc::Address;
use xxhash_rust::xxh3::xxh3_128;

use crate::config::Config;
use crate::environment::{GUESTS, private_folder};
use crate::error::Doing;
use crate::outside::Outside;
use crate::repository::attributes;
use crate::scope::ScopePaths;
use crate::{Code, Environment, Error, Result, Scope, files};

const FOLDER: &str = ".kbdb";
/// In a database's cache: a link to the database, which shows when that has vanished.
const BACK_LINK: &str = "database";

/// A folder that holds a `.kbdb`.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
    folder: PathBuf,
}

/// Tells a folder from another that later has its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity(u64, u64);

impl Identity {
    pub fn of_folder(path: &Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_dir)?;
        Some(Self(metadata.dev(), metadata.ino()))
    }
}

impl Project {
    /// The nearest project at or above a folder.
    pub fn find(start: &Path) -> Result<Self> {
        let start = start.canonicalize().doing("open", start)?;
        match start.ancestors().find(|root| root.join(FOLDER).symlink_metadata().is_ok()) {
            Some(root) => Self::at(root),
            None => Err(Error::new(Code::NotFound, "no database in this folder or its parents")
                .hint("create one with `kbdb db init`, or name one with --db")),
        }
    }

    /// The project that a `.kbdb` folder, or its parent, belongs to.
    pub fn at(path: &Path) -> Result<Self> {
        let missing = || {
            Error::new(Code::NotFound, format!("no database at {}", path.display()))
                .hint("create one with `kbdb db init`")
        };
        let root = root_of(path).canonicalize().map_err(|_| missing())?;
        let folder = root.join(FOLDER);
        // A clone could point a link at anything.
        if !folder.symlink_metadata().map_err(|_| missing())?.is_dir() {
            return Err(Error::invalid("it is a link or a file, not a folder").at(&folder));
        }
        Ok(Self { root, folder })
    }

    /// Makes the database at `path`, unless it is there. [`Seed`](crate::operations::Seed) adds the
    /// default skills.
    pub fn create(path: &Path, environment: &Environment) -> Result<Self> {
        let folder = root_of(path).join(FOLDER);
        fs::create_dir_all(root_of(path)).doing("create", root_of(path))?;
        let made = fs::create_dir(&folder);
        let is_new = made.is_ok();
        if folder.symlink_metadata().is_err() {
            made.doing("create", &folder)?;
        }
        let project = Self::at(path)?;
        if is_new {
            // An earlier database at this path has no say in the new one.
            let _ = fs::remove_dir_all(project.state_folder(environment));
            files::sync_folder(&project.root)?;
        }
        Config::create(&project.folder)?;
        attributes::create(&project.folder)?;
        Ok(project)
    }

    /// The root that [`Self::create`] would give a project at `path`.
    pub fn root_for(path: &Path) -> PathBuf {
        files::resolve(root_of(path)).unwrap_or_else(|| root_of(path).to_owned())
    }

    /// The folder that sources are relative to.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The `.kbdb` folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The source that a file or folder has, if it lies in the project or in an outside folder that
    /// was learned or followed. It need not exist.
    pub fn source_of(&self, path: &Path, environment: &Environment) -> Option<String> {
        let path = files::resolve(path)?;
        let named = |scope| {
            Outside::read(&ScopePaths::new(scope, self, environment)).ok()?.source_of(&path)
        };
        files::source_below(&self.root, "", &path)
            .or_else(|| Scope::ALL.into_iter().rev().find_map(named))
    }

    pub(crate) fn identity(&self) -> Result<Identity> {
        Identity::of_folder(&self.folder).ok_or_else(|| self.gone())
    }

    pub(crate) fn gone(&self) -> Error {
        Error::new(Code::NotFound, format!("{} was moved or deleted", self.folder.display()))
    }

    pub(crate) fn address(&self, environment: &Environment) -> Result<Address> {
        let name = format!("{:?}{}", self.identity()?, self.key());
        let name = format!("{:016x}", xxh3_128(name.as_bytes()) as u64);
        Address::new(&environment.sockets, &name).doing("keep sockets in", &environment.sockets)
    }

    pub(crate) fn state_folder(&self, environment: &Environment) -> PathBuf {
        environment.home.join("databases").join(self.key())
    }

    pub(crate) fn cache_folder(&self, environment: &Environment) -> PathBuf {
        let cache = environment.cache.join("databases").join(self.key());
        if environment.is_for_guests { cache.join(GUESTS) } else { cache }
    }

    /// Makes the folder for this database's index.
    pub(crate) fn index_folder(&self, environment: &Environment) -> Result<PathBuf> {
        let cache = self.cache_folder(environment);
        let index = private_folder(&cache.join("index"))?;
        // It is usually there already, and without it the cache only outlives the database.
        let _ = std::os::unix::fs::symlink(&self.folder, cache.join(BACK_LINK));
        Ok(index)
    }

    fn key(&self) -> String {
        format!("{:032x}", xxh3_128(self.folder.as_os_str().as_bytes()))
    }
}

/// The cache folder of every database of this user.
pub(crate) fn all_caches(environment: &Environment) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(environment.cache.join("databases")).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}

/// Removes the caches of databases that no longer exist.
pub(crate) fn prune_caches(environment: &Environment) {
    for cache in all_caches(environment) {
        let link = cache.join(BACK_LINK);
        if link.is_symlink() && link.try_exists().is_ok_and(|exists| !exists) {
            let _ = fs::remove_dir_all(cache);
        }
    }
}

fn root_of(path: &Path) -> &Path {
    match path.parent().filter(|_| path.ends_with(FOLDER)) {
        Some(parent) if parent.is_empty() => Path::new("."),
        Some(parent) => parent,
        None => path,
    }
}
