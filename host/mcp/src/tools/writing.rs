//! Tools that change documents. None can force a private file in, or erase history.

use std::path::PathBuf;

use kbdb::operations::{self, Intake, LearnFiles, LearnNote};
use kbdb::{Database, Error, Result, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paths::{inside_project, source};
use super::{Impact, Reply, Tool, schema};

/// Store a lasting fact or decision as a note, or copy in a project file. Reports similar notes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Learn {
    title: Option<String>,
    /// Markdown
    text: Option<String>,
    /// Instead of text
    path: Option<PathBuf>,
    tags: Option<Vec<String>>,
    /// Supersede the note of this title
    #[serde(default)]
    replace: bool,
    /// mine is private, and for all projects
    #[schemars(schema_with = "schema::scope", default)]
    scope: Option<Scope>,
}

#[derive(Serialize)]
struct Learned {
    #[serde(flatten)]
    intake: Intake,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

impl Tool for Learn {
    const NAME: &str = "learn";
    const IMPACT: Impact = Impact::Adds;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let Self { title, text, path, tags, replace, scope } = self;
        let scope = scope.unwrap_or_default();
        let intake = match (text, path) {
            (Some(text), None) => database.run(&LearnNote {
                text,
                title,
                tags,
                replace,
                scope,
                ..LearnNote::default()
            })?,
            (None, Some(path)) => {
                let paths = vec![inside_project(database, &path)?];
                database.run(&LearnFiles { paths, title, tags, scope, ..LearnFiles::default() })?
            }
            (None, None) => return Err(Error::invalid("missing field `text`")),
            (Some(_), Some(_)) => return Err(Error::invalid("give `text` or `path`, not both")),
        };
        Ok(Learned { hint: how_to_supersede(&intake), intake })
    }
}

fn how_to_supersede(intake: &Intake) -> Option<String> {
    let (new, old) = (intake.docid.as_ref()?, intake.similar.first()?);
    let update = match &old.revision {
        Some(revision) => format!("`recall` {}, `revise` it with expect {revision}", old.docid),
        None => format!("edit the file {}", old.source.as_ref()?),
    };
    Some(format!(
        "Stored, but {:?} says much the same. If one is enough, {update}, and `unlearn` {new}.",
        old.title
    ))
}

/// Change a note, keeping its history. What you leave out stays.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revise {
    /// docid
    id: String,
    /// The revision that you read. Needed except to append
    expect: Option<String>,
    text: Option<String>,
    #[serde(default)]
    append: bool,
    title: Option<String>,
    tags: Option<Vec<String>>,
    /// A revision to go back to
    restore: Option<String>,
}

impl Tool for Revise {
    const NAME: &str = "revise";
    const IMPACT: Impact = Impact::Alters;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let Self { id, expect, text, append, title, tags, restore } = self;
        let (id, unchanged) = (source(database, id), operations::Revise::default());
        let revise =
            operations::Revise { id, expect, text, append, title, tags, restore, ..unchanged };
        if revise.expect.is_none() && !revise.only_appends() {
            return Err(Error::invalid("missing field `expect`, which guards others' changes")
                .hint(
                    "`recall` the docid, and pass its `revision`; `history` has a deleted one's",
                ));
        }
        database.run(&revise)
    }
}

/// Delete a note by docid. Its history stays.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlearn {
    id: String,
}

impl Tool for Unlearn {
    const NAME: &str = "unlearn";
    const IMPACT: Impact = Impact::Alters;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let id = source(database, self.id);
        database.run(&operations::Unlearn { id, purge: false, scope: None })
    }
}
