//! Gets each statement to the server, through a restart or a dropped connection too.

use std::cell::RefCell;
use std::error::Error as _;
use std::time::{Duration, Instant};
use std::{io, iter, thread};

use tokio::runtime::{self, Runtime};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::FromSqlOwned;

use crate::server::{Parameters, Server};
use crate::settings::Settings;
use crate::{ErrorCode, Result, error};

/// How long a server that was there may take to come back.
const RECONNECT_FOR: Duration = Duration::from_secs(10);
const RECONNECT_PAUSE: Duration = Duration::from_millis(100);

thread_local! {
    static LINK: RefCell<Option<Link>> = const { RefCell::new(None) };
}

struct Link {
    settings: Settings,
    /// A connection's task ends with its runtime, which closes a socket that has gone silent.
    connected: Option<(Server, Runtime)>,
}

struct Failure {
    cause: String,
    /// The connection failed, and not the statement or the login.
    may_pass: bool,
}

/// Answers with the first column of each row. Running the statement twice must do no harm.
pub fn query<T: FromSqlOwned>(sql: &'static str, parameters: Parameters) -> Result<Vec<T>> {
    LINK.with_borrow_mut(|link| {
        let link = match link {
            Some(link) => link,
            None => link.insert(Link { settings: Settings::read()?, connected: None }),
        };
        let (was_connected, mut lost_at) = (link.connected.is_some(), None);
        loop {
            let Failure { cause, may_pass } = match link.attempt(sql, parameters) {
                Ok(rows) => return Ok(rows),
                Err(failure) => failure,
            };
            let lost_for = lost_at.get_or_insert_with(Instant::now).elapsed();
            if !(was_connected && may_pass && lost_for < RECONNECT_FOR) {
                let message = format!("PostgreSQL at {}: {cause}", link.settings.address);
                return Err(error(ErrorCode::Io, message));
            }
            thread::sleep(RECONNECT_PAUSE);
        }
    })
}

impl Link {
    /// After a failure there is no connection.
    fn attempt<T: FromSqlOwned>(
        &mut self,
        sql: &'static str,
        parameters: Parameters,
    ) -> std::result::Result<Vec<T>, Failure> {
        let settings = &self.settings;
        let (mut server, runtime) = match self.connected.take() {
            Some(connected) => connected,
            None => {
                let runtime = runtime::Builder::new_current_thread().enable_all().build();
                let runtime = runtime.expect("a runtime without threads needs nothing");
                (wait(&runtime, settings.timeout, Server::connect(settings))?, runtime)
            }
        };
        let rows = wait(&runtime, settings.timeout, server.query(sql, parameters))?;
        self.connected = Some((server, runtime));
        Ok(rows)
    }
}

fn wait<T>(
    runtime: &Runtime,
    timeout: Duration,
    work: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>,
) -> std::result::Result<T, Failure> {
    match runtime.block_on(async { tokio::time::timeout(timeout, work).await }) {
        Ok(outcome) => outcome.map_err(Failure::from),
        Err(_) => Err(Failure { cause: format!("no answer in {timeout:?}"), may_pass: true }),
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(refusal) = error.as_db_error() {
            let is_restarting =
                [SqlState::ADMIN_SHUTDOWN, SqlState::CRASH_SHUTDOWN, SqlState::CANNOT_CONNECT_NOW];
            let may_pass = is_restarting.contains(refusal.code());
            return Self { cause: refusal.message().to_owned(), may_pass };
        }
        // That kind is how TLS refuses a certificate.
        let io = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        let may_pass =
            error.is_closed() || io.is_some_and(|it| it.kind() != io::ErrorKind::InvalidData);
        let causes = iter::successors(Some(&error as &dyn std::error::Error), |it| (*it).source());
        Self { cause: Vec::from_iter(causes.map(ToString::to_string)).join(": "), may_pass }
    }
}
