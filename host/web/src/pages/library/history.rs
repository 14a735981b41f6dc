//! What each revision changed, and going back to one.

use askama::Template;
use axum::Form;
use axum::response::Response;
use kbdb::operations::{Document, History, Revise, Revision, Revisions, Summary};
use kbdb::{Code, Error};
use serde::Deserialize;
use tokio::task::block_in_place;

use super::read;
use crate::Result;
use crate::pages::diff::Diff;
use crate::pages::{Done, Submitted, Visit, show};

#[derive(Template)]
#[template(path = "library/history.html")]
struct Versions {
    visit: Visit,
    /// Nothing if the document is deleted.
    current: Option<Summary>,
    history: Revisions,
    shown: Revision,
    diff: Diff,
}

#[derive(Deserialize)]
pub struct Restoring {
    revision: String,
    expect: Option<String>,
}

pub async fn history(visit: Visit) -> Result<Response> {
    let history = visit.caller.run(History { id: visit.id.clone(), scope: None }).await?;
    let wanted = visit.address.get("revision");
    let shown = history.revisions.iter().find(|it| it.revision.starts_with(wanted)).cloned();
    let shown = shown.ok_or_else(|| Error::new(Code::NotFound, "it has no such revision"))?;
    let version = async |id: Option<&String>| match history
        .revisions
        .iter()
        .find(|it| Some(&it.revision) == id && !it.deleted)
    {
        Some(it) => read(&visit, Some(&it.revision)).await.map(Some),
        None => Ok(None),
    };
    let (old, new) = (version(shown.parents.first()).await?, version(Some(&shown.revision)).await?);
    let current = match history.revisions.iter().any(|it| it.current && !it.deleted) {
        true => Some(read(&visit, None).await?.summary),
        false => None,
    };
    show(Versions { diff: changes(old.as_ref(), new.as_ref()), visit, current, history, shown })
}

pub async fn restore(visit: Visit, form: Submitted<Restoring>) -> Result<Response> {
    visit.require_writer()?;
    let Form(Restoring { revision, expect }) = form?;
    let revise =
        Revise { id: visit.id.clone(), restore: Some(revision), expect, ..Revise::default() };
    Done::RESTORED.at(&visit.document(&visit.caller.run(revise).await?.docid))
}

/// Of the details as well as of the text.
pub fn changes(old: Option<&Document>, new: Option<&Document>) -> Diff {
    let written = |Document { summary, text, files, .. }: &Document| {
        let details = [
            ("Name", summary.title.clone()),
            ("Description", summary.description.clone()),
            ("Type", summary.kind.name().into()),
            ("Tags", summary.tags.join(", ")),
            ("Folder", summary.folder.clone()),
            ("Files", Vec::from_iter(files.iter().map(|file| &*file.name)).join(", ")),
        ];
        let details = details.into_iter().filter(|(_, value)| !value.is_empty());
        let details =
            String::from_iter(details.map(|(label, value)| format!("{label}: {value}\n")));
        format!("{details}\n{}\n", text.trim_end())
    };
    let [old, new] = [old, new].map(|document| document.map_or_default(written));
    block_in_place(|| Diff::between(&old, &new))
}

impl Versions {
    /// A deletion is undone by restoring what came before it.
    fn restorable(&self) -> Option<&String> {
        let Revision { revision, parents, deleted, current, .. } = &self.shown;
        match (deleted, current) {
            _ if !self.visit.may_write() => None,
            (true, true) => parents.first(),
            (false, false) => Some(revision),
            (false, true) => self.history.conflict.then_some(revision),
            (true, false) => None,
        }
    }

    /// Two current versions can only be settled without one.
    fn expected(&self) -> Option<&String> {
        let current = self.history.revisions.iter().find(|it| it.current);
        current.filter(|_| !self.history.conflict).map(|it| &it.revision)
    }
}
