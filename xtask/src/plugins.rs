//! Builds the workspace in `plugins/`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cargo, run, target_folder, workspace};

/// Each plugin's folder, and its crate.
const PLUGINS: [(&str, &str); 3] = [
    ("exact-words", "exact_words"),
    ("one-file", "one_file_storage"),
    ("postgres", "postgres_storage"),
];

/// Puts each component beside its `plugin.toml`, which makes the folder ready to install.
pub fn build() -> Result<()> {
    run(in_plugins().args(["build", "--release", "--locked"]))
        .context("building the plugins needs clang, llvm and `rustup target add wasm32-wasip2`")?;
    for (plugin, name) in PLUGINS {
        let built = target().join(format!("wasm32-wasip2/release/{name}.wasm"));
        fs::copy(built, workspace().join(format!("plugins/{plugin}/{plugin}.wasm")))?;
    }
    Ok(())
}

pub fn lint() -> Result<()> {
    run(in_plugins().args(["fmt", "--check"]))?;
    // With the profile of the build, so that both share the compiled macros.
    run(in_plugins().args(["clippy", "--release", "--locked", "--", "-D", "warnings"]))
}

fn in_plugins() -> Command {
    let mut cargo = cargo();
    cargo.current_dir(workspace().join("plugins")).env("CARGO_TARGET_DIR", target());
    cargo
}

fn target() -> PathBuf {
    target_folder().join("plugins")
}
