//! The storage component: records as plain files that a team commits, and cache blobs beside them.
//!
//! It is granted three kinds of folder: `/records/LAYER` for each database, `/journal` and `/cache`.

mod blobs;
mod changes;
mod error;
mod folder;
mod journal;
mod layout;
mod write;

use exports::kbdb::engine::records::{self, Batch, Changes, Collection, Key, Listing, Lookup};
use exports::kbdb::engine::{cache, identity, recovery};
use kbdb::engine::types::{Error, ErrorCode, Layer};

use error::Result;

wit_bindgen::generate!({ path: "../../wit", world: "caching-storage" });

pub struct FsDatabase;

#[cfg(target_family = "wasm")]
export!(FsDatabase);

impl identity::Guest for FsDatabase {
    fn format() -> String {
        "fs-database".into()
    }
}

impl records::Guest for FsDatabase {
    fn get(layer: Layer, collection: Collection, ids: Vec<String>) -> Result<Vec<Lookup>> {
        ids.iter().map(|id| Ok(layout::read(&layout::record(layer, collection, id)?))).collect()
    }

    fn scan(layer: Layer, collection: Collection, prefixes: Vec<String>) -> Result<Vec<Listing>> {
        layout::scan(layer, collection, prefixes)
    }

    fn commit(layer: Layer, batch: Batch) -> Result<()> {
        for expected in batch.expect {
            let found = layout::scan(layer, expected.collection, vec![expected.prefix])?;
            if found[0].ids != expected.ids {
                let message = "another writer changed these records first";
                return Err(error::new(ErrorCode::Conflict, message));
            }
        }
        journal::commit(write::Plan::new(layer, batch.puts, batch.deletes)?)
    }

    fn changes_since(
        layer: Layer,
        token: Vec<u8>,
        touched: Option<Vec<String>>,
    ) -> Result<Changes> {
        changes::since(layer, &token, touched.as_deref())
    }

    fn locate(_: Layer, key: Key) -> String {
        layout::relative(key.collection, &key.id).unwrap_or(key.id)
    }
}

impl recovery::Guest for FsDatabase {
    fn recover() -> Result<()> {
        journal::replay()
    }
}

/// Keeps this instance's journal and temporary files apart from those of the others.
fn instance() -> String {
    kbdb::engine::settings::get("instance").unwrap_or_default()
}
