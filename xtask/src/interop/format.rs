//! A reader that knows only `docs/format.md` reads the frozen database, and one that kbdb writes now.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::languages::Python;
use super::scratch::Scratch;
use crate::{output, workspace};

pub fn check() -> Result<()> {
    let sources = workspace().join("tests/format");
    let python = Python::install("format", &sources)?;
    python.lint(&["reader.py"])?;
    let read = |database: &Path| -> Result<Value> {
        let mut reader = Command::new(python.program("python"));
        Ok(serde_json::from_str(&output(reader.arg(sources.join("reader.py")).arg(database))?)?)
    };
    let frozen: Value = serde_json::from_slice(&fs::read(sources.join("contents.json"))?)?;
    ensure!(read(&sources.join("database"))? == frozen, "the frozen database reads differently");

    let scratch = Scratch::new()?;
    scratch.run_kbdb(&["db", "init"])?;
    scratch.run_kbdb(&["learn", &workspace().join("docs").to_string_lossy()])?;
    let contents = read(&scratch.project().join(".kbdb"))?;
    let documents = contents["documents"].as_object().context("there are no documents")?;
    ensure!(documents.len() > 10, "only {} documents were read", documents.len());
    for revision in documents.values().map(|history| &history[0]) {
        let source = revision["source"].as_str().context("a file has a source")?;
        let text = fs::read_to_string(workspace().join(source))?;
        ensure!(revision["text"] == text.trim_end(), "{source} reads differently");
    }
    Ok(())
}
