//! Ties a built component to its sources. The build script and `cargo xtask` share this file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

/// Each bundled component, with what it is built from besides its own folder and `wit/types.wit`.
pub const COMPONENTS: &[(&str, &[&str])] = &[
    ("fs-database", &["wit/storage.wit"]),
    ("query-parser", &["wit/analysis.wit"]),
    ("kb-worker", &["wit"]),
    ("misbehaving", &["wit/analysis.wit", "wit/extraction.wit"]),
    ("docx-extractor", EXTRACTOR),
    ("html-extractor", EXTRACTOR),
    ("pdf-extractor", EXTRACTOR),
];

const EXTRACTOR: &[&str] = &["wit/extraction.wit", "components/markdown-writer"];

/// Holds the components that are committed.
pub const BUNDLE: &str = "components/bundle";
/// Holds the components that were last built in this checkout.
pub const BUILT: &str = "target/components";

/// The files and folders that a component is built from, relative to the workspace.
pub fn sources(component: &str) -> Vec<String> {
    let listed = COMPONENTS.iter().filter(|(name, _)| *name == component).flat_map(|(_, it)| *it);
    let own = ["wit/types.wit".to_owned(), format!("components/{component}")];
    own.into_iter().chain(listed.map(|source| source.to_string())).collect()
}

pub fn of_sources(workspace: &Path, component: &str) -> io::Result<String> {
    let mut hash = Sha256::new();
    for source in sources(component) {
        add(&mut hash, workspace, &source)?;
    }
    Ok(HEXLOWER.encode(&hash.finalize()) + "\n")
}

/// The component in `folder`, if it was built from the sources as they are now.
pub fn current(workspace: &Path, folder: &str, component: &str) -> io::Result<Option<PathBuf>> {
    let wasm = workspace.join(folder).join(component).with_extension("wasm");
    let recorded = fs::read_to_string(wasm.with_extension("fingerprint")).unwrap_or_default();
    let matches = recorded.trim() == of_sources(workspace, component)?.trim();
    Ok((matches && wasm.is_file()).then_some(wasm))
}

fn add(hash: &mut Sha256, workspace: &Path, relative: &str) -> io::Result<()> {
    let path = workspace.join(relative);
    if path.is_dir() {
        let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for name in names {
            add(hash, workspace, &format!("{relative}/{}", name.display()))?;
        }
    } else if [".rs", ".wit", ".toml"].iter().any(|extension| relative.ends_with(extension)) {
        // A checkout may have converted the line ends.
        let text = fs::read_to_string(path)?.replace("\r\n", "\n");
        hash.update(format!("{relative}\0{text}\0"));
    }
    Ok(())
}
