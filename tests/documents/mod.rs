//! Learned documents: reading, changing and erasing them, and sharing them through git.

pub mod attachments;
mod branches;
mod checking;
mod damage;
mod erasing;
mod links;
mod notes;
mod recall;
mod revisions;
mod uploads;

use crate::support::{Sandbox, column, string};

/// The kbid of the best result.
#[track_caller]
fn kbid_of(kb: &Sandbox, query: &str) -> String {
    string(&kb.json(&["search", query])["results"][0]["kbid"])
}

/// Replaces a document's text, and answers with the new revision.
#[track_caller]
fn revise(kb: &Sandbox, id: &str, text: &str) -> String {
    string(&kb.pipe(text, &["revise", id]).json()["revision"])
}

/// Newest first.
#[track_caller]
fn revisions(kb: &Sandbox, id: &str) -> Vec<String> {
    column(&kb.json(&["history", id])["revisions"], "revision")
}
