//! `worker`.

use std::path::PathBuf;

use clap::Subcommand;
use kbdb::{Environment, Result};
use serde::Serialize;
use serde_json::json;

use crate::app::App;
use crate::page::FAINT;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum WorkerCommand {
    /// Say whether the daemon runs, without starting it
    Status,
    /// Let the daemon finish its requests and exit. The next command starts it again
    Stop,
    /// Run the daemon in the foreground
    Run {
        /// For a daemon that a client starts
        #[arg(long, hide = true)]
        detach: bool,
    },
}

#[derive(Serialize)]
struct Status {
    running: bool,
    pid: Option<u32>,
    version: Option<String>,
    /// An application has the database open, and no daemon.
    embedded: bool,
    socket: PathBuf,
}

impl WorkerCommand {
    pub fn run(self, app: &App) -> Result<()> {
        let project = app.project()?;
        match self {
            Self::Status => status(app, app.open(project)?),
            Self::Stop => {
                let stopped = app.open(project)?.stop_daemon()?;
                app.output.show(&json!({ "stopped": stopped }), |page, _| {
                    page.line(if stopped { "Stopped" } else { "Not running" });
                })
            }
            Self::Run { detach } => {
                // SAFETY: up to here, this process has kept no file open.
                Err(unsafe { kbdb::run_daemon(&project, &Environment::of_process()?, detach) })
            }
        }
    }
}

fn status(app: &App, database: &kbdb::Database) -> Result<()> {
    let owner = database.owner()?;
    let status = Status {
        running: owner.is_some(),
        pid: owner.as_ref().map(|owner| owner.pid),
        embedded: owner.as_ref().is_some_and(|owner| !owner.daemon),
        version: owner.map(|owner| owner.version),
        socket: database.socket()?,
    };
    app.output.show(&status, |page, it| match it.pid.zip(it.version.as_ref()) {
        Some((pid, version)) => {
            page.text(format_args!("kbdb {version} runs as process {pid}"));
            page.column(FAINT, it.socket.display()).end();
        }
        None => page.line("Not running"),
    })
}
