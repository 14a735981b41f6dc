//! Picks the built-in components that match their sources, for the library to embed.

mod fingerprint;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use data_encoding::HEXLOWER;
use fingerprint::{BUILT, BUNDLE, COMPONENTS};
use sha2::{Digest, Sha256};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let workspace = variable("CARGO_MANIFEST_DIR").join("../..");
    watch(&workspace.join(BUNDLE));
    for (component, _) in COMPONENTS {
        fingerprint::sources(component).iter().for_each(|source| watch(&workspace.join(source)));
        let bundled = fingerprint::current(&workspace, BUNDLE, component)?;
        match bundled.or(fingerprint::current(&workspace, BUILT, component)?) {
            Some(wasm) => {
                watch(&wasm);
                let (bytes, out) = (fs::read(wasm)?, variable("OUT_DIR").join(component));
                fs::write(out.with_extension("sha256"), HEXLOWER.encode(&Sha256::digest(&bytes)))?;
                fs::write(out.with_extension("wasm"), bytes)?;
            }
            None => println!(
                "cargo::error={component} changed since it was built; run `cargo xtask components`"
            ),
        }
    }
    fs::write(variable("OUT_DIR").join("package.wit"), package(&workspace.join("wit"))?)
}

/// The WIT files as one. That which names the package has to come first.
fn package(folder: &Path) -> io::Result<String> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "wit"));
    paths.sort_by_key(|path| (!path.ends_with("types.wit"), path.clone()));
    Ok(paths.iter().map(fs::read_to_string).collect::<io::Result<Vec<_>>>()?.join("\n"))
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
