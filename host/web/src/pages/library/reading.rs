//! A document as a person reads it, and as an agent gets it.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use kbdb::operations::{
    Document, InspectDocument, InspectedDocument, PreviewRecall, ReadFile, Received, Recollection,
    Summary, TextFormat,
};

use super::read;
use crate::pages::address::encode;
use crate::pages::markdown::{Article, Setting};
use crate::pages::{Visit, show};
use crate::{Result, download};

#[derive(Template)]
#[template(path = "library/document.html")]
struct Contents {
    visit: Visit,
    it: InspectedDocument,
    article: Article,
}

#[derive(Template)]
#[template(path = "library/agent.html")]
struct AgentView {
    visit: Visit,
    summary: Summary,
    entry: String,
    recollection: Recollection,
}

pub async fn contents(visit: Visit) -> Result<Response> {
    let (id, caller) = (visit.id.clone(), visit.caller.clone());
    // A long text takes a while to render, so that blocks too.
    let page = caller.work(move |database| {
        let it = database.run(&InspectDocument { id })?;
        let (Document { text, format, .. }, setting) =
            (&it.document, setting(&visit, &it.document));
        let article = match format {
            TextFormat::Markdown => Article::of_markdown(text, setting),
            _ => Article::as_written(text, &setting),
        };
        Ok(Contents { visit, it, article })
    });
    show(page.await?)
}

fn setting(visit: &Visit, Document { summary, files, .. }: &Document) -> Setting {
    let beside = |source: &String| {
        let folders = source.rsplit_once('/').into_iter().flat_map(|(above, _)| above.split('/'));
        folders.fold(format!("{}/sources", visit.base), |above, it| above + "/" + &encode(it))
    };
    let address = |name| format!("{}/files/{}", visit.document(&summary.id), encode(name));
    Setting {
        title: summary.title.clone(),
        line: visit.address.get("line").parse().ok(),
        beside: summary.source.as_ref().map(beside),
        library: Some(format!("{}/library", visit.base)),
        files: files.iter().map(|file| (file.name.clone(), address(&file.name))).collect(),
    }
}

/// Where a link between two files leads.
pub async fn by_source(visit: Visit) -> Response {
    Redirect::to(&visit.document(&visit.rest)).into_response()
}

pub async fn agent_view(visit: Visit) -> Result<Response> {
    let summary = read(&visit, None).await?.summary;
    let Received { entry, recollection } =
        visit.caller.run(PreviewRecall { docid: summary.id.clone() }).await?;
    let entry = serde_json::to_string_pretty(&entry).unwrap_or_default();
    show(AgentView { visit, summary, entry, recollection })
}

pub async fn text(visit: Visit) -> Result<Response> {
    let Document { summary, text, .. } = read(&visit, None).await?;
    Ok(download(&format!("{}.txt", summary.title), text.into_bytes()))
}

pub async fn file(visit: Visit) -> Result<Response> {
    let read = ReadFile { id: visit.id, name: Some(visit.rest), ..ReadFile::default() };
    let read = visit.caller.run(read).await?;
    Ok(download(&read.file.name, read.content.0))
}
