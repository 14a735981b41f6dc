//! Reading skill folders: to validate them, or to propose that they be registered.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kbdb_runtime::wit::folders::{Folder, Review};
use serde::{Deserialize, Serialize};

use super::{ListedFile, Proposal, ProposedSkill, Registered, Source, Ticket};
use crate::operations::{Context, Effect, Needs, Operation, Problem};
use crate::skills::catalogue::{self, Entry};
use crate::skills::pending::Pending;
use crate::skills::remotes::{self, Remotes};
use crate::skills::{File, digests, folder, merge, ticket};
use crate::{Code, Error, Result, Scope, files};

/// A proposal is held in memory.
const PROPOSAL_BYTES: u64 = 1 << 30;

/// Checks skills against their specification, and stores nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValidateSkills {
    /// Absolute paths: each a skill's folder, or a tree of them.
    pub paths: Vec<PathBuf>,
}

/// How skills compare with the specification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validated {
    /// There are no problems.
    pub valid: bool,
    /// How many skills were found.
    pub skills: u32,
    /// Each departure from it.
    pub problems: Vec<Problem>,
}

impl Operation for ValidateSkills {
    const METHOD: &str = "skill.validate";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Validated;

    fn run(&self, context: &Context) -> Result<Validated> {
        let mut problems = Vec::new();
        let found = find(&self.paths, &mut problems)?;
        for (_, path) in &found {
            let listing = folder::survey(path, false, &mut |_| {});
            let mut reasons = listing.faults.clone();
            match Draft::of(&listing) {
                // Its main file is among the faults.
                Ok(draft) if draft.files.is_empty() && !reasons.is_empty() => {}
                Ok(draft) => {
                    let Review { verdict, findings } = inspect(context, &draft)?;
                    reasons.extend(verdict.err().into_iter().chain(findings));
                }
                Err(reason) => reasons.push(reason),
            }
            problems.extend(reasons.into_iter().map(|reason| problem(path, reason)));
        }
        Ok(Validated { valid: problems.is_empty(), skills: found.len() as u32, problems })
    }
}

/// Proposes to register skill folders, each under the name in its frontmatter. What is unsafe or
/// unusable is named and skipped. Only if that leaves nothing does the operation fail.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProposeSkills {
    /// Absolute paths: each a skill's folder, or a tree of them.
    pub paths: Vec<PathBuf>,
    /// The database that it goes into.
    pub scope: Scope,
    /// Another name for a single skill.
    #[serde(rename = "as")]
    pub name: Option<String>,
    /// Where the paths came from. If absent, the nearest `.source.json` says.
    pub ticket: Option<Ticket>,
    /// Take private files, such as `.env`, and what git ignores too.
    pub force: bool,
}

impl Operation for ProposeSkills {
    const METHOD: &str = "skill.propose";
    const EFFECT: Effect = Effect::Writes;
    type Output = Proposal;

    fn run(&self, context: &Context) -> Result<Proposal> {
        self.scope.require_writable()?;
        let (mut pending, mut skipped) = (Pending::default(), Vec::new());
        let found = find(&self.paths, &mut skipped)?;
        if self.name.is_some() && found.len() > 1 {
            return Err(Error::invalid(format!(
                "a name fits one skill, and there are {}",
                found.len()
            ))
            .hint("name one skill's folder, or give its --sub-path"));
        }
        let (mut taken, mut bytes, mut last) = (HashMap::new(), 0, None);
        for (top, path) in &found {
            let draft = self.draft(context, top, path);
            let proposed = draft.and_then(|it| it.propose(context, self.scope));
            let proposed = proposed.and_then(|it| match taken.get(&it.0.skill.name) {
                Some(first) => Err(Error::invalid(format!("{first} has the same name"))),
                None => Ok(it),
            });
            match proposed {
                Ok((skill, draft)) => {
                    taken.insert(skill.skill.name.clone(), path.display().to_string());
                    bytes += skill.files.iter().map(|file| u64::from(file.size)).sum::<u64>();
                    pending.add(skill, draft);
                }
                Err(error) if matches!(error.code, Code::InvalidParams | Code::Conflict) => {
                    skipped.push(problem(path, error.message.clone()));
                    last = Some(error.at(path));
                }
                Err(error) => return Err(error),
            }
            if bytes > PROPOSAL_BYTES {
                let message = format!("the skills hold more than {} MiB", PROPOSAL_BYTES >> 20);
                return Err(Error::new(Code::LimitExceeded, message).hint("register them in parts"));
            }
        }
        if let Some(error) = last.filter(|_| pending.files.is_empty()) {
            return Err(if skipped.len() == 1 { error } else { all_refused(&skipped) });
        }
        pending.proposal.skipped = skipped;
        pending.save(context)
    }
}

