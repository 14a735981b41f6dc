//! Learning files, folders and collections of rows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kbdb_runtime::wit::jobs::{self, Identity, Input};
use kbdb_runtime::wit::types::{Layer, TextFormat};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Context, Effect, Intake, Kind, Operation, Problem, now};
use crate::engine::ingest::{self, Taken, Verb};
use crate::files::jsonl::{self, Row};
use crate::files::{self, Selection, SourceFile, Text, Tree};
use crate::outside::Outside;
use crate::{Error, Result, Scope};

/// Stores files, and the documents in folders. A path that is learned again supersedes itself.
///
/// What cannot be learned is named and skipped. Only if that leaves nothing does the operation fail.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LearnFiles {
    /// Absolute paths.
    pub paths: Vec<PathBuf>,
    /// Only for a single file.
    pub title: Option<String>,
    /// If absent, a document keeps the tags that it was given before.
    pub tags: Option<Vec<String>>,
    /// What the document is for.
    pub kind: Option<Kind>,
    /// Names joined by `/`, which group documents in the library.
    pub folder: Option<String>,
    /// The name of a folder outside the project, or of a collection of rows.
    #[serde(rename = "as")]
    pub name: Option<String>,
    /// Globs for further files of a folder, such as source code.
    pub include: Vec<String>,
    /// Globs for files to leave out.
    pub exclude: Vec<String>,
    /// Read the files as rows, even if their names do not end in `.jsonl`.
    pub jsonl: bool,
    /// Take the paths even if they are hidden or git ignores them.
    pub force: bool,
    /// The database that it goes into.
    pub scope: Scope,
}

/// Stores each row of a JSONL text as a document.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnRows {
    /// A row is `{"id" or "_id", "title", "text", "tags"}`.
    pub text: String,
    /// Rows supersede those with their id in the collection of this name.
    #[serde(rename = "as")]
    pub name: Option<String>,
    /// Besides those that the text gives.
    pub tags: Option<Vec<String>>,
    /// What the document is for.
    pub kind: Option<Kind>,
    /// Names joined by `/`, which group documents in the library.
    pub folder: Option<String>,
    /// The database that it goes into.
    #[serde(default)]
    pub scope: Scope,
}

enum Item {
    File(SourceFile),
    Row(Row),
}

/// What the caller says of all that is learned.
struct Given<'a> {
    title: Option<&'a str>,
    tags: Option<&'a [String]>,
    kind: Option<Kind>,
    folder: Option<&'a str>,
}

/// What is about to be learned, by collection and key. No identity stands in it twice.
#[derive(Default)]
struct Lesson {
    items: BTreeMap<(Option<String>, String), Item>,
    skipped: Vec<Problem>,
}

impl Operation for LearnFiles {
    const METHOD: &str = "learn.files";
    const EFFECT: Effect = Effect::Writes;
    const STOPS_MIDWAY: bool = true;
    type Output = Intake;

    fn run(&self, context: &Context) -> Result<Intake> {
        let (writing, paths) = (context.write_to(self.scope)?, context.paths(self.scope));
        let mut outside = Outside::read(&paths)?;
        let mut lesson = Lesson::default();
        for path in &self.paths {
            match self.gather(context, path, &mut outside, &mut lesson) {
                Err(error) if self.paths.len() == 1 => return Err(error.at(path)),
                Err(error) => lesson.skip(path.display().to_string(), error),
                Ok(()) => {}
            }
        }
        if self.title.is_some() && lesson.items.len() > 1 {
            return Err(Error::invalid("a title fits one document, and there are several"));
        }
        outside.save(&paths)?;
        let (title, tags, folder) =
            (self.title.as_deref(), self.tags.as_deref(), self.folder.as_deref());
        lesson.learn(context, writing.layer, Given { title, tags, kind: self.kind, folder })
    }
}

impl LearnFiles {
    fn gather(
        &self,
        context: &Context,
        given: &Path,
        outside: &mut Outside,
        lesson: &mut Lesson,
    ) -> Result<()> {
        let path = files::canonical(given)?;
        if !self.force {
            files::require_public(context.project, &path)?;
        }
        let is_jsonl = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jsonl"));
        let is_rows = self.jsonl || (is_jsonl && !path.is_dir());
        let rows = is_rows.then(|| files::read_regular(&path, jsonl::FILE_BYTES)).transpose()?;
        let source = match self.name.clone().filter(|_| is_rows) {
            Some(collection) => collection,
            None => outside.name(&context.paths(self.scope), &path, self.name.as_deref())?,
        };
        outside.mark_learned(&source);
        if let Some(text) = rows {
            lesson.add_rows(&source, &source, &text);
            return Ok(());
        }
        let selection = Selection { include: self.include.clone(), exclude: self.exclude.clone() };
        let listing =
            Tree::new(path, source, &selection)?.read_by(context.extractors()?).list(|_| {});
        lesson.skipped.extend(listing.skipped);
        let files = listing.files.into_iter();
        lesson.items.extend(files.map(|file| ((None, file.source.clone()), Item::File(file))));
        Ok(())
    }
}

