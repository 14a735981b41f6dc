//! Changing and deleting a document.

use askama::Template;
use axum::Form;
use axum::response::Response;
use kbdb::operations::{Document, Revise, Summary, Unlearn};
use kbdb::{Code, Error};
use serde::Deserialize;

use super::about::About;
use super::adding::preview_text;
use super::{history, read};
use crate::pages::diff::Diff;
use crate::pages::{Confirm, Done, Submitted, Visit, show, show_again, words};
use crate::{Failure, Result};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    #[serde(flatten)]
    pub about: About,
    pub text: String,
    /// The revision that the form was filled from. A new document and one with two versions have none.
    pub expect: String,
}

#[derive(Template)]
#[template(path = "library/editor.html")]
pub struct Editor {
    pub visit: Visit,
    pub form: Typed,
    pub is_new: bool,
    /// It reads like a skill, and the person has yet to say whether it is one.
    pub is_skill: bool,
    pub error: Option<Error>,
    /// What somebody else saved meanwhile.
    pub theirs: Option<Diff>,
}

impl Editor {
    pub fn new(visit: Visit, form: Typed) -> Self {
        let is_new = visit.id.is_empty();
        Self { visit, form, is_new, is_skill: false, error: None, theirs: None }
    }

    pub fn refuse(self, failure: &Failure) -> Result<Response> {
        show_again(Self { error: Some(failure.error.clone()), ..self }, Some(failure))
    }
}

pub async fn edit(visit: Visit) -> Result<Response> {
    visit.require_writer()?;
    let Document { summary, text, .. } = read(&visit, None).await?;
    if let Some(source) = summary.source.as_ref().filter(|_| summary.followed) {
        let message = format!("kbdb follows {source} where it lies, and never writes to it");
        return Err(Error::invalid(message).hint("edit that file instead").into());
    }
    let expect = summary.revision.clone().filter(|_| !summary.conflict).unwrap_or_default();
    show(Editor::new(visit, Typed { about: About::from(&summary), text, expect }))
}

pub async fn save(visit: Visit, form: Submitted<Typed>) -> Result<Response> {
    visit.require_writer()?;
    let Form(mut form) = form?;
    let base = match read(&visit, Some(form.expect.as_str()).filter(|it| !it.is_empty())).await {
        Ok(base) => base,
        Err(failure) => return Editor::new(visit, form).refuse(&failure),
    };
    let mut revise = changes(&form, &base.summary);
    // Only two versions are settled without saying which one was read.
    revise.expect =
        Some(form.expect.clone()).filter(|it| !(it.is_empty() && base.summary.conflict));
    let failure = match visit.caller.run(revise.clone()).await {
        Ok(revised) => return Done::SAVED.at(&visit.document(&revised.docid)),
        Err(failure) => failure,
    };
    let mut theirs = None;
    if let (Code::Conflict, Ok(current)) = (failure.error.code, read(&visit, None).await) {
        theirs = Some(history::changes(Some(&base), Some(&current)));
        let Summary { revision, conflict, .. } = &current.summary;
        form.expect = revision.clone().filter(|_| !conflict).unwrap_or_default();
        form.about = changed(current.summary, revise);
    }
    Editor { theirs, ..Editor::new(visit, form) }.refuse(&failure)
}

/// A detail that was left as it is goes on following the text's own heading or frontmatter.
fn changes(Typed { about, text, .. }: &Typed, base: &Summary) -> Revise {
    let before = About::from(base);
    Revise {
        id: base.id.clone(),
        scope: Some(base.scope),
        text: Some(text.clone()),
        title: Some(about.title.clone()).filter(|it| *it != before.title),
        description: Some(about.description()).filter(|it| *it != before.description()),
        kind: about.kind.filter(|it| *it != base.kind),
        tags: Some(about.tags()).filter(|it| *it != before.tags()),
        folder: Some(about.folder.clone()).filter(|it| *it != before.folder),
        ..Revise::default()
    }
}

/// The current details with the person's own changes, so that saving again undoes no other.
fn changed(current: Summary, changes: Revise) -> About {
    About::from(&Summary {
        title: changes.title.unwrap_or(current.title),
        description: changes.description.unwrap_or(current.description),
        kind: changes.kind.unwrap_or(current.kind),
        tags: changes.tags.unwrap_or(current.tags),
        folder: changes.folder.unwrap_or(current.folder),
        ..current
    })
}

#[derive(Template)]
#[template(path = "library/complete.html")]
struct Suggestion {
    visit: Visit,
    summary: Summary,
    description: String,
    tags: Vec<String>,
    back: String,
}

#[derive(Deserialize)]
pub struct Completion {
    description: String,
    tags: String,
    expect: String,
    back: String,
}

pub async fn suggest(visit: Visit) -> Result<Response> {
    visit.require_writer()?;
    let Document { summary, text, .. } = read(&visit, None).await?;
    let preview = preview_text(&visit, text).await?;
    let description = Some(summary.description.clone()).filter(|it| !it.is_empty());
    let tags = Some(summary.tags.clone()).filter(|it| !it.is_empty());
    show(Suggestion {
        description: description.unwrap_or(preview.description),
        tags: tags.unwrap_or(preview.tags),
        back: way_back(&visit, visit.address.get("back")),
        summary,
        visit,
    })
}

pub async fn complete(visit: Visit, form: Submitted<Completion>) -> Result<Response> {
    visit.require_writer()?;
    let Form(Completion { description, tags, expect, back }) = form?;
    let revise = Revise {
        id: visit.id.clone(),
        description: Some(words::lines(description.trim())),
        tags: Some(words::tags(&tags)),
        expect: Some(expect),
        ..Revise::default()
    };
    visit.caller.run(revise).await?;
    Done::SAVED.at(&way_back(&visit, &back))
}

/// The view of the library that the form was opened from, or else the document.
fn way_back(visit: &Visit, wanted: &str) -> String {
    let query = wanted.strip_prefix(&format!("{}/library", visit.base));
    match query.filter(|it| it.bytes().all(|byte| byte.is_ascii_graphic())) {
        Some("") => wanted.to_owned(),
        Some(query) if query.starts_with('?') => wanted.replace("&done=saved", ""),
        _ => visit.document(&visit.id),
    }
}

impl Suggestion {
    /// JSON is YAML too.
    fn frontmatter(&self) -> String {
        let (description, tags) =
            (serde_json::json!(self.description), serde_json::json!(self.tags));
        format!("---\ndescription: {description}\ntags: {tags}\n---")
    }
}

pub async fn ask_to_delete(visit: Visit) -> Result<Response> {
    visit.require_writer()?;
    show(Confirm {
        question: format!("Delete “{}”?", read(&visit, None).await?.summary.title),
        consequence: "No search will find it any more. Its history stays, so you can undo this.",
        verb: "Delete",
        back: visit.document(&visit.id),
        visit,
    })
}

pub async fn delete(visit: Visit) -> Result<Response> {
    let deleted = visit.caller.run(Unlearn { id: visit.id.clone(), ..Unlearn::default() }).await?;
    Done::DELETED.at(&format!("{}/history", visit.document(&deleted.docid)))
}
