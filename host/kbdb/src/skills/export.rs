//! Writes skills into a folder of the user's. A ledger records each file that kbdb wrote there, and no
//! other file, nor one that was edited since, is overwritten or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::catalogue::{self, Entry};
use super::{Digests, File, create_file, digest, folder};
use crate::engine::Context;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::files::{read_state, write_state};
use crate::operations::Problem;
use crate::{Result, Scope, files};

/// A folder that skills are exported to. Changes count once it is saved.
pub struct Destination {
    folder: PathBuf,
    project: PathBuf,
    ledger_file: PathBuf,
    /// By the skill's name.
    ledger: BTreeMap<String, Written>,
    is_changed: bool,
    /// Several projects may export to one folder.
    _lock: fs::File,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Written {
    /// Nothing for a personal skill.
    project: Option<PathBuf>,
    kbid: String,
    files: Digests,
}

pub enum Outcome {
    Changed,
    Unchanged,
    /// Nothing of the skill was touched.
    Conflict(Vec<Problem>),
}

/// What stands at a path.
#[derive(PartialEq)]
enum Present {
    Nothing,
    File(String),
    /// A link or a folder, or something behind a link.
    Other,
}

impl Destination {
    /// `folder` is canonical, and need not exist.
    pub fn open(context: &Context, folder: PathBuf) -> Result<Self> {
        let ledgers = private_folder(&context.environment.home.join("exports"))?;
        let name = xxh3_128(folder.as_os_str().as_encoded_bytes());
        let ledger_file = ledgers.join(format!("{name:032x}.json"));
        Ok(Self {
            _lock: files::lock_folder(&ledgers)?,
            ledger: read_state(&ledger_file)?,
            project: context.project.root().to_owned(),
            folder,
            ledger_file,
            is_changed: false,
        })
    }

