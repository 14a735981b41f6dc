//! The process that owns a database: a daemon, or an application that opened it. Both serve the
//! socket.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, process};

use kbdb_ipc::{Caller, Claim, Greeting, Handler, RpcError, Server, daemon};
use serde_json::value::RawValue;

use crate::access::Role;
use crate::engine::Engine;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Code, Environment, Error, Project, Result, heap, operations, version};

pub(crate) struct Owner {
    pub engine: Engine,
    server: Server,
    /// An application serves for as long as it likes.
    idle: Option<Duration>,
    /// Last, so that they are released last.
    _claims: [Claim; 2],
}

impl Owner {
    /// Nothing if the database has another owner.
    fn claim(project: &Project, environment: &Environment, me: Greeting) -> Result<Option<Self>> {
        let take = |folder: &Path| Claim::try_take(folder).doing("lock", folder);
        let Some(claim) = take(project.folder())? else { return Ok(None) };
        let engine = Engine::new(project.clone(), environment.clone())?;
        // The owner of a database that lay at this path before has the same index and journal.
        let Some(index) = take(&project.index_folder(environment)?)? else { return Ok(None) };
        let (address, idle) =
            (project.address(environment)?, me.daemon.then_some(environment.idle));
        let server = Server::bind(&claim, &address, me).doing("listen on", address.path())?;
        Ok(Some(Self { engine, server, idle, _claims: [index, claim] }))
    }
}

impl Handler for Owner {
    fn call(
        &self,
        method: &str,
        params: &str,
        caller: &dyn Caller,
    ) -> Result<Box<RawValue>, RpcError> {
        let (role, method) = match method.split_once(':') {
            Some((role, method)) => (role.parse()?, method),
            None => (Role::Owner, method),
        };
        match operations::dispatch(&self.engine, role, method, params, caller) {
            Some(answer) => Ok(answer?),
            None => Err(RpcError::new(RpcError::NO_SUCH_METHOD, format!("no method {method:?}"))),
        }
    }

    fn should_stop(&self, idle: Duration) -> bool {
        let is_idle = self.idle.is_some_and(|limit| idle >= limit) && !self.engine.is_embedding();
        !self.engine.is_in_place() || is_idle
    }
}

/// Turns this process into the daemon of a project, and exits when that stops. It returns only if it
/// cannot start.
///
/// A daemon that a [`Database`](crate::Database) started is `detached`. It then leaves quietly if
/// another got there first.
///
/// # Safety
///
/// If `detached`, nothing in this process may own a descriptor above standard error yet.
pub unsafe fn run_daemon(project: &Project, environment: &Environment, detached: bool) -> Error {
    heap::keep_lean();
    let start = || {
        if detached {
            // SAFETY: the caller vouches for it.
            unsafe { daemon::detach() }?;
        }
        let me = version::greeting(Some(&env::current_exe()?), environment);
        match Owner::claim(project, environment, me)? {
            Some(owner) if detached => {
                let log = private_folder(&project.state_folder(environment))?.join("daemon.log");
                let log = File::options().create(true).append(true).open(&log).doing("open", &log);
                daemon::report_ready(&log?)?;
                Ok(owner)
            }
            Some(owner) => Ok(owner),
            None if detached => process::exit(0),
            None => Err(Error::new(Code::Conflict, "another process has the database open")
                .hint("`kbdb worker stop` stops a daemon")),
        }
    };
    match start() {
        Ok(owner) => thread::scope(|scope| {
            scope.spawn(|| owner.engine.do_chores());
            owner.server.run(&owner);
            // A chore may be cut at any point, and nobody should wait for a long merge.
            process::exit(0)
        }),
        Err(error) => error,
    }
}

/// An owner inside an application. Like a daemon, it lets go once its socket or its database is gone.
pub(crate) struct Embedded {
    owner: Weak<Owner>,
    /// Keeps the owner alive. Absent only while this is dropped.
    serving: Option<JoinHandle<()>>,
}

impl Embedded {
    /// Nothing if the database has another owner.
    pub fn start(
        project: &Project,
        environment: &Environment,
        me: &Greeting,
    ) -> Result<Option<Self>> {
        let Some(owner) = Owner::claim(project, environment, me.clone())? else { return Ok(None) };
        let owner = Arc::new(owner);
        let weak = Arc::downgrade(&owner);
        let serving = thread::spawn(move || {
            thread::scope(|scope| {
                scope.spawn(|| owner.engine.do_chores());
                owner.server.run(&*owner);
                owner.engine.stop_chores();
            });
        });
        Ok(Some(Self { owner: weak, serving: Some(serving) }))
    }

    /// Nothing once it has let go.
    pub fn owner(&self) -> Option<Arc<Owner>> {
        let is_serving = self.serving.as_ref().is_some_and(|thread| !thread.is_finished());
        self.owner.upgrade().filter(|_| is_serving)
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        if let Some(owner) = self.owner.upgrade() {
            owner.server.stop();
        }
        // A thread that panicked has said so already.
        drop(self.serving.take().map(JoinHandle::join));
    }
}
