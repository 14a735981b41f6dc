//! A storage on a PostgreSQL server, which many machines share. `schema.sql` holds the tables.

mod link;
mod server;
mod settings;

use std::collections::BTreeMap;

use exports::kbdb::engine::records::{self, Batch, Changes, Collection, Key, Listing, Lookup};
use exports::kbdb::engine::{identity, recovery};
use kbdb::engine::types::{Error, ErrorCode, Layer};

use link::query;

wit_bindgen::generate!({ path: "../../wit", world: "storage" });

type Result<T> = std::result::Result<T, Error>;

const COLLECTIONS: [Collection; 3] =
    [Collection::Sections, Collection::Revisions, Collection::Files];

const GET: &str = "
    SELECT (SELECT bytes FROM kbdb_records WHERE layer = $1 AND name = asked.name)
    FROM unnest($2::text[]) WITH ORDINALITY AS asked (name, place) ORDER BY place";
const SCAN: &str = "SELECT names FROM kbdb_scan($1, $2) ORDER BY place";
const COMMIT: &str = "SELECT kbdb_commit($1, $2, $3, $4, $5, $6, $7)";
const LAST_COMMIT: &str =
    "SELECT id FROM kbdb_commits WHERE layer = $1 ORDER BY version DESC LIMIT 1";
/// No row if the commit is unknown.
const SHARDS_SINCE: &str = "
    SELECT ARRAY(
        SELECT DISTINCT unnest(shards) FROM kbdb_commits WHERE layer = $1 AND version > seen.version
    )
    FROM kbdb_commits AS seen WHERE layer = $1 AND id = $2";

struct Postgres;

export!(Postgres);

impl identity::Guest for Postgres {
    fn format() -> String {
        "postgres".into()
    }
}

impl records::Guest for Postgres {
    fn get(layer: Layer, collection: Collection, ids: Vec<String>) -> Result<Vec<Lookup>> {
        let names: Vec<_> = ids.iter().map(|id| name(collection, id)).collect();
        let found: Vec<Option<Vec<u8>>> = query(GET, &[&i32::from(layer), &names])?;
        Ok(found.into_iter().map(|bytes| bytes.map_or(Lookup::Missing, Lookup::Found)).collect())
    }

    fn scan(layer: Layer, collection: Collection, prefixes: Vec<String>) -> Result<Vec<Listing>> {
        list(layer, prefixes.into_iter().map(|prefix| (collection, prefix)).collect())
    }

    fn commit(layer: Layer, Batch { expect, puts, deletes }: Batch) -> Result<()> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(|cause| error(ErrorCode::Io, cause.to_string()))?;
        let expected = expect.iter().map(|Listing { collection, prefix, ids }| {
            let names: Vec<_> = ids.iter().map(|id| name(*collection, id)).collect();
            (name(*collection, prefix), names.join(" "))
        });
        let (prefixes, listed): (Vec<_>, Vec<_>) = expected.unzip();
        // One statement may not write a row twice.
        let puts = puts.into_iter().map(|(key, bytes)| (name(key.collection, &key.id), bytes));
        let (names, bytes): (Vec<_>, Vec<_>) = BTreeMap::from_iter(puts).into_iter().unzip();
        let deletes: Vec<_> = deletes.iter().map(|key| name(key.collection, &key.id)).collect();
        // If the answer is lost it is sent again, and the id keeps it from landing twice.
        let layer = i32::from(layer);
        let landed =
            query(COMMIT, &[&layer, &&id[..], &prefixes, &listed, &names, &bytes, &deletes]);
        match landed.as_deref() {
            Ok([true]) => Ok(()),
            Ok(_) => Err(error(ErrorCode::Conflict, "another writer changed these records first")),
            Err(failure) => {
                let hint = "the write has landed whole or not at all; look before you repeat it";
                Err(Error { hint: Some(hint.into()), ..failure.clone() })
            }
        }
    }

    /// A token is the id of a commit. It is read before the listings, so a commit that lands between
    /// the two is reported again and never missed.
    fn changes_since(layer: Layer, token: Vec<u8>, _: Option<Vec<String>>) -> Result<Changes> {
        let number = i32::from(layer);
        let last: Vec<u8> = query(LAST_COMMIT, &[&number])?.pop().unwrap_or_default();
        if last == token {
            return Ok(Changes { listings: Vec::new(), token });
        }
        let prefixes = match query::<Vec<String>>(SHARDS_SINCE, &[&number, &token])?.pop() {
            Some(shards) => shards.iter().filter_map(|shard| split(shard)).collect(),
            None => COLLECTIONS.map(|collection| (collection, String::new())).into(),
        };
        Ok(Changes { listings: list(layer, prefixes)?, token: last })
    }

    fn locate(_: Layer, key: Key) -> String {
        format!("kbdb_records:{}", name(key.collection, &key.id))
    }
}

impl recovery::Guest for Postgres {
    /// The server rolls back what was cut short.
    fn recover() -> Result<()> {
        Ok(())
    }
}

/// One statement, so that all listings show the same moment.
fn list(layer: Layer, prefixes: Vec<(Collection, String)>) -> Result<Vec<Listing>> {
    let starts: Vec<_> = prefixes.iter().map(|(of, prefix)| name(*of, prefix)).collect();
    let found: Vec<Vec<String>> = query(SCAN, &[&i32::from(layer), &starts])?;
    let listing = |((collection, prefix), names): (_, Vec<String>)| {
        let ids = names.iter().filter_map(|name| split(name)).map(|(_, id)| id).collect();
        Listing { collection, prefix, ids }
    };
    Ok(prefixes.into_iter().zip(found).map(listing).collect())
}

fn folder(collection: Collection) -> &'static str {
    ["sections/", "revisions/", "files/"][collection as usize]
}

fn name(collection: Collection, id: &str) -> String {
    [folder(collection), id].concat()
}

fn split(name: &str) -> Option<(Collection, String)> {
    COLLECTIONS.into_iter().find_map(|of| Some((of, name.strip_prefix(folder(of))?.to_owned())))
}

fn error(code: ErrorCode, message: impl Into<String>) -> Error {
    Error { code, message: message.into(), hint: None }
}
