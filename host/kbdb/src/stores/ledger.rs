//! The names of all records that were ever moved into a store, kept in the store itself.
//!
//! A move leaves the old copies where they are. Without this list, a teammate who joins later, or a
//! move back, would bring back what has been deleted since. It also shows that a store is the one
//! that `config.toml` names.

use std::collections::BTreeSet;

use data_encoding::BASE32_NOPAD;
use kbdb_runtime::Storage;
use kbdb_runtime::wit::records::{Collection, Key};
use xxhash_rust::xxh3::xxh3_128;

use super::side::{self, Name};
use crate::Result;

const PREFIX: &str = "moved-";
const ID_LENGTH: usize = 13;
const NAMES_PER_RECORD: usize = 20_000;

pub fn new_id() -> String {
    digest(format!("{:?}", (std::time::SystemTime::now(), std::process::id())).as_bytes())
        [..ID_LENGTH]
        .to_owned()
}

pub fn is_id(id: &str) -> bool {
    id.len() == ID_LENGTH && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'2'..=b'7'))
}

pub fn is_entry(key: &Key) -> bool {
    key.collection == Collection::Files && key.id.starts_with(PREFIX)
}

pub fn exists(storage: &mut Storage, id: &str) -> Result<bool> {
    Ok(!entries(storage, id)?.is_empty())
}

pub fn read(storage: &mut Storage, id: &str) -> Result<BTreeSet<Name>> {
    let entries = entries(storage, id)?;
    let texts = side::read(storage, &entries)?.into_iter().flatten();
    let names =
        |text: Vec<u8>| Vec::from_iter(String::from_utf8_lossy(&text).lines().map(Name::from));
    Ok(texts.flat_map(names).collect())
}

/// With no names, it still leaves an entry.
pub fn add(storage: &mut Storage, id: &str, names: &BTreeSet<Name>) -> Result<()> {
    let names = Vec::from_iter(names.iter().map(Name::as_str));
    let texts = names.chunks(NAMES_PER_RECORD).map(|names| names.join("\n")).chain([String::new()]);
    let entry = |text: String| {
        let id = format!("{PREFIX}{id}-{}", digest(text.as_bytes()));
        (Key { collection: Collection::Files, id }, text.into_bytes())
    };
    side::commit(storage, texts.map(entry).collect(), Vec::new())
}

fn entries(storage: &mut Storage, id: &str) -> Result<Vec<Key>> {
    side::list(storage, Collection::Files, &format!("{PREFIX}{id}-"))
}

fn digest(bytes: &[u8]) -> String {
    BASE32_NOPAD.encode(&xxh3_128(bytes).to_le_bytes()).to_lowercase()
}
