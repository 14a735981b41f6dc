//! Templates, and reading any skill.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use kbdb_runtime::wit::skills as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::consent::{publish, stored};
use super::{Argument, ListedFile, Metadata, Source, Ticket};
use crate::operations::shapes::timestamp;
use crate::operations::{
    Context, Effect, Operation, Removal, SectionType, Use, convert, is_default, now,
};
use crate::skills::approvals::Approvals;
use crate::skills::remotes::Remotes;
use crate::skills::{catalogue, trees};
use crate::{Code, Error, Result, Scope};

/// Stores a prompt template. An older skill of the same name stays.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnSkill {
    /// In kebab-case.
    pub name: String,
    /// What it does, and when to use it.
    #[serde(default)]
    pub description: String,
    /// If empty, the body's placeholders are the arguments.
    #[serde(default)]
    pub arguments: Vec<Argument>,
    /// The instructions, with `{{placeholders}}`.
    pub body: String,
    /// The database that it goes into.
    #[serde(default)]
    pub scope: Scope,
}

/// A template that was stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LearnedSkill {
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it answers to.
    pub name: String,
    /// The body's placeholders.
    pub arguments: Vec<String>,
}

impl LearnSkill {
    pub(crate) fn run_at(&self, context: &Context, time: i64) -> Result<LearnedSkill> {
        let Self { name, description, arguments, body, scope } = self.clone();
        let writing = context.write_skills_to(scope)?;
        let skill = wit::Skill { name, description, arguments: convert(arguments), body };
        let wit::LearnedSkill { kbid, placeholders } = context
            .workers
            .call(|api, store| api.skills.call_learn(store, writing.layer, &skill, time))?;
        Ok(LearnedSkill { kbid, name: skill.name, arguments: placeholders })
    }
}

impl Operation for LearnSkill {
    const METHOD: &str = "skill.learn";
    const EFFECT: Effect = Effect::Writes;
    type Output = LearnedSkill;

    fn run(&self, context: &Context) -> Result<LearnedSkill> {
        // A template would take the name from a skill that a person approved.
        let is_hidden = |it: &catalogue::Entry| it.is_folder && catalogue::scope(it) >= self.scope;
        if catalogue::namesakes(context, &self.name)?.iter().any(is_hidden) {
            return Err(Error::new(Code::Conflict, format!("{} is a folder skill", self.name))
                .hint("choose another name, or change its folder and register that"));
        }
        self.run_at(context, now())
    }
}

/// Lists all skills by name. Of those that share a name, the one that answers to it comes first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ListSkills {
    /// Give each skill's arguments, and not only their number.
    pub with_arguments: bool,
    /// Only those of this scope.
    pub scope: Option<Scope>,
}

/// A skill without its instructions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SkillSummary {
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it answers to.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// How many arguments it has.
    pub argument_count: usize,
    /// The declared arguments, then the other placeholders.
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Vec<Argument>,
    /// The database that holds it.
    pub scope: Scope,
    /// Where it was fetched or adopted from, or the folder in which it is followed.
    pub source: Option<String>,
    /// Whether it can be served.
    pub health: Health,
    /// It is a folder, and no template.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: bool,
    /// It is served from its folder, and is not stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub followed: bool,
    /// Another skill answers to its name, which is in this scope.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shadowed_by: Option<Scope>,
    /// This user has switched its name off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: bool,
    /// It is a folder in a version that this user has not approved, as one that came by `git pull`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unapproved: bool,
}

impl SkillSummary {
    /// Whether agents are given it unasked, if it answers to its name.
    pub fn is_offered(&self) -> bool {
        !self.disabled && !self.unapproved && self.health != Health::Damaged
    }
}

/// Whether a skill can be served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// It is whole.
    Ok,
    /// One of its files is missing or damaged. Its instructions can still be read.
    Incomplete,
    /// Its section cannot be parsed, so getting it fails.
    Damaged,
}

impl Operation for ListSkills {
    const METHOD: &str = "skill.list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Vec<SkillSummary>;

    fn run(&self, context: &Context) -> Result<Vec<SkillSummary>> {
        let disabled = &context.preferences()?.disabled;
        let (approvals, remotes) =
            (Approvals::of_all(context)?, Remotes::read(context.environment)?);
        let mut summaries: Vec<SkillSummary> = Vec::new();
        for skill in catalogue::all(context)? {
            let before = summaries.last().filter(|before| before.name == skill.name);
            summaries.push(SkillSummary {
                scope: catalogue::scope(&skill),
                followed: catalogue::is_followed(&skill),
                shadowed_by: before.map(|before| before.shadowed_by.unwrap_or(before.scope)),
                disabled: disabled.contains(&skill.name),
                unapproved: approvals.withhold(&skill),
                health: match (skill.damaged, skill.incomplete) {
                    (true, _) => Health::Damaged,
                    (_, true) => Health::Incomplete,
                    _ => Health::Ok,
                },
                folder: skill.is_folder,
                source: skill.source.map(|source| remotes.shown(source)),
                kbid: skill.kbid,
                name: skill.name,
                description: skill.description,
                argument_count: skill.arguments.len(),
                arguments: if self.with_arguments { convert(skill.arguments) } else { Vec::new() },
            });
        }
        summaries.retain(|skill| self.scope.is_none_or(|scope| scope == skill.scope));
        Ok(summaries)
    }
}

