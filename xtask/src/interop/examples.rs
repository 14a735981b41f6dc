//! Builds, installs and uses the two small plugins: a tokeniser in Rust, and an extractor in Python.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::languages::Python;
use super::scratch::{Scratch, kbdb};
use crate::{output, plugins, run, workspace};

pub fn check_tokeniser() -> Result<()> {
    plugins::build()?;
    let scratch = with_plugin("exact-words")?;
    scratch.write("a.md", "Running k8s clusters")?;
    scratch.write("b.md", "Clusters run Kubernetes")?;
    scratch.write(".kbdb/config.toml", "format = 1\nsearch.synonyms = [['k8s', 'kubernetes']]")?;
    scratch.run_kbdb(&["learn", "a.md", "b.md"])?;
    require_found(&scratch, "running", &["a.md", "b.md"])?;
    scratch.run_kbdb(&["component", "use", "query-parser", "exact-words", "--yes"])?;
    for (query, sources) in [
        ("running", &["a.md"][..]),
        ("runs", &[]),
        ("clus*", &["a.md", "b.md"]),
        ("\"clusters run\"", &["b.md"]),
        ("clusters AND running", &["a.md"]),
        ("clusters -running", &["b.md"]),
        ("k8s", &["a.md", "b.md"]),
    ] {
        require_found(&scratch, query, sources)?;
    }
    let highlights = &answer(&scratch, &["search", "RUN"])?["results"][0]["highlights"];
    ensure!(*highlights == json!([[9, 12]]), "the highlights are {highlights}");
    Ok(())
}

pub fn check_python() -> Result<()> {
    build_notebooks()?;
    let scratch = with_plugin("notebooks")?;
    let notebook = json!({ "nbformat": 4, "cells": [
        { "cell_type": "markdown", "source": ["# Tides\n", "\n", "## Fitting\n", "A café model."] },
        { "cell_type": "code", "source": "# not a heading\nfit_curve('```')", "outputs": [
            { "output_type": "stream", "text": ["converged\n"] },
            { "output_type": "display_data", "data": { "image/png": "picture" } },
        ] },
    ] });
    let utf16 = format!("\u{feff}{notebook}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("plain", notebook.to_string().into_bytes()),
        ("bom", format!("\u{feff}{notebook:#}").replace('\n', "\r\n").into_bytes()),
        ("utf16", utf16),
        ("cut", b"{\"cells\": [".to_vec()),
        ("other", b"[1]".to_vec()),
    ] {
        scratch.write(&format!("lab/{name}.ipynb"), bytes)?;
    }
    let skipped = answer(&scratch, &["follow", "lab"])?["skipped"].to_string();
    let is_named = |cause| skipped.contains(cause);
    ensure!(is_named("not valid JSON") && is_named("not a notebook"), "it skipped {skipped}");
    let all = ["lab/bom.ipynb", "lab/plain.ipynb", "lab/utf16.ipynb"];
    require_found(&scratch, "cafe AND fit_curve AND converged -picture", &all)?;
    let headings = &answer(&scratch, &["search", "fit_curve"])?["results"][0]["headings"];
    ensure!(*headings == json!(["Tides", "Fitting"]), "the headings are {headings}");
    scratch.run_kbdb(&["plugin", "remove", "notebooks"])?;
    require_found(&scratch, "converged", &[])
}

fn build_notebooks() -> Result<()> {
    let sources = workspace().join("plugins/notebooks");
    let python = Python::install("notebooks", &sources)?;
    let componentize = |arguments: &str| {
        let mut command = Command::new(python.program("componentize-py"));
        command.args(["--wit-path", "../../wit", "--world", "extractor"]);
        run(command.args(arguments.split(' ')).current_dir(&sources))
    };
    // It refuses to write over those of an earlier run.
    fs::remove_dir_all(sources.join("bindings")).ok();
    componentize("bindings bindings")?;
    python.lint(&["notebooks.py"])?;
    componentize("componentize notebooks --output notebooks.wasm")
}

/// A new database, once a plugin has passed the conformance check and is installed.
fn with_plugin(name: &str) -> Result<Scratch> {
    let (scratch, folder) = (Scratch::new()?, workspace().join("plugins").join(name));
    let folder = folder.to_str().context("the workspace's path is not text")?;
    scratch.run_kbdb(&["db", "init"])?;
    scratch.run_kbdb(&["component", "check", &format!("{folder}/{name}.wasm")])?;
    scratch.run_kbdb(&["plugin", "install", folder, "--yes"])?;
    Ok(scratch)
}

fn answer(scratch: &Scratch, arguments: &[&str]) -> Result<Value> {
    Ok(serde_json::from_str(&output(scratch.command(kbdb()).args(arguments))?)?)
}

fn require_found(scratch: &Scratch, query: &str, expected: &[&str]) -> Result<()> {
    let found = answer(scratch, &["search", "--type", "text", "--", query])?;
    let results = found["results"].as_array().context("there are no results")?;
    let mut sources = Vec::from_iter(results.iter().filter_map(|it| it["source"].as_str()));
    sources.sort_unstable();
    ensure!(sources == expected, "{query} finds {sources:?}, and not {expected:?}");
    Ok(())
}
