//! Notices changes to the records, whether kbdb or git made them, and has the worker index them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use kbdb_runtime::wit::types::Layer;

use super::{Context, culprits, ingest};
use crate::files::{Change, Watcher};
use crate::{Result, config, outside};

/// Records lie in `COLLECTION/SHARD/`.
const DEPTH: usize = 2;
/// What a stored document is taken to weigh, to size batches.
const DOCUMENT_BYTES: u64 = 8 << 10;

pub struct Records {
    layer: Layer,
    folder: PathBuf,
    /// The paths that changed since the last refresh, down to their shard. Absent if unknown.
    touched: Option<BTreeSet<String>>,
}

impl Records {
    pub fn new(layer: Layer, folder: PathBuf) -> Self {
        Self { layer, folder, touched: None }
    }

    pub fn note(&mut self, changes: Option<&BTreeSet<Change>>, watcher: &mut Watcher) {
        let (Some(changes), Some(touched)) = (changes, &mut self.touched) else {
            self.touched = None;
            return;
        };
        for change in changes {
            let Ok(relative) = change.path.strip_prefix(&self.folder) else { continue };
            if change.is_folder
                && let Some(levels) = DEPTH.checked_sub(relative.iter().count())
            {
                watcher.watch_tree(&change.path, levels);
            }
            let parts: PathBuf = relative.iter().take(DEPTH).collect();
            touched.insert(parts.to_string_lossy().into_owned());
        }
        // The database's folder itself came or went.
        self.touched.take_if(|touched| touched.contains(""));
    }

    pub fn watch_place(&self, watcher: &mut Watcher) {
        watcher.watch_place(&self.folder);
    }

    pub fn are_behind(&self) -> bool {
        self.touched.as_ref().is_none_or(|touched| !touched.is_empty())
    }

    /// Watches every folder if some may be new. True if the settings may have changed.
    pub fn watch_and_check_settings(&self, watcher: &mut Watcher) -> bool {
        let Some(touched) = &self.touched else {
            watcher.check_file_system(&self.folder);
            watcher.watch_tree(&self.folder, DEPTH);
            return true;
        };
        touched.contains(config::FILE) || touched.contains(outside::FILE)
    }

    pub fn refresh(&mut self, context: &Context) -> Result<()> {
        let (workers, layer) = (context.workers, self.layer);
        let touched = self.touched.clone().map(Vec::from_iter);
        let stale = workers
            .change(|api, it| api.indexing.call_begin_refresh(it, layer, touched.as_deref()))?;
        let load = |docids: &[String]| culprits::load(context, layer, docids);
        ingest::spread(context, &stale, |_| DOCUMENT_BYTES, load)?;
        workers.change(|api, store| api.indexing.call_finish_refresh(store, layer))?;
        workers.note_work();
        // A bulk learn may yet index an older state of a document, so all is compared again after it.
        if !context.session.is_learning() {
            self.touched = Some(BTreeSet::new());
        }
        Ok(())
    }
}
