//! Notes, and changes to learned documents. An `id` is a docid, a source, or the kbid of a
//! document's only section. Without a `scope`, the personal database is asked first.

use jiff::Timestamp;
use kbdb_runtime::wit::documents as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shapes::timestamp;
use super::{Context, Effect, Intake, Kind, Operation, TextFormat, Upload, convert, now, similar};
use crate::access::Role;
use crate::engine::ingest;
use crate::{Error, Result, Scope};

/// Stores a Markdown text that has no file.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnNote {
    /// In Markdown, which may have frontmatter.
    pub text: String,
    /// If absent, it is taken from the text.
    pub title: Option<String>,
    /// What it is about.
    pub description: Option<String>,
    /// Besides those that the text gives.
    pub tags: Option<Vec<String>>,
    /// What the document is for.
    pub kind: Option<Kind>,
    /// Names joined by `/`, which group documents in the library.
    pub folder: Option<String>,
    /// Supersede the newest note of the same title.
    #[serde(default)]
    pub replace: bool,
    /// The database that it goes into.
    #[serde(default)]
    pub scope: Scope,
}

impl Operation for LearnNote {
    const METHOD: &str = "learn.note";
    const EFFECT: Effect = Effect::Writes;
    type Output = Intake;

    fn run(&self, context: &Context) -> Result<Intake> {
        let Self { text, title, description, tags, kind, folder, replace, scope } = self.clone();
        let writing = context.write_to(scope)?;
        let note = wit::Note {
            text,
            format: TextFormat::Markdown.into(),
            page_starts: Vec::new(),
            original: None,
            title,
            description,
            tags,
            kind: kind.map(Into::into),
            folder,
            replace,
        };
        ingest::require_room(context)?;
        let written = context
            .workers
            .call(|api, it| api.documents.call_learn_note(it, writing.layer, &note, now()))?;
        Ok(Intake::of_note(context, written, &note.text))
    }
}

impl Intake {
    pub(super) fn of_note(context: &Context, written: wit::Written, text: &str) -> Self {
        // The note is stored, so a failure here must not look like a refusal.
        let similar = similar::to_note(context, &written.docid, &written.title, text);
        Self {
            documents: 1,
            sections: written.sections,
            unchanged: u32::from(!written.changed),
            skills: None,
            skipped: Vec::new(),
            docid: Some(written.docid),
            revision: Some(written.revision),
            similar: similar.unwrap_or_default(),
        }
    }
}

/// Adds a revision that supersedes all current ones. What is absent stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revise {
    /// A docid or a source.
    pub id: String,
    /// The new text, in Markdown.
    pub text: Option<String>,
    /// Add `text` to the end, instead of replacing what is there.
    #[serde(default)]
    pub append: bool,
    /// Go back to the revision that starts with these characters.
    pub restore: Option<String>,
    /// The new title.
    pub title: Option<String>,
    /// The new description.
    pub description: Option<String>,
    /// They replace the present ones.
    pub tags: Option<Vec<String>>,
    /// What the document is for.
    pub kind: Option<Kind>,
    /// An empty one takes the document out of its folder.
    pub folder: Option<String>,
    /// Files to store with the document. Each replaces the attachment of its name.
    #[serde(default)]
    pub attach: Vec<Upload>,
    /// The names of files to let go of. Earlier revisions keep them.
    #[serde(default)]
    pub detach: Vec<String>,
    /// Fail with a conflict unless the current revision starts with these characters.
    pub expect: Option<String>,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
}

/// A document after a revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Revised {
    /// The document's id, which stays the same across its revisions.
    pub docid: String,
    /// The id of its current revision.
    pub revision: String,
    /// The document's title.
    pub title: String,
    /// How many sections it has.
    pub sections: u32,
    /// False if the document was already like this.
    pub changed: bool,
}

impl Revise {
    /// Whether it can overwrite nothing, and so is safe without `expect`.
    pub fn only_appends(&self) -> bool {
        let Self { title, description, tags, kind, folder, attach, detach, .. } = self;
        self.append
            && [title, description, folder].iter().all(|it| it.is_none())
            && (tags.is_none() && kind.is_none())
            && (attach.is_empty() && detach.is_empty())
    }
}

impl Operation for Revise {
    const METHOD: &str = "revise";
    const EFFECT: Effect = Effect::WritesOnce;
    type Output = Revised;

