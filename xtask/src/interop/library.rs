//! Builds an application outside the workspace, against kbdb at a git URL, and runs it.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::scratch::{Scratch, kbdb};
use crate::{cargo, output, run, target_folder, workspace};

const APPLICATION: &str = include_str!("../../../host/kbdb/src/example.rs");
/// Each stands for a front, or for a feature.
const NEVER_NEEDED: [&str; 4] = ["clap", "axum", "rmcp", "indicatif"];
const ONLY_WITH_FEATURES: [&str; 1] = ["kbdb-inference"];

pub fn check() -> Result<()> {
    ensure!(APPLICATION.lines().count() < 20, "the application has grown to 20 lines");
    require_absent(&NEVER_NEEDED, "--all-features")?;
    require_absent(&ONLY_WITH_FEATURES, "--no-default-features")?;

    let (url, scratch) = (snapshot()?, Scratch::new()?);
    let root = fs::read_to_string(workspace().join("Cargo.toml"))?;
    let profiles = &root[root.find("[profile.").context("the workspace has no profiles")?..];
    let dependency = format!("kbdb = {{ git = {url:?}, default-features = false }}");
    let manifest = package("outsider", &dependency) + "[workspace]\nmembers = ['features']\n";
    scratch.write("Cargo.toml", manifest + profiles)?;
    scratch.write("Cargo.lock", fs::read(workspace().join("Cargo.lock"))?)?;
    scratch.write("src/main.rs", APPLICATION)?;
    scratch.write("features/Cargo.toml", package("features", &workspace_dependencies()?))?;
    scratch.write("features/src/lib.rs", "")?;
    let mut build = cargo();
    build.current_dir(scratch.project()).env("CARGO_TARGET_DIR", target_folder());
    run(build.args(["build", "--workspace", "--bin", "outsider"]))?;

    run(&mut scratch.command(target_folder().join("debug/outsider")))?;
    let found = output(scratch.command(kbdb()).args(["search", "deploys"]))?;
    ensure!(found.contains("Deploys freeze on Fridays."), "the command line found {found}");
    Ok(())
}

fn require_absent(crates: &[&str], features: &str) -> Result<()> {
    let tree = "tree --package kbdb --edges normal --prefix none --format {lib}";
    let used = output(cargo().args(tree.split(' ')).arg(features))?.replace('_', "-");
    let unwanted = used.split_whitespace().find(|name| crates.contains(name));
    ensure!(unwanted.is_none(), "with {features}, the library depends on {unwanted:?}");
    Ok(())
}

/// The URL of a repository that holds the work tree. The same files give the same commit, which cargo
/// then does not build again.
fn snapshot() -> Result<String> {
    let repository = target_folder().join("interop/kbdb.git");
    run(Command::new("git").args(["init", "--quiet", "--bare"]).arg(&repository))?;
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(workspace()).env("GIT_DIR", &repository).env("GIT_WORK_TREE", workspace());
        for who in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{who}_NAME"), "test");
            git.env(format!("GIT_{who}_EMAIL"), "test@example.invalid");
            git.env(format!("GIT_{who}_DATE"), "2026-01-01T00:00:00Z");
        }
        output(git.args(arguments))
    };
    git(&["add", "--all"])?;
    let commit = git(&["commit-tree", "-m", "Snapshot", git(&["write-tree"])?.trim()])?;
    git(&["update-ref", "HEAD", commit.trim()])?;
    Ok(format!("file://{}", repository.display()))
}

fn package(name: &str, dependencies: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{dependencies}\n")
}

/// Every crate that the workspace takes from a registry, with its features. A package that lists
/// them is never built, but has cargo choose what the tests have compiled already.
fn workspace_dependencies() -> Result<String> {
    let metadata = output(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let all = list(&metadata["packages"]).into_iter().flat_map(|it| list(&it["dependencies"]));
    let mut wanted = BTreeMap::<_, (bool, Vec<Value>)>::new();
    for it in all.filter(|it| it["source"].is_string() && it["kind"] != "build") {
        let (default, features) =
            wanted.entry((it["name"].to_string(), it["req"].to_string())).or_default();
        *default |= it["uses_default_features"] == true;
        features.extend(list(&it["features"]));
    }
    let line = |(number, ((name, version), (default, features)))| {
        let features = Value::Array(features);
        format!(
            "d{number} = {{ package = {name}, version = {version}, \
             default-features = {default}, features = {features} }}\n"
        )
    };
    Ok(wanted.into_iter().enumerate().map(line).collect())
}
