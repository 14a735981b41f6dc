//! Skills from and to other places: git repositories and Commons.
//!
//! These functions run git in the caller's process, where the user's credentials and terminal are,
//! and hand the daemon nothing but folders.

mod add;
mod address;
mod checkout;
mod commons;
mod download;
pub(crate) mod git;
mod people;
mod share;
mod update;

pub use add::{Add, add};
pub use commons::{Commons, Offer};
pub use download::{Fetched, fetch};
pub use share::Share;
pub use update::{Update, update};

use std::path::Path;

use crate::access::Role;
use crate::operations::{Approve, Approved, Fetch, Proposal, ProposeSkills, Reject, Ticket};
use crate::{Code, Database, Error, Result, Scope, files};

/// Shows a proposal to a person, and gives their answer. If it fails, the proposal goes on waiting.
pub type Consent<'a> = &'a dyn Fn(&Proposal) -> Result<bool>;

/// Carries a proposal out if a person agrees, and drops it if they do not.
pub fn decide(database: &Database, proposal: &Proposal, consent: Consent) -> Result<Approved> {
    if consent(proposal)? {
        return approve(database, &proposal.id);
    }
    database.run(&Reject { id: proposal.id.clone() })?;
    Err(declined())
}

/// Carries out a proposal that a person has agreed to.
pub fn approve(database: &Database, id: &str) -> Result<Approved> {
    let mut approved = database.run(&Approve { id: id.to_owned() })?;
    // No guest makes this machine call an address.
    if database.role() != Role::Owner {
        return Ok(approved);
    }
    if let Some(request) = &approved.fetch {
        check_is_as_shown(request)?;
        approved.skipped.extend(fetch(request, database.environment())?.skipped);
    }
    // A skill that moves to the other scope has been counted.
    let is_move = !approved.deleted.is_empty();
    for skill in approved.skills.iter_mut().filter(|skill| skill.replaces.is_none() && !is_move) {
        if let Err(error) = commons::count_adopter(database, skill) {
            skill.warnings.push(format!("the Commons could not count this adoption: {error}"));
        }
    }
    Ok(approved)
}

/// A request can wait for days, and a link may have taken a folder's place meanwhile.
fn check_is_as_shown(Fetch { url, to, .. }: &Fetch) -> Result<()> {
    let paths = [to.as_path(), Path::new(url)].into_iter().filter(|it| it.is_absolute());
    for path in paths {
        if files::resolve(path).as_deref() != Some(path) {
            return Err(
                Error::new(Code::Conflict, "a link leads from it to another place").at(path)
            );
        }
    }
    Ok(())
}

/// Messages name the paths in the scratch folder as they are at the source.
fn propose(
    database: &Database,
    folder: &Path,
    ticket: Ticket,
    name: Option<String>,
    scope: Scope,
) -> Result<Proposal> {
    let scratch = format!("{}/", folder.parent().unwrap_or(folder).display());
    // What a repository has published is not private.
    let propose = ProposeSkills {
        paths: vec![folder.to_owned()],
        scope,
        name,
        ticket: Some(ticket),
        force: true,
    };
    let mut proposal = database
        .run(&propose)
        .map_err(|error| Error { message: error.message.replace(&scratch, ""), ..error })?;
    for problem in &mut proposal.skipped {
        (problem.path, problem.reason) =
            (problem.path.replace(&scratch, ""), problem.reason.replace(&scratch, ""));
    }
    Ok(proposal)
}

/// What a person's no comes to.
pub fn declined() -> Error {
    Error::new(Code::ApprovalRequired, "it was not approved, so nothing was changed")
}
