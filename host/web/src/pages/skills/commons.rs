//! Sharing, adopting and updating skills. No page takes a location: there is only the Commons that the
//! server was started with.

use std::cell::RefCell;

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Form, Json};
use data_encoding::HEXLOWER;
use kbdb::access::Role;
use kbdb::operations::{Proposal, Resolution, Skill, SkillUpdate, UpdateStatus};
use kbdb::sharing::{self, Commons, Offer, Share, Update};
use kbdb::{Code, Database, Error, Scope};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::approvals::Decision;
use super::inspect;
use crate::pages::markdown::{Article, Setting};
use crate::pages::{Done, Submitted, Visit, show, show_again};
use crate::{Failure, Result};

#[derive(Template)]
#[template(path = "skills/commons.html")]
struct Offers {
    visit: Visit,
    offers: Vec<Offer>,
}

#[derive(Template)]
#[template(path = "skills/offer.html")]
struct Preview {
    visit: Visit,
    skill: Skill,
    article: Article,
    error: Option<Error>,
}

/// Asks for another name.
#[derive(Template)]
#[template(path = "skills/share.html")]
struct Refused {
    visit: Visit,
    name: String,
    reason: String,
}

#[derive(Template)]
#[template(path = "skills/clash.html")]
struct Clash {
    visit: Visit,
    update: SkillUpdate,
}

