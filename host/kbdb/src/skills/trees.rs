//! Each visible skill as a read-only folder in the cache, for agents that read skills by path.

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::catalogue::{self, Entry};
use super::{File, SKILL_MD, create_file, folder};
use crate::engine::Context;
use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Result, Scope};

/// Beside the trees of a scope. No skill's name starts with a dot.
const SEALS: &str = ".seals";

/// The path of a skill's `SKILL.md`. Its tree is made again if it is missing or was changed.
pub fn skill_md(context: &Context, skill: &Entry) -> Result<PathBuf> {
    let own = catalogue::location(context, skill).map(|folder| folder.join(SKILL_MD));
    if let Some(path) = own.filter(|path| path.is_file()) {
        return Ok(path);
    }
    let trees = trees(context, catalogue::scope(skill));
    let (tree, sealed) = (trees.join(&skill.name), trees.join(SEALS).join(&skill.name));
    let is_whole = || {
        let listing = folder::list(&tree, true, &mut |_| {}).ok()?;
        let is_read_only = listing.files.iter().all(|(_, it)| it.permissions().readonly());
        let seal = seal(&skill.kbid, &listing.read().ok()?);
        Some(is_read_only && fs::read_to_string(&sealed).ok()? == seal)
    };
    // The name of a damaged skill is unchecked, and may lead anywhere. Asking for its files fails.
    if skill.damaged || tree.is_symlink() || is_whole() != Some(true) {
        let files = catalogue::files(context, skill, true)?;
        let _alone = context.session.planting.lock();
        private_folder(&trees.join(SEALS))?;
        plant(&trees, &tree, &files).doing("write", &tree)?;
        fs::write(&sealed, seal(&skill.kbid, &files)).doing("write", &sealed)?;
    }
    Ok(tree.join(SKILL_MD))
}

pub fn exist(context: &Context) -> bool {
    Scope::WITH_PLUGINS.iter().any(|&scope| trees(context, scope).exists())
}

/// Removes the trees of all other skills.
pub fn keep_only(context: &Context, visible: &[Entry]) {
    let _alone = context.session.planting.lock();
    for scope in Scope::WITH_PLUGINS {
        let trees = trees(context, scope);
        for entry in fs::read_dir(&trees).into_iter().flatten().flatten() {
            let name = folder::own_name(&entry.path());
            let found = visible.binary_search_by(|skill| skill.name.cmp(&name));
            if name != SEALS && !found.is_ok_and(|at| catalogue::scope(&visible[at]) == scope) {
                // What stays behind is never listed, and goes with the cache.
                let _ = fs::remove_dir_all(entry.path());
                let _ = fs::remove_file(trees.join(SEALS).join(name));
            }
        }
    }
}

fn trees(context: &Context, scope: Scope) -> PathBuf {
    let cache = context.project.cache_folder(context.environment);
    std::path::absolute(&cache).unwrap_or(cache).join("skills").join(scope.name())
}

/// The folders stay writable, or the cache could not be deleted. What is added to one is found out.
fn plant(trees: &Path, tree: &Path, files: &[File]) -> std::io::Result<()> {
    let staging = tempfile::tempdir_in(trees)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    files.iter().try_for_each(|file| create_file(&new.join(&file.path), file, 0o444))?;
    // It may be missing. If it cannot be moved, the next step says so.
    let _ = fs::rename(tree, old);
    fs::rename(new, tree)
}

fn seal(kbid: &str, files: &[File]) -> String {
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| &file.path);
    let mut hash = Xxh3::new();
    for File { path, executable, bytes } in files {
        hash.update(format!("{path}\0{executable}\0{}\0", bytes.len()).as_bytes());
        hash.update(bytes);
    }
    format!("{kbid} {:032x}", hash.digest128())
}
