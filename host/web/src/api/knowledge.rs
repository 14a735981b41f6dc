//! Documents as resources: a short index first, and then only what an agent needs.

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::{JsonRejection, PathRejection};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use kbdb::access::Role;
use kbdb::operations::{
    FileInfo, Index, Intake, Kind, LearnNote, ReadDocument, ReadFile, Revise, Revised, SectionType,
    Summary, Unlearn, Unlearned,
};
use kbdb::{Code, Database};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Endpoint, tags};
use crate::{Caller, Failure, Result, download};

const ALL: &str = "/api/v1/vaults/{vault}/knowledge";
const IF_NONE_MATCH: (&str, &str) = ("If-None-Match", "The ETag of the copy that you have");
const IF_MATCH: (&str, &str) = ("If-Match", "The ETag that you read, or * for any");

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct KnowledgeIndex {
    /// Newest first.
    items: Vec<Item>,
    total_count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    id: String,
    name: String,
    description: String,
    #[serde(rename = "type")]
    kind: Kind,
    tags: Vec<String>,
    #[schemars(extend("format" = "date-time"))]
    updated_at: String,
    /// Its source. A note has none.
    path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct WholeItem {
    #[serde(flatten)]
    item: Item,
    /// A followed file has none, and cannot be changed here.
    revision: Option<String>,
    folder: String,
    content: String,
    files: Vec<FileInfo>,
}

/// What is absent stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Fields {
    name: Option<String>,
    description: Option<String>,
    #[serde(rename = "type")]
    kind: Option<Kind>,
    tags: Option<Vec<String>>,
    folder: Option<String>,
    /// Markdown. A new item needs it.
    content: Option<String>,
}

/// The vault and the id.
type Place = Result<Path<(String, String)>, PathRejection>;

pub fn endpoints() -> Vec<Endpoint> {
    let one = format!("{ALL}/{{id}}");
    let mut add = Endpoint::new("knowledge.add", Method::POST, ALL, add)
        .summary("Stores a note.")
        .needs(Role::needed_for::<LearnNote>())
        .takes::<Fields>()
        .gives::<Intake>();
    add.status = StatusCode::CREATED;
    vec![
        Endpoint::new("knowledge.index", Method::GET, format!("{ALL}/index"), index)
            .summary("Lists all documents, each in under 100 tokens.")
            .header(IF_NONE_MATCH)
            .gives::<KnowledgeIndex>(),
        Endpoint::new("knowledge.get", Method::GET, &one, get)
            .summary("Reads a document, by its id or its source.")
            .header(IF_NONE_MATCH)
            .gives::<WholeItem>(),
        Endpoint::new("knowledge.file", Method::GET, format!("{one}/files/{{*path}}"), file)
            .summary("A document's original, or an attachment."),
        add,
        Endpoint::new("knowledge.change", Method::PATCH, &one, change)
            .summary("Changes a document, unless somebody else did first.")
            .needs(Role::needed_for::<Revise>())
            .header(IF_MATCH)
            .takes::<Fields>()
            .gives::<Revised>(),
        Endpoint::new("knowledge.delete", Method::DELETE, &one, delete)
            .summary("Deletes a document. Its history stays.")
            .needs(Role::needed_for::<Unlearn>())
            .header(IF_MATCH)
            .gives::<Unlearned>(),
    ]
}

async fn index(caller: Caller, headers: HeaderMap) -> Result<Response> {
    let list = move |database: &Database| {
        let mut all = database.run(&Index::default())?.items;
        all.retain(|it| matches!(it.section_type, SectionType::Text | SectionType::Code));
        let items = Vec::from_iter(all.into_iter().map(Item::from));
        Ok(tags::answer(&headers, None, &KnowledgeIndex { total_count: items.len(), items }))
    };
    let caching =
        [(header::CACHE_CONTROL, "private, max-age=300"), (header::VARY, "Authorization, Cookie")];
    Ok((caching, caller.work(list).await?).into_response())
}

async fn get(caller: Caller, place: Place, headers: HeaderMap) -> Result<Response> {
    let Path((_, id)) = place?;
    let document = caller.run(ReadDocument { id, is_use: true, ..ReadDocument::default() }).await?;
    let (revision, folder) = (document.summary.revision.clone(), document.summary.folder.clone());
    let (item, content, files) = (document.summary.into(), document.text, document.files);
    let whole = WholeItem { item, revision, folder, content, files };
    Ok(tags::answer(&headers, whole.revision.as_deref(), &whole))
}

async fn file(
    caller: Caller,
    place: Result<Path<(String, String, String)>, PathRejection>,
) -> Result<Response> {
    let Path((_, id, name)) = place?;
    let read = caller.run(ReadFile { id, name: Some(name), ..ReadFile::default() }).await?;
    Ok(download(&read.file.name, read.content.0))
}

async fn add(caller: Caller, fields: Result<Json<Fields>, JsonRejection>) -> Result<Response> {
    let Json(Fields { name: title, description, kind, tags, folder, content }) = fields?;
    let text = content.ok_or_else(|| kbdb::Error::invalid("missing field `content`"))?;
    let note = LearnNote { text, title, description, kind, tags, folder, ..LearnNote::default() };
    let intake = caller.run(note).await?;
    let [id, revision] = [&intake.docid, &intake.revision].map(|it| it.as_deref().unwrap_or(""));
    let location = format!("{}/{id}", ALL.replace("{vault}", caller.vault()));
    let headers = [(header::LOCATION, location), (header::ETAG, tags::quoted(revision))];
    Ok((StatusCode::CREATED, headers, Json(intake)).into_response())
}

async fn change(
    caller: Caller,
    place: Place,
    headers: HeaderMap,
    fields: Result<Json<Fields>, JsonRejection>,
) -> Result<Response> {
    let Path((_, id)) = place?;
    let Json(Fields { name: title, description, kind, tags, folder, content: text }) = fields?;
    tags::require_condition(&headers)?;
    let expect = expected(&caller, &id, &headers).await?;
    let revise =
        Revise { id, text, title, description, kind, tags, folder, expect, ..Revise::default() };
    let revised = caller.run(revise).await.map_err(|failure| match failure.error.code {
        Code::Conflict => Failure::new(StatusCode::PRECONDITION_FAILED, failure.error),
        _ => failure,
    })?;
    Ok(([(header::ETAG, tags::quoted(&revised.revision))], Json(revised)).into_response())
}

async fn delete(caller: Caller, place: Place, headers: HeaderMap) -> Result<Json<Unlearned>> {
    let Path((_, id)) = place?;
    expected(&caller, &id, &headers).await?;
    caller.run(Unlearn { id, ..Unlearn::default() }).await.map(Json)
}

/// The current revision, if the request names it. Nothing if it names none in particular.
async fn expected(caller: &Caller, id: &str, headers: &HeaderMap) -> Result<Option<String>> {
    let read = caller.run(ReadDocument { id: id.to_owned(), ..ReadDocument::default() }).await?;
    // The operation says why a followed file cannot be changed.
    let Some(revision) = read.summary.revision else { return Ok(None) };
    Ok(tags::require_match(headers, &revision)?.then_some(revision))
}

impl From<Summary> for Item {
    fn from(
        Summary { id, title, description, kind, tags, created_at, source, .. }: Summary,
    ) -> Self {
        let updated_at = created_at.to_string();
        Self { id, name: title, description, kind, tags, updated_at, path: source }
    }
}
