//! Builds the WebAssembly components.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::fingerprint::{self, BUNDLE, COMPONENTS};
use crate::{cargo, run, target_folder, workspace};

const TARGET: &str = "wasm32-wasip2";

/// Brings the components in `folder` up to date with their sources.
pub fn build(folder: &str) -> Result<()> {
    fs::create_dir_all(workspace().join(folder))?;
    for component in stale(folder)? {
        let fingerprint = fingerprint::of_sources(workspace(), component)?;
        let mut build = cargo();
        build.args(["build", "--profile", "component", "--target", TARGET, "--package", component]);
        run(build.env("CARGO_ENCODED_RUSTFLAGS", flags()?.join("\x1f")))
            .with_context(|| format!("building components needs `rustup target add {TARGET}`"))?;
        let built = format!("{TARGET}/component/{}.wasm", component.replace('-', "_"));
        let wasm = workspace().join(folder).join(component).with_extension("wasm");
        fs::write(&wasm, fs::read(target_folder().join(built))?)?;
        fs::write(wasm.with_extension("fingerprint"), fingerprint)?;
    }
    Ok(())
}

pub fn check_bundle() -> Result<()> {
    let stale = stale(BUNDLE)?.join(", ");
    ensure!(stale.is_empty(), "the bundle is stale for {stale}; run `cargo xtask bundle`");
    Ok(())
}

fn stale(folder: &str) -> Result<Vec<&'static str>> {
    let mut stale = Vec::new();
    for &(component, _) in COMPONENTS {
        if fingerprint::current(workspace(), folder, component)?.is_none() {
            stale.push(component);
        }
    }
    Ok(stale)
}

/// Panic messages hold source paths, which must not tell where a component was built.
fn flags() -> Result<Vec<String>> {
    let cargo_home = env::var_os("CARGO_HOME").map_or_default(PathBuf::from);
    let registries = fs::read_dir(cargo_home.join("registry/src")).into_iter().flatten().flatten();
    let remapped = registries.map(|registry| (registry.path(), "crates"));
    // With `rust-src` installed, the standard library's paths are local ones too.
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output()?.stdout;
    let library = Path::new(str::from_utf8(&sysroot)?.trim_end()).join("lib/rustlib/src/rust");
    let remapped =
        [(workspace().to_owned(), "kbdb"), (library, "rust")].into_iter().chain(remapped);
    let flags = remapped.map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()));
    Ok(flags.chain(["-Ctarget-feature=+simd128".to_owned()]).collect())
}
