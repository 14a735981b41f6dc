//! A whole database as one file of JSON lines. `docs/format.md` describes it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use kbdb_runtime::wit::transfer::{self as wit, Key, Stored};
use serde::{Deserialize, Serialize};

use super::{Bytes, read};
use crate::config::{self, Config};
use crate::error::Doing;
use crate::operations::{Checked, Context, Effect, Needs, Operation, Problem, convert};
use crate::{Code, Error, FORMAT, Result, Scope, files};

const LINE_BYTES: u64 = 512 << 20;
/// An import commits whenever it has read this much.
const BATCH_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    /// The first line.
    Kbdb {
        config: String,
    },
    Unit(Vec<Record>),
    /// The last line, without which a file that was cut short would pass for whole.
    End {
        lines: u64,
    },
}

#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(with = "Collection")]
    collection: wit::Collection,
    id: String,
    content: Bytes,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "wit::Collection", rename_all = "lowercase")]
enum Collection {
    Sections,
    Revisions,
    Files,
}

/// Writes every record of a scope, and its settings, into a new file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    /// Absolute.
    pub to: PathBuf,
    /// The database to export.
    #[serde(default)]
    pub scope: Scope,
}

/// An export that was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Archived {
    /// The file.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// They are in the file as they are, and an import leaves out what they are part of.
    pub damaged: Vec<Problem>,
}

impl Operation for Export {
    const METHOD: &str = "db.export";
    /// It takes its turn among the writes, so that it sees none of them in part.
    const EFFECT: Effect = Effect::WritesOnce;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Archived;

    fn run(&self, context: &Context) -> Result<Archived> {
        let (to, scope) = (&self.to, self.scope);
        if to.symlink_metadata().is_ok() {
            return Err(Error::new(Code::Conflict, "it exists").at(to).hint("name a new file"));
        }
        let folder = files::canonical(to.parent().unwrap_or(to)).map_err(|it| it.at(to))?;
        let writing = context.write_to(scope)?;
        let staged = tempfile::NamedTempFile::new_in(&folder).doing("write", to)?;
        let (mut writer, mut lines) = (BufWriter::new(staged.as_file()), 0);
        let mut write = |line: &Line| {
            let json = serde_json::to_string(line).map_err(io::Error::from)?;
            require_within_limit(json.len())?;
            writeln!(writer, "{json}").doing("write", to)
        };
        write(&Line::Kbdb { config: context.config(scope)?.with_storage(None).into_text() })?;
        let units = context.workers.job(|api, it| api.transfer.call_units(it, writing.layer));
        for keys in context.workers.judge(units)? {
            let records = read(context, scope, &keys)?.into_iter().zip(keys);
            let record = |(bytes, Key { collection, id }): (Option<_>, _)| {
                Some(Record { collection, id, content: Bytes(bytes?) })
            };
            write(&Line::Unit(records.filter_map(record).collect()))?;
            lines += 1;
        }
        write(&Line::End { lines: lines + 2 })?;
        writer.flush().and_then(|()| staged.as_file().sync_all()).doing("write", to)?;
        drop(writer);
        let file = staged.persist_noclobber(to).map_err(io::Error::from).doing("write", to)?;
        files::sync_folder(&folder)?;
        let damaged = Checked::of(context, scope)?.problems;
        Ok(Archived { path: to.clone(), bytes: file.metadata()?.len(), damaged })
    }
}

/// Adds what an export holds. It removes nothing, and replaces only what is damaged.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Import {
    /// Absolute.
    pub path: PathBuf,
    /// The database that it goes into.
    #[serde(default)]
    pub scope: Scope,
    /// Take new skills also where the user trusts the project, and so would never be asked.
    #[serde(default)]
    pub trust_skills: bool,
}

/// What an import did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    /// Records.
    pub added: u32,
    /// Records that were there already.
    pub unchanged: u32,
    /// What was left out, and why.
    pub skipped: Vec<Problem>,
}

impl Operation for Import {
    const METHOD: &str = "db.import";
    const EFFECT: Effect = Effect::Writes;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Imported;

