//! Folders outside the project. Their paths are the user's own, so they never enter `.kbdb`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::scope::ScopePaths;
use crate::{Code, Error, FollowedPath, Result, files};

pub(crate) const FILE: &str = "outside.json";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outside {
    /// By the name that starts their sources.
    origins: BTreeMap<String, Origin>,
    pub follow: Vec<FollowedPath>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Origin {
    folder: PathBuf,
    /// Documents were learned under this name, so it stays taken.
    learned: bool,
}

impl Outside {
    pub fn read(paths: &ScopePaths) -> Result<Self> {
        files::read_state(&paths.state.join(FILE))
    }

    pub fn save(mut self, paths: &ScopePaths) -> Result<()> {
        let is_followed = |name: &str| self.follow.iter().any(|it| split(&it.path).0 == name);
        self.origins.retain(|name, origin| origin.learned || is_followed(name));
        if self == Self::read(paths)? {
            return Ok(());
        }
        files::write_state(&paths.state.join(FILE), &self)
    }

    /// The source of a path in the innermost folder that has a name.
    pub fn source_of(&self, path: &Path) -> Option<String> {
        let holders = self.origins.iter().filter(|(_, origin)| path.starts_with(&origin.folder));
        let (name, origin) = holders.max_by_key(|(_, origin)| origin.folder.as_os_str().len())?;
        files::source_below(&origin.folder, name, path)
    }

    pub fn path_of(&self, source: &str) -> Option<PathBuf> {
        let (name, rest) = split(source);
        Some(self.origins.get(name)?.folder.join(rest).components().collect())
    }

    /// The source of a canonical path. Outside the project, it gives the folder a name if need be.
    pub fn name(&mut self, paths: &ScopePaths, path: &Path, given: Option<&str>) -> Result<String> {
        let not_text = || Error::invalid("the path is not valid UTF-8").at(path);
        path.to_str().ok_or_else(not_text)?;
        if let Some(source) =
            paths.root.as_ref().and_then(|root| files::source_below(root, "", path))
        {
            return match given {
                Some(_) => Err(Error::invalid("only a folder outside the project takes a name")
                    .at(path)
                    .hint("leave out --as")),
                None => Ok(source),
            };
        }
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let is_named = self.origins.values().any(|origin| origin.folder == folder);
        if given.is_none()
            && (is_named || path != folder)
            && let Some(source) = self.source_of(path)
        {
            return Ok(source);
        }
        let name = given.or_else(|| folder.file_name()?.to_str()).unwrap_or_default();
        self.claim(paths, name, folder, given.is_some())
            .map_err(|error| error.hint("choose a name with --as NAME"))?;
        files::source_below(folder, name, path).ok_or_else(not_text)
    }

    /// Keeps the name that starts a source taken for good.
    pub fn mark_learned(&mut self, source: &str) {
        if let Some(origin) = self.origins.get_mut(split(source).0) {
            origin.learned = true;
        }
    }

    fn claim(&mut self, paths: &ScopePaths, name: &str, folder: &Path, asked: bool) -> Result<()> {
        if matches!(name, "" | "." | "..") || name.contains('/') || name.contains(char::is_control)
        {
            return Err(Error::invalid(format!("{name:?} cannot be the name of a folder")));
        }
        let own = paths.root.as_ref().map(|root| root.join(name));
        let holder = match self.origins.get(name) {
            Some(origin) if origin.folder == folder => return Ok(()),
            // A folder that moved keeps its name if the user says so.
            Some(origin) if origin.folder.exists() || !asked => Some(&origin.folder),
            _ => own.as_ref().filter(|own| own.is_dir()),
        };
        if let Some(holder) = holder {
            let message = format!("the name {name:?} already stands for {}", holder.display());
            return Err(Error::new(Code::Conflict, message));
        }
        let learned = self.origins.get(name).is_some_and(|origin| origin.learned);
        self.origins.insert(name.to_owned(), Origin { folder: folder.to_owned(), learned });
        Ok(())
    }
}

fn split(source: &str) -> (&str, &str) {
    source.split_once('/').unwrap_or((source, ""))
}
