//! A project with a home and a cache of its own, in which the debug build of kbdb runs.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::{run, target_folder};

/// Dropping it stops the project's daemon and removes everything.
pub struct Scratch(TempDir);

impl Scratch {
    /// The project is an empty folder, without a database.
    pub fn new() -> Result<Self> {
        let scratch = Self(tempfile::tempdir()?);
        // The tests have compiled the components already.
        let compiled = target_folder().join("tmp/components");
        let cache = scratch.0.path().join("cache");
        for folder in [&compiled, &cache, &scratch.project()] {
            fs::create_dir_all(folder)?;
        }
        symlink(compiled, cache.join("components"))?;
        Ok(scratch)
    }

    pub fn project(&self) -> PathBuf {
        self.0.path().join("project")
    }

    /// Writes a file of the project.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.project().join(path);
        fs::create_dir_all(path.parent().context("a file is in a folder")?)?;
        Ok(fs::write(path, bytes)?)
    }

    /// Any program, set up to run in the project.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.project()).env_remove("KBDB_DB");
        command.env("KBDB_HOME", self.0.path().join("home"));
        command.env("KBDB_CACHE", self.0.path().join("cache"));
        command
    }

    /// Runs kbdb, which must succeed, and drops its answer.
    pub fn run_kbdb(&self, arguments: &[&str]) -> Result<()> {
        run(self.command(kbdb()).args(arguments).stdout(Stdio::null()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // This fails where no database was made, and then no daemon runs either.
        self.command(kbdb()).args(["worker", "stop"]).output().ok();
    }
}

pub fn kbdb() -> PathBuf {
    target_folder().join("debug/kbdb")
}
