//! Comparing a skill with what its source holds now.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::consent::stored;
use super::register::{Draft, ticket_of};
use super::{Proposal, Source, Ticket};
use crate::operations::{Context, Effect, Operation, is_default};
use crate::skills::pending::Pending;
use crate::skills::{catalogue, digests, merge};
use crate::{Error, Result, Scope};

/// Proposes to bring in what changed at a skill's source. What was changed only here stays.
/// [`update`](crate::sharing::update) fetches the source, and then runs this.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProposeUpdate {
    /// A name or a kbid.
    pub skill: String,
    /// The database that holds it.
    pub scope: Scope,
    /// An absolute path: the skill's folder as its source has it now.
    pub upstream: PathBuf,
    /// Which version of the source that is.
    pub commit: Option<String>,
    /// An absolute path: the folder as its source had it before, to merge lines against.
    pub earlier: Option<PathBuf>,
    /// If absent, a conflict changes nothing.
    pub resolution: Option<Resolution>,
    /// Only compare.
    #[serde(default)]
    pub check: bool,
}

/// What becomes of what was changed both here and at the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Resolution {
    /// The change that was made here stays.
    KeepLocal,
    /// The source's change takes its place.
    TakeUpstream,
}

/// How a skill stands to its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UpdateStatus {
    /// The source has not changed.
    #[default]
    Current,
    /// The source has changed, and the skill has not yet.
    Available,
    /// Nothing was changed.
    Conflict,
    /// It was approved and replaced.
    Updated,
    /// The report's `error` says why.
    Failed,
}

/// What the update of one skill did, or would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SkillUpdate {
    /// What it answers to.
    pub name: String,
    /// The database that holds it.
    pub scope: Scope,
    /// How far it came.
    pub status: UpdateStatus,
    /// From the skill as it is to the skill as it would be.
    #[serde(skip_serializing_if = "is_default")]
    pub diff: String,
    /// The files that were changed here, and stay so.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Vec<String>,
    /// The files that hold the changes of both sides.
    #[serde(skip_serializing_if = "is_default")]
    pub merged: Vec<String>,
    /// The files in which both sides changed the same thing.
    #[serde(skip_serializing_if = "is_default")]
    pub conflicts: Vec<String>,
    /// Why it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<Error>,
    /// The new version, which waits for approval.
    #[serde(skip_serializing_if = "is_default")]
    pub proposal: Option<Proposal>,
}

impl Operation for ProposeUpdate {
    const METHOD: &str = "skill.propose.update";
    const EFFECT: Effect = Effect::Writes;
    type Output = SkillUpdate;

    fn run(&self, context: &Context) -> Result<SkillUpdate> {
        let skill = stored(context, &self.skill, Some(self.scope))?;
        let old = ticket_of(context, &skill)?;
        let old = old.ok_or_else(|| Error::invalid(format!("{} has no source", skill.name)))?;
        let mut upstream = Draft::read(&self.upstream, true).map_err(Error::invalid)?;
        upstream.folder_name.clone_from(&skill.name);
        // It keeps its name here, whatever the source calls it now.
        if old.source.renamed || upstream.name(context)? != skill.name {
            upstream = upstream.renamed(context, &skill.name)?;
        }
        let report =
            SkillUpdate { name: skill.name.clone(), scope: self.scope, ..SkillUpdate::default() };
        let base = digests(&upstream.files);
        if base == old.files {
            return Ok(report);
        }
        let here = catalogue::files(context, &skill, false)?;
        let mut originals = old.original_files();
        if let Some(earlier) = self.earlier.as_ref().and_then(|it| Draft::read(it, true).ok()) {
            originals.extend(earlier.files.iter().cloned());
            originals
                .extend(earlier.renamed(context, &skill.name).into_iter().flat_map(|it| it.files));
        }
        let merge::Merged { files, kept, merged, conflicts } =
            merge::merge((&old.files, &originals), &here, &upstream.files, self.resolution);
        let is_open = !conflicts.is_empty() && self.resolution.is_none();
        let status = if is_open { UpdateStatus::Conflict } else { UpdateStatus::Available };
        let report = SkillUpdate {
            status,
            diff: merge::diff(&here, &files),
            kept,
            merged,
            conflicts,
            ..report
        };
        if is_open || self.check {
            return Ok(report);
        }
        let source = Source { commit: self.commit.clone(), ..old.source };
        let mut ticket = Ticket { source, files: base, ..Ticket::default() };
        ticket.keep_originals(&upstream.files, &files);
        let (proposed, draft) = Draft { files, ticket: Some(ticket), is_merged: true, ..upstream }
            .propose(context, self.scope)?;
        let mut pending = Pending::default();
        pending.add(proposed, draft);
        Ok(SkillUpdate { proposal: Some(pending.save(context)?), ..report })
    }
}
