//! Copies part of a git repository. The files come straight from git's objects, so no filter, hook or
//! line-end setting touches them.

use std::fs;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde::Serialize;
use tempfile::TempDir;

use super::{address, git};
use crate::error::Doing;
use crate::operations::{Fetch, Problem, Source, Ticket};
use crate::skills::remotes::{Remotes, public_name, without_credentials};
use crate::skills::{self, Digests, File, folder, ticket};
use crate::{Code, Environment, Error, Result};

const MAX_FILES: usize = 100_000;
const MAX_BYTES: u64 = 1 << 30;

/// A folder that was downloaded.
#[derive(Clone, Debug, Serialize)]
pub struct Fetched {
    /// Where it lies.
    pub path: PathBuf,
    /// Where it came from.
    #[serde(flatten)]
    pub source: Source,
    /// How many files it has.
    pub files: usize,
    /// Links, submodules and unsafe paths.
    pub skipped: Vec<Problem>,
}

/// Makes a shallow copy of a repository's folder, with a `.source.json` and no `.git`. It installs and
/// runs nothing.
pub fn fetch(request: &Fetch, environment: &Environment) -> Result<Fetched> {
    let (source, to) = (address::source(request)?, &request.to);
    if to.symlink_metadata().is_ok() && !fs::read_dir(to).is_ok_and(|mut it| it.next().is_none()) {
        return Err(Error::new(Code::Conflict, "it is not an empty folder")
            .at(to)
            .hint("name a new one"));
    }
    let download = Download::of(&source)?;
    Remotes::remember(environment, &source.url)?;
    let to = crate::files::resolve(to).unwrap_or(to.clone());
    let near = to.ancestors().find(|it| it.exists()).unwrap_or(&to);
    let staging = tempfile::tempdir_in(near).doing("write to", near)?;
    let staged = staging.path().join("folder");
    let (mut ticket, omitted) = download.unpack(&source, &staged)?;
    let source = ticket.source.clone();
    // The folder may get committed.
    ticket.source.url = public_name(&source.url);
    let json = serde_json::to_string_pretty(&ticket).map_err(io::Error::from)? + "\n";
    fs::write(staged.join(ticket::FILE), json)
        .and_then(|()| move_into_place(&staged, &to))
        .doing("write", &to)?;
    let problem = |Omitted { path, what }| Problem { path, reason: format!("it is {what}") };
    let skipped = omitted.into_iter().map(problem).collect();
    Ok(Fetched { path: to, files: ticket.files.len(), source, skipped })
}

/// A folder that is there stays, since a shell may be in it.
fn move_into_place(staged: &Path, to: &Path) -> io::Result<()> {
    if !to.exists() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        return fs::rename(staged, to);
    }
    let entries = fs::read_dir(staged)?.collect::<io::Result<Vec<_>>>()?;
    entries.iter().try_for_each(|entry| fs::rename(entry.path(), to.join(entry.file_name())))
}

/// One commit of a repository.
pub struct Download {
    repository: TempDir,
    pub commit: String,
}

/// What a repository holds, and no copy of it does.
#[derive(PartialEq)]
pub struct Omitted {
    pub path: String,
    /// Completes "It is …".
    pub what: &'static str,
}

impl Omitted {
    pub const SUBMODULE: &str = "a submodule";
}

struct Blob {
    id: String,
    path: String,
    size: u64,
    executable: bool,
}

impl Download {
    pub fn of(Source { url, reference, .. }: &Source) -> Result<Self> {
        let reference = reference.as_deref().unwrap_or("HEAD");
        if reference.is_empty()
            || reference.starts_with(['-', '+', '^'])
            || reference.contains([':', '*'])
        {
            return Err(Error::invalid(format!(
                "{reference:?} is not a branch, a tag or a commit"
            )));
        }
        // A repository fetches only from one that has its own hash function, and git then names both.
        match Self::fetch(url, reference, "sha1") {
            Err(error) if error.message.contains("sha256") => Self::fetch(url, reference, "sha256"),
            outcome => outcome,
        }
    }

