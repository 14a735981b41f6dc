//! A database for one set, with a home of its own.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::column;

pub struct Scratch<'a> {
    kbdb: &'a Path,
    /// One for all sets, so that the components are compiled once.
    cache: PathBuf,
    folder: PathBuf,
}

impl<'a> Scratch<'a> {
    /// The database of this name in `top`. Unless an earlier run has filled it, `fill` does.
    pub fn open(
        kbdb: &'a Path,
        top: &Path,
        name: &str,
        fill: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let scratch = Self { kbdb, cache: top.join("cache"), folder: top.join("sets").join(name) };
        let filled = scratch.folder.join("filled");
        if !filled.exists() {
            fs::create_dir_all(scratch.folder.join("project"))?;
            scratch.run(&["db", "init"], "")?;
            // The default skills are no part of any set.
            for kbid in column(&scratch.run(&["skill", "list"], "")?, "kbid")? {
                scratch.run(&["skill", "delete", &kbid], "")?;
            }
            fill(&scratch)?;
            fs::write(filled, "")?;
        }
        Ok(scratch)
    }

    /// The answer of a command that must succeed.
    pub fn run(&self, arguments: &[&str], input: &str) -> Result<Value> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let place = |name| self.folder.join(name);
        let output = Command::new(self.kbdb)
            .args(arguments)
            .current_dir(place("project"))
            .env("KBDB_HOME", place("home"))
            .env("KBDB_CACHE", &self.cache)
            .env_remove("KBDB_DB")
            .stdin(stdin)
            .output()
            .with_context(|| format!("cannot run {}", self.kbdb.display()))?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "kbdb {} failed: {said}", arguments.join(" "));
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.run(&["worker", "stop"], "") {
            eprintln!("{error:#}");
        }
    }
}