    pub fn save(self) -> Result<()> {
        if self.is_changed { write_state(&self.ledger_file, &self.ledger) } else { Ok(()) }
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The skills of a scope that were exported here, in order.
    pub fn names(&self, scope: Scope) -> Vec<String> {
        let owner = self.owner(scope);
        let ours = self.ledger.iter().filter(|(_, written)| written.project == owner);
        ours.map(|(name, _)| name.clone()).collect()
    }

    fn owner(&self, scope: Scope) -> Option<PathBuf> {
        (scope == Scope::Shared).then(|| self.project.clone())
    }

    /// Whether this version was written here, and its files are still there. It reads none of them.
    pub fn has(&self, name: &str, kbid: &str) -> bool {
        let is_there = |path: &String| self.folder.join(name).join(path).exists();
        self.ledger.get(name).is_some_and(|it| it.kbid == kbid && it.files.keys().all(is_there))
    }

    /// Removes what kbdb wrote of a skill. With `force`, edited files go too.
    pub fn remove(&mut self, name: &str, force: bool) -> Result<Outcome> {
        self.change(name, Written::default(), &[], force)
    }

    /// With `force`, files that were edited, or that kbdb did not write, are overwritten.
    pub fn write(&mut self, skill: &Entry, files: &[File], force: bool) -> Result<Outcome> {
        let other = self.ledger.get(&skill.name).and_then(|old| Some((old, old.project.as_ref()?)));
        // Two projects may each have a skill of this name.
        if let Some((old, project)) =
            other.filter(|(_, it)| **it != self.project && it.exists() && !force)
            && old.kbid != skill.kbid
            && self.has(&skill.name, &old.kbid)
        {
            let path = self.path_of(&skill.name).display().to_string();
            let reason = format!("it is the skill of {}", project.display());
            return Ok(Outcome::Conflict(vec![Problem { path, reason }]));
        }
        let (project, kbid) = (self.owner(catalogue::scope(skill)), skill.kbid.clone());
        self.change(&skill.name, Written { project, kbid, files: Digests::new() }, files, force)
    }

    /// `written` lists no files yet.
    fn change(
        &mut self,
        name: &str,
        mut written: Written,
        files: &[File],
        force: bool,
    ) -> Result<Outcome> {
        let (root, old) = (self.path_of(name), self.ledger.get(name).cloned().unwrap_or_default());
        let new: BTreeMap<_, _> = files.iter().map(|it| (&it.path, (it, digest(it)))).collect();
        let (mut removals, mut writes, mut conflicts) = (Vec::new(), Vec::new(), Vec::new());
        for path in old.files.keys().chain(new.keys().copied()).collect::<BTreeSet<_>>() {
            let (present, was, wanted) =
                (present(&root, path, &old.files), old.files.get(path), new.get(path));
            let is = |digest: Option<&String>| matches!(&present, Present::File(it) if Some(it) == digest);
            let is_done = is(wanted.map(|(_, digest)| digest));
            let is_free =
                present == Present::Nothing || is(was) || (force && present != Present::Other);
            match wanted {
                // Somebody else's identical file stays theirs.
                _ if is_done && was.is_none() => continue,
                _ if is_done => {}
                Some((file, _)) if is_free => writes.push(*file),
                None if is_free => removals.push(path),
                _ => conflicts.push(conflict(root.join(path), &present, was.is_some())),
            }
            written.files.extend(wanted.map(|(_, digest)| (path.clone(), digest.clone())));
        }
        if !conflicts.is_empty() {
            return Ok(Outcome::Conflict(conflicts));
        }
        if root.is_symlink() && !(writes.is_empty() && removals.is_empty()) {
            return Ok(Outcome::Conflict(vec![conflict(root, &Present::Other, false)]));
        }
        removals.iter().try_for_each(|path| remove(&self.folder, &root.join(path)))?;
        // The main file goes last, so that no client finds a new skill without the rest.
        writes.sort_by_key(|file| folder::is_main_file(file.path.as_ref()));
        writes.iter().try_for_each(|file| replace(&root.join(&file.path), file))?;
        self.is_changed |= written != old;
        match written.files.is_empty() {
            true => self.ledger.remove(name),
            false => self.ledger.insert(name.to_owned(), written),
        };
        Ok(if writes.is_empty() && removals.is_empty() {
            Outcome::Unchanged
        } else {
            Outcome::Changed
        })
    }
}

/// `written` are the files that kbdb wrote before, which may give way to a folder, as a folder of
/// them may to a file.
fn present(root: &Path, path: &str, written: &Digests) -> Present {
    for above in path.match_indices('/').map(|(at, _)| &path[..at]) {
        match root.join(above).symlink_metadata() {
            Ok(it) if it.is_file() && written.contains_key(above) => return Present::Nothing,
            Ok(it) if !it.is_dir() => return Present::Other,
            _ => {}
        }
    }
    if holds_only(root, path, written) {
        return Present::Nothing;
    }
    let path = root.join(path);
    match (path.symlink_metadata(), files::read_bytes(&path, folder::MAX_BYTES)) {
        (Err(error), _) if error.kind() == ErrorKind::NotFound => Present::Nothing,
        (Ok(metadata), Ok(bytes)) => {
            let executable = folder::is_executable(&metadata);
            Present::File(digest(&File { path: String::new(), executable, bytes }))
        }
        _ => Present::Other,
    }
}

/// Whether a path is a folder that is gone once these files are removed.
fn holds_only(root: &Path, folder: &str, written: &Digests) -> bool {
    let prefix = format!("{folder}/");
    let is_written = |entry: fs::DirEntry| {
        let path = format!("{prefix}{}", entry.file_name().display());
        written.contains_key(&path) || holds_only(root, &path, written)
    };
    written.range(prefix.clone()..).next().is_some_and(|(path, _)| path.starts_with(&prefix))
        && fs::read_dir(root.join(folder)).is_ok_and(|entries| entries.flatten().all(is_written))
}

fn conflict(path: PathBuf, present: &Present, was_written: bool) -> Problem {
    let reason = match present {
        Present::Other => "a link or a folder is in the way",
        _ if was_written => "it was edited since kbdb wrote it",
        _ => "kbdb did not write it",
    };
    Problem { path: path.display().to_string(), reason: reason.into() }
}

fn replace(path: &Path, file: &File) -> Result<()> {
    let temporary = path.with_file_name(".kbdb-export.tmp");
    let _ = fs::remove_file(&temporary);
    create_file(&temporary, file, 0o666)
        .and_then(|()| fs::rename(&temporary, path))
        .doing("write", path)
}

/// Also removes the folders below `top` that this leaves empty.
fn remove(top: &Path, path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        removed => removed.doing("remove", path)?,
    }
    files::remove_empty_folders(top, path.parent().unwrap_or(top));
    Ok(())
}
