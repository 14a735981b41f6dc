//! Fetch, review and register in one.

use std::fs;
use std::path::Path;

use super::download::{Download, Omitted};
use super::{address, propose};
use crate::access::Role;
use crate::error::Doing;
use crate::operations::{Fetch, Problem, Proposal};
use crate::skills::folder;
use crate::skills::remotes::Remotes;
use crate::{Database, Error, Result, Scope};

/// Where the skills to add lie, and where they go.
#[derive(Clone, Debug, Default)]
pub struct Add {
    /// A git repository, or the path of one.
    pub url: String,
    /// A folder of the repository. If absent, its top.
    pub sub_path: Option<String>,
    /// A branch, a tag or a commit.
    pub reference: Option<String>,
    /// Another name for a single skill.
    pub name: Option<String>,
    /// The database that it goes into.
    pub scope: Scope,
}

/// Downloads skills from a git repository, and proposes to register them.
pub fn add(database: &Database, add: &Add) -> Result<Proposal> {
    database.role().require(Role::Owner)?;
    let Add { url, sub_path, reference, name, scope } = add.clone();
    let source = address::source(&Fetch { url, sub_path, reference, ..Fetch::default() })?;
    let download = Download::of(&source)?;
    Remotes::remember(database.environment(), &source.url)?;
    let scratch = tempfile::tempdir()?;
    let last = source.sub_path.as_ref().unwrap_or(&source.url);
    let last = last.trim_end_matches('/').trim_end_matches(".git").rsplit([':', '@']).next();
    let last = last.and_then(|it| Path::new(it).file_name()).unwrap_or("skill".as_ref());
    let top = scratch.path().canonicalize()?.join(last);
    let (ticket, omitted) = download.unpack(&source, &top)?;
    let skipped = remove_partial_skills(&top, &omitted)?;
    if !skipped.is_empty() && folder::find(&top, &mut |_| {}).skills.is_empty() {
        let lines: Vec<_> =
            skipped.iter().map(|it| format!("{}: {}", it.path, it.reason)).collect();
        return Err(Error::invalid(lines.join("\n"))
            .hint("`kbdb skill fetch` copies the rest, which you can complete and register"));
    }
    let mut proposal = propose(database, &top, ticket, name, scope)?;
    proposal.skipped.extend(skipped);
    Ok(proposal)
}

/// A skill installs whole or not at all. Answers with those, and with what may have held others.
fn remove_partial_skills(top: &Path, omitted: &[Omitted]) -> Result<Vec<Problem>> {
    let (skills, mut skipped) = (folder::find(top, &mut |_| {}).skills, Vec::new());
    let shown = |path: &Path| path.trim_prefix(top.parent().unwrap_or(top)).display().to_string();
    for it in omitted {
        let path = top.join(&it.path);
        let inside = skills.iter().find_map(|skill| Some((skill, path.strip_prefix(skill).ok()?)));
        if let Some((skill, inside)) = inside {
            if skill.exists() {
                fs::remove_dir_all(skill).doing("remove", skill)?;
            }
            let reason = format!("{} is {}", inside.display(), it.what);
            skipped.push(Problem { path: shown(skill), reason });
        } else if it.what == Omitted::SUBMODULE || folder::is_main_file(&path) {
            skipped.push(Problem { path: shown(&path), reason: format!("it is {}", it.what) });
        }
    }
    Ok(skipped)
}
