//! Where records live: `COLLECTION/SHARD/ID.EXTENSION`, with an id's first two characters as shard.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

use crate::error::{self, Context, Result, found};
use crate::folder::{Folder, Reader};
use crate::{Collection, ErrorCode, Layer, Listing, Lookup};

/// Far above any record that kbdb writes. A clone can hold anything.
const MAX_RECORD_BYTES: u64 = 96 << 20;

pub const COLLECTIONS: [Collection; 3] =
    [Collection::Sections, Collection::Revisions, Collection::Files];

pub fn folder_name(collection: Collection) -> &'static str {
    match collection {
        Collection::Sections => "sections",
        Collection::Revisions => "documents",
        Collection::Files => "files",
    }
}

fn extension(collection: Collection) -> &'static str {
    match collection {
        Collection::Sections => ".sec",
        Collection::Revisions => ".toml",
        Collection::Files => "",
    }
}

pub fn root(layer: Layer) -> String {
    format!("/records/{layer}")
}

pub fn shard_folder(layer: Layer, collection: Collection, shard: &str) -> String {
    format!("{}/{}/{shard}", root(layer), folder_name(collection))
}

pub fn relative(collection: Collection, id: &str) -> Result<String> {
    if !is_id(id) {
        return Err(error::new(ErrorCode::InvalidParams, format!("{id:?} is not a record id")));
    }
    Ok(format!("{}/{}/{id}{}", folder_name(collection), &id[..2], extension(collection)))
}

pub fn record(layer: Layer, collection: Collection, id: &str) -> Result<String> {
    Ok(format!("{}/{}", root(layer), relative(collection, id)?))
}

pub fn is_shard(name: &str) -> bool {
    name.len() == 2 && name.bytes().all(is_base32)
}

fn is_base32(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'2'..=b'7')
}

fn is_id(id: &str) -> bool {
    id.len() <= 64
        && id.bytes().all(|byte| is_base32(byte) || byte == b'-')
        && id.get(..2).is_some_and(is_shard)
}

pub fn read(path: &str) -> Lookup {
    let read = || {
        let file = Reader::open(path)?;
        let length = file.size()?;
        if length > MAX_RECORD_BYTES {
            return Err(io::Error::other(format!("{length} bytes is too large for a record")));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        file.read(0..length, &mut bytes)?;
        Ok(bytes)
    };
    match found(read()) {
        Ok(Some(bytes)) => Lookup::Found(bytes),
        Ok(None) => Lookup::Missing,
        Err(error) => Lookup::Unreadable(error.to_string()),
    }
}

/// The names in a folder, without links. A missing folder is empty.
pub fn names(folder: &str) -> Result<Vec<String>> {
    let names = found(Folder::open(folder).and_then(|it| it.names()));
    Ok(names.doing("list", folder)?.unwrap_or_default())
}

pub fn shards(layer: Layer, collection: Collection) -> Result<Vec<String>> {
    let mut shards = names(&shard_folder(layer, collection, ""))?;
    shards.retain(|name| is_shard(name));
    shards.sort_unstable();
    Ok(shards)
}

pub fn shard_ids(layer: Layer, collection: Collection, shard: &str) -> Result<Vec<String>> {
    let names = names(&shard_folder(layer, collection, shard))?;
    let ids = names.iter().filter_map(|name| name.strip_suffix(extension(collection)));
    let mut ids: Vec<_> =
        ids.filter(|id| is_id(id) && id.starts_with(shard)).map(String::from).collect();
    ids.sort_unstable();
    Ok(ids)
}

/// Reads each shard once, however many prefixes fall into it.
pub fn scan(layer: Layer, collection: Collection, prefixes: Vec<String>) -> Result<Vec<Listing>> {
    let mut read: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut listings = Vec::with_capacity(prefixes.len());
    for prefix in prefixes {
        let mut wanted = match prefix.get(..2) {
            Some(shard) => vec![shard.to_owned()],
            None => shards(layer, collection)?,
        };
        wanted.retain(|shard| is_shard(shard));
        let mut ids = Vec::new();
        for shard in wanted {
            let in_shard = match read.entry(shard.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(shard_ids(layer, collection, &shard)?),
            };
            ids.extend(in_shard.iter().filter(|id| id.starts_with(&prefix)).cloned());
        }
        listings.push(Listing { collection, prefix, ids });
    }
    Ok(listings)
}
