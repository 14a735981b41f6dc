//! Installs kbdb in both ways, and does its main job with each as a new user would.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{COMPLETIONS, made_room_for, package};
use crate::{cargo, run, target_folder, workspace};

/// Stands in for a toolchain that has no wasm target.
const COMPILER: &str = r#"#!/bin/sh
case " $* " in *" --target wasm32"* | *" --target=wasm32"*) echo "no wasm target" >&2; exit 1 ;; esac
exec "$@"
"#;

const MAIN_JOB: &str = r#"
trap 'kbdb worker stop' EXIT
mkdir docs
printf '# Rollback\n\nRun deploy --revert to roll back.\n' > docs/deploy.md
kbdb db init
kbdb follow docs
kbdb search roll back | grep docs/deploy.md
echo 'We chose PostgreSQL.' | kbdb learn - --title 'Billing database'
kbdb worker stop
kbdb search postgresql | grep 'Billing database'
kbdb skill list | grep memory-protocol
kbdb db check
"#;

/// Both builds use the one target folder, so the dependencies are compiled once.
pub fn try_installs(binary: Option<PathBuf>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    if binary.is_none() {
        install_from_git(&scratch.path().join("cargo"))?;
        use_as_newcomer(&scratch.path().join("cargo"))?;
    }
    let prefix = scratch.path().join("package");
    fs::create_dir(&prefix)?;
    let mut unpack = Command::new("tar");
    run(unpack.current_dir(&prefix).args(["--strip-components=1", "-xzf"]).arg(package(binary)?))?;
    let papers = ["man/man1/kbdb.1", "man/man1/kbdb-db-check.1", "doc/kbdb/LICENSE-MIT"];
    for path in papers.into_iter().chain(COMPLETIONS.map(|(_, path)| path)) {
        let text = fs::read_to_string(prefix.join("share").join(path)).context(path)?;
        ensure!(!text.is_empty(), "the package's {path} is empty");
    }
    use_as_newcomer(&prefix)
}

fn install_from_git(prefix: &Path) -> Result<()> {
    // The same path each time, since cargo keeps a clone for each URL.
    let repository = target_folder().join("dist/source.git");
    let commit =
        "-c user.name=test -c user.email=test@example.invalid commit --quiet --message Try";
    let _ = fs::remove_dir_all(&repository);
    fs::create_dir_all(&repository)?;
    // What is on disk, whether or not it is committed.
    for arguments in ["init --quiet --initial-branch=main", "add --all", commit] {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", workspace());
        run(git
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .current_dir(workspace())
            .args(arguments.split(' ')))?;
    }
    let compiler = made_room_for(target_folder().join("dist/rustc-without-wasm"))?;
    fs::write(&compiler, COMPILER)?;
    fs::set_permissions(&compiler, Permissions::from_mode(0o755))?;
    let mut install = cargo();
    install
        .args(["install", "--locked", "kbdb-cli", "--git"])
        .arg(format!("file://{}", repository.display()));
    install.arg("--root").arg(prefix).arg("--target-dir").arg(target_folder());
    run(install.env("RUSTC_WRAPPER", compiler))
}

/// With an empty home, and nothing of Rust or of the checkout in the environment.
fn use_as_newcomer(prefix: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    fs::create_dir(home.path().join("project"))?;
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().env("PATH", format!("{}/bin:/usr/bin:/bin", prefix.display()));
    shell.env("HOME", home.path()).env("KBDB_SOCKETS", home.path().join("run"));
    run(shell.current_dir(home.path().join("project")).args(["-euxc", MAIN_JOB]))
}
