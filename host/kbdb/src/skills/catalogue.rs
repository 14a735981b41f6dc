//! Which skill answers to a name, and its files.

use std::path::PathBuf;

pub use kbdb_runtime::wit::skills::SkillSummary as Entry;

use super::{File, folder, stays_below};
use crate::engine::Context;
use crate::operations::ListedFile;
use crate::{Code, Error, Result, Scope};

pub fn scope(skill: &Entry) -> Scope {
    Scope::of_layer(skill.layer)
}

pub fn is_followed(skill: &Entry) -> bool {
    skill.layer == scope(skill).followed_skills_layer()
}

/// By name, and then in order of precedence.
pub fn all(context: &Context) -> Result<Vec<Entry>> {
    context.workers.call(|api, store| api.skills.call_all(store))
}

/// Those with a name or a kbid, in order of precedence.
pub fn namesakes(context: &Context, target: &str) -> Result<Vec<Entry>> {
    context.workers.call(|api, store| api.skills.call_find(store, target))
}

/// The skill that answers to a name or a kbid, in one scope or in all.
pub fn find(context: &Context, target: &str, within: Option<Scope>) -> Result<Entry> {
    let mut found = namesakes(context, target)?.into_iter();
    found.find(|skill| within.is_none_or(|within| within == scope(skill))).ok_or_else(|| {
        let place = within.map_or_default(|scope| format!(" in the scope {}", scope.name()));
        Error::new(Code::NotFound, format!("no skill{place} has the name or kbid {target:?}"))
            .hint("`kbdb skill list` shows them all")
    })
}

/// The skill that answers to each name, unless this user disabled it. Some may be damaged.
pub fn visible(context: &Context, within: Option<Scope>) -> Result<Vec<Entry>> {
    visible_among(context, |it| within.is_none_or(|within| within == scope(it)))
}

/// The same, as if there were only the skills that `counts`.
pub fn visible_among(context: &Context, counts: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
    let disabled = &context.preferences()?.disabled;
    let mut skills = all(context)?;
    skills.retain(|it| counts(it) && !disabled.contains(&it.name));
    skills.dedup_by(|later, first| later.name == first.name);
    Ok(skills)
}

/// Where a followed skill lies.
pub fn location(context: &Context, skill: &Entry) -> Option<PathBuf> {
    let source = skill.source.as_deref().filter(|_| is_followed(skill))?;
    context.session.sources().skill_folder(scope(skill), source)
}

/// A skill's files, byte for byte. With `for_agents`, one of them is a `SKILL.md`.
pub fn files(context: &Context, skill: &Entry, for_agents: bool) -> Result<Vec<File>> {
    let Entry { layer, kbid, .. } = skill;
    let mut files =
        context.workers.call(|api, it| api.folders.call_files(it, *layer, kbid, for_agents))?;
    if let Some(location) = location(context, skill) {
        let read = folder::list(&location, false, &mut |_| {}).and_then(|listing| listing.read());
        let mut own = read.map_err(|reason| Error::invalid(reason).at(&location))?;
        // Approval goes by the kbid, so these must be the very files that it stands for.
        let listed = context.workers.call(|api, it| api.folders.call_describe(it, kbid))?.files;
        if own.iter().map(ListedFile::from).ne(listed.into_iter().map(ListedFile::from)) {
            return Err(Error::new(Code::Conflict, "it changed while it was read").at(&location));
        }
        own.retain(|it| files.iter().all(|made| !made.path.eq_ignore_ascii_case(&it.path)));
        files.extend(own);
    }
    // The worker checks this too, but it can be swapped, and these become paths on disk.
    let is_safe = stays_below(&skill.name) && files.iter().all(|file| stays_below(&file.path));
    match is_safe && !skill.name.contains('/') {
        true => Ok(files),
        false => Err(Error::new(Code::Damaged, format!("{:?} has an unsafe path", skill.name))),
    }
}
