//! Asking for a person's approval, and acting on the answer. A front that serves agents must not offer
//! [`Approve`], [`ApproveVersions`] or [`TrustSkills`] to them.

use std::iter::zip;

use kbdb_runtime::wit::folders::Folder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::register::{Draft, stored_folder, ticket_of};
use super::{Fetch, ListedFile, Proposal, ProposedSkill, Registered};
use crate::operations::{Context, Effect, Needs, Operation, Problem, is_default, now};
use crate::skills::approvals::Approvals;
use crate::skills::catalogue::{self, Entry};
use crate::skills::pending::{self, Pending};
use crate::skills::{SKILL_MD, clients, trees};
use crate::{Code, Error, Result, Scope};

/// One commit takes skills until they hold this much.
const COMMIT_BYTES: usize = 8 << 20;

/// Proposes to delete a folder skill.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposeDeletion {
    /// A name or a kbid.
    pub skill: String,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
}

impl Operation for ProposeDeletion {
    const METHOD: &str = "skill.propose.deletion";
    const EFFECT: Effect = Effect::Writes;
    type Output = Proposal;

    fn run(&self, context: &Context) -> Result<Proposal> {
        let deletions = vec![shown(context, &stored(context, &self.skill, self.scope)?)?];
        Pending { proposal: Proposal { deletions, ..Proposal::default() }, ..Pending::default() }
            .save(context)
    }
}

/// Proposes to move a folder skill from the other scope into this one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposePromotion {
    /// A name or a kbid.
    pub skill: String,
    /// The scope that it moves into.
    #[serde(default)]
    pub to: Scope,
}

impl Operation for ProposePromotion {
    const METHOD: &str = "skill.propose.promotion";
    const EFFECT: Effect = Effect::Writes;
    type Output = Proposal;

    fn run(&self, context: &Context) -> Result<Proposal> {
        let skill = stored(context, &self.skill, Some(self.to.other()))?;
        let (files, ticket) =
            (catalogue::files(context, &skill, false)?, ticket_of(context, &skill)?);
        let draft = Draft { folder_name: skill.name.clone(), files, ticket, ..Draft::default() };
        let (mut proposed, draft) = draft.propose(context, self.to)?;
        let mut left = catalogue::namesakes(context, &skill.name)?;
        left.retain(|it| {
            catalogue::scope(it) != self.to && (it.layer, &it.kbid) != (skill.layer, &skill.kbid)
        });
        if left.is_empty() {
            (proposed.skill.shadows, proposed.skill.shadowed_by) = (None, None);
        }
        let mut pending = Pending::default();
        pending.add(proposed, draft);
        let old =
            ProposedSkill { text: String::new(), files: Vec::new(), ..shown(context, &skill)? };
        pending.proposal.deletions.push(old);
        pending.save(context)
    }
}

/// Proposes a download, for an agent that may not start one by itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProposeFetch(pub Fetch);

impl Operation for ProposeFetch {
    const METHOD: &str = "skill.propose.fetch";
    const EFFECT: Effect = Effect::Writes;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Proposal;

    fn run(&self, context: &Context) -> Result<Proposal> {
        let proposal = Proposal { fetch: Some(self.0.clone()), ..Proposal::default() };
        Pending { proposal, ..Pending::default() }.save(context)
    }
}

/// Lists what waits for a person.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListPending {}

/// What waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiting {
    /// Oldest first.
    pub requests: Vec<Proposal>,
    /// Skills that came by git or from an agent, in a version that this user has not approved. They
    /// stay out of clients' folders.
    pub unapproved: Vec<ProposedSkill>,
    /// Every skill of the project counts as approved.
    pub trusted: bool,
}

impl Operation for ListPending {
    const METHOD: &str = "skill.pending";
    const EFFECT: Effect = Effect::Reads;
    type Output = Waiting;

    fn run(&self, context: &Context) -> Result<Waiting> {
        let mut unapproved = Vec::new();
        for skill in unreviewed(context)? {
            match shown(context, &skill) {
                Err(error) if error.code == Code::Damaged => {}
                shown => unapproved.push(shown?),
            }
        }
        let trusted = context.preferences()?.trusted;
        Ok(Waiting { requests: requests(context), unapproved, trusted })
    }
}

