//! Embeds sections a few at a time. It holds no lock meanwhile, and each batch is stored as it ends,
//! so a kill loses a second's work.

use std::sync::atomic::Ordering;

use kbdb_runtime::wit::meaning::Coverage;

use super::Model;
use crate::Result;
use crate::engine::{Context, Engine};

/// How much text one thread embeds in a batch.
const BATCH_BYTES: usize = 16 << 10;
/// Vectors that no section has are kept for a while, since checking out another branch brings the
/// sections back. Few sections have more than two windows.
const RECORDS_PER_SECTION: u64 = 3;
const SPARE_RECORDS: u64 = 1_000;

impl Engine {
    /// Runs until [`Self::stop_chores`].
    pub(in crate::engine) fn embed_in_background(&self) {
        let meaning = &self.meaning;
        // How many records the last pruning left.
        let mut kept = 0;
        while meaning.chores.wait(|| {}) {
            while let Some(model) = meaning.model().filter(|_| !meaning.chores.are_stopped()) {
                meaning.busy.store(true, Ordering::Relaxed);
                let embedded = self.embed_batch(&model).unwrap_or_else(|problem| {
                    *model.problem.lock() = Some(problem);
                    false
                });
                if !embedded {
                    self.if_healthy(|context| model.prune_if_wasteful(context, &mut kept));
                    break;
                }
            }
            meaning.busy.store(false, Ordering::Relaxed);
        }
    }

    pub(in crate::engine) fn stop_embedding(&self) {
        self.meaning.chores.stop();
    }

    /// A daemon does not leave while it is.
    pub fn is_embedding(&self) -> bool {
        self.meaning.busy.load(Ordering::Relaxed)
    }

    /// False if nothing is left to do.
    fn embed_batch(&self, model: &Model) -> Result<bool> {
        let edition = model.store.lock().end().edition;
        let threads = model.loaded.lock().as_ref().map_or(1, |loaded| loaded.threads());
        let bytes = (threads * BATCH_BYTES) as u32;
        let missing =
            self.if_healthy(|it| model.call(it, |api, it| api.meaning.call_missing(it, bytes)));
        let Some(passages) = missing.filter(|it| !it.is_empty()) else { return Ok(false) };
        let vectors = model.loaded()?.in_background(&passages)?;
        let is_active = self.meaning.models.active_id().is_some_and(|it| it == model.installed.id);
        let mut store = model.store.lock();
        // After a purge, the batch may hold what was to be erased.
        if is_active && store.end().edition == edition {
            store.append(passages.iter().map(|passage| passage.key).zip(vectors))?;
            *model.problem.lock() = None;
        }
        Ok(true)
    }

    /// The next request cures a failure of the worker, and wakes this thread again.
    fn if_healthy<T>(&self, work: impl FnOnce(&Context) -> Result<T>) -> Option<T> {
        let session = self.healthy_session().filter(|_| self.is_in_place())?;
        work(&self.context(&session, &kbdb_ipc::Nobody)).ok()
    }
}

impl Model {
    fn prune_if_wasteful(&self, context: &Context, kept: &mut u64) -> Result<()> {
        let records = || self.store.lock().end().records;
        if records() <= 2 * *kept + SPARE_RECORDS || context.session.learning().is_some() {
            return Ok(());
        }
        // An index that is being filled would disown good vectors.
        context.session.catch_up(context)?;
        let Coverage { sections, .. } =
            self.call(context, |api, it| api.meaning.call_survey(it))?;
        if records() > RECORDS_PER_SECTION * u64::from(sections) + SPARE_RECORDS {
            self.prune(context)?;
            *kept = records();
        }
        Ok(())
    }
}