    fn fetch(url: &str, reference: &str, hash: &str) -> Result<Self> {
        let repository = tempfile::tempdir()?;
        let git = |arguments: &[&str]| {
            git::line(repository.path(), &[&["--git-dir=."], arguments].concat())
        };
        git(&["init", "--quiet", "--bare", "--template=", "--object-format", hash])?;
        let is_hash = reference.len() >= 7 && reference.bytes().all(|it| it.is_ascii_hexdigit());
        let commit =
            match git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", url, reference]) {
                Ok(_) => git(&["rev-parse", "FETCH_HEAD^{commit}"]),
                // No server finds a commit by a short hash, and some not by a whole one.
                Err(error) if is_hash => git(&[
                    "fetch",
                    "--quiet",
                    "--tags",
                    "--",
                    url,
                    "refs/heads/*:refs/remotes/all/*",
                ])
                .and_then(|_| git(&["rev-parse", "--verify", &format!("{reference}^{{commit}}")]))
                .map_err(|_| error),
                Err(error) => Err(error),
            };
        Ok(Self { commit: commit.map_err(git::unreachable)?, repository })
    }

    pub fn unpack(&self, source: &Source, to: &Path) -> Result<(Ticket, Vec<Omitted>)> {
        let (blobs, omitted) = self.list(source.sub_path.as_deref().unwrap_or_default())?;
        let mut wanted = tempfile::tempfile()?;
        wanted.write_all(
            blobs.iter().map(|blob| format!("{}\n", blob.id)).collect::<String>().as_bytes(),
        )?;
        wanted.rewind()?;
        let mut git = git::command(self.repository.path(), &["--git-dir=.", "cat-file", "--batch"]);
        let mut git = git.stdin(wanted).stdout(Stdio::piped()).spawn().map_err(git::missing)?;
        let files =
            git.stdout.take().map(|contents| write_all(blobs, BufReader::new(contents), to));
        git.wait()?;
        let files = files.transpose().doing("write to", to)?.unwrap_or_default();
        let (url, commit) = (without_credentials(&source.url), Some(self.commit.clone()));
        Ok((
            Ticket { source: Source { url, commit, ..source.clone() }, files, ..Ticket::default() },
            omitted,
        ))
    }

    fn list(&self, sub_path: &str) -> Result<(Vec<Blob>, Vec<Omitted>)> {
        let tree = format!("{}:{sub_path}", self.commit);
        let listing =
            git::run(self.repository.path(), &["--git-dir=.", "ls-tree", "-r", "-l", "-z", &tree])
                .map_err(|_| {
                    Error::new(Code::NotFound, format!("the repository has no folder {sub_path:?}"))
                })?;
        let (mut blobs, mut omitted) = (Vec::new(), Vec::new());
        for entry in listing.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()) {
            let text = String::from_utf8_lossy(entry);
            let (fields, path) = text.split_once('\t').unwrap_or_default();
            let what = match fields.split_whitespace().collect::<Vec<_>>()[..] {
                _ if str::from_utf8(entry).is_err() || !skills::stays_below(path) => {
                    "an unsafe path"
                }
                _ if folder::own_name(path.as_ref()) == ticket::FILE => continue,
                ["120000", ..] => "a link",
                [mode, "blob", id, size] => {
                    let (size, executable) = (size.parse().unwrap_or(MAX_BYTES), mode == "100755");
                    blobs.push(Blob { id: id.into(), path: path.into(), size, executable });
                    continue;
                }
                _ => Omitted::SUBMODULE,
            };
            omitted.push(Omitted { path: path.into(), what });
        }
        if blobs.len() > MAX_FILES || blobs.iter().map(|blob| blob.size).sum::<u64>() > MAX_BYTES {
            let message = format!("it has more than {MAX_FILES} files, or {} MiB", MAX_BYTES >> 20);
            return Err(
                Error::new(Code::LimitExceeded, message).hint("take a part with --sub-path")
            );
        }
        Ok((blobs, omitted))
    }
}

/// `contents` has a line about each blob, its bytes, and a line end.
fn write_all(blobs: Vec<Blob>, mut contents: impl BufRead, to: &Path) -> io::Result<Digests> {
    fs::create_dir_all(to)?;
    let mut digests = Digests::new();
    for Blob { path, size, executable, .. } in blobs {
        let mut bytes = vec![0; size as usize];
        contents.skip_until(b'\n')?;
        contents.read_exact(&mut bytes)?;
        contents.skip_until(b'\n')?;
        let file = File { path, executable, bytes };
        skills::create_file(&to.join(&file.path), &file, 0o666)?;
        digests.insert(file.path.clone(), skills::digest(&file));
    }
    Ok(digests)
}