    fn run(&self, context: &Context) -> Result<Revised> {
        let Self {
            id,
            text,
            append,
            restore,
            title,
            description,
            tags,
            kind,
            folder,
            attach,
            detach,
            expect,
            scope,
        } = self.clone();
        let edit = match (text, append, restore) {
            (None, false, None) => wit::Edit::Keep,
            (Some(text), false, None) => wit::Edit::Replace(text),
            (Some(text), true, None) => wit::Edit::Append(text),
            (None, false, Some(revision)) => wit::Edit::Restore(revision),
            (None, true, None) => return Err(Error::invalid("there is no text to append")),
            (_, _, Some(_)) => return Err(Error::invalid("restoring a revision takes no text")),
        };
        let writing = context.write_to(scope_of(context, &id, scope))?;
        let (kind, attach) = (kind.map(Into::into), convert(attach));
        let change =
            wit::Change { edit, title, description, tags, kind, folder, attach, detach, expect };
        let wit::Written { docid, revision, title, sections, changed } =
            context.workers.call(|api, store| {
                api.documents.call_revise(store, writing.layer, &id, &change, now())
            })?;
        Ok(Revised { docid, revision, title, sections, changed })
    }
}

/// Lists the revisions of a document.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct History {
    /// A docid or a source.
    pub id: String,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
}

/// The history of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Revisions {
    /// The document's id, which stays the same across its revisions.
    pub docid: String,
    /// The path that it came from, or the id of its row. A note has none.
    pub source: Option<String>,
    /// The document has two versions, and neither supersedes the other.
    pub conflict: bool,
    /// Newest first, and each before its parents.
    pub revisions: Vec<Revision>,
}

/// One version of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// Its id.
    pub revision: String,
    /// The revisions that it supersedes.
    pub parents: Vec<String>,
    /// When it was made.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub created_at: Timestamp,
    /// The document's title.
    pub title: String,
    /// How many sections it has.
    pub sections: u32,
    /// It deletes the document.
    pub deleted: bool,
    /// No revision supersedes this one.
    pub current: bool,
}

impl Operation for History {
    const METHOD: &str = "history";
    const EFFECT: Effect = Effect::Reads;
    type Output = Revisions;

    fn run(&self, context: &Context) -> Result<Revisions> {
        let layer = scope_of(context, &self.id, self.scope).layer();
        let wit::Versions { docid, source, conflict, revisions } =
            context.workers.call(|api, it| api.documents.call_history(it, layer, &self.id))?;
        let revisions = revisions.into_iter().map(|version| Revision {
            revision: version.revision,
            parents: version.parents,
            created_at: timestamp(version.created_at),
            title: version.title,
            sections: version.sections,
            deleted: version.deleted,
            current: version.current,
        });
        Ok(Revisions { docid, source, conflict, revisions: revisions.collect() })
    }
}

/// Deletes a document. It stays in the history, and can be restored.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlearn {
    /// A docid or a source.
    pub id: String,
    /// Erase its history too, and every trace of it in the index.
    #[serde(default)]
    pub purge: bool,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
}

/// A document that was deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unlearned {
    /// The document's id, which stays the same across its revisions.
    pub docid: String,
    /// The document's title.
    pub title: String,
    /// False if it was already deleted.
    pub removed: bool,
    /// Its history is gone too.
    pub purged: bool,
}

impl Operation for Unlearn {
    const METHOD: &str = "unlearn";
    const EFFECT: Effect = Effect::WritesOnce;
    type Output = Unlearned;

    fn run(&self, context: &Context) -> Result<Unlearned> {
        let Self { id, purge, scope } = self;
        if *purge {
            context.role.require(Role::Admin)?;
        }
        let writing = context.write_to(scope_of(context, id, *scope))?;
        let wit::Unlearned { docid, title, removed } = context.workers.call(|api, store| {
            api.documents.call_unlearn(store, writing.layer, id, *purge, now())
        })?;
        if *purge {
            context.session.scrub(context);
        }
        Ok(Unlearned { docid, title, removed, purged: *purge })
    }
}

/// The scope that holds a document. A deleted one counts only if the other scope never had it.
pub(super) fn scope_of(context: &Context, id: &str, given: Option<Scope>) -> Scope {
    let is_live = |scope: Scope| {
        let history =
            context.workers.call(|api, it| api.documents.call_history(it, scope.layer(), id));
        Some(history.ok()?.revisions.iter().any(|it| it.current && !it.deleted))
    };
    given.unwrap_or_else(|| match is_live(Scope::Mine) {
        Some(true) => Scope::Mine,
        Some(false) if is_live(Scope::Shared).is_none() => Scope::Mine,
        _ => Scope::Shared,
    })
}
