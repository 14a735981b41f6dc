//! Installs the pinned Python and npm packages of a suite, and checks its code.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{run, target_folder};

/// A virtual environment.
pub struct Python {
    environment: PathBuf,
    sources: PathBuf,
}

impl Python {
    /// Installs `requirements.txt` of `sources` into the environment called `name`.
    pub fn install(name: &str, sources: &Path) -> Result<Self> {
        let environment = target_folder().join("interop").join(name);
        let python = Self { environment, sources: sources.to_owned() };
        if !python.program("pip").exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(&python.environment))?;
        }
        let install = "install --quiet --disable-pip-version-check --requirement requirements.txt";
        run(python.module("pip").args(install.split(' ')))?;
        Ok(python)
    }

    /// Runs ruff and mypy, which the requirements must list, on files of the sources.
    pub fn lint(&self, files: &[&str]) -> Result<()> {
        run(self.module("ruff").args(["check", "--no-cache"]).args(files))?;
        run(self.module("ruff").args(["format", "--no-cache", "--check"]).args(files))?;
        let cache = self.environment.join("mypy");
        run(self.module("mypy").env("MYPY_CACHE_DIR", cache).arg("--strict").args(files))
    }

    /// `python`, or a program that a package installed.
    pub fn program(&self, name: &str) -> PathBuf {
        self.environment.join("bin").join(name)
    }

    fn module(&self, name: &str) -> Command {
        let mut command = Command::new(self.program("python"));
        command.args(["-m", name]).current_dir(&self.sources);
        command
    }
}

/// Installs the locked packages of `sources`, and runs its script `check`.
pub fn install_and_check_npm(sources: &Path) -> Result<()> {
    let npm = |arguments: &[&str]| run(Command::new("npm").args(arguments).current_dir(sources));
    npm(&["ci", "--prefer-offline"])?;
    npm(&["run", "--silent", "check"])
}
