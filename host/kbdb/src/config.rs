//! `.kbdb/config.toml`. It may come from a clone, so it names nothing outside the project.

mod merge;
mod search;

pub(crate) use merge::merge;
pub(crate) use search::SearchSettings;

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item};

use crate::files::{self, Selection};
use crate::stores::Store;
use crate::{Code, Error, Project, Result};

/// The format of the databases that this kbdb reads and writes.
pub const FORMAT: i64 = 1;
pub(crate) const FILE: &str = "config.toml";

pub(crate) struct Config {
    /// The default skills that were installed once, and so are not installed again.
    pub seeded: Vec<String>,
    pub follow: Vec<FollowedPath>,
    pub search: SearchSettings,
    /// Absent if the records are the files beside it.
    pub storage: Option<Store>,
    path: PathBuf,
    /// Keeps comments, and the keys of later versions.
    document: DocumentMut,
}

#[derive(Deserialize)]
struct Fields {
    #[serde(default)]
    seeded: Vec<String>,
    #[serde(default)]
    follow: Vec<FollowedPath>,
    #[serde(default)]
    search: SearchSettings,
    storage: Option<Store>,
}

/// A folder or file that is searched where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FollowedPath {
    /// Its source: relative to the project, or starting with the name of an outside folder.
    pub path: String,
    /// Each of its documents gets these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Which of its files are taken in.
    #[serde(flatten)]
    pub selection: Selection,
    /// It is a folder of skills, and not of documents.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skills: bool,
}

impl FollowedPath {
    /// A config that was written by hand may say `./docs/`.
    pub(crate) fn source(&self) -> &str {
        self.path.trim_start_matches("./").trim_end_matches('/')
    }
}

impl Config {
    pub fn create(database: &Path) -> Result<()> {
        files::create_durably(&database.join(FILE), &format!("format = {FORMAT}\n"))?;
        Self::at(database).map(drop)
    }

    pub fn read(project: &Project) -> Result<Self> {
        Self::at(project.folder())
    }

    /// Refuses a database of another format.
    pub fn at(database: &Path) -> Result<Self> {
        let path = database.join(FILE);
        let damaged = |cause: String| damaged(&path, cause);
        let text = files::read_text(&path).map_err(|error| match error.code {
            Code::NotFound => damaged("it is missing".into()).hint("`kbdb db init` makes it"),
            _ => damaged(error.message),
        })?;
        Self::parse(&text, path)
    }

    /// `path` is where the text lies, or will.
    pub fn parse(text: &str, path: PathBuf) -> Result<Self> {
        let damaged = |cause: String| damaged(&path, cause);
        // The parser's own report quotes the line, however long that is.
        let invalid = |message: &str, span: Option<Range<usize>>| {
            let before = &text.as_bytes()[..span.map_or(0, |span| span.start).min(text.len())];
            damaged(format!("line {}: {message:.200}", before.split(|&it| it == b'\n').count()))
        };
        let document =
            text.parse::<DocumentMut>().map_err(|it| invalid(it.message(), it.span()))?;
        let format = document.get("format").and_then(Item::as_integer);
        check_format(format.ok_or_else(|| damaged("it needs `format = NUMBER`".into()))?)?;
        let Fields { seeded, follow, search, storage } = toml_edit::de::from_str(text)
            .map_err(|it: toml_edit::de::Error| invalid(it.message(), it.span()))?;
        if let Some(FollowedPath { path, .. }) = follow.iter().find(|it| !stays_inside(&it.path)) {
            return Err(damaged(format!("the followed path {path:?} leaves the project")));
        }
        search.check().map_err(damaged)?;
        if storage.as_ref().is_some_and(|store| !store.is_well_formed()) {
            return Err(damaged("`storage` has no valid format and id".into()));
        }
        Ok(Self { seeded, follow, search, storage, path, document })
    }

    pub fn with_storage(mut self, storage: Option<Store>) -> Self {
        match &storage {
            Some(store) => {
                let table = toml_edit::ser::to_document(store).expect("strings serialise");
                self.document["storage"] = toml_edit::value(table.into_table().into_inline_table());
            }
            None => drop(self.document.remove("storage")),
        }
        Self { storage, ..self }
    }

    /// As it was read.
    pub fn into_text(self) -> String {
        self.document.to_string()
    }

    /// Writes what changed, and leaves the rest of the file as it is.
    pub fn save(mut self) -> Result<()> {
        let text = self.document.to_string();
        let before: Fields = toml_edit::de::from_str(&text).expect("`read` parsed it");
        if before.seeded != self.seeded {
            self.document["seeded"] = toml_edit::value(toml_edit::Array::from_iter(&self.seeded));
        }
        if before.follow != self.follow {
            let written = self.document.remove("follow").map(Item::into_array_of_tables);
            let written = written.and_then(Result::ok).unwrap_or_default();
            let table = |followed: &FollowedPath| {
                let new =
                    toml_edit::ser::to_document(followed).expect("strings serialise").into_table();
                let is_same =
                    |it: &FollowedPath| (&it.path, it.skills) == (&followed.path, followed.skills);
                let Some(place) = before.follow.iter().position(is_same) else { return new };
                let mut kept = written.get(place).cloned().unwrap_or_else(|| new.clone());
                for key in ["tags", "include", "exclude"]
                    .into_iter()
                    .filter(|_| before.follow[place] != *followed)
                {
                    match new.get(key) {
                        Some(value) => kept[key] = value.clone(),
                        None => drop(kept.remove(key)),
                    }
                }
                kept
            };
            let tables = self.follow.iter().map(table).map(|mut table| {
                table.set_position(None);
                table
            });
            self.document["follow"] = Item::ArrayOfTables(tables.collect());
        }
        match self.document.to_string() {
            same if same == text => Ok(()),
            changed => files::write_durably(&self.path, &changed),
        }
    }
}

fn damaged(path: &Path, cause: String) -> Error {
    Error::new(Code::Damaged, cause).at(path).hint("mend it, or run `kbdb db check --repair`")
}

fn check_format(format: i64) -> Result<()> {
    let hint = match format {
        FORMAT => return Ok(()),
        newer if newer > FORMAT => format!("install a kbdb that reads format {newer}"),
        _ => format!("no kbdb wrote that format, so there is nothing to migrate; restore {FILE}"),
    };
    let version = env!("CARGO_PKG_VERSION");
    let message = format!("the database has format {format}, and kbdb {version} reads {FORMAT}");
    Err(Error::new(Code::VersionMismatch, message).hint(hint))
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && Path::new(path)
            .components()
            .all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
}
