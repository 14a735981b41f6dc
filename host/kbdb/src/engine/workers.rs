//! The instances of the worker: one that owns the index, and a pool for the heavy jobs.

use std::fs;
use std::mem::DropGuard;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kbdb_runtime::wit::analysis;
use kbdb_runtime::wit::types::{self, ErrorCode};
use kbdb_runtime::{CallResult, Exports, Fault, Folders, Runtime, Worker, WorkerStore};
use parking_lot::{Mutex, MutexGuard};

use crate::config::{Config, SearchSettings};
use crate::environment::private_folder;
use crate::operations::Summary;
use crate::plugins::Installed;
use crate::project::Identity;
use crate::scope::ScopePaths;
use crate::stores::Store;
use crate::{Code, Environment, Error, Project, Result, Scope, files};

/// What a function of the worker answers.
pub type Answer<T> = Result<T, types::Error>;

/// Where the numbers of the guests' instances start. No two that share a journal have the same.
const GUESTS_SEATS: u32 = 1 << 16;

/// What has to happen before the next request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// New instances, which also finish interrupted writes.
    Restart,
    /// The same, with an empty index.
    Rebuild,
}

pub struct Workers {
    /// What their analysers were told.
    pub search: SearchSettings,
    runtime: Arc<Runtime>,
    folders: Folders,
    /// Those folders, as the instances opened them.
    opened: Vec<(PathBuf, Option<Identity>)>,
    have_plugins_changed: Box<dyn Fn() -> bool + Send + Sync>,
    /// Absent after a trap.
    owner: Mutex<Option<Worker>>,
    /// What the index lists, shortened and whole, from when that is first asked for until it changes.
    listings: Mutex<[Option<Arc<[Summary]>>; 2]>,
    pool: Mutex<Pool>,
    /// Shared with the guests' workers.
    remedy: Arc<Mutex<Option<Remedy>>>,
    worked: AtomicBool,
    /// Why an interrupted write could not be finished. Reading goes on, and writing does not.
    unrecovered: Option<Error>,
    /// Where the project's records are, unless they are files.
    store: Option<Store>,
    lost_race: AtomicBool,
}

struct Pool {
    /// The seats that no job has taken, with the instance that each last had.
    free: Vec<(u32, Option<Worker>)>,
    seats: u32,
}

/// The owner of the index, for calls that nothing may come between.
pub struct Turn<'a> {
    workers: &'a Workers,
    owner: &'a mut Option<Worker>,
}

impl Workers {
    pub fn open(
        runtime: Arc<Runtime>,
        project: &Project,
        environment: &Environment,
        remedy: Remedy,
    ) -> Result<Self> {
        if remedy == Remedy::Rebuild {
            // It is made again when the next guest comes.
            let _ = fs::remove_dir_all(project.cache_folder(&environment.for_guests_of(project)));
        }
        Self::start(runtime, project, environment, remedy, None)
    }

    /// Instances with an index of their own. They write through this journal, and leave its
    /// recovery to these workers.
    pub fn for_guests(&self, project: &Project, environment: &Environment) -> Result<Self> {
        private_folder(&project.state_folder(environment))?;
        Self::start(self.runtime.clone(), project, environment, Remedy::Restart, Some(self))
    }

