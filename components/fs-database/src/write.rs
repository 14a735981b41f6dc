//! Puts a batch's files in place, and makes them durable.

use std::collections::BTreeSet;
use std::fs::{self, File};

use serde::{Deserialize, Serialize};

use crate::error::{self, Context, Result, found};
use crate::folder::Folder;
use crate::kbdb::engine::disk;
use crate::{Collection, ErrorCode, Key, Layer, Lookup, layout};

/// Up to here, syncing each file beats flushing a file system that other programs write to.
const FEW_FILES: usize = 12;

/// The changes of one batch, by path. Applying it twice does no harm.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    layer: Layer,
    /// Names the temporary files, so that a replay reuses what a crash left behind.
    instance: String,
    puts: Vec<Put>,
    deletes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Put {
    path: String,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl Plan {
    /// Leaves out what is already on disk. A record is written after those that it refers to and
    /// deleted before them, so that other programs never see one that dangles.
    pub fn new(layer: Layer, mut puts: Vec<(Key, Vec<u8>)>, mut deletes: Vec<Key>) -> Result<Self> {
        puts.sort_by(|(a, _), (b, _)| order(a).cmp(&order(b)));
        puts.dedup_by(|(a, _), (b, _)| order(a) == order(b));
        deletes.sort_by(|a, b| order(b).cmp(&order(a)));
        let path = |key: &Key| layout::record(layer, key.collection, &key.id);
        let deletes = deletes.iter().map(path).collect::<Result<_>>()?;
        let mut plan = Self { layer, instance: crate::instance(), puts: Vec::new(), deletes };
        for (key, bytes) in puts {
            let path = path(&key)?;
            if !matches!(layout::read(&path), Lookup::Found(present) if present == bytes) {
                plan.puts.push(Put { path, bytes });
            }
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.puts.is_empty() && self.deletes.is_empty()
    }

    /// Makes the folders. It changes no record, so a failure here can still refuse the batch.
    pub fn prepare(&self) -> Result<()> {
        for (shard, _) in self.by_shard() {
            if found(Folder::open(shard)).doing("open", shard)?.is_none() {
                fs::create_dir_all(shard).doing("create", shard)?;
            }
        }
        // Finds a read-only database, where the journal could never be replayed.
        let Some(path) = self.paths().next() else { return Ok(()) };
        let probe = format!("{}/{}", parent(path), self.temporary());
        let tried = File::create(&probe).and_then(|_| fs::remove_file(&probe));
        found(tried).map(drop).doing("write to", parent(path))
    }

    pub fn apply(&self) -> Result<()> {
        let temporary = self.temporary();
        for (shard, puts) in self.by_shard() {
            let folder = Folder::open(shard).doing("write to", shard)?;
            for Put { path, bytes } in puts {
                folder.replace(&path[shard.len() + 1..], &temporary, bytes).doing("write", path)?;
            }
        }
        for path in &self.deletes {
            found(fs::remove_file(path)).doing("remove", path)?;
        }
        self.sync()
    }

    fn sync(&self) -> Result<()> {
        let flush = || {
            disk::flush(self.layer).map_err(|cause| {
                error::new(ErrorCode::Io, format!("cannot flush the disk: {cause}"))
            })
        };
        if self.puts.len() + self.deletes.len() > FEW_FILES && flush()? {
            return Ok(());
        }
        // Shards and collections may be new, so their parents need a sync too.
        let mut folders = BTreeSet::new();
        for shard in self.paths().map(parent) {
            folders.extend([shard, parent(shard), parent(parent(shard))]);
        }
        let files = self.puts.iter().map(|put| put.path.as_str());
        files.chain(folders).try_for_each(sync)
    }

    fn paths(&self) -> impl Iterator<Item = &str> {
        self.puts.iter().map(|put| &put.path).chain(&self.deletes).map(String::as_str)
    }

    fn by_shard(&self) -> impl Iterator<Item = (&str, &[Put])> {
        let runs = self.puts.chunk_by(|a, b| parent(&a.path) == parent(&b.path));
        runs.map(|puts| (parent(&puts[0].path), puts))
    }

    fn temporary(&self) -> String {
        format!(".{}.tmp", self.instance)
    }
}

fn order(key: &Key) -> (u8, &str) {
    let rank = match key.collection {
        Collection::Files => 0,
        Collection::Sections => 1,
        Collection::Revisions => 2,
    };
    (rank, &key.id)
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(parent, _)| parent)
}

/// Syncs a file or a folder, if it exists.
pub fn sync(path: &str) -> Result<()> {
    found(File::open(path).and_then(|file| file.sync_all())).map(drop).doing("sync", path)
}
