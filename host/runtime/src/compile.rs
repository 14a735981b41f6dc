//! Compiles components once, and keeps the machine code in the user's cache.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;
use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::Wasm;

/// Code of other builds is removed at this age. One that is still in use compiles again.
const KEEP: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// `cache` must be a folder that only this user can write, since what it holds is run.
pub fn component(engine: &Engine, wasm: &Wasm, cache: &Path) -> wasmtime::Result<Component> {
    let mut settings = Xxh3::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = cache.join(format!("{}-{:016x}", wasm.sha256(), settings.finish()));
    if let Some(component) = load(engine, &path) {
        return Ok(component);
    }
    // Daemons that start together take turns, and all but the first find the work done.
    let _turn = File::open(cache).and_then(|folder| folder.lock().map(|()| folder));
    if let Some(component) = load(engine, &path) {
        return Ok(component);
    }
    let component = Component::from_binary(engine, wasm)?;
    // Without a cache, the next start is only slower.
    let _ = save(cache, &path, &component.serialize()?);
    Ok(component)
}

fn load(engine: &Engine, path: &Path) -> Option<Component> {
    let bytes = fs::read(path).ok()?;
    let (checksum, code) = bytes.split_first_chunk()?;
    if u128::from_le_bytes(*checksum) != xxh3_128(code) {
        return None;
    }
    // SAFETY: the checksum shows that these bytes are what `Component::serialize` gave.
    unsafe { Component::deserialize(engine, code) }.ok()
}

fn save(cache: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(cache)?;
    file.write_all(&xxh3_128(code).to_le_bytes())?;
    file.write_all(code)?;
    file.persist(path)?;
    for entry in fs::read_dir(cache)? {
        let entry = entry?;
        if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEEP) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
