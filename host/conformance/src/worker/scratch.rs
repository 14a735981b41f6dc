//! An empty database that the worker runs, with the built-in storage and analyser.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kbdb::operations::{LearnNote, Operation, Search};
use kbdb::{Code, Database, Environment, Project};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Subject, same};

pub struct Scratch {
    database: Database,
    folder: TempDir,
}

impl Scratch {
    pub fn new(subject: &Subject) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = |name| folder.path().join(name);
        let mut environment = Environment::new(path("home"), path("cache"));
        environment.sockets = path("run");
        environment.components.worker = Some(subject.part.clone());
        // Compiling a worker takes seconds.
        fs::create_dir(path("cache"))?;
        let compiled = std::path::absolute(subject.environment.cache.join("components"))?;
        symlink(compiled, path("cache/components"))?;
        let project = Project::create(&path("project"), &environment)?;
        Ok(Self { database: Database::in_process(project, environment), folder })
    }

    /// Closes the database, and opens it with new instances.
    pub fn reopen(self) -> Self {
        let Self { database, folder } = self;
        let (project, environment) = (database.project().clone(), database.environment().clone());
        drop(database);
        Self { database: Database::in_process(project, environment), folder }
    }

    /// Runs an operation that is given as the socket takes it.
    pub fn run<O: Operation>(&self, params: Value) -> Result<O::Output> {
        let outcome = self.database.run(&serde_json::from_value::<O>(params)?);
        outcome.with_context(|| O::METHOD)
    }

    pub fn refuses<O: Operation>(&self, params: Value, code: Code) -> Result<()> {
        let what = format!("the error of {} for {params}", O::METHOD);
        let outcome = self.database.run(&serde_json::from_value::<O>(params)?);
        same(&what, outcome.err().map(|error| error.code), Some(code))
    }

    /// Answers with the docid.
    pub fn note(&self, title: &str, text: &str) -> Result<String> {
        self.run::<LearnNote>(json!({ "title": title, "text": text }))?.docid.context("no docid")
    }

    /// Requires the titles of the results of a search, in any order.
    pub fn finds(&self, search: Value, expected: &[&str]) -> Result<()> {
        let what = format!("the results of {search}");
        let found = self.run::<Search>(search)?;
        let mut titles = Vec::from_iter(found.results.into_iter().map(|hit| hit.section.title));
        titles.sort();
        same(&what, (found.total, titles), (expected.len(), expected))
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.database.project().root().join(relative)
    }

    /// Writes a file of the project.
    pub fn write(&self, relative: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().context("a file is in a folder")?)?;
        fs::write(&path, text)?;
        Ok(path)
    }
}
