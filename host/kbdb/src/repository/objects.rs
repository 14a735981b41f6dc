//! The database's files in git's objects, which no filter or line-end setting touches.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::Stdio;

use crate::Result;
use crate::operations::{Bytes, RecordCopy};
use crate::sharing::git;

/// Larger ones count as damaged records.
const MAX_BYTES: u64 = 96 << 20;

/// A version of a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Object {
    /// Relative to the folder that git ran in.
    pub path: String,
    pub id: String,
}

/// The files below `folder` in a commit.
pub fn in_commit(folder: &Path, commit: &str) -> Result<Vec<Object>> {
    Ok(listed(&git::run(folder, &["ls-tree", "-r", "-z", commit, "--", "."])?, 2))
}

/// The files below `folder` in the staging area.
pub fn staged(folder: &Path) -> Result<Vec<Object>> {
    Ok(listed(&git::run(folder, &["ls-files", "--stage", "-z"])?, 1))
}

/// Every version of every file below `folder`: the staged ones, and then the newest first. It looks
/// on all branches, in the reflogs, and in what is being merged.
pub fn ever(folder: &Path) -> Result<Vec<Object>> {
    let mut objects = staged(folder)?;
    let log = "log --all --reflog --ignore-missing MERGE_HEAD --full-history --root --raw -z \
               --diff-merges=first-parent --no-renames --no-abbrev --no-show-signature --no-color \
               --no-follow --relative --format= -- .";
    let log = git::run(folder, &Vec::from_iter(log.split(' ')))?;
    let log = String::from_utf8_lossy(&log);
    // Each change is `:MODE MODE OLD NEW STATUS`, and then its path.
    let mut fields =
        log.split('\0').map(|it| it.trim_start_matches('\n')).filter(|it| !it.is_empty());
    while let Some((change, path)) = fields.next().zip(fields.next()) {
        let id = change.split(' ').nth(3).filter(|id| id.bytes().any(|digit| digit != b'0'));
        objects.extend(id.map(|id| Object { path: path.into(), id: id.into() }));
    }
    let mut seen = BTreeSet::new();
    objects.retain(|object| seen.insert(object.clone()));
    Ok(objects)
}

/// Each entry has fields, a tab and a path.
fn listed(listing: &[u8], id_field: usize) -> Vec<Object> {
    let object = |entry: &str| {
        let (fields, path) = entry.split_once('\t')?;
        Some(Object { path: path.into(), id: fields.split(' ').nth(id_field)?.into() })
    };
    String::from_utf8_lossy(listing).split('\0').filter_map(object).collect()
}

/// Passes over what git lacks, and what is too large.
pub fn read(
    folder: &Path,
    objects: &[Object],
    mut take: impl FnMut(RecordCopy) -> Result<()>,
) -> Result<()> {
    let mut wanted = tempfile::tempfile()?;
    wanted
        .write_all(String::from_iter(objects.iter().map(|it| format!("{}\n", it.id))).as_bytes())?;
    wanted.rewind()?;
    let mut git = git::command(folder, &["cat-file", "--batch=%(objectsize)"]);
    let git = git.stdin(wanted).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut git = git.spawn().map_err(git::missing)?;
    let outcome = git.stdout.take().map(BufReader::new).map_or(Ok(()), |mut output| {
        objects.iter().try_for_each(|Object { path, .. }| match next(&mut output)? {
            Some(bytes) => take(RecordCopy { path: path.clone(), content: Bytes(bytes) }),
            None => Ok(()),
        })
    });
    git.wait()?;
    outcome
}

fn next(output: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut size = String::new();
    if output.read_line(&mut size)? == 0 {
        return Err(io::Error::other("git cannot read its objects; run `git fsck`"));
    }
    let Ok(size) = size.trim().parse::<u64>() else { return Ok(None) };
    let mut bytes = vec![0; if size <= MAX_BYTES { size as usize } else { 0 }];
    output.read_exact(&mut bytes)?;
    io::copy(&mut output.take(size - bytes.len() as u64 + 1), &mut io::sink())?;
    Ok((size <= MAX_BYTES).then_some(bytes))
}
