//! The index with what keeps it current.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use kbdb_runtime::wit::types::ErrorCode;
use parking_lot::{Mutex, MutexGuard};

use super::Context;
use super::git_index::GitIndex;
use super::guests::Guests;
use super::meaning::Mark;
use super::records::Records;
use super::sources::Sources;
use super::workers::{Remedy, Workers};
use crate::operations::{Needs, Problem};
use crate::scope::ScopePaths;
use crate::skills::preferences::Preferences;
use crate::{Environment, Project, Result, Scope, cancellation, files};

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
    /// Present during a bulk learn.
    git_index: Mutex<Option<GitIndex>>,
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
        let (preferences, planting, guests, scrubbed, git_index, merging) = Default::default();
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
            git_index,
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
        let git_moved = self.git_index.lock().as_mut().is_some_and(GitIndex::has_changed);
        sources.catch_up(context, git_moved || !self.is_learning())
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
    pub fn learn_in_bulk<T>(
        &self,
        context: &Context,
        jobs: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let set = |git_index| {
            let _no_refresh_runs = self.sources.lock();
            *self.git_index.lock() = git_index;
        };
        // In this order, so that a pull falls before the one or after the other.
        let git_index = GitIndex::of(context.project.root());
        self.catch_up(context)?;
        set(Some(git_index));
        // The daemon outlives a panic, and must not pass over the records from then on.
        let outcome = panic::catch_unwind(AssertUnwindSafe(jobs));
        set(None);
        let learned = outcome.unwrap_or_else(|bug| panic::resume_unwind(bug))?;
        self.catch_up(context)?;
        Ok(learned)
    }

    pub fn is_learning(&self) -> bool {
        self.git_index.lock().is_some()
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
