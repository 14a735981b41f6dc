//! The host's side of the skill library: skills as folders on disk, and what this user decided about
//! them. The worker reads what is in a skill; this module only moves its files.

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
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::environment::private_folder;
use crate::{Code, Error, Result, files};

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

/// Reads one of this user's own files. It is the default if it was never written.
pub fn read_state<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        bytes => serde_json::from_slice(&bytes?).map_err(|error| {
            Error::new(Code::Damaged, error.to_string()).at(path).hint("mend it, or delete it")
        }),
    }
}

pub fn write_state(path: &Path, state: &impl Serialize) -> Result<()> {
    path.parent().map(private_folder).transpose()?;
    let json = serde_json::to_string(state).map_err(|error| Error::invalid(error.to_string()))?;
    files::write_durably(path, &json)
}
