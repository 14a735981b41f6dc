//! The active model with this database's vectors.
//!
//! A thread in the background appends vectors to the [`Store`]. Before a worker is asked anything
//! about meaning, it is given those that it has not seen.

mod background;
mod store;

pub use store::Mark;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kbdb_runtime::wit::meaning::{Coverage, Sense};
use kbdb_runtime::{CallResult, Exports, WorkerStore};
use parking_lot::Mutex;

use super::Context;
use super::chores::Chores;
use super::workers::Answer;
use crate::access::Role;
use crate::models::{self, Installed, Loaded, Models};
use crate::{Environment, Error, Project, Result};
use store::Store;

/// How many passages a worker is given in one call.
const PORTION: usize = 4096;

pub struct Meaning {
    models: Arc<Models>,
    /// Holds a store for each model.
    folder: PathBuf,
    model: Mutex<Option<Arc<Model>>>,
    chores: Chores,
    busy: AtomicBool,
}

pub struct Model {
    pub installed: Installed,
    models: Arc<Models>,
    /// Absent until something has to be embedded.
    loaded: Mutex<Option<Arc<Loaded>>>,
    store: Mutex<Store>,
    /// Why the last attempt to embed failed.
    problem: Mutex<Option<Error>>,
}

impl Meaning {
    pub fn new(project: &Project, environment: &Environment) -> Self {
        let (model, chores, busy) = Default::default();
        let folder = project.cache_folder(environment).join(models::VECTORS);
        Self { models: Arc::new(Models::of(environment)), folder, model, chores, busy }
    }

    /// The model that is active now.
    pub fn model(&self) -> Option<Arc<Model>> {
        let id = self.models.active_id().filter(|_| cfg!(feature = "inference"));
        let mut model = self.model.lock();
        if model.as_ref().map(|it| &it.installed.id) != id.as_ref() {
            *model = id.and_then(|id| self.models.get(&id)).map(|installed| {
                let path = self.folder.join(&installed.id);
                let store = Mutex::new(Store::open(path, installed.dimensions as usize));
                let (models, (loaded, problem)) = (self.models.clone(), Default::default());
                Arc::new(Model { installed, models, loaded, store, problem })
            });
        }
        model.clone()
    }

    /// Has whatever lacks vectors embedded soon.
    pub fn wake(&self) {
        self.chores.wake();
    }

    /// The share that is embedded, unless that is all. It sees to it that the rest follows.
    pub fn note(&self, Coverage { sections, embedded }: Coverage) -> Option<f32> {
        (embedded < sections).then(|| {
            self.wake();
            (u64::from(embedded) * 100 / u64::from(sections)) as f32 / 100.0
        })
    }

    /// Leaves no vector of any text that is not in the index, whichever model made it.
    pub fn scrub(&self, context: &Context) {
        // Guests share the vectors and see fewer sections. The owner's index is scrubbed after theirs.
        if context.role != Role::Owner {
            return;
        }
        let model = self.model();
        let kept = model.as_ref().filter(|model| model.prune(context).is_ok());
        let kept = kept.map(|model| self.folder.join(&model.installed.id));
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if Some(file.path()) != kept {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

impl Model {
    pub fn sense(&self, text: &str) -> Result<Sense> {
        Ok(Sense { vector: self.loaded()?.query(text)?, unrelated: self.installed.unrelated })
    }

    pub fn problem(&self) -> Option<Error> {
        self.problem.lock().clone()
    }

    /// Calls the owner of the index, once it has all of this model's vectors and no others.
    pub fn call<T>(
        &self,
        context: &Context,
        call: impl FnOnce(&Exports, &mut WorkerStore) -> CallResult<Answer<T>>,
    ) -> Result<T> {
        let (workers, mut given) = (context.workers, context.session.vectors_given.lock());
        let store = self.store.lock();
        let end = store.end();
        if given.edition != end.edition {
            let dimensions = self.installed.dimensions;
            workers.call(|api, it| api.meaning.call_reset(it, dimensions).map(Ok))?;
            *given = Mark { records: 0, ..end };
        }
        let new = if *given == end { Vec::new() } else { store.read_from(given.records) };
        drop(store);
        for portion in new.chunks(PORTION) {
            workers.call(|api, it| api.meaning.call_provide(it, portion).map(Ok))?;
        }
        *given = end;
        workers.call(call)
    }

    fn loaded(&self) -> Result<Arc<Loaded>> {
        let mut slot = self.loaded.lock();
        if let Some(loaded) = &*slot {
            return Ok(loaded.clone());
        }
        let loaded = self.models.load(&self.installed);
        *self.problem.lock() = loaded.as_ref().err().cloned();
        Ok(slot.insert(Arc::new(loaded?)).clone())
    }

    /// Drops the vectors that no section has. If it cannot tell which those are, it drops all.
    fn prune(&self, context: &Context) -> Result<()> {
        // No batch may land between the question and the deed.
        let mut store = self.store.lock();
        let keys = context.workers.call(|api, it| api.meaning.call_keys(it));
        let keys = keys.ok().filter(|_| context.workers.remedy().is_none());
        store.retain(&HashSet::from_iter(keys.unwrap_or_default()))
    }
}