impl ProposeSkills {
    fn draft(&self, context: &Context, top: &Path, path: &Path) -> Result<Draft> {
        let mut draft = Draft::read(path, self.force).map_err(Error::invalid)?;
        let given = self.ticket.as_ref().map(|ticket| ticket.narrowed(top, path));
        draft.ticket = given.or_else(|| Ticket::find(path));
        if draft.ticket.is_none() && path.join(ticket::FILE).exists() {
            draft.warnings.push(format!("{} names no git source, so it is ignored", ticket::FILE));
        }
        if let Some(ticket) = draft.ticket.as_mut().filter(|ticket| ticket.files.is_empty()) {
            ticket.files = digests(&draft.files);
        }
        match &self.name {
            Some(name) => draft.renamed(context, name),
            None => Ok(draft),
        }
    }
}

/// A skill's files on their way into a scope.
#[derive(Default)]
pub(super) struct Draft {
    pub folder_name: String,
    pub files: Vec<File>,
    pub ticket: Option<Ticket>,
    pub warnings: Vec<String>,
    /// Local changes were already weighed against the source.
    pub is_merged: bool,
}

impl Draft {
    pub fn read(path: &Path, all: bool) -> Result<Self, String> {
        Self::of(&folder::list(path, all, &mut |_| {})?)
    }

    fn of(listing: &folder::Listing) -> Result<Self, String> {
        let warning = |path| {
            format!("{path:?} is private or git ignores it, so it is left out; --force takes it")
        };
        let warnings = listing.left_out.iter().map(warning).collect();
        Ok(Self {
            folder_name: folder::own_name(&listing.folder),
            files: listing.read()?,
            warnings,
            ..Self::default()
        })
    }

    /// The new name does not count as a local change.
    pub fn renamed(mut self, context: &Context, name: &str) -> Result<Self> {
        let files =
            context.workers.call(|api, it| api.folders.call_rename(it, &self.files, name))?;
        if let Some(Ticket { source, files: base, .. }) = &mut self.ticket {
            let mut changed = digests(&self.files).into_iter().zip(digests(&files).into_values());
            if let Some(((path, old), new)) = changed.find(|((_, old), new)| old != new) {
                source.renamed = true;
                base.get_mut(&path)
                    .into_iter()
                    .filter(|it| **it == old)
                    .for_each(|it| it.clone_from(&new));
            }
        }
        Ok(Self { folder_name: name.to_owned(), files, ..self })
    }

    pub fn name(&self, context: &Context) -> Result<String> {
        Ok(inspect(context, self)?.verdict.map_err(Error::invalid)?.name)
    }

    /// Refuses to take the place of a skill that came from somewhere else.
    pub fn propose(mut self, context: &Context, scope: Scope) -> Result<(ProposedSkill, Self)> {
        let mut review = inspect(context, &self)?;
        let name = review.verdict.as_ref().map_err(Error::invalid)?.name.clone();
        let namesakes = catalogue::namesakes(context, &name)?;
        let old = stored_folder(&namesakes, scope);
        let old_ticket =
            old.filter(|it| !it.damaged).map(|it| ticket_of(context, it)).transpose()?.flatten();
        // A damaged skill is replaced without a diff.
        let old_files = old.and_then(|old| catalogue::files(context, old, false).ok());
        let is_same = old_files.as_ref().is_some_and(|old| digests(old) == digests(&self.files));
        let given = self.ticket.clone();
        match (&self.ticket, old_ticket) {
            // An edited copy of a fetched skill is still that skill.
            (None, inherited) => self.ticket = inherited,
            (Some(new), Some(old)) if is_same_place(&new.source, &old.source) => {
                let is_edited = old_files.as_ref().is_some_and(|files| digests(files) != old.files);
                if is_edited && !is_same && !self.is_merged && digests(&self.files) == new.files {
                    return Err(Error::new(
                        Code::Conflict,
                        format!("{name} was changed here, and that would be lost"),
                    )
                    .hint(format!("`kbdb skill update {name}` keeps local changes; to drop them, delete it first")));
                }
            }
            (Some(_), _) if old.is_none() || is_same => {}
            (Some(_), old) => return Err(name_is_taken(context, &name, old)?),
        }
        if let Some(ticket) = &mut self.ticket {
            ticket.keep_originals(old_files.as_deref().unwrap_or_default(), &self.files);
        }
        // The source is part of what the kbid stands for.
        if self.ticket != given {
            review = inspect(context, &self)?;
        }
        let candidate = review.verdict.map_err(Error::invalid)?;
        let other = namesakes.iter().map(catalogue::scope).find(|other| *other != scope);
        if context.preferences()?.disabled.contains(&name) {
            self.warnings
                .push(format!("you have disabled this name; `kbdb skill enable {name}` ends that"));
        }
        let skill = Registered {
            name,
            replaces: old.map(|old| old.kbid.clone()).filter(|old| *old != candidate.kbid),
            kbid: candidate.kbid,
            scope,
            source: self.ticket.as_ref().map(|it| it.source.clone().shown(context)).transpose()?,
            shadows: other.filter(|other| *other > scope),
            shadowed_by: other.filter(|other| *other < scope),
            warnings: review.findings.into_iter().chain(self.warnings.drain(..)).collect(),
        };
        let proposed = ProposedSkill {
            skill,
            text: candidate.main.1,
            files: self.files.iter().map(ListedFile::from).collect(),
            destination: context.shown(context.paths(scope).records),
            diff: old_files.map_or_default(|old| merge::diff(&old, &self.files)),
        };
        Ok((proposed, self))
    }
}