impl Operation for LearnRows {
    const METHOD: &str = "learn.rows";
    const EFFECT: Effect = Effect::Writes;
    const STOPS_MIDWAY: bool = true;
    type Output = Intake;

    fn run(&self, context: &Context) -> Result<Intake> {
        // Two texts without a name have nothing to do with each other, unless they are the same.
        let unnamed = || format!("rows-{:016x}", xxh3_64(self.text.as_bytes()));
        let mut lesson = Lesson::default();
        let collection = self.name.clone().unwrap_or_else(unnamed);
        lesson.add_rows(&collection, self.name.as_deref().unwrap_or("-"), &self.text);
        let writing = context.write_to(self.scope)?;
        let (tags, folder) = (self.tags.as_deref(), self.folder.as_deref());
        lesson.learn(context, writing.layer, Given { title: None, tags, kind: self.kind, folder })
    }
}

impl Lesson {
    fn skip(&mut self, path: String, error: Error) {
        self.skipped.push(Problem { path, reason: error.message });
    }

    fn add_rows(&mut self, collection: &str, shown: &str, text: &str) {
        let rows = jsonl::parse(shown, text, &mut self.skipped).into_iter();
        let key = |row: &Row| (Some(collection.to_owned()), row.key.clone());
        self.items.extend(rows.map(|row| (key(&row), Item::Row(row))));
    }

    fn learn(self, context: &Context, layer: Layer, given: Given) -> Result<Intake> {
        let Given { title, tags, kind, folder } = given;
        let (items, time) = (Vec::from_iter(self.items), now());
        let bytes = |(_, item): &(_, Item)| match item {
            Item::File(file) => file.stat.size,
            Item::Row(row) => row.text.len() as u64,
        };
        let input = |((collection, key), item): &((Option<String>, String), Item)| {
            let (identity, text, original, own_title, own_tags) = match item {
                Item::File(file) => {
                    let (text, original) = read(context, file).map_err(|it| (key.clone(), it))?;
                    (Identity::Path(key.clone()), text, original, None, None)
                }
                Item::Row(Row { id, title, text, tags, .. }) => {
                    let collection = collection.clone().unwrap_or_default();
                    let row = jobs::Row { collection, key: key.clone(), source: id.clone() };
                    let text = Text::new(text.clone(), TextFormat::Markdown);
                    (Identity::Row(row), text, None, title.as_deref(), tags.as_deref())
                }
            };
            let all_tags = || [own_tags, tags].into_iter().flatten().flatten().cloned().collect();
            Ok(Input {
                identity,
                format: text.format,
                text: text.text,
                page_starts: text.page_starts,
                original,
                title: title.or(own_title).map(String::from),
                tags: own_tags.or(tags).map(|_| all_tags()),
                kind: kind.map(Into::into),
                folder: folder.map(String::from),
                time,
                stamp: 0,
            })
        };
        let jobs = || ingest::take_in(context, Verb::Learn(layer), &items, bytes, input);
        let Taken { mut intake, refused } = context.session.learn_in_bulk(context, layer, jobs)?;
        if let ([(path, error)], [], 0) = (&refused[..], &self.skipped[..], intake.documents) {
            return Err(error.clone().at(path.as_ref()));
        }
        let refused =
            refused.into_iter().map(|(path, error)| Problem { path, reason: error.message });
        intake.skipped = refused.chain(self.skipped).collect();
        // Stable, and by file only, so that the rows of one stay in the order of their lines.
        intake.skipped.sort_by(|a, b| a.path.split(':').next().cmp(&b.path.split(':').next()));
        match intake.skipped.as_slice() {
            _ if intake.documents > 0 => Ok(intake),
            [] => Err(Error::invalid("there are no documents to learn").hint(
                "a JSONL text gives its rows, and a folder its Markdown, text, HTML, PDF and DOCX files; \
                 --include GLOB adds others",
            )),
            [Problem { path, reason }] => Err(Error::invalid(format!("{path}: {reason}"))),
            [Problem { path, reason }, rest @ ..] => Err(Error::invalid(format!(
                "{path}: {reason}; the other {} cannot be learned either",
                rest.len()
            ))),
        }
    }
}

/// The text of a file, and the file itself unless it is that text.
fn read(context: &Context, file: &SourceFile) -> Result<(Text, Option<jobs::Upload>)> {
    let Some(extractor) = context.extractors()?.of(&file.path) else {
        return Ok((file.text()?, None));
    };
    let bytes = file.bytes()?;
    let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok((extractor.extract(&file.path, &bytes)??, Some(jobs::Upload { name, bytes })))
}
