//! Finds skill folders on disk, and reads them. It follows no link.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use ignore::{IncrementalIgnore, WalkBuilder};

use super::{File, SKILL_MD, ticket};
use crate::files;

const MAIN_FILES: [&str; 3] = [SKILL_MD, "skill.yaml", "skill.yml"];
/// The worker's limits, applied before anything is read.
const MAX_FILES: usize = 512;
pub const MAX_BYTES: u64 = 16 << 20;
const MAX_DEPTH: usize = 32;
/// Where tools keep secrets, and a file manager's litter. A `.gitignore` does not always name them.
const PRIVATE: [&str; 14] = [
    ".aws",
    ".ds_store",
    ".env",
    ".envrc",
    ".git-credentials",
    ".gnupg",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".ssh",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];

/// What a search of a tree met.
#[derive(Default)]
pub struct Found {
    pub skills: Vec<PathBuf>,
    /// With the reason.
    pub skipped: Vec<(PathBuf, String)>,
}

pub struct Listing {
    pub folder: PathBuf,
    /// By path within the folder, in order.
    pub files: Vec<(String, Metadata)>,
    /// What is private, or no part of a skill.
    pub left_out: Vec<String>,
    /// Why the skill is refused. Past a limit, the files are not all listed.
    pub faults: Vec<String>,
}

pub fn is_main_file(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| MAIN_FILES.iter().any(|main| name.eq_ignore_ascii_case(main)))
}

/// The skill at `root`, or all those below it. Calls `on_folder` for each folder before reading it.
/// Hidden folders come last, since a client's folder holds copies.
pub fn find(root: &Path, on_folder: &mut dyn FnMut(&Path)) -> Found {
    let (mut found, mut waiting) = (Found::default(), vec![root.to_owned()]);
    while let Some(folder) = waiting.pop() {
        on_folder(&folder);
        let mut entries = match entries(&folder) {
            Ok(entries) => entries,
            Err(error) => {
                found.skipped.push((folder, error.to_string()));
                continue;
            }
        };
        if entries.iter().any(|(path, kind)| is_main_file(path) && !kind.is_dir()) {
            found.skills.push(folder);
            continue;
        }
        entries.sort_by_key(|(path, _)| own_name(path).starts_with('.'));
        for (path, kind) in entries.into_iter().rev() {
            let is_foreign = [".git", ".kbdb", "node_modules"].iter().any(|it| path.ends_with(it));
            if kind.is_symlink() && MAIN_FILES.iter().any(|main| path.join(main).exists()) {
                found.skipped.push((path, "it is a link".to_owned()));
            } else if kind.is_dir() && !is_foreign {
                waiting.push(path);
            }
        }
    }
    found
}

/// The files of one skill, or why it is refused. Without `all`, private files are left out.
pub fn list(folder: &Path, all: bool, on_folder: &mut dyn FnMut(&Path)) -> Result<Listing, String> {
    let listing = survey(folder, all, on_folder);
    listing.faults.first().cloned().map_or(Ok(listing), Err)
}

/// The same, with every fault.
pub fn survey(folder: &Path, all: bool, on_folder: &mut dyn FnMut(&Path)) -> Listing {
    let (files, left_out, faults) = Default::default();
    let mut listing = Listing { folder: folder.to_owned(), files, left_out, faults };
    if let Err(fault) = listing.walk(all, on_folder) {
        listing.faults.push(fault);
        listing.files.retain(|(path, it)| is_main_file(path.as_ref()) && it.len() <= MAX_BYTES);
    }
    listing.files.sort_by(|a, b| a.0.cmp(&b.0));
    listing
}

impl Listing {
    /// Fails with a fault that ends the walk.
    fn walk(&mut self, all: bool, on_folder: &mut dyn FnMut(&Path)) -> Result<(), String> {
        let check_rules = |folder: &Path| match !all && files::has_endless_rules(folder) {
            true => Err(files::ENDLESS_RULES.to_owned()),
            false => Ok(()),
        };
        self.folder.ancestors().try_for_each(check_rules)?;
        let mut ignored = (!all).then(|| ignore_rules(&self.folder)).flatten();
        let (mut waiting, mut bytes) = (vec![(self.folder.clone(), 0)], 0);
        while let Some((current, depth)) = waiting.pop() {
            on_folder(&current);
            check_rules(&current)?;
            let mut entries =
                entries(&current).map_err(|it| format!("{}: {it}", current.display()))?;
            // A skill that is past a limit still has its main file checked.
            entries.sort_by_key(|(path, _)| !is_main_file(path));
            for (path, kind) in entries {
                let relative = path.trim_prefix(&self.folder);
                let name = relative
                    .to_str()
                    .ok_or_else(|| format!("the name {relative:?} is not UTF-8"))?;
                let is_ignored =
                    ignored.as_mut().is_some_and(|it| it.matched(name, kind.is_dir()).is_ignore());
                let is_main = depth == 0 && is_main_file(relative);
                if [ticket::FILE, ".git", ".kbdb"].contains(&name) {
                    continue;
                } else if !is_main && (is_ignored || (!all && is_private(&path))) {
                    self.left_out.push(name.to_owned());
                } else if kind.is_symlink() {
                    self.faults.push(format!("{name} is a link"));
                } else if kind.is_dir() && depth == MAX_DEPTH {
                    return Err(format!("{name} lies more than {MAX_DEPTH} folders deep"));
                } else if kind.is_dir() {
                    waiting.push((path, depth + 1));
                } else if !kind.is_file() {
                    self.faults.push(format!("{name} is not a regular file"));
                } else {
                    let metadata =
                        path.symlink_metadata().map_err(|error| format!("{name}: {error}"))?;
                    bytes += metadata.len();
                    self.files.push((name.to_owned(), metadata));
                }
                if self.files.len() + self.faults.len() > MAX_FILES {
                    return Err(format!("it has more than {MAX_FILES} files"));
                } else if bytes > MAX_BYTES {
                    return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
                }
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|(_, metadata)| metadata.len()).sum()
    }

    pub fn read(&self) -> Result<Vec<File>, String> {
        let read = |(path, metadata): &(String, Metadata)| {
            let bytes = files::read_bytes(&self.folder.join(path), MAX_BYTES);
            let bytes = bytes.map_err(|error| format!("{path}: {error}"))?;
            Ok(File { path: path.clone(), executable: is_executable(metadata), bytes })
        };
        self.files.iter().map(read).collect()
    }
}

pub fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

pub fn own_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Rules that hide the skill itself are about the place where it lies, so then only its own count.
fn ignore_rules(folder: &Path) -> Option<IncrementalIgnore> {
    let keeps_skill = |mut rules: IncrementalIgnore| {
        (!rules.matched(SKILL_MD, false).is_ignore()).then_some(rules)
    };
    keeps_skill(files::git_matcher(folder)).or_else(|| {
        let mut own = WalkBuilder::new(folder);
        own.standard_filters(false).git_ignore(true).require_git(false);
        keeps_skill(own.build_matchers().remove(0))
    })
}

fn is_private(path: &Path) -> bool {
    let name = own_name(path).to_lowercase();
    let is_sample = [".example", ".sample", ".template"].iter().any(|end| name.ends_with(end));
    PRIVATE.contains(&name.as_str()) || (name.starts_with(".env.") && !is_sample)
}

fn entries(folder: &Path) -> std::io::Result<Vec<(PathBuf, fs::FileType)>> {
    let entries =
        fs::read_dir(folder)?.map(|entry| entry.and_then(|it| Ok((it.path(), it.file_type()?))));
    let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}
