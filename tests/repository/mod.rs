//! A database in a real git repository: merging, repairing and comparing it, and taking it elsewhere.

mod archive;
mod diff;
mod merges;
mod pulls;
mod repair;
mod setup;

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{KBDB, Outcome, Sandbox, files_below, string};

/// With one commit, of a database that holds nothing.
fn repository() -> Sandbox {
    let kb = Sandbox::bare();
    kb.git(&["init"]);
    kb.git(&["config", "user.name", "test"]);
    kb.git(&["config", "user.email", "test@example.invalid"]);
    kb.commit();
    kb
}

/// Commits one change on the branch `theirs`, and another on `main`.
fn diverge(kb: &Sandbox, theirs: impl FnOnce(), ours: impl FnOnce()) {
    kb.commit();
    kb.git(&["checkout", "-b", "theirs"]);
    theirs();
    kb.commit();
    kb.git(&["checkout", "main"]);
    ours();
    kb.commit();
}

/// Whether git succeeds, with kbdb on its path.
fn git_succeeds(kb: &Sandbox, arguments: &[&str]) -> bool {
    let path = env::var_os("PATH").unwrap();
    let own = Path::new(KBDB).parent().unwrap().to_owned();
    let path = env::join_paths([own].into_iter().chain(env::split_paths(&path))).unwrap();
    Outcome::of(kb.program("git").env("PATH", path).args(arguments), b"").code == Some(0)
}

fn merges_cleanly(kb: &Sandbox) -> bool {
    git_succeeds(kb, &["merge", "--no-edit", "theirs"])
}

/// Answers with the kbid.
fn learn_skill(kb: &Sandbox, name: &str, body: &str) -> String {
    string(&kb.pipe(body, &["skill", "learn", "--name", name, "--body", "-"]).json()["kbid"])
}

/// Registers the folder skill `tool`, with one further file.
fn register(kb: &Sandbox, text: &str, data: &[u8]) {
    let folder = kb.outside("tool");
    let main = format!("---\nname: tool\ndescription: Use it for tools.\n---\n{text}\n");
    kb.write(folder.join("SKILL.md"), main);
    kb.write(folder.join("data.bin"), data);
    kb.json(&["skill", "register", folder.to_str().unwrap(), "--yes"]);
}

/// Each action of a repair that leaves the database whole, sorted.
#[track_caller]
fn repair(kb: &Sandbox) -> Vec<String> {
    let repaired = kb.json(&["db", "check", "--repair"]);
    assert_eq!(kb.json(&["db", "check"])["ok"], true);
    let mut actions = crate::support::column(&repaired["repaired"], "action");
    actions.sort();
    actions
}

/// What a command printed before it failed with this code.
#[track_caller]
fn report(outcome: Outcome, code: &str) -> Value {
    let report = serde_json::from_str(&outcome.stdout).unwrap_or_default();
    outcome.failure(code);
    report
}

/// The files of the database, by their paths in it.
fn stored(kb: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    let folder = kb.root().join(".kbdb");
    let files = files_below(&folder).into_iter();
    files.map(|(path, bytes)| (path.strip_prefix(&folder).unwrap().into(), bytes)).collect()
}