pub(super) fn requests(context: &Context) -> Vec<Proposal> {
    // One that cannot be read was decided just now.
    let read = |id: String| Some(Pending::read(context, &id, false).ok()?.proposal);
    pending::ids(context).into_iter().filter_map(read).collect()
}

/// The skills that are there in a version that this user has not approved.
pub(super) fn unreviewed(context: &Context) -> Result<Vec<Entry>> {
    let (approvals, mut all) = (Approvals::of(context)?, Vec::new());
    for scope in Scope::ALL {
        let mut skills = catalogue::visible(context, Some(scope))?;
        skills.retain(|it| !it.damaged && !it.incomplete && !approvals.cover(scope, &it.kbid));
        all.extend(skills);
    }
    Ok(all)
}

/// Carries out a proposal that a person has seen. [`approve`](crate::sharing::approve) also makes the
/// download that one may ask for.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    /// That of a [`Proposal`].
    pub id: String,
}

/// What an approval has done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Approved {
    /// Those that were stored.
    pub skills: Vec<Registered>,
    /// Those that were deleted.
    #[serde(skip_serializing_if = "is_default")]
    pub deleted: Vec<Registered>,
    /// The download that was agreed to.
    #[serde(skip_serializing_if = "is_default")]
    pub fetch: Option<Fetch>,
    /// The names of skills that were already there, if [`ApproveVersions`] ran too.
    #[serde(skip_serializing_if = "is_default")]
    pub approved: Vec<String>,
    /// What was left out, and why.
    pub skipped: Vec<Problem>,
}

impl Operation for Approve {
    const METHOD: &str = "skill.approve";
    const EFFECT: Effect = Effect::WritesOnce;
    type Output = Approved;

    fn run(&self, context: &Context) -> Result<Approved> {
        let Pending { proposal, tickets, files } = Pending::read(context, &self.id, true)?;
        let skills: Vec<_> = proposal.skills.into_iter().map(|it| it.skill).collect();
        let deleted: Vec<_> = proposal.deletions.into_iter().map(|it| it.skill).collect();
        for Registered { name, kbid, scope, .. } in &deleted {
            let namesakes = catalogue::namesakes(context, name)?;
            if stored_folder(&namesakes, *scope).is_some()
                && catalogue::find(context, kbid, Some(*scope)).is_err()
            {
                return Err(has_changed(name));
            }
        }
        let folders = zip(&skills, zip(files, tickets)).map(|(skill, (files, ticket))| Folder {
            name: skill.name.clone(),
            files,
            provenance: ticket.map(Into::into),
        });
        register(context, &skills, folders.collect())?;
        for Registered { scope, kbid, .. } in &deleted {
            let writing = context.write_to(*scope)?;
            context
                .workers
                .call(|api, store| api.skills.call_delete(store, writing.layer, kbid))?;
        }
        pending::remove(context, &self.id)?;
        publish(context)?;
        Ok(Approved {
            skills,
            deleted,
            fetch: proposal.fetch,
            approved: Vec::new(),
            skipped: proposal.skipped,
        })
    }
}

/// All of a proposal's skills have one scope.
fn register(context: &Context, skills: &[Registered], folders: Vec<Folder>) -> Result<()> {
    let Some(scope) = skills.first().map(|skill| skill.scope) else { return Ok(()) };
    let (writing, workers) = (context.write_skills_to(scope)?, context.workers);
    for Registered { name, kbid, replaces, .. } in skills {
        let namesakes = catalogue::namesakes(context, name)?;
        if stored_folder(&namesakes, scope)
            .is_some_and(|it| it.kbid != *kbid && Some(&it.kbid) != replaces.as_ref())
        {
            return Err(has_changed(name));
        }
    }
    // First, so that no reader and no crash finds them stored and unapproved.
    Approvals::of(context)?.add(scope, skills.iter().map(|skill| &skill.kbid))?;
    let mut bytes = 0;
    let is_full = |folder: &Folder| {
        bytes += folder.files.iter().map(|file| file.bytes.len() + 1024).sum::<usize>();
        (bytes > COMMIT_BYTES).then(|| bytes = 0).is_some()
    };
    for batch in folders.split_inclusive(is_full) {
        workers.call(|api, it| api.folders.call_register(it, writing.layer, batch, now()))?;
    }
    Ok(())
}

