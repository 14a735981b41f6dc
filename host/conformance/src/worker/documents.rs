//! Documents, and searching them.

use anyhow::{Context, Result, ensure};
use kbdb::Code;
use kbdb::operations::{
    Follow, History, Index, LearnFiles, LearnNote, Recall, Revise, Search, Unlearn,
};
use serde_json::json;

use super::scratch::Scratch;
use crate::{Subject, same};

pub fn notes(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    let text = "The tide turns at noon. Größe 月 👩‍👩‍👧";
    let docid = kb.note("Tides", text)?;
    let is_id =
        docid.len() == 26 && docid.bytes().all(|it| matches!(it, b'a'..=b'z' | b'2'..=b'7'));
    ensure!(is_id, "{docid:?} is no id");
    let again = kb.run::<LearnNote>(json!({ "title": "Tides", "text": text }))?;
    same("the same note again", (again.docid, again.unchanged), (Some(&docid), 1))?;
    let found = kb.run::<Search>(json!({ "query": "noon" }))?.results;
    let kbid = &found.first().context("a search does not find the note")?.section.kbid;
    let recalled = kb.run::<Recall>(json!({ "ids": [docid, kbid] }))?.results;
    same("the content", Vec::from_iter(recalled.iter().map(|it| it.content.trim())), [text; 2])?;
    same("the size of the catalogue", kb.run::<Index>(json!({}))?.total, 1)?;
    kb.refuses::<Recall>(json!({ "ids": ["a".repeat(26)] }), Code::NotFound)
}

pub fn revisions(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    let id = &kb.note("Tides", "noon")?;
    let versions = kb.run::<History>(json!({ "id": id }))?.revisions;
    let first = &versions.first().context("a new note has no revision")?.revision;
    let second = kb.run::<Revise>(json!({ "id": id, "text": "midnight" }))?;
    kb.finds(json!({ "query": "midnight" }), &["Tides"])?;
    kb.finds(json!({ "query": "noon" }), &[])?;
    let stale = json!({ "id": id, "text": "dusk", "expect": first });
    kb.refuses::<Revise>(stale, Code::Conflict)?;
    let history = kb.run::<History>(json!({ "id": id }))?.revisions;
    let history = Vec::from_iter(history.iter().map(|it| (&it.revision, it.current)));
    same("the history", history, [(&second.revision, true), (first, false)])?;
    kb.run::<Unlearn>(json!({ "id": id }))?;
    kb.finds(json!({ "query": "midnight" }), &[])?;
    kb.run::<Revise>(json!({ "id": id, "restore": first }))?;
    kb.finds(json!({ "query": "noon" }), &["Tides"])?;
    kb.run::<Unlearn>(json!({ "id": id, "purge": true }))?;
    kb.refuses::<History>(json!({ "id": id }), Code::NotFound)
}

pub fn search(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    kb.note("One", "harbour crane")?;
    kb.note("Two", "crane harbour")?;
    kb.run::<LearnNote>(json!({ "title": "Tagged", "text": "harbour ferry", "tags": ["sea"] }))?;
    kb.run::<LearnNote>(json!({ "title": "Mine", "text": "ferry", "scope": "mine" }))?;
    for (query, expected) in [
        ("crane ferry", &["Mine", "One", "Tagged", "Two"][..]),
        ("harbour AND ferry", &["Tagged"]),
        ("\"harbour crane\"", &["One"]),
        ("harbour -crane", &["Tagged"]),
    ] {
        kb.finds(json!({ "query": query }), expected)?;
    }
    kb.finds(json!({ "query": "harbour", "tags": ["sea"] }), &["Tagged"])?;
    kb.finds(json!({ "query": "ferry", "scope": "shared" }), &["Tagged"])?;
    let page = |offset: usize, limit: u32| {
        kb.run::<Search>(json!({ "query": "harbour ferry", "offset": offset, "limit": limit }))
    };
    let all = page(0, 10)?.results;
    ensure!(all.is_sorted_by(|a, b| a.score >= b.score), "the best result is not the first");
    let compare = |(offset, hit)| same("a page of one", page(offset, 1)?.results, [hit]);
    all.iter().enumerate().try_for_each(compare)
}

pub fn files(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    let learned = kb.write("kept.md", "# Kept\n\nanchor")?;
    kb.write("docs/live.md", "# Live\n\nanchor")?;
    kb.run::<LearnFiles>(json!({ "paths": [learned] }))?;
    kb.run::<Follow>(json!({ "paths": [kb.path("docs")] }))?;
    same("what is unchanged", kb.run::<LearnFiles>(json!({ "paths": [learned] }))?.unchanged, 1)?;
    kb.finds(json!({ "query": "anchor", "in": ["docs"] }), &["Live"])?;
    kb.write("kept.md", "# Kept\n\ncompass")?;
    let followed = kb.write("docs/live.md", "# Live\n\ncompass")?;
    kb.finds(json!({ "query": "anchor" }), &["Kept"])?;
    kb.run::<LearnFiles>(json!({ "paths": [learned] }))?;
    kb.finds(json!({ "query": "compass" }), &["Kept", "Live"])?;
    std::fs::remove_file(followed)?;
    kb.finds(json!({ "query": "anchor compass" }), &["Kept"])
}
