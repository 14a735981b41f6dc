//! Changing, copying and removing a skill.

use askama::Template;
use axum::Form;
use axum::response::{IntoResponse, Redirect, Response};
use kbdb::operations::{
    ApproveVersions, DeleteSkill, EnableSkill, InspectedSkill, Kind, LearnNote, LearnSkill,
    ProposeDeletion, ProposeSkillText, SurveySkills,
};
use kbdb::{Code, Error, Scope};
use serde::Deserialize;

use super::{Material, inspect, register, starters};
use crate::Result;
use crate::pages::diff::Diff;
use crate::pages::{Confirm, Done, Submitted, Visit, show, show_again, words};

#[derive(Clone, Default, Deserialize)]
pub struct Typed {
    /// A template's instructions, or else the whole main file.
    text: String,
    /// Only a template has it apart from its text.
    description: Option<String>,
    /// Only a new skill has it.
    name: Option<String>,
    /// The kbid that the form was filled from.
    base: Option<String>,
    #[serde(default)]
    scope: Scope,
}

#[derive(Template)]
#[template(path = "skills/editor.html")]
struct Editor {
    visit: Visit,
    form: Typed,
    error: Option<Error>,
    /// From what somebody else saved meanwhile to what was typed.
    difference: Option<Diff>,
}

#[derive(Deserialize)]
pub struct Switch {
    enabled: bool,
}

pub async fn edit(visit: Visit) -> Result<Response> {
    visit.require_curator()?;
    let form = Typed::of(&stored(&visit).await?)?;
    show(Editor { visit, form, error: None, difference: None })
}

pub async fn copy(visit: Visit) -> Result<Response> {
    visit.require_curator()?;
    let it = inspect(&visit).await?;
    let (name, text) = (Some(format!("{}-copy", it.skill.name)), whole_text(&it)?);
    let form = Typed { name, text, description: None, ..Typed::of(&it)? };
    show(Editor { visit, form, error: None, difference: None })
}

pub fn import(visit: Visit, Material { title, scope, text, .. }: Material) -> Result<Response> {
    let form = Typed { name: Some(starters::name(&title)), scope, text, ..Typed::default() };
    show(Editor { visit, form, error: None, difference: None })
}

pub async fn save(visit: Visit, form: Submitted<Typed>) -> Result<Response> {
    visit.require_curator()?;
    let Form(mut form) = form?;
    form.text = words::lines(&form.text);
    let failure = match store(&visit, form.clone()).await {
        Ok(response) => return Ok(response),
        Err(failure) => failure,
    };
    let mut difference = None;
    if let (Code::Conflict, Ok(current)) = (failure.error.code, inspect(&visit).await)
        && let Ok(current) = Typed::of(&current)
        && current.base != form.base
    {
        difference = Some(Diff::between(&current.whole(), &form.whole()));
        form.base = current.base;
    }
    show_again(
        Editor { visit, form, error: Some(failure.error.clone()), difference },
        Some(&failure),
    )
}

async fn store(
    visit: &Visit,
    Typed { text, description, name, base, scope }: Typed,
) -> Result<Response> {
    let Some(description) = description else {
        let is_new = name.is_some();
        let skill = register(visit, ProposeSkillText { text, base, name, scope }).await?;
        let is_renamed =
            skill.replaces.is_none() && ![&skill.name, &skill.kbid].contains(&&visit.id);
        let done = if is_new {
            Done::ADDED
        } else if is_renamed {
            Done::RENAMED
        } else {
            Done::SAVED
        };
        return done.at(&visit.registered(&skill));
    };
    let mut old = stored(visit).await?.skill;
    if Some(&old.kbid) != base.as_ref() {
        return Err(Error::new(Code::Conflict, "the skill has changed since it was read").into());
    }
    old.arguments.retain(|it| text.contains(&format!("{{{{{}}}}}", it.name)));
    let (name, arguments, description) = (old.name, old.arguments, words::lines(&description));
    let learned =
        visit.caller.run(LearnSkill { name, description, arguments, body: text, scope }).await?;
    if visit.caller.may::<ApproveVersions>() {
        visit.caller.run(ApproveVersions { kbids: vec![learned.kbid] }).await?;
    }
    Done::SAVED.at(&visit.skill(&learned.name))
}

