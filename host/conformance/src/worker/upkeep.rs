//! The index as a cache, and the records as the truth.

use std::fs;

use anyhow::{Result, ensure};
use kbdb::operations::{
    Check, Compact, Export, Gc, History, Import, LearnSkill, ListSkills, Rebuild, Revise, Search,
};
use serde_json::json;

use super::scratch::Scratch;
use crate::{Subject, same};

/// With a skill, and a note that has two revisions. Answers with its docid too.
fn filled(subject: &Subject) -> Result<(Scratch, String)> {
    let kb = Scratch::new(subject)?;
    let id = kb.note("Tides", "noon")?;
    kb.run::<Revise>(json!({ "id": id, "text": "harbour at midnight" }))?;
    kb.run::<LearnSkill>(json!({ "name": "moor", "description": "Ties up", "body": "Go." }))?;
    Ok((kb, id))
}

pub fn rebuild(subject: &Subject) -> Result<()> {
    let (kb, _) = filled(subject)?;
    let search = |kb: &Scratch| kb.run::<Search>(json!({ "query": "harbour" }));
    for count in 1..=12 {
        kb.note("Berth", &"harbour ".repeat(count))?;
        search(&kb)?;
    }
    let before = search(&kb)?;
    same("the total", before.total, 13)?;
    kb.run::<Compact>(json!({}))?;
    same("the results after merging", search(&kb)?, &before)?;
    let kb = kb.reopen();
    same("the results after a restart", search(&kb)?, &before)?;
    let status = kb.run::<Rebuild>(json!({}))?;
    same("the numbers of documents and skills", (status.learned, status.skills), (13, 1))?;
    same("the results after a rebuild", search(&kb)?, &before)
}

pub fn collect(subject: &Subject) -> Result<()> {
    let (kb, id) = filled(subject)?;
    let revisions = || kb.run::<History>(json!({ "id": id })).map(|it| it.revisions.len());
    kb.run::<Gc>(json!({}))?;
    kb.run::<Gc>(json!({ "history": true, "dryRun": true }))?;
    same("the revisions after a plain and a dry run", revisions()?, 2)?;
    same("the revisions removed", kb.run::<Gc>(json!({ "history": true }))?.revisions, 1)?;
    same("the revisions left", revisions()?, 1)?;
    same("the skills left", kb.run::<ListSkills>(json!({}))?.len(), 1)?;
    kb.finds(json!({ "query": "midnight" }), &["Tides"])?;
    same("the problems of a sound database", kb.run::<Check>(json!({}))?.problems, [(); 0])?;
    for shard in fs::read_dir(kb.path(".kbdb/sections"))? {
        fs::read_dir(shard?.path())?.try_for_each(|file| fs::write(file?.path(), "damage"))?;
    }
    ensure!(!kb.run::<Check>(json!({}))?.ok, "`check` passes over damaged sections");
    Ok(())
}

pub fn transfer(subject: &Subject) -> Result<()> {
    let ((from, id), to) = (filled(subject)?, Scratch::new(subject)?);
    let path = from.run::<Export>(json!({ "to": from.path("export.jsonl") }))?.path;
    let import = || to.run::<Import>(json!({ "path": path }));
    same("what an import skips", import()?.skipped, [(); 0])?;
    same("what a second import adds", import()?.added, 0)?;
    let history = |kb: &Scratch| kb.run::<History>(json!({ "id": id }));
    same("the history", history(&to)?, history(&from)?)?;
    same("the skills", to.run::<ListSkills>(json!({}))?.len(), 1)?;
    to.finds(json!({ "query": "midnight" }), &["Tides"])
}
