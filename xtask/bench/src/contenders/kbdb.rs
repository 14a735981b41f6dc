//! A scratch database, and the kbdb executable that lies beside this program.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use kbdb::operations::{Found, Search};
use kbdb::{Database, Environment, Project};
use serde_json::json;

use super::{LIMIT, new_folder};
use crate::race::time_on_idle_disk;
use crate::{mcp, process};

pub struct Kbdb {
    program: PathBuf,
    /// Goes through the daemon.
    pub database: Database,
}

impl Kbdb {
    /// A new database, with the components compiled and no daemon running.
    pub fn new(scratch: &Path) -> Result<Self> {
        let program = env::current_exe()?.with_file_name("kbdb");
        let environment = Environment::new(scratch.join("kbdb-home"), scratch.join("kbdb-cache"));
        let project = Project::create(&new_folder(scratch)?, &environment)?;
        let database = Database::through_daemon(project, environment, program.clone());
        let kbdb = Self { program, database };
        process::output(kbdb.command().args(["db", "init"]))?;
        kbdb.stop()?;
        Ok(kbdb)
    }

    pub fn request(query: &str) -> Search {
        Search { limit: LIMIT as u32, ..Search::new(query) }
    }

    pub fn command(&self) -> Command {
        let (project, environment) = (self.database.project(), self.database.environment());
        let mut command = Command::new(&self.program);
        command.env_clear().current_dir(project.root());
        command.env("KBDB_HOME", &environment.home).env("KBDB_CACHE", &environment.cache);
        command.env("KBDB_SOCKETS", &environment.sockets);
        command
    }

    /// `verb` is `follow` or `learn`.
    pub fn take_in(&self, verb: &str, folder: &Path) -> Result<Duration> {
        time_on_idle_disk(|| process::output(self.command().arg(verb).arg(folder)))
    }

    /// A new database that has taken a folder in, and how long that took.
    pub fn holding(verb: &str, folder: &Path, scratch: &Path) -> Result<(Self, Duration)> {
        let kbdb = Self::new(scratch)?;
        let took = kbdb.take_in(verb, folder)?;
        // Its merging must not take a core from the next contender.
        kbdb.stop()?;
        Ok((kbdb, took))
    }

    /// Answers with the number of results.
    pub fn search_by_cli(&self, query: &str) -> Result<usize> {
        let arguments = ["search", "--json", "--limit", &LIMIT.to_string(), query];
        let found: Found =
            serde_json::from_slice(&process::output(self.command().args(arguments))?)?;
        Ok(found.results.len())
    }

    pub fn search_by_mcp(client: &mut mcp::Client, query: &str) -> Result<usize> {
        client.search("search", json!({ "query": query, "limit": LIMIT }))
    }

    /// Takes the database over from the daemon.
    pub fn in_process(&self) -> Result<Database> {
        self.stop()?;
        let (project, environment) = (self.database.project(), self.database.environment());
        Ok(Database::in_process(project.clone(), environment.clone()))
    }

    pub fn daemon(&self) -> Result<u32> {
        Ok(self.database.owner()?.context("the daemon is not running")?.pid)
    }

    pub fn stop(&self) -> Result<()> {
        self.database.stop_daemon()?;
        Ok(())
    }
}

impl Drop for Kbdb {
    fn drop(&mut self) {
        // A daemon that is missed here exits once its folder is gone.
        let _ = self.stop();
    }
}
