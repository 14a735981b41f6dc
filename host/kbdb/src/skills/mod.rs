//! The host's side of the skill library: skills as folders on disk, and what this user decided about
//! them. The worker reads what is in a skill; this module only moves its files.

pub mod approvals;
pub mod catalogue;
pub mod clients;
pub mod export;
pub mod folder;
pub mod merge;
mod originals;
pub mod pending;
pub mod preferences;
pub mod remotes;
pub mod ticket;
pub mod trees;

pub use kbdb_runtime::wit::folders::File;

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path};

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

/// The file that agents read first.
pub const SKILL_MD: &str = "SKILL.md";

/// The digest of each file, by its path.
pub type Digests = BTreeMap<String, String>;

/// Ends the digest of an executable file.
const EXECUTABLE: &str = "+x";

/// Changes with a file's content, and with whether it is executable.
pub fn digest(file: &File) -> String {
    HEXLOWER.encode(&Sha256::digest(&file.bytes)) + if file.executable { EXECUTABLE } else { "" }
}

pub fn digests(files: &[File]) -> Digests {
    files.iter().map(|file| (file.path.clone(), digest(file))).collect()
}

/// Whether a path stays below the folder that it is joined to, and out of git's own files.
pub fn stays_below(path: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(it) if !it.eq_ignore_ascii_case(".git"));
    !path.is_empty() && Path::new(path).components().all(is_plain)
}

/// Creates a file, and the folders above it. `mode` has no executable bits.
pub fn create_file(path: &Path, file: &File, mode: u32) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = if file.executable { mode | 0o111 } else { mode };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.write_all(&file.bytes)
}