    fn run(&self, context: &Context) -> Result<Imported> {
        let Self { ref path, scope, trust_skills } = *self;
        let mut lines = Lines::open(path).map_err(|error| error.at(path))?;
        let Some(Ok(Line::Kbdb { config })) = lines.next()? else {
            let hint = "name a file that `kbdb db export` wrote";
            return Err(Error::invalid("it is not an export of kbdb").at(path).hint(hint));
        };
        let layer = scope.layer();
        let _writing = context.write_to(scope)?;
        let ours = context.config(scope)?.into_text();
        // Where the records are is no part of what they say.
        let theirs = Config::parse(&config, config::FILE.into()).map(|it| it.with_storage(None));
        let merged = theirs
            .and_then(|it| config::merge(&format!("format = {FORMAT}\n"), &ours, &it.into_text()))
            .map_err(|error| Error { hint: None, ..error.at(path) })?;
        let skills = trust_skills || scope == Scope::Mine || !context.preferences()?.trusted;
        let (mut imported, mut batch, mut ended) = (Imported::default(), Vec::new(), false);
        let mut commit = |batch: Vec<Vec<Stored>>| -> Result<()> {
            let wit::Imported { added, unchanged, skipped } = context
                .workers
                .call(|api, it| api.transfer.call_import_units(it, layer, &batch, skills))?;
            imported.added += added;
            imported.unchanged += unchanged;
            imported.skipped.extend(convert::<_, Problem>(skipped));
            Ok(())
        };
        let (mut unread, mut waiting) = (Vec::new(), 0);
        while let Some(line) = lines.next()? {
            match line {
                Ok(Line::Unit(records)) => {
                    waiting += records.iter().map(|it| it.content.0.len() + 100).sum::<usize>();
                    batch.push(records.into_iter().map(Stored::from).collect());
                }
                Ok(Line::End { lines: expected }) => ended = expected == lines.read,
                Ok(Line::Kbdb { .. }) => unread.push(lines.problem("a second export starts here")),
                Err(reason) => unread.push(lines.problem(&reason)),
            }
            if waiting >= BATCH_BYTES {
                commit(std::mem::take(&mut batch))?;
                waiting = 0;
            }
        }
        commit(batch)?;
        imported.skipped.append(&mut unread);
        imported.skipped.extend((!ended).then(|| lines.problem("the export has lost lines")));
        // What the personal database follows is not in its config.
        if scope == Scope::Shared && merged != ours {
            files::write_durably(&context.paths(scope).records.join(config::FILE), &merged)?;
        }
        Ok(imported)
    }
}

impl From<Record> for Stored {
    fn from(Record { collection, id, content }: Record) -> Self {
        Self { key: Key { collection, id }, bytes: content.0 }
    }
}

struct Lines {
    reader: BufReader<File>,
    /// With the empty ones.
    number: u64,
    read: u64,
}

impl Lines {
    fn open(path: &Path) -> Result<Self> {
        if !files::canonical(path)?.is_file() {
            return Err(Error::invalid("it is not a regular file"));
        }
        Ok(Self { reader: BufReader::new(File::open(path)?), number: 0, read: 0 })
    }

    /// The next line that is not empty, or why it makes no sense.
    fn next(&mut self) -> Result<Option<Result<Line, String>>> {
        loop {
            // The first holds only the config, so a large file of another kind is not read through.
            let limit = if self.read == 0 { files::DOCUMENT_BYTES } else { LINE_BYTES };
            let mut line = Vec::new();
            if (&mut self.reader).take(limit).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            require_within_limit(line.len())?;
            self.number += 1;
            let json = line.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
            if !json.is_empty() {
                self.read += 1;
                return Ok(Some(serde_json::from_slice(json).map_err(|it| it.to_string())));
            }
        }
    }

    fn problem(&self, reason: &str) -> Problem {
        Problem { path: format!("line {}", self.number), reason: reason.to_owned() }
    }
}

fn require_within_limit(line: usize) -> Result<()> {
    if line as u64 >= LINE_BYTES {
        let message = format!("a document with its history exceeds {} MiB", LINE_BYTES >> 20);
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(())
}
