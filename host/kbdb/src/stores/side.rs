//! One store of a move, opened apart from any session.

use std::collections::{BTreeMap, BTreeSet};

use kbdb_runtime::wit::records::{Batch, Collection, Key, Lookup};
use kbdb_runtime::{Folders, Loader, Part, Parts, Runtime, Storage, Worker};

use super::ledger;
use crate::engine::Workers;
use crate::scope::ScopePaths;
use crate::{Code, Environment, Error, Project, Result, Scope};

/// `COLLECTION/ID`.
pub type Name = String;

/// Keeps one answer of a storage to a few megabytes.
const READ_BATCH: usize = 1_000;

pub struct Side {
    runtime: Runtime,
    folders: Folders,
    /// It knows which records belong together. Its storage is the one that is read and written.
    worker: Worker,
}

impl Side {
    /// Without a part, it is the built-in storage.
    pub fn open(
        project: &Project,
        environment: &Environment,
        loader: &Loader,
        part: Option<&Part>,
    ) -> Result<Self> {
        let folders_of = |part| super::folders(project, environment, loader, part);
        let swapped = part.cloned().zip(part.map(folders_of).transpose()?);
        let runtime =
            Runtime::new(loader, &Parts { swapped, ..Parts::built_in(environment.limits()) })?;
        let folders = Workers::folders(project, environment)?;
        let mut worker = runtime.worker(0, &folders, BTreeMap::new())?;
        // An unfinished write may be one to the personal database.
        let _lock = ScopePaths::new(Scope::Mine, project, environment).lock()?;
        worker.recover()??;
        Ok(Self { runtime, folders, worker })
    }

    pub fn storage(&mut self) -> &mut Storage {
        self.worker.storage(Scope::Shared.layer())
    }

    /// A second instance, which knows only what the first has really stored.
    pub fn witness(&self) -> Result<Worker> {
        Ok(self.runtime.worker(1, &self.folders, BTreeMap::new())?)
    }

    /// Every record but the ledger.
    pub fn keys(&mut self) -> Result<BTreeMap<Name, Key>> {
        let mut keys = Vec::new();
        for collection in [Collection::Sections, Collection::Revisions, Collection::Files] {
            keys.extend(list(self.storage(), collection, "")?);
        }
        Ok(keys
            .into_iter()
            .filter(|key| !ledger::is_entry(key))
            .map(|it| (name(&it), it))
            .collect())
    }

    /// Those records, in groups that need nothing else. One that the worker does not know stands alone.
    pub fn units(&mut self) -> Result<Vec<Vec<Key>>> {
        let (mut keys, layer) = (self.keys()?, Scope::Shared.layer());
        let mut units = self.worker.call(|api, store| api.transfer.call_units(store, layer))??;
        let listed = BTreeSet::from_iter(units.iter().flatten().map(name));
        keys.retain(|name, _| !listed.contains(name));
        units.extend(keys.into_values().map(|key| vec![key]));
        Ok(units)
    }

    /// Of two versions of a record, the one that a merge in git would keep, or else `present`.
    pub fn choose(&mut self, key: &Key, present: Vec<u8>, other: Vec<u8>) -> Result<Vec<u8>> {
        let (copies, layer) = ([present, other], Scope::Shared.layer());
        let place =
            self.worker.call(|api, it| api.transfer.call_choose(it, layer, key, &copies))?;
        let [present, other] = copies;
        Ok(if place == Some(1) { other } else { present })
    }
}

pub fn name(key: &Key) -> Name {
    format!("{}/{}", ["sections", "revisions", "files"][key.collection as usize], key.id)
}

pub fn list(storage: &mut Storage, collection: Collection, prefix: &str) -> Result<Vec<Key>> {
    let listings = storage.scan(Scope::Shared.layer(), collection, vec![prefix.to_owned()])??;
    Ok(listings.into_iter().flat_map(|it| it.ids).map(|id| Key { collection, id }).collect())
}

/// Nothing for a record that is missing. One that cannot be read is an error.
pub fn read(storage: &mut Storage, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
    let (layer, mut all) = (Scope::Shared.layer(), Vec::new());
    let runs = keys.chunk_by(|a, b| a.collection == b.collection);
    for keys in runs.flat_map(|run| run.chunks(READ_BATCH)) {
        let ids = keys.iter().map(|key| key.id.clone()).collect();
        let mut lookups = storage.get(layer, keys[0].collection, ids)??.into_iter();
        for key in keys {
            all.push(match lookups.next().unwrap_or(Lookup::Unreadable("no answer".into())) {
                Lookup::Found(bytes) => Some(bytes),
                Lookup::Missing => None,
                Lookup::Unreadable(reason) => {
                    let message = format!("{}: {reason}", storage.locate(layer, key.clone())?);
                    return Err(Error::new(Code::Damaged, message).hint("mend it, and try again"));
                }
            });
        }
    }
    Ok(all)
}

pub fn commit(storage: &mut Storage, puts: Vec<(Key, Vec<u8>)>, deletes: Vec<Key>) -> Result<()> {
    if puts.is_empty() && deletes.is_empty() {
        return Ok(());
    }
    Ok(storage.commit(Scope::Shared.layer(), Batch { expect: Vec::new(), puts, deletes })??)
}
