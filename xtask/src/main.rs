//! Development tasks. None of them links kbdb, so they work while the components are stale.

mod components;
mod demo;
mod dist;
#[path = "../../host/runtime/fingerprint.rs"]
mod fingerprint;
mod interop;
mod plugins;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

/// Development tasks for kbdb
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build kbdb, and show it at work in a scratch database
    Demo {
        /// The folder to search [default: kbdb's own docs]
        folder: Option<PathBuf>,
    },
    /// Build the components that changed, for this checkout alone
    Components,
    /// Build the components that changed into the bundle that is committed
    Bundle {
        /// Build nothing, and fail if the bundle is stale
        #[arg(long)]
        check: bool,
    },
    /// Build a package with the binary, man pages, completions and licences, in target/dist
    Dist {
        /// Pack this binary instead of building one
        #[arg(long)]
        binary: Option<PathBuf>,
    },
    /// Install kbdb with cargo and from the package, and use each outside the checkout
    TryInstalls {
        /// Only pack and try this binary
        #[arg(long)]
        binary: Option<PathBuf>,
    },
    /// Build the plugins in plugins/, so that each folder is ready to install
    Plugins,
    /// Measure how well kbdb routes and searches, on labelled data
    #[command(disable_help_flag = true)]
    Eval {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Run the tests that need other languages, servers or tools
    Interop {
        /// The suites to run [default: all]
        #[arg(value_parser = interop::suite_names())]
        suites: Vec<String>,
    },
    /// Measure kbdb beside its peers
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo { folder } => demo::run(folder),
        Task::Interop { suites } => interop::check(&suites),
        Task::Dist { binary } => dist::package(binary).map(|it| println!("{}", it.display())),
        Task::TryInstalls { binary } => dist::try_installs(binary),
        Task::Plugins => plugins::build(),
        Task::Components => components::build(fingerprint::BUILT),
        Task::Bundle { check: false } => components::build(fingerprint::BUNDLE),
        Task::Bundle { check: true } => components::check_bundle(),
        Task::Eval { arguments } => {
            if !arguments.iter().any(|it| it.starts_with("--kbdb") || it == "--help") {
                build_release(&["kbdb-cli"])?;
            }
            run(cargo().args(["build", "--package", "kbdb-eval"]))?;
            let mut eval = Command::new(target_folder().join("debug/kbdb-eval"));
            run(eval.env("KBDB_BINARY", target_folder().join("release/kbdb")).args(arguments))
        }
        Task::Bench { arguments } => {
            let release = build_release(&["kbdb-cli", "kbdb-bench"])?;
            run(Command::new(release.join("kbdb-bench")).args(arguments))
        }
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn target_folder() -> PathBuf {
    workspace().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(workspace());
    // They describe this program. Some build scripts run again whenever they differ.
    for (name, _) in env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&*name);
        }
    }
    cargo
}

/// Answers with the folder that holds the binaries.
fn build_release(packages: &[&str]) -> Result<PathBuf> {
    let packages = packages.iter().flat_map(|package| ["--package", package]);
    run(cargo().args(["build", "--release"]).args(packages))?;
    Ok(target_folder().join("release"))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// What a program prints.
fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {said}");
    Ok(String::from_utf8(output.stdout)?)
}
