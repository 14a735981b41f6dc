//! What waits for a person, shown whole before they decide.

use askama::Template;
use axum::response::Response;
use kbdb::access::Role;
use kbdb::operations::{ApproveVersions, BrowsePending, Proposal, ProposedSkill, Queue, Reject};
use kbdb::{Code, Error, sharing};
use serde::Deserialize;

use crate::pages::{Done, Submitted, Visit, show};
use crate::{Failure, Result};

#[derive(Template)]
#[template(path = "skills/approvals.html")]
struct Approvals {
    visit: Visit,
    waiting: Queue,
}

/// Its form posts to its own address.
#[derive(Template)]
#[template(path = "skills/proposal.html")]
pub struct Decision {
    pub visit: Visit,
    pub proposal: Proposal,
    pub heading: String,
    /// What happens to a skill that replaces none.
    pub verb: &'static str,
    pub button: &'static str,
    pub carried: Vec<(&'static str, String)>,
    /// Where to go instead, if there is no request to reject.
    pub back: Option<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    approve: bool,
}

pub async fn list(visit: Visit) -> Result<Response> {
    let mut waiting = visit.caller.run(BrowsePending::default()).await?;
    waiting.unapproved.retain(|_| visit.caller.may::<ApproveVersions>());
    show(Approvals { visit, waiting })
}

pub async fn request(visit: Visit) -> Result<Response> {
    let requests = visit.caller.run(BrowsePending::default()).await?.requests;
    let proposal = requests.into_iter().find(|it| it.id == visit.id).ok_or_else(decided)?;
    let (heading, carried) = (subject(&proposal), Vec::new());
    show(Decision { visit, proposal, heading, verb: "Add", button: "Approve", carried, back: None })
}

pub async fn decide(visit: Visit, form: Submitted<Answer>) -> Result<Response> {
    visit.require_curator()?;
    let (id, approvals) = (visit.id.clone(), format!("{}/approvals", visit.base));
    if !form?.approve {
        visit.caller.run(Reject { id }).await?;
        return Done::REJECTED.at(&approvals);
    }
    let approved = visit.caller.work(move |database| sharing::approve(database, &id)).await?;
    match (&approved.skills[..], &approved.deleted[..]) {
        ([skill], _) => Done::APPROVED.at(&visit.registered(skill)),
        ([], [_, ..]) => Done::DELETED.at(&format!("{}/skills", visit.base)),
        _ => Done::APPROVED.at(&approvals),
    }
}

pub async fn version(visit: Visit) -> Result<Response> {
    visit.caller.require(Role::needed_for::<ApproveVersions>())?;
    let queue = visit.caller.run(BrowsePending { open: Some(visit.id.clone()) }).await?;
    let skill = queue.opened.ok_or_else(decided)?;
    show(Decision {
        heading: format!("Review {}", skill.skill.name),
        proposal: Proposal { skills: vec![skill], ..Proposal::default() },
        verb: "This version of",
        button: "Approve",
        carried: Vec::new(),
        back: Some(format!("{}/approvals", visit.base)),
        visit,
    })
}

pub async fn accept(visit: Visit) -> Result<Response> {
    visit.caller.run(ApproveVersions { kbids: vec![visit.id.clone()] }).await?;
    Done::APPROVED.at(&format!("{}/approvals", visit.base))
}

fn decided() -> Failure {
    let hint = "it was decided, or a newer request took its place";
    Error::new(Code::NotFound, "this no longer waits for approval").hint(hint).into()
}

fn subject(proposal: &Proposal) -> String {
    let named = |skills: &[ProposedSkill]| match skills {
        [only] => only.skill.name.clone(),
        several => format!("{} skills", several.len()),
    };
    match (&proposal.skills[..], &proposal.deletions[..]) {
        ([], []) => "Download from a git repository".into(),
        ([], deletions) => format!("Delete {}", named(deletions)),
        (skills, [_, ..]) => format!("Move {}", named(skills)),
        (skills @ [only], _) if only.skill.replaces.is_some() => {
            format!("Update {}", named(skills))
        }
        (skills, _) => format!("Add {}", named(skills)),
    }
}

impl Visit {
    pub(super) fn request(&self, id: &str) -> String {
        format!("{}/approvals/{id}", self.base)
    }
}