    fn start(
        runtime: Arc<Runtime>,
        project: &Project,
        environment: &Environment,
        remedy: Remedy,
        hosts: Option<&Self>,
    ) -> Result<Self> {
        let have_plugins_changed = Box::new(Installed::change_check(environment));
        let paths = |scope| ScopePaths::new(scope, project, environment);
        let mut folders = Self::folders(project, environment)?;
        if let Some(hosts) = hosts {
            folders.journal = hosts.folders.journal.clone();
        }
        let swapped = runtime.swapped_folders().into_iter().flat_map(|it| &it.records);
        let records = folders.records.iter().chain(swapped).map(|(_, folder)| folder);
        let all =
            records.chain([&folders.journal, &folders.cache]).filter_map(|it| files::resolve(it));
        let opened = all.map(|folder| (folder.clone(), Identity::of_folder(&folder))).collect();
        let seats = hosts.map_or(0, |_| GUESTS_SEATS);
        let search = Config::read(project)?.search;
        let mut owner = runtime.worker(seats, &folders, search.for_analyser())?;
        super::analysis::require_language(&mut owner, &search, project)?;
        let unrecovered = match hosts {
            Some(hosts) => hosts.unrecovered.clone(),
            None => {
                // An unfinished write may be one to the personal database.
                let mut journals = fs::read_dir(&folders.journal).into_iter().flatten().flatten();
                let is_unfinished = journals.any(|it| it.metadata().is_ok_and(|it| it.len() > 0));
                let _lock = is_unfinished.then(|| paths(Scope::Mine).lock()).transpose()?;
                owner.recover()?.err().map(Error::from)
            }
        };
        let store = Store::served_by(owner.storage(Scope::Shared.layer()), project)?;
        let signature = super::analysis::signature(runtime.signature(), &search);
        owner.call(|api, store| api.indexing.call_open(store, &signature))??;
        if remedy == Remedy::Rebuild {
            owner.call(|api, store| api.indexing.call_clear(store))??;
        }
        Ok(Self {
            search,
            runtime,
            folders,
            opened,
            have_plugins_changed,
            owner: Mutex::new(Some(owner)),
            listings: Mutex::default(),
            pool: Mutex::new(Pool { free: Vec::new(), seats }),
            remedy: hosts.map_or_default(|hosts| hosts.remedy.clone()),
            // The last owner may have left merges undone.
            worked: AtomicBool::new(true),
            unrecovered,
            store,
            lost_race: AtomicBool::default(),
        })
    }

    /// Those of the built-in storage.
    pub fn folders(project: &Project, environment: &Environment) -> Result<Folders> {
        let paths = |scope| ScopePaths::new(scope, project, environment);
        paths(Scope::Mine).create()?;
        Ok(Folders {
            records: Scope::ALL.map(|scope| (scope.layer(), paths(scope).records)).into(),
            journal: private_folder(&project.state_folder(environment).join("journal"))?,
            cache: project.index_folder(environment)?,
        })
    }

    /// Whether a scope's records are in a store that no file event speaks for.
    pub fn is_swapped(&self, scope: Scope) -> bool {
        scope == Scope::Shared && self.store.is_some()
    }

    /// A pull can move the team to another store, and the one that is open then reaches nobody.
    pub fn require_same_store(&self, project: &Project) -> Result<()> {
        // A config that cannot be read is reported where it is needed, and can be repaired.
        if Store::of(project).is_ok_and(|named| named != self.store) {
            self.prescribe(Remedy::Restart);
            return Err(Error::new(Code::Unavailable, "the records have moved to another store"));
        }
        Ok(())
    }

    /// Whether another machine may have written first, since this was last asked. Nothing was stored.
    pub fn have_lost_race(&self) -> bool {
        self.lost_race.swap(false, Ordering::Relaxed) && self.store.is_some()
    }

    pub fn remedy(&self) -> Option<Remedy> {
        *self.remedy.lock()
    }

    pub fn prescribe(&self, remedy: Remedy) {
        let mut prescribed = self.remedy.lock();
        *prescribed = (*prescribed).max(Some(remedy));
    }

    /// An instance goes on using a folder that was moved or deleted, where its writes would be lost.
    /// And a session goes on with the plugins that it began with.
    pub fn require_in_place(&self) -> Result<()> {
        if (self.have_plugins_changed)() {
            self.prescribe(Remedy::Restart);
            return Err(Error::new(Code::Unavailable, "a plugin was installed or removed"));
        }
        match self.opened.iter().find(|(folder, was)| Identity::of_folder(folder) != *was) {
            Some((folder, _)) => {
                self.prescribe(Remedy::Restart);
                Err(Error::new(Code::Unavailable, "it was moved or deleted").at(folder))
            }
            None => Ok(()),
        }
    }

    pub fn require_recovered(&self) -> Result<()> {
        let Some(error) = &self.unrecovered else { return Ok(()) };
        self.prescribe(Remedy::Restart);
        Err(error.clone())
    }

    /// Calls the owner of the index.
    pub fn call<T>(
        &self,
        call: impl FnOnce(&Exports, &mut WorkerStore) -> CallResult<Answer<T>>,
    ) -> Result<T> {
        self.turn(|turn| turn.call(call))
    }

