//! Runs operations wherever the database's owner is, and makes an owner if there is none.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use kbdb_ipc::{
    Address, CallError, Claim, Connection, Greeting, MAX_MESSAGE_BYTES, Nobody, Progress, STOP,
    daemon,
};
use parking_lot::Mutex;
use serde_json::value::{RawValue, to_raw_value};

use crate::access::{self, Role};
use crate::cancellation::{self, Local};
use crate::config::Config;
use crate::error::Doing;
use crate::operations::{Effect, Operation};
use crate::owner::{Embedded, Owner};
use crate::{Cancellation, Code, Environment, Error, Project, Result, version};

/// How long an owner may take to appear or to go.
const PATIENCE: Duration = Duration::from_secs(30);
/// How often a request is sent to owners that go away.
const ATTEMPTS: u32 = 4;

/// A handle on a project's database, for any number of threads. Its methods block, so an async
/// program calls them from a thread that may.
///
/// The requests of different threads run at once: writes take turns, and reads go on meanwhile.
/// Clones share their connections and their engine, which stops when the last of them is dropped.
///
#[doc = include_str!("example_start.md")]
/// use kbdb::operations::{LearnNote, Search};
///
/// let handle = database.clone();
/// let note = LearnNote { text: "Deploys freeze on Fridays.".into(), ..Default::default() };
/// std::thread::spawn(move || handle.run(&note)).join().unwrap()?;
///
/// assert_eq!(database.run(&Search::new("frozen deploy"))?.total, 1);
/// let error = database.run(&Search::new("")).unwrap_err();
/// assert_eq!(error.code, kbdb::Code::InvalidParams);
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Database {
    project: Project,
    environment: Environment,
    /// The kbdb executable to start a daemon with.
    program: Option<PathBuf>,
    me: Greeting,
    role: Role,
    embedded: Arc<Mutex<Option<Embedded>>>,
    idle: Arc<Mutex<Vec<Connection>>>,
    cancellation: Option<Cancellation>,
}

enum Route {
    Here(Arc<Owner>),
    Socket(Connection),
}

impl Database {
    /// Runs the engine in this process, and serves other processes until it is dropped. While
    /// another process owns the database, operations go there instead.
    ///
    /// With [`components`](Environment::components) of its own it has to be the owner, so it stops a
    /// daemon, and fails with [`Code::Conflict`] while another application has the database open.
    ///
    #[doc = include_str!("example_start.md")]
    /// use kbdb::components::{Limits, Part, Role};
    /// use kbdb::operations::Analyze;
    ///
    /// // Or `Part::new("my-analyser", std::fs::read("analyser.wasm")?)`.
    /// let mut analyser = Part::built_in(Role::Analyser, Limits::default());
    /// analyser.settings.insert("language".into(), "german".into());
    /// environment.components.analyser = Some(analyser);
    ///
    /// let database = kbdb::Database::in_process(project, environment);
    /// assert_eq!(database.run(&Analyze { text: "Verbindungen".into() })?.terms, ["verbind"]);
    /// # Ok(())
    /// # }
    /// ```
    pub fn in_process(project: Project, environment: Environment) -> Self {
        Self::new(project, environment, None)
    }

    /// Runs operations in a daemon, which is started on demand from the kbdb executable `program`.
    pub fn through_daemon(project: Project, environment: Environment, program: PathBuf) -> Self {
        Self::new(project, environment, Some(program))
    }

    fn new(project: Project, environment: Environment, program: Option<PathBuf>) -> Self {
        let me = version::greeting(program.as_deref(), &environment);
        Self {
            project,
            environment,
            program,
            me,
            role: Role::Owner,
            embedded: Arc::default(),
            idle: Arc::default(),
            cancellation: None,
        }
    }

    /// A handle for a guest: it runs what the role allows, on what the project alone holds. No
    /// handle can gain a greater role.
    #[must_use]
    pub fn acting_as(self, role: Role) -> Self {
        Self { role: role.min(self.role), ..self }
    }

    /// Whom it acts for.
    pub fn role(&self) -> Role {
        self.role
    }