#[derive(Deserialize)]
pub struct Adoption {
    name: String,
    vault: Option<String>,
    #[serde(default)]
    scope: Scope,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sharing {
    name: String,
    force: bool,
    /// The digest of the proposal that the person was shown.
    seen: String,
}

#[derive(Deserialize)]
pub struct Updating {
    resolution: Option<Resolution>,
}

pub async fn list(visit: Visit) -> Result<Response> {
    let offers = match with_commons(&visit, |commons, _| commons.offers()).await {
        // None was named, or nothing was shared to it yet.
        Err(failure) if failure.error.code == Code::NotFound => Vec::new(),
        offers => offers?,
    };
    show(Offers { visit, offers })
}

pub async fn preview(visit: Visit) -> Result<Response> {
    Preview::show(visit, None).await
}

impl Preview {
    async fn show(visit: Visit, failure: Option<Failure>) -> Result<Response> {
        let name = visit.id.clone();
        let read = with_commons(&visit, move |commons, _| {
            let skill = commons.preview(&name)?;
            Ok((Article::of_markdown(&skill.body, Setting::default()), skill))
        });
        let (article, skill) = read.await?;
        // Its hint names an option of the command line, and the form has a field for that.
        let error = failure.as_ref().map(|it| Error { hint: None, ..it.error.clone() });
        show_again(Self { visit, skill, article, error }, failure.as_ref())
    }
}

pub async fn adopt(visit: Visit, form: Submitted<Adoption>) -> Result<Response> {
    let Form(Adoption { name, vault, scope }) = form?;
    let vault = vault.unwrap_or(visit.caller.vault().into());
    let (skill, visit) = (visit.id.clone(), visit.in_vault(&vault)?);
    let name = Some(name).filter(|name| *name != skill);
    match with_commons(&visit, move |it, database| it.adopt(database, &skill, name, scope)).await {
        Ok(proposal) => Ok(Redirect::to(&visit.request(&proposal.id)).into_response()),
        Err(failure) => Preview::show(visit, Some(failure)).await,
    }
}

/// Nothing has been seen yet, so nothing is shared.
pub async fn rehearse(visit: Visit) -> Result<Response> {
    let sharing = Sharing { seen: String::new(), ..visit.query()? };
    share(visit, Ok(Form(sharing))).await
}

/// Shares the skill if that does exactly what was seen, and else shows what it would do.
pub async fn share(visit: Visit, form: Submitted<Sharing>) -> Result<Response> {
    let Form(Sharing { name, force, seen }) = form?;
    let given = Some(name.clone()).filter(|name| !name.is_empty());
    let share = Share { skill: visit.id.clone(), scope: None, name: given, force };
    let attempt = with_commons(&visit, move |commons, database| {
        let unseen = RefCell::new(None);
        let consent = |proposal: &Proposal| {
            unseen.replace(Some(proposal.clone()).filter(|it| digest(it) != seen));
            Ok(unseen.borrow().is_none())
        };
        let outcome = commons.share(database, &share, &consent);
        Ok((outcome, unseen.into_inner()))
    });
    let back = visit.skill(&visit.id);
    match attempt.await? {
        (Ok(_), _) => Done::SHARED.at(&back),
        (_, Some(proposal)) => show(Decision {
            heading: "Share to the Commons".into(),
            carried: vec![
                ("name", name),
                ("force", force.to_string()),
                ("seen", digest(&proposal)),
            ],
            proposal,
            verb: "Share",
            button: "Share",
            back: Some(back),
            visit,
        }),
        (Err(error), _) if matches!(error.code, Code::Conflict | Code::InvalidParams) => {
            let name = if name.is_empty() { inspect(&visit).await?.skill.name } else { name };
            show_again(Refused { visit, name, reason: error.message.clone() }, Some(&error.into()))
        }
        (Err(error), _) => Err(error.into()),
    }
}

fn digest(proposal: &Proposal) -> String {
    HEXLOWER.encode(&Sha256::digest(serde_json::json!(proposal).to_string()))
}

/// The kbids of the adopted skills that have changed in the Commons.
pub async fn outdated(visit: Visit) -> Result<Json<Vec<String>>> {
    with_commons(&visit, |commons, database| commons.outdated(database)).await.map(Json)
}

/// Leads to the request that would update the skill, which shows the diff.
pub async fn update(visit: Visit, form: Submitted<Updating>) -> Result<Response> {
    let (resolution, card) = (form?.resolution, inspect(&visit).await?.card);
    let attempt = with_commons(&visit, move |commons, database| {
        if !card.provenance.is_some_and(|source| commons.is_source(&source)) {
            let hint = format!("`kbdb skill update {}` asks its own source", card.summary.name);
            return Err(Error::invalid("this skill is not from this server's Commons").hint(hint));
        }
        drop(commons);
        let request = RefCell::new(None);
        // One without an id only asks to call the Commons, which the owner has named.
        let consent = |proposal: &Proposal| match proposal.id.is_empty() {
            true => Ok(true),
            false => {
                request.replace(Some(proposal.id.clone()));
                Err(Error::new(Code::ApprovalRequired, "it waits for approval"))
            }
        };
        let (skill, scope) = (Some(card.summary.kbid), Some(card.summary.scope));
        let update = Update { skill, scope, check: false, resolution };
        let report = sharing::update(database, &update, &consent)?.pop().unwrap_or_default();
        Ok((request.into_inner(), report))
    });
    match attempt.await? {
        (Some(id), _) => Ok(Redirect::to(&visit.request(&id)).into_response()),
        (_, SkillUpdate { error: Some(error), .. }) => Err(error.into()),
        (_, update) if update.status == UpdateStatus::Conflict => show(Clash { visit, update }),
        _ => Done::CURRENT.at(&visit.skill(&visit.id)),
    }
}

/// It is opened with the owner's keys, and commits go out under the owner's name.
async fn with_commons<T: Send + 'static>(
    visit: &Visit,
    work: impl FnOnce(Commons, &Database) -> kbdb::Result<T> + Send + 'static,
) -> Result<T> {
    visit.caller.require(Role::Owner)?;
    let location = visit.caller.commons().map(String::from).ok_or_else(|| {
        Error::new(Code::NotFound, "this server has no Commons")
            .hint("name one with `kbdb serve --commons LOCATION`")
    })?;
    let open = move |it: &Database| work(Commons::open(&location, it.environment())?, it);
    visit.caller.work(open).await
}
