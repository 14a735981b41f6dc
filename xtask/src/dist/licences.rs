//! The notices that the licences of the crates in the binary ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::fingerprint::COMPONENTS;
use crate::{cargo, output};

const FILES: [&str; 6] = ["license", "licence", "copying", "copyright", "notice", "unlicense"];

/// A list of the crates, and then each text once, under the crates that have it.
pub fn of_dependencies(host: &str) -> Result<String> {
    let mut metadata = cargo();
    metadata.args(["metadata", "--format-version=1", "--locked", "--filter-platform", host]);
    let metadata: Value = serde_json::from_str(&output(&mut metadata)?)?;
    let used = linked_crates()?;
    let mut notices = String::from("kbdb and its components are built from these crates.\n\n");
    let mut texts: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let field = |name| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !used.contains(&name) {
            continue;
        }
        notices += &format!("{name}: {} {}\n", field("license"), field("repository"));
        for text in licence_texts(&Path::new(field("manifest_path")).with_file_name(""))? {
            texts.entry(text).or_default().push(name.clone());
        }
    }
    for (text, crates) in texts {
        notices += &format!("\n{}\n{}\n\n{text}\n", "=".repeat(80), crates.join(", "));
    }
    Ok(notices)
}

/// Each as `NAME vVERSION`.
fn linked_crates() -> Result<BTreeSet<String>> {
    let mut tree = cargo();
    tree.args(["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]);
    tree.args(
        COMPONENTS
            .iter()
            .map(|(name, _)| name)
            .chain(&["kbdb-cli"])
            .flat_map(|package| ["--package", package]),
    );
    let name = |line: &str| Vec::from_iter(line.split(' ').take(2)).join(" ");
    Ok(output(&mut tree)?.lines().map(name).collect())
}

fn licence_texts(folder: &Path) -> Result<BTreeSet<String>> {
    let mut texts = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.path().is_file() && FILES.iter().any(|start| name.starts_with(start)) {
            texts.insert(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    Ok(texts)
}
