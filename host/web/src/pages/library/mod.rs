//! Documents: finding, reading, adding and changing them.

mod about;
mod adding;
mod editing;
mod history;
mod list;
mod reading;

use axum::routing::{get, post};
use kbdb::operations::{Document, ReadDocument};

use super::{Routes, Visit};
use crate::Result;

pub fn routes() -> Routes {
    Routes::new()
        .route("/library", get(list::library))
        .route("/library/add", get(adding::choose))
        .route("/library/review", post(adding::review))
        .route("/library/upload", post(adding::upload))
        .route("/library/write", get(adding::start).post(adding::write))
        .route("/sources/{*path}", get(reading::by_source))
        .route("/documents/{id}", get(reading::contents))
        .route("/documents/{id}/agent", get(reading::agent_view))
        .route("/documents/{id}/text", get(reading::text))
        .route("/documents/{id}/files/{*path}", get(reading::file))
        .route("/documents/{id}/history", get(history::history).post(history::restore))
        .route("/documents/{id}/edit", get(editing::edit).post(editing::save))
        .route("/documents/{id}/complete", get(editing::suggest).post(editing::complete))
        .route("/documents/{id}/delete", get(editing::ask_to_delete).post(editing::delete))
}

/// The document that the address names.
async fn read(visit: &Visit, revision: Option<&str>) -> Result<Document> {
    let (id, revision) = (visit.id.clone(), revision.map(String::from));
    visit.caller.run(ReadDocument { id, revision, ..ReadDocument::default() }).await
}
