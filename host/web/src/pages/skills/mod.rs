//! Skills: finding, reading, building, changing, approving and sharing them.

mod approvals;
mod builder;
mod commons;
mod editing;
mod reading;
mod starters;

use axum::response::Response;
use axum::routing::{get, post};
use kbdb::Scope;
use kbdb::operations::{
    Approve, InspectSkill, InspectedSkill, ProposeSkillText, Registered, Reject,
};

use super::markdown::without_frontmatter;
use super::{Routes, Visit};
use crate::Result;

pub fn routes() -> Routes {
    Routes::new()
        .route("/skills", get(reading::list))
        .route("/skills/{id}", get(reading::skill).post(reading::try_out))
        .route("/skills/{id}/files/{*path}", get(reading::file))
        .route("/skills/{id}/edit", get(editing::edit).post(editing::save))
        .route("/skills/{id}/copy", get(editing::copy))
        .route("/skills/{id}/enabled", post(editing::enable))
        .route("/skills/{id}/delete", get(editing::ask_to_delete).post(editing::delete))
        .route("/skills/{id}/knowledge", get(editing::ask_to_convert).post(editing::convert))
        .route("/skills/{id}/share", get(commons::rehearse).post(commons::share))
        .route("/skills/{id}/update", post(commons::update))
        .route("/builder", get(builder::start).post(builder::go_on))
        .route("/builder/text", post(editing::save))
        .route("/mentions", get(builder::mentions))
        .route("/approvals", get(approvals::list))
        .route("/approvals/{id}", get(approvals::request).post(approvals::decide))
        .route("/approvals/versions/{id}", get(approvals::version).post(approvals::accept))
        .route("/commons", get(commons::list))
        .route("/commons/{id}", get(commons::preview).post(commons::adopt))
        .route("/updates", get(commons::outdated))
}

/// A text that was to be a document, and is to be a skill instead.
pub struct Material {
    pub title: String,
    pub description: String,
    pub tags: Vec<String>,
    pub scope: Scope,
    pub text: String,
}

/// A `SKILL.md` goes to the editor, where none of its fields is lost.
pub async fn start_from(visit: Visit, material: Material) -> Result<Response> {
    visit.require_curator()?;
    let text = &material.text;
    let frontmatter = &text[..text.len() - without_frontmatter(text).len()];
    match frontmatter.lines().any(|line| line.starts_with("name:")) {
        true => editing::import(visit, material),
        false => builder::review(visit, material.into(), None).await,
    }
}

/// The skill that the address names.
async fn inspect(visit: &Visit) -> Result<InspectedSkill> {
    visit.caller.run(InspectSkill { skill: visit.id.clone(), ..InspectSkill::default() }).await
}

/// Whoever typed a skill has seen it, so saving is their approval.
async fn register(visit: &Visit, skill: ProposeSkillText) -> Result<Registered> {
    let register = visit.caller.work(move |database| {
        let id = database.run(&skill)?.id;
        let approved = database.run(&Approve { id: id.clone() });
        let approved = approved.inspect_err(|_| drop(database.run(&Reject { id })))?;
        Ok(approved.skills.into_iter().next().unwrap_or_default())
    });
    register.await
}

impl Visit {
    fn registered(&self, skill: &Registered) -> String {
        self.skill(if skill.shadowed_by.is_some() { &skill.kbid } else { &skill.name })
    }
}
