//! Notices changes to the records, whether kbdb, git or another machine made them, and has the worker index them.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use kbdb_runtime::wit::types::Layer;

use super::{Context, culprits, ingest};
use crate::files::{Change, Watcher};
use crate::{Result, config, outside};

/// Records lie in `COLLECTION/SHARD/`.
const DEPTH: usize = 2;
/// What a stored document is taken to weigh, to size batches.
const DOCUMENT_BYTES: u64 = 8 << 10;
/// Most polls find nothing, and a changed skill does not show here. So they call for chores this often.
const POLLED_CHORES: Duration = Duration::from_secs(1);

pub struct Records {
    layer: Layer,
    folder: PathBuf,
    /// The paths that changed since the last refresh, down to their shard. Absent if unknown.
    touched: Option<BTreeSet<String>>,
    /// The records are not these files, so their storage is asked before every request.
    pub is_polled: bool,
    /// The documents that a poll found during a bulk learn. No later one reports them again.
    revisit: BTreeSet<String>,
    /// When a refresh last called for chores.
    worked_at: Instant,
}

impl Records {
    pub fn new(layer: Layer, folder: PathBuf, is_polled: bool) -> Self {
        let (revisit, worked_at) = (BTreeSet::new(), Instant::now());
        Self { layer, folder, touched: None, is_polled, revisit, worked_at }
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
        let is_learning = context.session.learning() == Some(self.layer);
        let touched = self.touched.clone().filter(|_| !self.is_polled).map(Vec::from_iter);
        let revisit = (!is_learning).then_some(&self.revisit);
        let stale = self.compare(context, touched.as_deref(), revisit)?;
        if !self.is_polled || self.worked_at.elapsed() > POLLED_CHORES {
            self.worked_at = Instant::now();
            context.workers.note_work();
        }
        // A bulk learn may yet index an older state of a document, so all is compared again after it.
        if !is_learning {
            self.touched = Some(BTreeSet::new());
            self.revisit.clear();
        } else if self.is_polled {
            self.revisit.extend(stale);
        }
        Ok(())
    }

    /// The paths of the shards that the next refresh would have to look at.
    pub fn touched_shards(&self) -> Vec<String> {
        let names_in = |path: &str| {
            let entries = fs::read_dir(self.folder.join(path)).into_iter().flatten().flatten();
            Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()))
        };
        let shards_of = |path: &String| match path.contains('/') {
            true => vec![path.clone()],
            false => names_in(path).iter().map(|name| format!("{path}/{name}")).collect(),
        };
        let shards: BTreeSet<_> = match &self.touched {
            _ if self.is_polled => BTreeSet::new(),
            Some(touched) => touched.iter().flat_map(shards_of).collect(),
            None => names_in("").iter().flat_map(shards_of).collect(),
        };
        Vec::from_iter(shards)
    }

    /// Spares the next refresh these shards, unless they change again.
    pub fn refresh_shards(&mut self, context: &Context, shards: &[String]) -> Result<()> {
        self.compare(context, Some(shards), None)?;
        if let Some(touched) = &mut self.touched {
            shards.iter().for_each(|shard| _ = touched.remove(shard));
        }
        Ok(())
    }

    /// Indexes the documents that have changed under the paths, and those in `also`. Answers with both.
    fn compare(
        &self,
        context: &Context,
        paths: Option<&[String]>,
        also: Option<&BTreeSet<String>>,
    ) -> Result<Vec<String>> {
        let (workers, layer) = (context.workers, self.layer);
        let mut stale =
            workers.change(|api, it| api.indexing.call_begin_refresh(it, layer, paths))?;
        if let Some(also) = also.filter(|also| !also.is_empty()) {
            stale = Vec::from_iter(also | &BTreeSet::from_iter(stale));
        }
        let load = |docids: &[String]| culprits::load(context, layer, docids);
        ingest::spread(context, &stale, |_| DOCUMENT_BYTES, load)?;
        workers.change(|api, store| api.indexing.call_finish_refresh(store, layer))?;
        Ok(stale)
    }
}
