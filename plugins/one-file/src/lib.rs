//! A storage that keeps all records of a database in one file. `wit/storage.wit` is its contract.

mod lock;
mod log;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

use exports::kbdb::engine::records::{self, Batch, Changes, Collection, Key, Listing, Lookup};
use exports::kbdb::engine::{identity, recovery};
use kbdb::engine::types::{Error, ErrorCode, Layer};

use log::Log;

wit_bindgen::generate!({ path: "../../wit", world: "storage" });

const COLLECTIONS: [Collection; 3] =
    [Collection::Sections, Collection::Revisions, Collection::Files];

thread_local! {
    static LOGS: RefCell<BTreeMap<Layer, Log>> = RefCell::default();
}

struct OneFile;

export!(OneFile);

impl identity::Guest for OneFile {
    fn format() -> String {
        "one-file".into()
    }
}

impl records::Guest for OneFile {
    fn get(layer: Layer, collection: Collection, ids: Vec<String>) -> Result<Vec<Lookup>, Error> {
        with_log(layer, |log| {
            let lookup = |id: &String| match log.read(&name(collection, id)) {
                Ok(Some(bytes)) => Lookup::Found(bytes),
                Ok(None) => Lookup::Missing,
                Err(cause) => Lookup::Unreadable(cause.to_string()),
            };
            Ok(ids.iter().map(lookup).collect())
        })
    }

    fn scan(layer: Layer, of: Collection, prefixes: Vec<String>) -> Result<Vec<Listing>, Error> {
        with_log(layer, |log| Ok(prefixes.iter().map(|it| listing(log, of, it)).collect()))
    }

    fn commit(layer: Layer, Batch { expect, puts, deletes }: Batch) -> Result<(), Error> {
        with_log(layer, |log| {
            let turn = log.take_turn()?;
            if expect.iter().any(|it| listing(log, it.collection, &it.prefix).ids != it.ids) {
                let message = "another writer changed these records first".into();
                return Err(Error { code: ErrorCode::Conflict, message, hint: None });
            }
            let puts = puts.into_iter().map(|(key, bytes)| (name(key.collection, &key.id), bytes));
            let deletes = deletes.iter().map(|key| name(key.collection, &key.id));
            Ok(log.commit(&turn, puts.collect(), deletes.collect())?)
        })
    }

    fn changes_since(
        layer: Layer,
        token: Vec<u8>,
        _touched: Option<Vec<String>>,
    ) -> Result<Changes, Error> {
        with_log(layer, |log| {
            let mut listings = Vec::new();
            for collection in COLLECTIONS {
                // Without a past to compare with, the empty prefix covers everything.
                let changed = log.changed_since(&token, &name(collection, "")).unwrap_or(vec![""]);
                listings.extend(changed.into_iter().map(|it| listing(log, collection, it)));
            }
            Ok(Changes { listings, token: log.token() })
        })
    }

    fn locate(_: Layer, key: Key) -> String {
        format!("stores/one-file/{}:{}", log::FILE, name(key.collection, &key.id))
    }
}

impl recovery::Guest for OneFile {
    /// A commit that was cut short is no part of the file, so only its lock is left.
    fn recover() -> Result<(), Error> {
        Ok(lock::break_all()?)
    }
}

/// Runs `work` on a log that knows every commit so far, whichever instance made it.
fn with_log<T>(layer: Layer, work: impl FnOnce(&mut Log) -> Result<T, Error>) -> Result<T, Error> {
    LOGS.with_borrow_mut(|logs| {
        let log = logs.entry(layer).or_insert_with(|| Log::new(layer));
        log.catch_up()?;
        work(log)
    })
}

fn name(collection: Collection, id: &str) -> String {
    format!("{}/{id}", ["sections", "revisions", "files"][collection as usize])
}

fn listing(log: &Log, collection: Collection, prefix: &str) -> Listing {
    let (start, folder) = (name(collection, prefix), name(collection, ""));
    let ids = log.names(&start).map(|name| name[folder.len()..].to_owned()).collect();
    Listing { collection, prefix: prefix.to_owned(), ids }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        let message = format!("stores/one-file/{}: {cause}", log::FILE);
        match cause.kind() {
            io::ErrorKind::InvalidData => {
                let hint = Some("restore the file from git or from a backup".into());
                Self { code: ErrorCode::Damaged, message, hint }
            }
            _ => Self { code: ErrorCode::Io, message, hint: None },
        }
    }
}