    /// The same, for a call that may add documents to the index or drop them.
    pub fn change<T>(
        &self,
        call: impl FnOnce(&Exports, &mut WorkerStore) -> CallResult<Answer<T>>,
    ) -> Result<T> {
        // Such calls come in runs, and a plain unlock would let the next one overtake a waiting search.
        let mut owner = DropGuard::new(self.owner.lock(), MutexGuard::unlock_fair);
        *self.listings.lock() = [None, None];
        Turn { workers: self, owner: &mut owner }.call(call)
    }

    /// Every document, skill and agent, newest first. Reading them all holds up searches, so it is
    /// done once for each state of the index.
    pub fn listing(&self, whole: bool) -> Result<Arc<[Summary]>> {
        self.turn(|turn| {
            let kept = &mut self.listings.lock()[usize::from(whole)];
            if let Some(listing) = kept {
                return Ok(listing.clone());
            }
            let all = turn.call(|api, it| api.recall.call_browse(it, None, false, whole, None))?;
            Ok(kept.insert(all.items.into_iter().map(Summary::from).collect()).clone())
        })
    }

    pub fn turn<T>(&self, calls: impl FnOnce(&mut Turn) -> Result<T>) -> Result<T> {
        calls(&mut Turn { workers: self, owner: &mut self.owner.lock() })
    }

    pub fn analyser<T>(
        &self,
        call: impl FnOnce(&mut dyn analysis::Host) -> CallResult<T>,
    ) -> Result<T> {
        self.turn(|turn| turn.enter(|owner| owner.analyser(call).map(Ok)))
    }

    /// Calls an instance of the pool. What comes back is for [`Self::judge`].
    pub fn job<T>(
        &self,
        call: impl FnOnce(&Exports, &mut WorkerStore) -> CallResult<Answer<T>>,
    ) -> Result<Answer<T>, Fault> {
        let (seat, idle) = {
            let mut pool = self.pool.lock();
            pool.free.pop().unwrap_or_else(|| {
                pool.seats += 1;
                (pool.seats, None)
            })
        };
        let new = || self.runtime.worker(seat, &self.folders, self.search.for_analyser());
        let called = idle.map_or_else(new, Ok).and_then(|mut it| Ok((it.call(call)?, it)));
        let (answer, worker) = match called {
            Ok((answer, worker)) => (Ok(answer), Some(worker)),
            Err(fault) => (Err(fault), None),
        };
        self.pool.lock().free.push((seat, worker));
        self.note_work();
        answer
    }

    pub fn note_work(&self) {
        self.worked.store(true, Ordering::Relaxed);
    }

    /// Whether the index was opened or changed since this was last asked.
    pub fn have_worked(&self) -> bool {
        self.worked.load(Ordering::Relaxed) && self.worked.swap(false, Ordering::Relaxed)
    }

    /// Gives the pool's memory back.
    pub fn rest(&self) {
        self.pool.lock().free.iter_mut().for_each(|(_, worker)| *worker = None);
    }

    /// Turns the outcome of a call into a result, and notes what a failure calls for.
    pub fn judge<T>(&self, outcome: Result<Answer<T>, Fault>) -> Result<T> {
        match &outcome {
            Ok(Err(error)) if error.code == ErrorCode::CacheDamaged => {
                self.prescribe(Remedy::Rebuild)
            }
            Ok(Err(error)) if error.code == ErrorCode::Io => self.prescribe(Remedy::Restart),
            Ok(Err(error)) if error.code == ErrorCode::Conflict => {
                self.lost_race.store(true, Ordering::Relaxed)
            }
            Err(_) => self.prescribe(Remedy::Restart),
            Ok(_) => {}
        }
        Ok(outcome??)
    }
}

impl Turn<'_> {
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(&Exports, &mut WorkerStore) -> CallResult<Answer<T>>,
    ) -> Result<T> {
        self.enter(|owner| owner.call(call))
    }

    fn enter<T>(
        &mut self,
        call: impl FnOnce(&mut Worker) -> Result<Answer<T>, Fault>,
    ) -> Result<T> {
        let Some(owner) = self.owner else {
            return Err(Error::new(Code::Unavailable, "another request made a component fail"));
        };
        let outcome = call(owner);
        if outcome.is_err() {
            *self.owner = None;
        }
        self.workers.judge(outcome)
    }
}