impl Typed {
    fn of(it: &InspectedSkill) -> Result<Self> {
        let is_template = it.skill.folder.is_none();
        Ok(Self {
            text: if is_template { it.skill.body.clone() } else { whole_text(it)? },
            description: is_template.then(|| it.skill.description.clone()),
            name: None,
            base: Some(it.skill.kbid.clone()),
            scope: it.card.summary.scope,
        })
    }

    fn whole(&self) -> String {
        let description = self.description.iter().map(|it| format!("Description: {it}\n\n"));
        words::lines(&format!("{}{}\n", String::from_iter(description), self.text.trim_end()))
    }
}

fn whole_text(it: &InspectedSkill) -> Result<String> {
    let lacking = Error::new(Code::Damaged, "a file of this skill is missing or changed");
    Ok(it.text.clone().ok_or(lacking.hint("register it again, or restore the file from git"))?)
}

/// The skill that the address names, unless its files are the truth.
async fn stored(visit: &Visit) -> Result<InspectedSkill> {
    let it = inspect(visit).await?;
    match it.card.summary.source.as_ref().filter(|_| it.card.summary.followed) {
        Some(folder) => Err(Error::invalid(format!("this skill is followed in {folder}"))
            .hint("change it there")
            .into()),
        None => Ok(it),
    }
}

pub async fn enable(visit: Visit, form: Submitted<Switch>) -> Result<Response> {
    let enabled = form?.enabled;
    visit.caller.run(EnableSkill { name: visit.id.clone(), enabled }).await?;
    Done::SAVED.at(&visit.skill(&visit.id))
}

pub async fn ask_to_delete(visit: Visit) -> Result<Response> {
    ask(visit, "Delete", "Your agents will no longer find it or its older versions.").await
}

pub async fn ask_to_convert(visit: Visit) -> Result<Response> {
    let consequence = "Its instructions become a document in the library, and the skill is removed \
        with its parameters and any other files.";
    ask(visit, "Move", consequence).await
}

async fn ask(visit: Visit, verb: &'static str, consequence: &'static str) -> Result<Response> {
    visit.require_curator()?;
    let question = format!("{verb} {}?", stored(&visit).await?.skill.name);
    show(Confirm { question, consequence, verb, back: visit.skill(&visit.id), visit })
}

pub async fn delete(visit: Visit) -> Result<Response> {
    visit.require_curator()?;
    match remove(&visit, stored(&visit).await?).await? {
        Some(request) => Ok(Redirect::to(&request).into_response()),
        None => Done::DELETED.at(&format!("{}/skills", visit.base)),
    }
}

pub async fn convert(visit: Visit) -> Result<Response> {
    visit.require_curator()?;
    let it = stored(&visit).await?;
    let note = LearnNote {
        text: it.skill.body.clone(),
        title: Some(it.skill.metadata.title.clone().unwrap_or(it.skill.name.clone())),
        description: Some(it.skill.description.clone()),
        tags: Some(it.skill.metadata.tags.clone()),
        kind: Some(Kind::Procedure),
        scope: it.card.summary.scope,
        ..LearnNote::default()
    };
    let docid = visit.caller.run(note).await?.docid.unwrap_or_default();
    match remove(&visit, it).await? {
        Some(request) => Done::COPIED.at(&request),
        None => Done::ADDED.at(&visit.document(&docid)),
    }
}

/// A folder skill needs approval, so for one it answers with the address of the request.
async fn remove(
    visit: &Visit,
    InspectedSkill { card, skill, .. }: InspectedSkill,
) -> Result<Option<String>> {
    let scope = Some(card.summary.scope);
    if skill.folder.is_some() {
        let proposal = visit.caller.run(ProposeDeletion { skill: skill.kbid, scope }).await?;
        return Ok(Some(visit.request(&proposal.id)));
    }
    // Or an older template would answer to the name.
    let versions = SurveySkills { skill: Some(skill.name), scope, ..SurveySkills::default() };
    for version in visit.caller.run(versions).await? {
        match visit.caller.run(DeleteSkill { kbid: version.kbid, scope }).await {
            Err(failure) if failure.error.code == Code::ApprovalRequired => {}
            outcome => drop(outcome?),
        }
    }
    Ok(None)
}