fn has_changed(name: &str) -> Error {
    Error::new(Code::Conflict, format!("{name} has changed since this was asked for"))
        .hint("reject the request, and make it again")
}

/// Drops a proposal.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reject {
    /// That of a [`Proposal`].
    pub id: String,
}

impl Operation for Reject {
    const METHOD: &str = "skill.reject";
    const EFFECT: Effect = Effect::WritesOnce;
    const NEEDS: Needs = Needs::Nothing;
    type Output = ();

    fn run(&self, context: &Context) -> Result<()> {
        pending::remove(context, &self.id)
    }
}

/// Records that a person has seen these versions of skills that are already there.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApproveVersions {
    /// The versions that were shown.
    pub kbids: Vec<String>,
}

impl Operation for ApproveVersions {
    const METHOD: &str = "skill.approve.versions";
    const EFFECT: Effect = Effect::Writes;
    type Output = ();

    fn run(&self, context: &Context) -> Result<()> {
        let mut skills = Vec::new();
        for kbid in &self.kbids {
            skills.extend(
                catalogue::namesakes(context, kbid)?.into_iter().filter(|it| it.kbid == *kbid),
            );
        }
        for of_scope in skills.chunk_by(|a, b| a.layer == b.layer) {
            Approvals::of(context)?
                .add(catalogue::scope(&of_scope[0]), of_scope.iter().map(|it| &it.kbid))?;
        }
        clients::keep_in_step(context);
        Ok(())
    }
}

/// Says whether every skill of the project counts as approved by this user, future ones too.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrustSkills {
    /// Every skill of the project counts as approved.
    pub trusted: bool,
}

impl Operation for TrustSkills {
    const METHOD: &str = "skill.trust";
    const EFFECT: Effect = Effect::Writes;
    type Output = ();

    fn run(&self, context: &Context) -> Result<()> {
        context.prefer(|it| it.trusted = self.trusted)?;
        clients::keep_in_step(context);
        Ok(())
    }
}

/// Carries a change of the skills over to the folders that agents read.
pub(super) fn publish(context: &Context) -> Result<()> {
    context.session.catch_up(context)?;
    if trees::exist(context) {
        trees::keep_only(context, &catalogue::visible(context, None)?);
    }
    clients::keep_in_step(context);
    Ok(())
}

pub(super) fn stored(context: &Context, target: &str, scope: Option<Scope>) -> Result<Entry> {
    let skill = catalogue::find(context, target, scope)?;
    catalogue::scope(&skill).require_writable()?;
    match catalogue::location(context, &skill) {
        Some(folder) => {
            Err(Error::invalid(format!("{} is followed in {}", skill.name, folder.display()))
                .hint("change that folder, or use `kbdb skill disable` or `kbdb unfollow`"))
        }
        None => Ok(skill),
    }
}

/// A skill that is already there, as agents would get it: what a clone says in a section need not be
/// what its `skill.yaml` says. One that is damaged shows only its name.
pub(super) fn shown(context: &Context, skill: &Entry) -> Result<ProposedSkill> {
    let is_whole = !skill.damaged && !skill.incomplete;
    let files = if is_whole { catalogue::files(context, skill, true)? } else { Vec::new() };
    let main = files.iter().find(|file| file.path == SKILL_MD);
    let ticket = if is_whole { ticket_of(context, skill)? } else { None };
    let (name, kbid, scope) = (skill.name.clone(), skill.kbid.clone(), catalogue::scope(skill));
    let source = ticket.map(|ticket| ticket.source.shown(context)).transpose()?;
    Ok(ProposedSkill {
        skill: Registered { name, kbid, scope, source, ..Registered::default() },
        text: main.map_or_default(|it| encoding_rs::UTF_8.decode(&it.bytes).0.into_owned()),
        files: files.iter().map(ListedFile::from).collect(),
        destination: context
            .shown(catalogue::location(context, skill).unwrap_or(context.paths(scope).records)),
        diff: String::new(),
    })
}
