//! Skills that are folders, and the scopes, approvals and exports that all skills share.

mod approval;
mod clients;
mod export;
mod following;
mod index;
mod metadata;
mod offers;
mod reading;
mod register;
mod scopes;
mod storage;

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Outcome, Sandbox, column, files_below, string};

fn skill_md(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name} work.\n---\n{body}\n")
}

/// Writes a valid skill, named after its folder.
fn write_skill(kb: &Sandbox, folder: impl AsRef<Path>, body: &str) -> PathBuf {
    let folder = kb.root().join(folder);
    kb.write(
        folder.join("SKILL.md"),
        skill_md(folder.file_name().unwrap().to_str().unwrap(), body),
    );
    folder
}

fn try_register(kb: &Sandbox, folder: impl AsRef<Path>, options: &[&str]) -> Outcome {
    kb.run(&[&["skill", "register", folder.as_ref().to_str().unwrap(), "--yes"], options].concat())
}

/// Answers with what is reported of the first skill.
#[track_caller]
fn register(kb: &Sandbox, folder: impl AsRef<Path>, options: &[&str]) -> Value {
    try_register(kb, folder, options).json()["skills"][0].clone()
}

/// Writes `src/NAME`, and registers it. Answers with the kbid.
#[track_caller]
fn install(kb: &Sandbox, name: &str, body: &str) -> String {
    string(&register(kb, write_skill(kb, format!("src/{name}"), body), &[])["kbid"])
}

/// The same in the personal database, from a folder outside the project.
#[track_caller]
fn install_mine(kb: &Sandbox, name: &str, body: &str) -> String {
    let folder = write_skill(kb, kb.outside("own").join(name), body);
    string(&register(kb, folder, &["--scope=mine"])["kbid"])
}

fn learn(kb: &Sandbox, name: &str, body: &str, options: &[&str]) -> Outcome {
    kb.pipe(body, &[&["skill", "learn", "--body=-", "--name", name], options].concat())
}

#[track_caller]
fn get(kb: &Sandbox, name: &str) -> Value {
    kb.json(&["skill", "get", name])
}

#[track_caller]
fn body(kb: &Sandbox, name: &str) -> String {
    string(&get(kb, name)["body"]).trim_end().to_owned()
}

#[track_caller]
fn names(kb: &Sandbox) -> Vec<String> {
    column(&kb.json(&["skill", "list"]), "name")
}

fn export(kb: &Sandbox, to: &str, options: &[&str]) -> Outcome {
    kb.run(&[&["skill", "export", "--to", to], options].concat())
}

/// Each file's bytes and whether it is executable, by its path in the folder.
fn contents(folder: &Path) -> BTreeMap<String, (Vec<u8>, bool)> {
    let described = |(path, bytes): (PathBuf, Vec<u8>)| {
        let is_executable = path.metadata().unwrap().permissions().mode() & 0o100 != 0;
        (path.strip_prefix(folder).unwrap().display().to_string(), (bytes, is_executable))
    };
    files_below(folder).into_iter().map(described).collect()
}

fn paths(kb: &Sandbox, folder: &str) -> Vec<String> {
    contents(&kb.root().join(folder)).into_keys().collect()
}

/// Empty if the file is not there.
fn text(kb: &Sandbox, path: impl AsRef<Path>) -> String {
    fs::read_to_string(kb.root().join(path)).unwrap_or_default()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Commits all that a teammate has, and pulls it.
fn pull(kb: &Sandbox, teammate: &Sandbox) {
    for sandbox in [kb, teammate] {
        sandbox.git(&["init", "--quiet"]);
    }
    teammate.git(&["add", "--all"]);
    teammate.git(&["commit", "--quiet", "--message=skills"]);
    kb.git(&["fetch", "--quiet", teammate.root().to_str().unwrap(), "main"]);
    kb.git(&["reset", "--quiet", "--hard", "FETCH_HEAD"]);
}

#[track_caller]
fn assert_names(message: &str, cause: &str) {
    assert!(message.contains(cause), "{cause:?} is not in {message:?}");
}
