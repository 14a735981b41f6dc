//! An empty layer of a storage, and a plain way to call it.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, ensure};
use kbdb_runtime::wit::records::{Batch, Changes, Collection, Key, Listing, Lookup};
use kbdb_runtime::wit::types::{ErrorCode, Layer};
use kbdb_runtime::{Folders, Storage};
use tempfile::TempDir;

use crate::{Subject, answered};

pub const COLLECTIONS: [Collection; 3] =
    [Collection::Sections, Collection::Revisions, Collection::Files];
/// No database has these, so a server that holds one is safe.
const LAYERS: std::ops::Range<Layer> = 0x8000..Layer::MAX;

pub struct Bench<'a> {
    subject: &'a Subject<'a>,
    folders: Folders,
    instances: AtomicU32,
    /// What has to be removed afterwards, from a store that outlives the folders.
    written: Mutex<BTreeSet<(Layer, usize, String)>>,
    _scratch: TempDir,
}

pub struct Instance<'a> {
    bench: &'a Bench<'a>,
    pub storage: Storage,
    pub layer: Layer,
}

impl<'a> Bench<'a> {
    /// Has two layers, of which instances use the first.
    pub fn new(subject: &'a Subject<'a>) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let folder = |name: &str| {
            let folder = scratch.path().join(name);
            fs::create_dir(&folder).map(|()| folder)
        };
        let layer = fastrand::u16(LAYERS);
        let folders = Folders {
            records: vec![(layer, folder("first")?), (layer + 1, folder("second")?)],
            journal: folder("journal")?,
            cache: folder("cache")?,
        };
        let (instances, written) = Default::default();
        let bench = Self { subject, folders, instances, written, _scratch: scratch };
        let mut first = bench.restart()?;
        for collection in COLLECTIONS {
            ensure!(first.scan(collection, "")?.is_empty(), "a new layer has records");
        }
        Ok(bench)
    }

    pub fn start(&self) -> Result<Instance<'_>> {
        let Subject { loader, part, .. } = self.subject;
        let number = self.instances.fetch_add(1, Ordering::Relaxed);
        let storage = Storage::start(loader, part, number, &self.folders)?;
        Ok(Instance { bench: self, storage, layer: self.folders.records[0].0 })
    }

    /// As the host starts the first instance. No other may be at work.
    pub fn restart(&self) -> Result<Instance<'_>> {
        let mut instance = self.start()?;
        answered(instance.storage.recover()).map(|()| instance)
    }
}

impl Drop for Bench<'_> {
    fn drop(&mut self) {
        let written = std::mem::take(&mut *self.written.lock().expect("no holder panics"));
        let Some(mut instance) = (!written.is_empty()).then(|| self.restart().ok()).flatten()
        else {
            return;
        };
        for &(layer, _) in &self.folders.records {
            let own = written.iter().filter(|(of, ..)| *of == layer);
            let deletes =
                own.map(|(_, collection, id)| key(COLLECTIONS[*collection], id)).collect();
            // A storage that cannot delete has failed the rule for that.
            let _ = instance.storage.commit(layer, Batch { deletes, ..batch([]) });
        }
    }
}

impl Instance<'_> {
    pub fn get(&mut self, of: Collection, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let ids = ids.iter().map(|id| id.to_string()).collect();
        let bytes = |lookup| match lookup {
            Lookup::Found(bytes) => Ok(Some(bytes)),
            Lookup::Missing => Ok(None),
            Lookup::Unreadable(reason) => anyhow::bail!("a record is unreadable: {reason}"),
        };
        answered(self.storage.get(self.layer, of, ids))?.into_iter().map(bytes).collect()
    }

    pub fn scan(&mut self, of: Collection, prefix: &str) -> Result<Vec<String>> {
        let listings = answered(self.storage.scan(self.layer, of, vec![prefix.into()]))?;
        Ok(listings.into_iter().flat_map(|listing| listing.ids).collect())
    }

    pub fn commit(&mut self, batch: Batch) -> Result<()> {
        ensure!(self.try_commit(batch)?, "a commit failed with `conflict`, and had no reason to");
        Ok(())
    }

    /// False after a conflict.
    pub fn try_commit(&mut self, batch: Batch) -> Result<bool> {
        let names =
            batch.puts.iter().map(|(it, _)| (self.layer, it.collection as usize, it.id.clone()));
        self.bench.written.lock().expect("no holder panics").extend(names);
        match self.storage.commit(self.layer, batch) {
            Ok(Err(error)) if error.code == ErrorCode::Conflict => Ok(false),
            outcome => answered(outcome).map(|()| true),
        }
    }

    pub fn changes_since(&mut self, token: &[u8]) -> Result<Changes> {
        answered(self.storage.changes_since(self.layer, token.to_vec(), None))
    }
}

pub fn key(collection: Collection, id: &str) -> Key {
    Key { collection, id: id.into() }
}

pub fn listing(collection: Collection, prefix: &str, ids: &[impl ToString]) -> Listing {
    Listing {
        collection,
        prefix: prefix.into(),
        ids: ids.iter().map(ToString::to_string).collect(),
    }
}

/// Puts records.
pub fn batch<'a>(puts: impl IntoIterator<Item = (Collection, &'a str, &'a [u8])>) -> Batch {
    let puts = puts.into_iter().map(|(of, id, bytes)| (key(of, id), bytes.to_vec())).collect();
    Batch { expect: Vec::new(), puts, deletes: Vec::new() }
}