/// Reads a skill's whole definition.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSkill {
    /// A name or a kbid.
    pub skill: String,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
}

/// A skill's whole definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skill {
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it answers to.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// Its placeholders.
    pub arguments: Vec<Argument>,
    /// Its instructions, with nothing filled in.
    pub body: String,
    /// What it says of itself.
    #[serde(flatten)]
    pub metadata: Metadata,
    /// A template has none.
    #[serde(flatten)]
    pub folder: Option<FolderDetails>,
}

/// What only a folder skill has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FolderDetails {
    /// The database that holds it.
    pub scope: Scope,
    /// When this version was stored.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub created_at: Timestamp,
    /// Its files, in order of path.
    pub files: Vec<ListedFile>,
    /// Where it was fetched or adopted from.
    pub source: Option<Source>,
    /// Its `SKILL.md` on disk, unless the skill is hidden, disabled, unapproved or incomplete.
    pub path: Option<PathBuf>,
    /// This user has not approved this version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unapproved: bool,
}

impl Operation for GetSkill {
    const METHOD: &str = "skill.get";
    const EFFECT: Effect = Effect::Reads;
    type Output = Skill;

    fn run(&self, context: &Context) -> Result<Skill> {
        let skill = catalogue::find(context, &self.skill, self.scope)?;
        let ((kbid, wit::Skill { name, description, arguments, body }), details) =
            context.workers.turn(|turn| {
                let definition = turn.call(|api, store| api.skills.call_get(store, &skill.kbid))?;
                Ok((
                    definition,
                    turn.call(|api, store| api.folders.call_describe(store, &skill.kbid))?,
                ))
            })?;
        let folder = || -> Result<_> {
            let answering = catalogue::find(context, &name, None)?;
            let unapproved = Approvals::of(context)?.withhold(&skill);
            let is_visible = (answering.layer, &answering.kbid) == (skill.layer, &kbid)
                && !context.preferences()?.disabled.contains(&name)
                && !unapproved
                && !context.is_guest();
            Ok(FolderDetails {
                unapproved,
                scope: catalogue::scope(&skill),
                created_at: timestamp(skill.created_at),
                files: convert(details.files),
                source: details
                    .provenance
                    .map(|it| Ticket::from(it).source.shown(context))
                    .transpose()?,
                path: match is_visible.then(|| trees::skill_md(context, &skill)).transpose() {
                    Err(error) if error.code == Code::Damaged => None,
                    path => path?,
                },
            })
        };
        let folder = skill.is_folder.then(folder).transpose()?;
        let metadata = Metadata::new(details.metadata, details.dependencies, skill.is_folder);
        Ok(Skill { kbid, name, description, arguments: convert(arguments), body, metadata, folder })
    }

    fn uses(&self, skill: &Skill) -> Vec<Use> {
        vec![Use::of(SectionType::Skill, &skill.name)]
    }
}

/// Fills in a skill's placeholders, in one pass. One without a value stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderSkill {
    /// A name or a kbid.
    pub skill: String,
    /// The value of each placeholder, by its name.
    #[serde(default)]
    pub arguments: BTreeMap<String, String>,
}

/// Instructions with their placeholders filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rendered {
    /// Ready for a model.
    pub text: String,
}

impl Operation for RenderSkill {
    const METHOD: &str = "skill.render";
    const EFFECT: Effect = Effect::Reads;
    type Output = Rendered;

    fn run(&self, context: &Context) -> Result<Rendered> {
        let values = Vec::from_iter(self.arguments.clone());
        let text =
            context.workers.call(|api, it| api.skills.call_render(it, &self.skill, &values))?;
        Ok(Rendered { text })
    }

    fn uses(&self, _: &Rendered) -> Vec<Use> {
        vec![Use::of(SectionType::Skill, &self.skill)]
    }
}

/// Deletes a template. It takes no name, since names can repeat. For a folder skill it fails with
/// [`Code::ApprovalRequired`], and [`ProposeDeletion`](super::ProposeDeletion) is the way.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteSkill {
    /// The version to delete.
    pub kbid: String,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
}

impl Operation for DeleteSkill {
    const METHOD: &str = "skill.delete";
    const EFFECT: Effect = Effect::Writes;
    type Output = Removal;

    fn run(&self, context: &Context) -> Result<Removal> {
        let found = match stored(context, &self.kbid, self.scope) {
            Err(error) if error.code == Code::NotFound => None,
            found => Some(found?),
        };
        if let Some(skill) = found.as_ref().filter(|skill| skill.is_folder) {
            let message =
                format!("{} is a folder skill, so deleting it needs approval", skill.name);
            return Err(Error::new(Code::ApprovalRequired, message));
        }
        let scope = found.as_ref().map(catalogue::scope).or(self.scope).unwrap_or_default();
        let writing = context.write_to(scope)?;
        let removed = context
            .workers
            .call(|api, it| api.skills.call_delete(it, writing.layer, &self.kbid))?;
        publish(context).map(|()| Removal { kbid: self.kbid.clone(), removed })
    }
}
