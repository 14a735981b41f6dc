//! The package for people who have no Rust.

mod licences;
mod trial;

pub use trial::try_installs;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{build_release, output, run, target_folder, workspace};

/// Where each shell looks, below `share/`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/kbdb"),
    ("fish", "fish/vendor_completions.d/kbdb.fish"),
    ("zsh", "zsh/site-functions/_kbdb"),
];
const PAPERS: [&str; 6] =
    ["README.md", "ARCHITECTURE.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "docs"];

/// Answers with the archive. Its one folder is laid out like a prefix such as `~/.local`.
pub fn package(binary: Option<PathBuf>) -> Result<PathBuf> {
    let binary = match binary {
        Some(binary) => binary,
        None => build_release(&["kbdb-cli"])?.join("kbdb"),
    };
    let host = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let name = format!("kbdb-{}-{}", env!("CARGO_PKG_VERSION"), host.trim());
    let staging = tempfile::tempdir()?;
    let place = |path: &str| made_room_for(staging.path().join(&name).join(path));

    let kbdb = place("bin/kbdb")?;
    fs::copy(&binary, &kbdb).with_context(|| format!("cannot copy {}", binary.display()))?;
    run(Command::new(&kbdb).arg("man").arg(place("share/man/man1")?))?;
    for (shell, path) in COMPLETIONS {
        let script = File::create(place(&format!("share/{path}"))?)?;
        run(Command::new(&kbdb).args(["completions", shell]).stdout(script))?;
    }
    let notices = place("share/doc/kbdb/THIRD-PARTY-LICENSES")?;
    fs::write(&notices, licences::of_dependencies(host.trim())?)?;
    let papers = notices.with_file_name("");
    run(Command::new("cp").current_dir(workspace()).arg("-R").args(PAPERS).arg(papers))?;

    let archive = made_room_for(target_folder().join(format!("dist/{name}.tar.gz")))?;
    run(Command::new("tar").current_dir(&staging).arg("-czf").arg(&archive).arg(&name))?;
    Ok(archive)
}

fn made_room_for(path: PathBuf) -> Result<PathBuf> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    Ok(path)
}
