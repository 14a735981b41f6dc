//! Records as bytes, for repair, export, import and diff. Whatever comes in is verified first.

mod compare;
mod record;
mod units;

use crate::api::transfer::{Difference, Guest, Imported, Stored};
use crate::error::Result;
use crate::id::Id;
use crate::records::{READ_BATCH, Store, Writes};
use crate::storage::{self, Collection, Key, Lookup};
use crate::types::Layer;
use crate::{Worker, definitions};
use record::Record;

const COLLECTIONS: [Collection; 3] =
    [Collection::Sections, Collection::Revisions, Collection::Files];

impl Guest for Worker {
    fn keys_at(layer: Layer, paths: Vec<String>) -> Vec<Option<Key>> {
        let key_at = |path: &String| {
            let (_, name) = path.rsplit_once('/')?;
            let keys = COLLECTIONS.map(|it| key(it, name.split('.').next().unwrap_or(name)));
            keys.into_iter().find(|key| storage::locate(layer, key) == *path)
        };
        paths.iter().map(key_at).collect()
    }

    fn read(layer: Layer, keys: Vec<Key>) -> Result<Vec<Option<Vec<u8>>>> {
        read_all(Store(layer), &keys)
    }

    fn choose(layer: Layer, key: Key, copies: Vec<Vec<u8>>) -> Option<u32> {
        let sound = copies.iter().zip(0..).filter_map(|(bytes, place)| {
            let record = Record::verify(Store(layer), &key, bytes).ok()?;
            // The bytes break a tie, so that a merge gives the same in both directions.
            Some((record.label().map(|label| label.created_at), bytes, place))
        });
        sound.max().map(|(.., place)| place)
    }

    fn rebuild(layer: Layer, damaged: Stored) -> Option<Vec<u8>> {
        let Stored { key, bytes } = damaged;
        let file = definitions::rebuild(Id::parse(&key.id)?, &bytes)?.into_bytes();
        Record::verify(Store(layer), &key, &file).is_ok().then_some(file)
    }

    fn mend(layer: Layer, puts: Vec<Stored>, deletes: Vec<Key>) -> Result<()> {
        let (store, mut writes) = (Store(layer), Writes::new());
        for Stored { key, bytes } in puts {
            Record::verify(store, &key, &bytes)?;
            writes.put_bytes(key, bytes);
        }
        deletes.into_iter().for_each(|key| writes.delete(key.collection, key.id));
        store.commit(writes)
    }

    fn units(layer: Layer) -> Result<Vec<Vec<Key>>> {
        units::list(Store(layer))
    }

    fn import_units(layer: Layer, units: Vec<Vec<Stored>>, skills: bool) -> Result<Imported> {
        units::import(Store(layer), units, skills)
    }

    fn compare(layer: Layer, earlier: Vec<Key>, gone: Vec<Stored>) -> Result<Vec<Difference>> {
        compare::compare(Store(layer), earlier, gone)
    }
}

/// A key that can be sorted.
type Name = (u8, String);

fn name(key: &Key) -> Name {
    (key.collection as u8, key.id.clone())
}

fn key(collection: Collection, id: impl ToString) -> Key {
    Key { collection, id: id.to_string() }
}

fn bytes(store: Store, key: &Key) -> Result<Option<Vec<u8>>> {
    Ok(read_all(store, std::slice::from_ref(key))?.pop().flatten())
}

/// In few calls, since each may be a trip to a server.
fn read_all(store: Store, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
    let mut all = Vec::with_capacity(keys.len());
    let runs = keys.chunk_by(|a, b| a.collection == b.collection);
    for keys in runs.flat_map(|run| run.chunks(READ_BATCH)) {
        let ids = Vec::from_iter(keys.iter().map(|key| key.id.clone()));
        let lookups = storage::get(store.0, keys[0].collection, &ids)?.into_iter();
        all.extend(
            lookups.map(|it| if let Lookup::Found(bytes) = it { Some(bytes) } else { None }),
        );
    }
    Ok(all)
}

/// The bytes of a record, with what they hold.
type Sound = (Vec<u8>, Record);

/// Nothing for a record that is missing or damaged.
fn sound(store: Store, keys: &[Key]) -> Result<Vec<Option<Sound>>> {
    let verified = |(key, bytes): (&Key, Option<Vec<u8>>)| {
        let bytes = bytes?;
        Record::verify(store, key, &bytes).ok().map(|record| (bytes, record))
    };
    Ok(keys.iter().zip(read_all(store, keys)?).map(verified).collect())
}

/// The records without which the sound ones among `keys` are not whole.
pub fn needs(store: Store, keys: &[Key]) -> Result<Vec<Key>> {
    let mut needs = Vec::new();
    for keys in keys.chunks(READ_BATCH) {
        needs.extend(sound(store, keys)?.iter().flatten().flat_map(|(_, record)| record.needs()));
    }
    Ok(needs)
}
