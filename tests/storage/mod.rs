//! Other storages than the built-in one, and the conformance kit.
//!
//! The ignored tests need the plugins built, and some a PostgreSQL server: `cargo xtask interop storage`.

mod conformance;
mod network;
mod one_file;
mod parity;
mod postgres;
mod server;
mod swapping;

use std::fs;
use std::path::{Path, PathBuf};

use kbdb::components::Role;
use serde_json::Value;

use crate::support::{Sandbox, files_below, string};

/// A plugin's folder in this repository.
fn plugin(name: &str) -> String {
    format!("{}/../../plugins/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A built-in component with each `from` replaced by bytes of the same length.
fn patched(kb: &Sandbox, role: Role, from: &str, to: &str) -> String {
    let mut wasm = role.built_in().to_vec();
    let places = places_of(&wasm, from);
    assert!(!places.is_empty(), "{role} does not hold {from:?}");
    places.into_iter().for_each(|at| wasm[at..at + from.len()].copy_from_slice(to.as_bytes()));
    save(kb, &wasm)
}

fn places_of(wasm: &[u8], text: &str) -> Vec<usize> {
    (0..wasm.len()).filter(|&at| wasm[at..].starts_with(text.as_bytes())).collect()
}

fn save(kb: &Sandbox, wasm: &[u8]) -> String {
    kb.write(kb.outside("component.wasm"), wasm).display().to_string()
}

/// The built-in storage under another format's name, which makes it a stranger to the host.
fn annex(kb: &Sandbox) -> String {
    patched(kb, Role::Storage, "fs-database", "annex-store")
}

/// Answers with what became of the records.
#[track_caller]
fn swap(kb: &Sandbox, storage: &str) -> Value {
    kb.json(&["component", "use", "fs-database", storage, "--yes"])["records"].take()
}

#[track_caller]
fn reset(kb: &Sandbox) -> Value {
    kb.json(&["component", "reset", "fs-database"])["records"].take()
}

/// Another user, with a clone of the project.
fn teammate(kb: &Sandbox) -> Sandbox {
    let other = Sandbox::empty();
    pull(&other, kb);
    other
}

/// Takes the files of another's `.kbdb`, and keeps those that it lacks.
fn pull(kb: &Sandbox, from: &Sandbox) {
    for (path, bytes) in files_below(&from.root().join(".kbdb")) {
        let path = path.strip_prefix(from.root()).unwrap();
        if fs::read(kb.root().join(path)).ok().as_ref() != Some(&bytes) {
            kb.write(path, bytes);
        }
    }
}

/// The files of the built-in storage.
fn record_files(kb: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = files_below(&kb.root().join(".kbdb"));
    let is_in = |path: &Path, folder| path.starts_with(kb.root().join(".kbdb").join(folder));
    files.retain(|(path, _)| ["sections", "documents", "files"].iter().any(|it| is_in(path, it)));
    files
}

fn config(kb: &Sandbox) -> String {
    fs::read_to_string(kb.root().join(".kbdb/config.toml")).unwrap()
}

/// In alphabetical order.
#[track_caller]
fn titles(kb: &Sandbox, query: &str) -> Vec<String> {
    let mut titles = kb.found("title", query);
    titles.sort();
    titles
}

#[track_caller]
fn revise(kb: &Sandbox, docid: &str, text: &str) {
    kb.pipe(text, &["revise", docid, "-"]).json();
}

/// Answers with its kbid.
#[track_caller]
fn learn_skill(kb: &Sandbox, name: &str) -> String {
    let arguments = ["skill", "learn", "--name", name, "--description", "Does it", "--body", "-"];
    string(&kb.pipe("Go.", &arguments).json()["kbid"])
}
