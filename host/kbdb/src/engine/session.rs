//! The index with what keeps it current.

use std::mem::DropGuard;
use std::sync::Arc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use kbdb_runtime::wit::types::{ErrorCode, Layer};
use parking_lot::{Mutex, MutexGuard};

use super::Context;
use super::git_index::GitIndex;
use super::guests::Guests;
use super::ingest::Taken;
use super::meaning::Mark;
use super::records::Records;
use super::sources::Sources;
use super::workers::{Remedy, Workers};
use crate::operations::{Needs, Problem};
use crate::scope::ScopePaths;
use crate::skills::preferences::Preferences;
use crate::{Environment, Project, Result, Scope, cancellation, files};

/// A learn of no more is compared with the records in one go.
const FEW_SECTIONS: u32 = 1024;
const SHARDS_IN_STEP: usize = 16;

pub struct Session {
    pub workers: Workers,
    /// Absent until they are first needed.
    pub preferences: Mutex<Option<Arc<Preferences>>>,
    /// Held while a skill's tree is made or removed.
    pub planting: Mutex<()>,
    pub(super) guests: Guests,
    /// The documents that a swapped analyser failed on.
    pub stood_in_for: Mutex<Vec<Problem>>,
    pub extractors: OnceLock<files::Extractors>,
    /// How much of the stored vectors the owner of the index has.
    pub vectors_given: Mutex<Mark>,
    sources: Mutex<Sources>,
    scrubbed: AtomicBool,
    /// Present during a bulk learn: its layer, and git's index as last seen.
    learning: Mutex<Option<(Layer, GitIndex)>>,
    /// How often catching up has met changes, or could not rule them out.
    changes: AtomicU64,
    merging: Mutex<()>,
}

impl Session {
    pub fn new(workers: Workers, project: &Project, environment: &Environment) -> Self {
        let sources = Mutex::new(Sources::new(|scope: Scope| {
            // Events name a folder by the path that it was last watched under.
            let folder = ScopePaths::new(scope, project, environment).records;
            let folder = files::resolve(&folder).unwrap_or(folder);
            Records::new(scope.layer(), folder, workers.is_swapped(scope))
        }));
        let (preferences, planting, guests, scrubbed, learning, merging) = Default::default();
        Self {
            stood_in_for: Mutex::default(),
            vectors_given: Mutex::default(),
            workers,
            preferences,
            planting,
            guests,
            extractors: OnceLock::new(),
            sources,
            scrubbed,
            learning,
            changes: AtomicU64::default(),
            merging,
        }
    }

    pub fn prepare(&self, context: &Context, needs: Needs, writes: bool) -> Result<()> {
        if writes || matches!(needs, Needs::Nothing | Needs::StillRecords) {
            self.workers.require_in_place()?;
            self.workers.require_same_store(context.project)?;
        }
        if writes {
            self.workers.require_recovered()?;
        }
        match needs {
            Needs::Nothing | Needs::StillRecords => Ok(()),
            Needs::CurrentIndex | Needs::NewIndex | Needs::OtherComponents => {
                self.catch_up(context)
            }
        }
    }

    /// Brings the index up to date with the records and the followed files.
    pub fn catch_up(&self, context: &Context) -> Result<()> {
        let mut sources = cancellation::lock(&self.sources, context.caller)?;
        // A bulk learn indexes its own records, and searches should not wait to do it again,
        // unless git has changed some too.
        let passed_over = self
            .learning
            .lock()
            .as_mut()
            .and_then(|(layer, git_index)| (!git_index.has_changed()).then_some(*layer));
        sources.catch_up(context, passed_over)
    }

    pub(super) fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::Relaxed);
    }

    /// A mark for [`Self::has_changed_since`].
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Relaxed)
    }

    /// Git, another project's owner or another machine can remove a record that a running request has
    /// just found in the index.
    pub fn has_changed_since(&self, context: &Context, mark: u64) -> bool {
        self.catch_up(context).is_ok() && self.changes() != mark
    }

    pub fn sources(&self) -> MutexGuard<'_, Sources> {
        self.sources.lock()
    }

    /// What is not indexed as it should be.
    pub fn skipped(&self) -> Vec<Problem> {
        let followed = Scope::WITH_PLUGINS.map(|scope| self.sources().skipped(scope)).concat();
        [followed, self.stood_in_for.lock().clone()].concat()
    }

    /// Runs jobs that store records and index them too.
    pub fn learn_in_bulk(
        &self,
        context: &Context,
        layer: Layer,
        jobs: impl FnOnce() -> Result<Taken>,
    ) -> Result<Taken> {
        let set = |learning| {
            let _no_refresh_runs = self.sources.lock();
            *self.learning.lock() = learning;
        };
        // In this order, so that a pull falls before the one or after the other.
        let git_index = GitIndex::of(context.project.root());
        self.catch_up(context)?;
        set(Some((layer, git_index)));
        // The daemon outlives a panic, and must not pass over the records from then on.
        let learning = DropGuard::new((), |()| set(None));
        let learned = jobs()?;
        if learned.intake.sections > FEW_SECTIONS {
            self.compare_in_steps(context, Scope::of_layer(layer))?;
        }
        drop(learning);
        self.catch_up(context)?;
        Ok(learned)
    }

    /// Does most of the comparison that ends a bulk learn, and lets searches in between the steps.
    fn compare_in_steps(&self, context: &Context, scope: Scope) -> Result<()> {
        self.catch_up(context)?;
        let shards = self.sources().records(scope).touched_shards();
        for step in shards.chunks(SHARDS_IN_STEP) {
            let mut sources = self.sources();
            sources.records(scope).refresh_shards(context, step)?;
            MutexGuard::unlock_fair(sources);
        }
        Ok(())
    }

    /// The layer that a bulk learn is filling.
    pub fn learning(&self) -> Option<Layer> {
        self.learning.lock().as_ref().map(|(layer, _)| *layer)
    }

    /// Leaves no trace in the index of records that were just erased.
    pub fn scrub(&self, context: &Context) {
        // The records are gone whatever happens here, and an empty index holds no trace either.
        if self.catch_up(context).and_then(|()| self.merge(true)).is_err() {
            self.workers.prescribe(Remedy::Rebuild);
        }
        context.meaning.scrub(context);
        self.scrubbed.store(true, Ordering::Relaxed);
    }

    /// Whether records were erased since this was last asked.
    pub(super) fn has_scrubbed(&self) -> bool {
        self.scrubbed.swap(false, Ordering::Relaxed)
    }

    /// Merges segments while that is worth it. With `thorough`, no dropped document leaves a trace.
    pub fn merge(&self, thorough: bool) -> Result<()> {
        let _alone = self.merging.lock();
        let plan =
            || self.workers.call(|api, it| api.indexing.call_plan_merge(it, thorough).map(Ok));
        while let Some(planned) = plan()? {
            let merged = match self.workers.job(|api, store| api.jobs.call_merge(store, &planned)) {
                // A segment is removed with its last document, even while it is being merged.
                Ok(Err(error))
                    if error.code == ErrorCode::CacheDamaged && plan()? != Some(planned) =>
                {
                    continue;
                }
                outcome => self.workers.judge(outcome)?,
            };
            self.workers.call(|api, store| api.indexing.call_finish_merge(store, &merged))?;
        }
        Ok(())
    }
}
