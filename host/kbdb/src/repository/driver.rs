//! The merge driver, and its place in a repository's own settings. No tracked file names it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{ask, require_repository};
use crate::error::Doing;
use crate::operations::{Bytes, Choose};
use crate::{Code, Database, Error, Result, config, files};

const SETTING: &str = "merge.kbdb.driver";
/// Where kbdb is missing or cannot merge, git's own merge leaves the usual markers.
const DRIVER: &str =
    "kbdb merge-driver %O %A %B -- %P || git merge-file -L ours -L base -L theirs %A %O %B";
const ATTRIBUTES: [&str; 2] =
    ["**/.kbdb/config.toml merge=kbdb", "**/.kbdb/sections/*/*.sec merge=kbdb"];

/// What registering the merge driver did.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GitSetup {
    /// Nothing was changed.
    pub dry_run: bool,
    /// The files that changed, or would.
    pub changed: Vec<PathBuf>,
}

/// Registers the merge driver in the repository that holds `folder`, for all its worktrees.
pub fn set_up(folder: &Path, remove: bool, dry_run: bool) -> Result<GitSetup> {
    require_repository(folder)?;
    let own_file = |name| {
        ask(folder, &["rev-parse", "--path-format=absolute", "--git-path", name]).map(PathBuf::from)
    };
    let mut changed = Vec::new();
    let driver = ask(folder, &["config", "--local", "--default=", "--get", SETTING])?;
    if driver != if remove { "" } else { DRIVER } {
        let edit = if remove {
            &["--unset-all", SETTING][..]
        } else {
            &["--replace-all", SETTING, DRIVER]
        };
        if !dry_run {
            ask(folder, &[&["config", "--local"], edit].concat())?;
        }
        changed.push(own_file("config")?);
    }
    let path = own_file("info/attributes")?;
    let old = if path.exists() { fs::read(&path).doing("read", &path)? } else { Vec::new() };
    let new = with_attributes(&old, !remove);
    if new != old {
        if !dry_run {
            path.parent().map_or(Ok(()), fs::create_dir_all).doing("write", &path)?;
            files::write_durably(&path, &new)?;
        }
        changed.push(path);
    }
    Ok(GitSetup { dry_run, changed })
}

/// Leaves all other lines as they are.
fn with_attributes(file: &[u8], wanted: bool) -> Vec<u8> {
    let lines = Vec::from_iter(file.split_inclusive(|&byte| byte == b'\n'));
    let is = |line: &[u8], attribute: &str| line.trim_ascii() == attribute.as_bytes();
    if !wanted {
        let others = lines.into_iter().filter(|line| !ATTRIBUTES.iter().any(|it| is(line, it)));
        return others.flatten().copied().collect();
    }
    let mut file = file.to_vec();
    for attribute in ATTRIBUTES.iter().filter(|it| !lines.iter().any(|line| is(line, it))) {
        file.extend(file.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        file.extend(format!("{attribute}\n").bytes());
    }
    file
}

/// Merges the file that git tracks as `path` into `ours`, which stays as it is if that fails.
pub fn merge_file<'a>(
    database: impl FnOnce() -> Result<&'a Database>,
    [base, ours, theirs]: [&Path; 3],
    path: &str,
) -> Result<()> {
    let merged = match path.rsplit_once(".kbdb/").map_or(path, |(_, inside)| inside) {
        config::FILE => {
            let [base, ours, theirs] = [base, ours, theirs].map(files::read_text);
            config::merge(&base?, &ours?, &theirs?)?.into_bytes()
        }
        record => {
            let (database, mut copies) = (database()?, Vec::new());
            let choose = |copies| {
                let chosen = database.run(&Choose { path: record.into(), copies })?;
                chosen.ok_or_else(|| {
                    Error::new(Code::Conflict, format!("a side of {path} does not match its name"))
                        .hint("run `kbdb db check --repair` after the merge")
                })
            };
            // Each alone first: git also merges two records that it takes for one, renamed.
            for side in [ours, theirs] {
                copies.push(choose(vec![Bytes(files::read_bytes(side, files::DOCUMENT_BYTES)?)])?);
            }
            choose(copies)?.0
        }
    };
    fs::write(ours, merged).doing("write", ours)
}
