//! What a query finds, and in which order.

mod filters;
mod forgiving;
mod paging;
mod questions;
mod settings;
mod snippets;
mod syntax;
mod terms;

use serde_json::json;

use crate::support::{Sandbox, column};

/// A database that holds nothing but these rows, each an id and a text.
fn with_rows(rows: &[(&str, &str)]) -> Sandbox {
    let kb = Sandbox::bare();
    let line = |(id, text): &(_, _)| {
        format!("{}\n", json!({ "id": id, "title": "Untitled", "text": text }))
    };
    kb.pipe(rows.iter().map(line).collect::<String>(), &["learn", "-", "--jsonl"]).json();
    kb
}

/// The sources that a search finds, in alphabetical order.
#[track_caller]
fn matching(kb: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let found = kb.json(&[&["search"], arguments].concat());
    let mut sources = column(&found["results"], "source");
    assert_eq!(found["total"], sources.len());
    sources.sort();
    sources
}