impl Pending {
    pub(super) fn add(&mut self, skill: ProposedSkill, draft: Draft) {
        self.proposal.skills.push(skill);
        self.tickets.push(draft.ticket);
        self.files.push(draft.files);
    }
}

impl Source {
    /// Without credentials, and with a local path where this user knows one.
    pub(super) fn shown(self, context: &Context) -> Result<Self> {
        let url =
            Remotes::read(context.environment)?.shown(remotes::without_credentials(&self.url));
        Ok(Self { url, ..self })
    }
}

/// Of the skills that share a name, the one that registering in a scope replaces.
pub(super) fn stored_folder(namesakes: &[Entry], scope: Scope) -> Option<&Entry> {
    namesakes.iter().find(|it| it.layer == scope.layer() && (it.is_folder || it.damaged))
}

pub(super) fn ticket_of(context: &Context, skill: &Entry) -> Result<Option<Ticket>> {
    let details =
        context.workers.call(|api, store| api.folders.call_describe(store, &skill.kbid))?;
    Ok(details.provenance.map(Ticket::from))
}

pub(super) fn inspect(context: &Context, draft: &Draft) -> Result<Review> {
    let (name, provenance) = (draft.folder_name.clone(), draft.ticket.clone().map(Into::into));
    let (folders, workers) =
        ([Folder { name, files: draft.files.clone(), provenance }], context.workers);
    let mut reviews =
        workers.judge(workers.job(|api, it| api.folders.call_inspect(it, &folders).map(Ok)))?;
    reviews.pop().ok_or_else(|| Error::new(Code::ComponentFailed, "the worker reviewed nothing"))
}

fn is_same_place(a: &Source, b: &Source) -> bool {
    remotes::is_same_repository(&a.url, &b.url)
        && (a.commons, &a.sub_path) == (b.commons, &b.sub_path)
}

fn name_is_taken(context: &Context, name: &str, holder: Option<Ticket>) -> Result<Error> {
    let origin = match holder {
        Some(ticket) => format!("came from {}", ticket.source.shown(context)?),
        None => "was written here".to_owned(),
    };
    Ok(Error::new(Code::Conflict, format!("another skill is named {name}, which {origin}"))
        .hint("give this one another name with --as NAME, or delete the other first"))
}

/// Each skill's folder, with the given path that holds it. It fails if there is none.
fn find(paths: &[PathBuf], skipped: &mut Vec<Problem>) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut skills = Vec::new();
    for given in paths {
        let mut top = match files::canonical(given) {
            Ok(top) => top,
            Err(error) if paths.len() == 1 => return Err(error.at(given)),
            Err(error) => {
                skipped.push(problem(given, error.message));
                continue;
            }
        };
        if folder::is_main_file(&top) && !top.is_dir() {
            top.pop();
        }
        let found = folder::find(&top, &mut |_| {});
        if found.skills.is_empty() && found.skipped.is_empty() {
            skipped.push(problem(given, "it holds no SKILL.md and no skill.yaml".into()));
        }
        skipped.extend(found.skipped.into_iter().map(|(path, reason)| problem(&path, reason)));
        skills.extend(found.skills.into_iter().map(|skill| (top.clone(), skill)));
    }
    if skills.is_empty() { Err(all_refused(skipped)) } else { Ok(skills) }
}

fn all_refused(problems: &[Problem]) -> Error {
    let lines: Vec<_> = problems.iter().map(|it| format!("{}: {}", it.path, it.reason)).collect();
    Error::invalid(if lines.is_empty() { "no path was given".into() } else { lines.join("\n") })
}

fn problem(path: &Path, reason: String) -> Problem {
    Problem { path: path.display().to_string(), reason }
}
