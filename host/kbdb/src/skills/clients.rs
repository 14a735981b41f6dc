//! Keeps the skills folders of agents' clients in step with what this user approved.

use std::path::{Path, PathBuf};

use super::approvals::Approvals;
use super::catalogue::{self, Entry};
use super::export::Destination;
use super::stays_below;
use crate::engine::Context;
use crate::operations::Exported;
use crate::{Error, Result, Scope, files};

/// Whether agents take instructions from a folder by themselves, as from `.claude/skills`.
pub fn is_client_folder(folder: &Path) -> bool {
    let mut above = folder.iter().rev().skip(1).take(2);
    folder.ends_with("skills") && above.any(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Brings each such folder up to date. A failure shows at the next `setup`, which tries again.
pub fn keep_in_step(context: &Context) {
    for folder in &context.preferences().unwrap_or_default().clients {
        let _ = sync(context, folder, false);
    }
}

/// `folder` is relative to the project. Personal skills stay out, since the team may commit it.
pub fn sync(context: &Context, folder: &str, remove_all: bool) -> Result<Exported> {
    let (root, mut report) = (context.project.root(), Exported::default());
    let is_inside =
        |it: &PathBuf| it.strip_prefix(root).ok().and_then(Path::to_str).is_some_and(stays_below);
    let given = root.join(folder);
    let Some(folder) = files::resolve(&given).filter(is_inside) else {
        let reason = "it is a link that leads out of the project, or into git's own files";
        report.skip(folder, Error::invalid(reason));
        return Ok(report);
    };
    // What is followed in the folder itself is there already, and may be kbdb's own copy.
    let counts = |skill: &Entry| {
        catalogue::scope(skill) == Scope::Shared
            && catalogue::location(context, skill).is_none_or(|it| !it.starts_with(&folder))
    };
    let mut skills =
        if remove_all { Vec::new() } else { catalogue::visible_among(context, counts)? };
    let (mut destination, approvals) =
        (Destination::open(context, folder)?, Approvals::of(context)?);
    // A personal skill that the user exported here by name keeps its place.
    let personal = destination.names(Scope::Mine);
    skills.retain(|it| {
        !personal.contains(&it.name)
            || catalogue::find(context, &it.name, Some(Scope::Mine)).is_err()
    });
    for name in destination.names(Scope::Shared) {
        if skills.binary_search_by(|skill| skill.name.cmp(&name)).is_err() {
            report.remove(&mut destination, name, false);
        }
    }
    if remove_all && !report.removed.is_empty() {
        files::remove_empty_folders(root, &given);
    }
    for skill in skills {
        // The version that was approved before stays, until a person has seen the new one.
        if !approvals.cover(Scope::Shared, &skill.kbid) {
            report.unapproved.push(skill.name);
        } else if !destination.has(&skill.name, &skill.kbid) {
            let files = catalogue::files(context, &skill, true);
            report.write(&mut destination, &skill, files, false);
        }
    }
    destination.save().map(|()| report)
}
