//! Runs operations in the process that owns the database.
//!
//! Everything that can be made again is one [`Session`]. Requests share it. After a trap, a failed
//! write or damage to the cache, the next request waits for the others and opens a new one.

mod analysis;
mod chores;
mod context;
mod culprits;
mod extracts;
mod followed_skills;
mod following;
mod git_index;
mod guests;
pub mod ingest;
mod meaning;
mod records;
mod session;
mod sources;
mod stamp;
mod workers;

pub use context::{Closed, Context};
pub use meaning::Model;
pub use session::Session;
pub use workers::Workers;

use std::sync::Arc;

use kbdb_ipc::Caller;
use kbdb_runtime::{Loader, Runtime};
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

use crate::cancellation::{self, Committed};
use crate::config::Config;
use crate::operations::{Effect, Needs, Operation};
use crate::project::Identity;
use crate::{Code, Environment, Project, Result, access, components, usage};
use chores::Chores;
use extracts::Extracts;
use meaning::Meaning;
use workers::Remedy;

/// How often an operation runs, if a new session may cure its failure.
const ATTEMPTS: u32 = 3;
/// How often it runs, if other writers keep changing its records first.
const RACES: u32 = 30;

pub struct Engine {
    project: Project,
    environment: Environment,
    guests_environment: Environment,
    identity: Identity,
    loader: Loader,
    /// That of the last session, which the next one has too unless a component was swapped.
    runtime: Mutex<Option<Arc<Runtime>>>,
    session: RwLock<Option<Session>>,
    /// Writes take turns. Reads never wait for it.
    writer: Mutex<()>,
    chores: Chores,
    meaning: Meaning,
}

impl Engine {
    /// The components load with the first request, so a daemon listens at once.
    pub fn new(project: Project, environment: Environment) -> Result<Self> {
        Config::read(&project)?;
        Ok(Self {
            identity: project.identity()?,
            meaning: Meaning::new(&project, &environment),
            loader: environment.loader()?,
            guests_environment: environment.for_guests_of(&project),
            project,
            environment,
            runtime: Mutex::default(),
            session: RwLock::default(),
            writer: Mutex::default(),
            chores: Chores::default(),
        })
    }

    /// False once the database was moved, deleted or replaced.
    pub fn is_in_place(&self) -> bool {
        Identity::of_folder(self.project.folder()) == Some(self.identity)
    }

    pub fn run<O: Operation>(
        &self,
        operation: &O,
        role: access::Role,
        caller: &dyn Caller,
    ) -> Result<O::Output> {
        role.require(access::Role::needed_for::<O>())?;
        let writes = O::EFFECT != Effect::Reads;
        // Without the turn, the chores could do a rebuild's work, unseen and past cancelling.
        let takes_turn = writes || matches!(O::NEEDS, Needs::StillRecords | Needs::NewIndex);
        let _turn = takes_turn.then(|| cancellation::lock(&self.writer, caller)).transpose()?;
        if O::NEEDS == Needs::NewIndex {
            Extracts::forget_refusals(&self.project, &self.environment);
            self.session()?.workers.prescribe(Remedy::Rebuild);
        }
        if O::NEEDS == Needs::OtherComponents {
            // It waits for the running requests, and keeps new ones waiting.
            let mut session = self.session.write();
            *session = None;
            let (project, environment, loader) = (&self.project, &self.environment, &self.loader);
            operation.swap(Closed { project, environment, loader, caller })?;
        }
        let (mut attempts, mut missed) = (1, None);
        loop {
            let owners_session = self.session()?;
            let owner = self.context(&owners_session, caller);
            let committed = Committed(caller);
            let mut context = self.context_for(role, owner)?;
            let session = context.session;
            let (mut began, changes) = (false, session.changes());
            let outcome = session.prepare(&context, O::NEEDS, writes).and_then(|()| {
                if writes {
                    context.check_cancelled()?;
                }
                if !O::STOPS_MIDWAY {
                    context.caller = &committed;
                }
                began = true;
                operation.run(&context).inspect(|it| usage::record(&context, operation.uses(it)))
            });
            if writes && session.has_scrubbed() {
                self.scrub_other_index(role, owner)?;
            }
            if writes || session.workers.have_worked() {
                self.chores.wake();
            }
            let is_curable = |code| match code {
                Code::Unavailable => true,
                Code::Io => !began || O::EFFECT != Effect::WritesOnce,
                _ => false,
            };
            match outcome {
                Err(error)
                    if is_curable(error.code)
                        && session.workers.remedy().is_some()
                        && attempts < ATTEMPTS =>
                {
                    attempts += 1;
                }
                Err(error)
                    if error.code == Code::Conflict
                        && session.workers.have_lost_race()
                        && attempts < RACES =>
                {
                    attempts += 1;
                }
                // What is missed twice in a row was not replaced, but is gone.
                Err(error)
                    if matches!(error.code, Code::NotFound | Code::Damaged)
                        && O::NEEDS == Needs::CurrentIndex
                        && O::EFFECT != Effect::WritesOnce
                        && attempts < RACES
                        && missed.as_ref() != Some(&error.message)
                        && session.has_changed_since(&context, changes) =>
                {
                    (attempts, missed) = (attempts + 1, Some(error.message));
                }
                outcome => return outcome,
            }
        }
    }

    fn context<'a>(&'a self, session: &'a Session, caller: &'a dyn Caller) -> Context<'a> {
        let (project, environment) = (&self.project, &self.environment);
        let role = access::Role::Owner;
        Context {
            role,
            project,
            environment,
            session,
            workers: &session.workers,
            loader: &self.loader,
            meaning: &self.meaning,
            caller,
        }
    }

    /// The session, if there is one that needs no remedy.
    fn healthy_session(&self) -> Option<MappedRwLockReadGuard<'_, Session>> {
        let is_healthy = |session: &&Session| session.workers.remedy().is_none();
        RwLockReadGuard::try_map(self.session.read(), |it| it.as_ref().filter(is_healthy)).ok()
    }

    fn session(&self) -> Result<MappedRwLockReadGuard<'_, Session>> {
        if let Some(session) = self.healthy_session() {
            return Ok(session);
        }
        let mut slot = self.session.write();
        if !self.is_in_place() {
            return Err(self.project.gone());
        }
        let remedy = slot.as_ref().map_or(Some(Remedy::Restart), |it| it.workers.remedy());
        if let Some(remedy) = remedy {
            *slot = None;
            let workers = Workers::open(self.runtime()?, &self.project, &self.environment, remedy)?;
            *slot = Some(Session::new(workers, &self.project, &self.environment));
        }
        let slot = parking_lot::RwLockWriteGuard::downgrade(slot);
        Ok(RwLockReadGuard::map(slot, |it| it.as_ref().expect("it was opened above")))
    }

    fn runtime(&self) -> Result<Arc<Runtime>> {
        let parts = components::parts(&self.project, &self.environment, &self.loader)?;
        let mut last = self.runtime.lock();
        match last.as_ref().filter(|runtime| runtime.is_made_of(&parts)) {
            Some(runtime) => Ok(runtime.clone()),
            None => Ok(last.insert(Arc::new(Runtime::new(&self.loader, &parts)?)).clone()),
        }
    }
}