    /// A clone whose requests stop once `cancellation` says so, in this process or in the owner's.
    #[must_use]
    pub fn cancelled_by(&self, cancellation: &Cancellation) -> Self {
        Self { cancellation: Some(cancellation.clone()), ..self.clone() }
    }

    /// Whose database it is.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The user's folders and settings that it was made with.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Runs an operation, wherever the owner is, on an index that has every change so far.
    pub fn run<O: Operation>(&self, operation: &O) -> Result<O::Output> {
        self.run_with_progress(operation, &|_| {})
    }

    /// Any operation may report progress, since it may have to index changed files first.
    pub fn run_with_progress<O: Operation>(
        &self,
        operation: &O,
        on_progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<O::Output> {
        self.send(operation, on_progress).map_err(|error| match self.role {
            Role::Owner => error,
            _ => access::for_guest(error, &self.project, &self.environment),
        })
    }

    fn send<O: Operation>(
        &self,
        operation: &O,
        on_progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<O::Output> {
        let method = match self.role {
            Role::Owner => O::METHOD,
            guest => &format!("{}:{}", guest.name(), O::METHOD),
        };
        let caller = &Local { on_progress, cancellation: self.cancellation.as_ref() };
        let mut attempts = 0;
        loop {
            self.check_cancelled()?;
            let mut connection = match self.route()? {
                Route::Here(owner) => match owner.engine.run(operation, self.role, caller) {
                    // Another database may have taken its place.
                    Err(_) if !owner.engine.is_in_place() => {
                        let is_it = |it: &mut Embedded| {
                            it.owner().is_some_and(|it| Arc::ptr_eq(&it, &owner))
                        };
                        self.embedded.lock().take_if(is_it);
                        continue;
                    }
                    outcome => return outcome,
                },
                Route::Socket(connection) => connection,
            };
            let answer = match connection.call(method, &params(operation)?, caller) {
                Ok(output) => Ok(output),
                // The database was replaced, and this owner serves the old one until it notices.
                Err(CallError::Refused(_)) if *connection.address() != self.address()? => continue,
                Err(CallError::Refused(error)) => Err(error.into()),
                Err(CallError::Lost(cause)) if O::EFFECT == Effect::WritesOnce => {
                    return Err(unreachable(&cause).hint(
                        "the change was made whole or not at all; look before you repeat it",
                    ));
                }
                Err(CallError::NotSent(cause) | CallError::Lost(cause)) => {
                    self.idle.lock().clear();
                    attempts += 1;
                    if attempts == ATTEMPTS || cause.kind() == std::io::ErrorKind::TimedOut {
                        return Err(unreachable(&cause));
                    }
                    continue;
                }
            };
            self.idle.lock().push(connection);
            return answer;
        }
    }

    /// Who has the database open. It starts nothing.
    pub fn owner(&self) -> Result<Option<Greeting>> {
        Ok(self.connect()?.map(|connection| connection.greeting().clone()))
    }

    /// The socket that the owner listens on.
    pub fn socket(&self) -> Result<PathBuf> {
        Ok(self.address()?.path().to_owned())
    }

    /// Has the daemon finish its requests, and waits until it is gone. False if none ran.
    pub fn stop_daemon(&self) -> Result<bool> {
        let Some(connection) = self.connect()? else { return Ok(false) };
        let Greeting { daemon, pid, .. } = *connection.greeting();
        if !daemon {
            return Err(held_by_application(pid));
        }
        ask_to_stop(connection);
        let folder = self.project.folder();
        wait_for(|| {
            let is_free = Claim::try_take(folder).doing("lock", folder)?.is_some();
            let is_gone = is_free || self.owner()?.is_some_and(|owner| owner.pid != pid);
            Ok(is_gone.then_some(true))
        })
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        cancellation::check(&Local {
            on_progress: &|_| {},
            cancellation: self.cancellation.as_ref(),
        })
    }

    fn route(&self) -> Result<Route> {
        if let Some(route) = self.here().or_else(|| self.idle.lock().pop().map(Route::Socket)) {
            return Ok(route);
        }
        let has_own_components = !self.environment.components.is_empty();
        if has_own_components && self.program.is_some() {
            return Err(Error::invalid("a daemon cannot run components that were chosen in code")
                .hint("open the database in process, or choose them with `kbdb component use`"));
        }
        // Once only: the executable may since have been swapped for an older one.
        let mut may_replace = true;
        wait_for(|| {
            self.check_cancelled()?;
            let connection = match self.connect()? {
                Some(connection) => Some(connection),
                None => self.start_owner().and_then(|()| self.connect())?,
            };
            if let Some(route) = self.here() {
                return Ok(Some(route));
            }
            let Some(connection) = connection else { return Ok(None) };
            let owner = connection.greeting();
            if may_replace && version::supersedes(&self.me, owner) {
                may_replace = false;
                ask_to_stop(connection);
                return Ok(None);
            }
            version::require_same_protocol(owner)?;
            let fits = match has_own_components {
                true => Err(held_by_application(owner.pid)),
                false => version::require_same_home(&self.me, owner),
            };
            match fits {
                Err(_) if owner.daemon => {
                    ask_to_stop(connection);
                    Ok(None)
                }
                checked => checked.map(|()| Some(Route::Socket(connection))),
            }
        })
    }

    fn here(&self) -> Option<Route> {
        self.embedded.lock().as_ref()?.owner().map(Route::Here)
    }

    fn address(&self) -> Result<Address> {
        self.project.address(&self.environment).map_err(|error| match error.code {
            Code::Io => error.hint("mend that folder, or name another in KBDB_SOCKETS"),
            _ => error,
        })
    }

    fn connect(&self) -> Result<Option<Connection>> {
        Connection::open(&self.address()?).map_err(|it| unreachable(&it))
    }

    /// Does nothing if somebody else is quicker.
    fn start_owner(&self) -> Result<()> {
        let Some(program) = &self.program else {
            let mut embedded = self.embedded.lock();
            if embedded.as_ref().and_then(Embedded::owner).is_none() {
                // The last one has to let go first.
                *embedded = None;
                *embedded = Embedded::start(&self.project, &self.environment, &self.me)?;
            }
            return Ok(());
        };
        // No daemon is started for a database that it would have to refuse.
        Config::read(&self.project)?;
        let mut command = Command::new(program);
        command.args(["worker", "run", "--detach", "--json", "--db"]).arg(self.project.folder());
        command.envs(self.environment.variables());
        let complaint = daemon::launch(command).doing("start", program)?;
        if complaint.is_empty() {
            return Ok(());
        }
        let report = serde_json::from_str::<serde_json::Value>(&complaint).unwrap_or_default();
        Err(serde_json::from_value(report["error"].clone()).unwrap_or_else(|_| {
            Error::new(Code::Unavailable, format!("the daemon did not start: {}", complaint.trim()))
        }))
    }
}

fn params(operation: &impl Operation) -> Result<Box<RawValue>> {
    let params = to_raw_value(operation).map_err(|error| Error::invalid(error.to_string()))?;
    // The rest of the message is far shorter than this margin.
    if params.get().len() > MAX_MESSAGE_BYTES - 1024 {
        let message = format!("the request is larger than the limit of {MAX_MESSAGE_BYTES} bytes");
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(params)
}

fn held_by_application(pid: u32) -> Error {
    let message = format!("an application (process {pid}) has the database open");
    Error::new(Code::Conflict, message).hint("close it there")
}

fn ask_to_stop(mut connection: Connection) {
    // If this fails, the daemon was stopping anyway, or the wait that follows says so.
    let _ = connection.call::<bool>(STOP, RawValue::NULL, &Nobody);
}

fn wait_for<T>(mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let started = Instant::now();
    loop {
        if let Some(done) = attempt()? {
            return Ok(done);
        }
        if started.elapsed() > PATIENCE {
            let message = "another process has the database open, and does not take requests";
            return Err(Error::new(Code::Unavailable, message)
                .hint("it may be finishing a long write, or belong to another user or container"));
        }
        thread::sleep((started.elapsed() / 4).max(Duration::from_millis(1)));
    }
}

fn unreachable(cause: &std::io::Error) -> Error {
    Error::new(Code::Unavailable, format!("cannot talk to the daemon: {cause}"))
        .hint("try again; if it keeps failing, end the `kbdb worker run` process")
}
