//! The worker's instance, joined to its storage and its analyser.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use wasmtime::Store;
use wasmtime::component::{HasSelf, Linker};
use xxhash_rust::xxh3::Xxh3;

use crate::loader::Program;
use crate::sandbox::{self, Sandbox};
use crate::storage::Storages;
use crate::wit::{self, analysis, types};
use crate::{Analyser, CallResult, Fault, Folders, Limits, Loader, Part, Role, Storage, World};
use bindings::kbdb::engine::{cache, records};

pub mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "worker",
        imports: { default: trappable },
    });
}

/// The components of an engine.
#[derive(Clone)]
pub struct Parts {
    /// Keeps the cache, and each layer that `swapped` does not.
    pub storage: Part,
    /// Another storage, for the layers in its folders.
    pub swapped: Option<(Part, Folders)>,
    pub analyser: Part,
    pub worker: Part,
}

/// Those components, compiled and linked.
pub struct Runtime {
    storage: Program<Folders>,
    swapped: Option<(Program<Folders>, Folders)>,
    analyser: Program<()>,
    worker: Program<Imports>,
    exports: bindings::WorkerIndices,
    signature: String,
    limits: [Option<Limits>; 4],
}

/// A worker with a storage and an analyser of its own.
pub struct Worker {
    store: WorkerStore,
    exports: Exports,
}

pub type WorkerStore = Store<Sandbox<Imports>>;

pub struct Imports {
    storages: Storages,
    analyser: Analyser,
}

/// The worker's interfaces.
pub struct Exports {
    pub indexing: wit::indexing::Guest,
    pub jobs: wit::jobs::Guest,
    pub search: wit::search::Guest,
    pub recall: wit::recall::Guest,
    pub documents: wit::documents::Guest,
    pub skills: wit::skills::Guest,
    pub routing: wit::routing::Guest,
    pub meaning: wit::meaning::Guest,
    pub folders: wit::folders::Guest,
    pub agents: wit::agents::Guest,
    pub upkeep: wit::upkeep::Guest,
    pub transfer: wit::transfer::Guest,
}

impl Parts {
    pub fn built_in(limits: Limits) -> Self {
        let [storage, analyser, worker] = Role::ALL.map(|role| Part::built_in(role, limits));
        Self { storage, swapped: None, analyser, worker }
    }

    fn limits(&self) -> [Option<Limits>; 4] {
        let swapped = self.swapped.as_ref().map(|(part, _)| part);
        [Some(&self.storage), swapped, Some(&self.analyser), Some(&self.worker)]
            .map(|it| Some(it?.limits))
    }

    fn signature(&self) -> String {
        let mut hash = Xxh3::new();
        let swapped = self.swapped.as_ref().map(|(part, folders)| (part.identity(), folders));
        (self.analyser.identity(), self.worker.identity(), swapped).hash(&mut hash);
        format!("{:016x}", hash.finish())
    }
}

impl Runtime {
    pub fn new(loader: &Loader, parts: &Parts) -> Result<Self, Fault> {
        let swapped = match &parts.swapped {
            Some((part, folders)) => Some((Storage::load(loader, part)?, folders.clone())),
            None => None,
        };
        let worker = loader.load(&parts.worker, World::Worker, link)?;
        let exports = bindings::WorkerIndices::new(&worker.linked);
        Ok(Self {
            storage: Storage::load(loader, &parts.storage)?,
            swapped,
            analyser: Analyser::load(loader, &parts.analyser)?,
            exports: exports.map_err(Fault::unfit(&parts.worker.name))?,
            worker,
            signature: parts.signature(),
            limits: parts.limits(),
        })
    }

    /// Whether it can stand in for a new one with these components.
    pub fn is_made_of(&self, parts: &Parts) -> bool {
        self.signature == parts.signature() && self.limits == parts.limits()
    }

    /// Changes whenever an index would have to be rebuilt.
    pub fn signature(&self) -> &str {
        &self.signature
    }

    /// The folders of the swapped storage, if there is one.
    pub fn swapped_folders(&self) -> Option<&Folders> {
        self.swapped.as_ref().map(|(_, folders)| folders)
    }

    /// No other running worker of the same database may have this `number`.
    pub fn worker(
        &self,
        number: u32,
        folders: &Folders,
        analyser_settings: BTreeMap<String, String>,
    ) -> Result<Worker, Fault> {
        let swapped = self.swapped.as_ref().map(|(it, folders)| Storage::new(it, number, folders));
        let built_in = Storage::new(&self.storage, number, folders)?;
        let imports = Imports {
            storages: Storages { built_in, swapped: swapped.transpose()? },
            analyser: Analyser::new(&self.analyser, number, analyser_settings)?,
        };
        let (mut store, instance) = self.worker.start(number, &[], imports)?;
        let world = self.exports.load(&mut store, &instance);
        let world = world.map_err(Fault::unfit(&self.worker.part.name))?;
        let exports = Exports {
            indexing: world.kbdb_engine_indexing().clone(),
            jobs: world.kbdb_engine_jobs().clone(),
            search: world.kbdb_engine_search().clone(),
            recall: world.kbdb_engine_recall().clone(),
            documents: world.kbdb_engine_documents().clone(),
            skills: world.kbdb_engine_skills().clone(),
            routing: world.kbdb_engine_routing().clone(),
            meaning: world.kbdb_engine_meaning().clone(),
            folders: world.kbdb_engine_folders().clone(),
            agents: world.kbdb_engine_agents().clone(),
            upkeep: world.kbdb_engine_upkeep().clone(),
            transfer: world.kbdb_engine_transfer().clone(),
        };
        Ok(Worker { store, exports })
    }
}

fn link(linker: &mut Linker<Sandbox<Imports>>) -> wasmtime::Result<()> {
    records::add_to_linker::<_, HasSelf<_>>(linker, |it| &mut it.granted.storages)?;
    cache::add_to_linker::<_, HasSelf<_>>(linker, |it| &mut it.granted.storages.built_in)?;
    analysis::add_to_linker::<_, HasSelf<_>>(linker, |it| &mut it.granted.analyser)
}

impl Sandbox<Imports> {
    /// The worker calls `other` from now on, and its own analyser takes that one's place.
    pub fn swap_analyser(&mut self, other: &mut Analyser) {
        std::mem::swap(&mut self.granted.analyser, other);
    }
}

impl Worker {
    /// Calls the worker. It blocks, and must not run on a thread of an async runtime.
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(&Exports, &mut WorkerStore) -> CallResult<T>,
    ) -> Result<T, Fault> {
        sandbox::call(&mut self.store, |store| call(&self.exports, store))
    }

    /// Has the storage finish what a crash interrupted.
    pub fn recover(&mut self) -> Result<Result<(), types::Error>, Fault> {
        self.store.data_mut().granted.storages.recover()
    }

    /// The storage that holds a layer's records.
    pub fn storage(&mut self, layer: types::Layer) -> &mut Storage {
        self.store.data_mut().granted.storages.of(layer)
    }

    /// Calls the analyser.
    pub fn analyser<T>(
        &mut self,
        call: impl FnOnce(&mut dyn analysis::Host) -> CallResult<T>,
    ) -> Result<T, Fault> {
        self.call(|_, store| call(&mut store.data_mut().granted.analyser))
    }
}
