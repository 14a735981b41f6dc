//! Skills as a person looks through them. Nothing here counts as a use.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::consent::{requests, shown, unreviewed};
use super::writing::main_file;
use super::{
    GetSkill, Health, ListSkills, Proposal, ProposedSkill, RenderSkill, Skill, SkillSummary,
    Source, Ticket, Trigger,
};
use crate::operations::browse::page;
use crate::operations::shapes::timestamp;
use crate::operations::{Context, Effect, Operation, Order, SectionType, UseCount};
use crate::skills::{catalogue, pending};
use crate::usage::Tallies;
use crate::{Code, Error, Result};

/// Lists a page of skills. Of those that share a name and a scope, it has the one that answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrowseSkills {
    /// Only those that came from a Commons or a repository, or only the others.
    pub adopted: Option<bool>,
    /// Which come first.
    pub order: Order,
    /// How many come before the page.
    pub offset: u32,
    /// 24 by default, and at most 200.
    pub limit: Option<u32>,
}

/// One page of skills.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkillShelf {
    /// How many there are, whatever the filter.
    pub all: u32,
    /// How many there are, on all pages.
    pub total: u32,
    /// How many requests wait for approval.
    pub waiting: u32,
    /// Those on the page.
    pub items: Vec<ShelvedSkill>,
}

/// A skill in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShelvedSkill {
    /// What it is.
    #[serde(flatten)]
    pub summary: SkillSummary,
    /// When this version was stored.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub created_at: Timestamp,
    /// How much it was used.
    pub usage: UseCount,
    /// A template has none.
    pub trigger: Option<Trigger>,
    /// How many steps it has.
    pub steps: u32,
    /// As the database names it, which may be a stranger's word.
    pub provenance: Option<Source>,
}

impl Operation for BrowseSkills {
    const METHOD: &str = "skill.browse";
    const EFFECT: Effect = Effect::Reads;
    type Output = SkillShelf;

    fn run(&self, context: &Context) -> Result<SkillShelf> {
        let mut skills = undescribed(context)?;
        skills.dedup_by_key(|it| (it.summary.name.clone(), it.summary.scope));
        let all = skills.len() as u32;
        let is_adopted = |it: &SkillSummary| it.source.is_some() && !it.followed;
        skills.retain(|it| self.adopted.is_none_or(|wanted| wanted == is_adopted(&it.summary)));
        skills.sort_by_key(|it| Reverse(it.created_at));
        self.order.sort(&mut skills, |it| &it.summary.name, |it| it.usage);
        let total = skills.len() as u32;
        let items = page(skills, self.offset, self.limit).map(|it| it.described(context));
        let waiting = pending::ids(context).len() as u32;
        Ok(SkillShelf { all, total, waiting, items: items.collect::<Result<_>>()? })
    }
}

/// In the order of [`ListSkills`], without what takes reading a skill.
fn undescribed(context: &Context) -> Result<Vec<ShelvedSkill>> {
    let tallies = Tallies::read(context)?;
    let times = catalogue::all(context)?.into_iter().map(|it| (it.kbid, it.created_at));
    let times: HashMap<_, _> = times.collect();
    let shelve = |summary: SkillSummary| {
        let name = summary.shadowed_by.is_none().then_some(&summary.name);
        ShelvedSkill {
            created_at: timestamp(times.get(&summary.kbid).copied().unwrap_or_default()),
            usage: UseCount::of(
                &tallies,
                SectionType::Skill,
                name.into_iter().chain([&summary.kbid]),
            ),
            trigger: None,
            steps: 0,
            provenance: None,
            summary,
        }
    };
    let list = ListSkills { with_arguments: true, ..ListSkills::default() };
    Ok(list.run(context)?.into_iter().map(shelve).collect())
}

impl ShelvedSkill {
    fn described(self, context: &Context) -> Result<Self> {
        let SkillSummary { kbid, health, folder, .. } = &self.summary;
        if *health == Health::Damaged {
            return Ok(self);
        }
        let details = context.workers.call(|api, it| api.folders.call_describe(it, kbid))?;
        Ok(Self {
            trigger: folder.then_some(details.metadata.trigger.into()),
            steps: details.metadata.steps.len() as u32,
            provenance: details.provenance.map(|it| Ticket::from(it).source),
            ..self
        })
    }
}

/// Reads a skill, with how it is used and what it says for some arguments.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InspectSkill {
    /// A name or a kbid.
    pub skill: String,
    /// The value of each placeholder, by its name.
    #[serde(default)]
    pub arguments: BTreeMap<String, String>,
}

/// A skill with all that a page shows of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InspectedSkill {
    /// As a list shows it.
    pub card: ShelvedSkill,
    /// Its whole definition.
    pub skill: Skill,
    /// Its whole `SKILL.md` or `skill.yaml`. Nothing if a file is missing.
    pub text: Option<String>,
    /// Its instructions with the arguments filled in.
    pub rendered: String,
}

impl Operation for InspectSkill {
    const METHOD: &str = "skill.inspect";
    const EFFECT: Effect = Effect::Reads;
    type Output = InspectedSkill;

    fn run(&self, context: &Context) -> Result<InspectedSkill> {
        let entry = catalogue::find(context, &self.skill, None)?;
        let card = undescribed(context)?.into_iter().find(|it| it.summary.kbid == entry.kbid);
        let card = card.ok_or_else(|| Error::new(Code::NotFound, "it was deleted just now"))?;
        let mut skill = GetSkill { skill: entry.kbid.clone(), scope: None }.run(context)?;
        skill.folder.iter_mut().for_each(|folder| folder.path = None);
        let files = (!entry.incomplete).then(|| catalogue::files(context, &entry, false));
        let mut files = files.transpose()?.unwrap_or_default();
        let text = main_file(&mut files).map(|it| encoding_rs::UTF_8.decode(&it.bytes).0.into());
        let render = RenderSkill { skill: entry.kbid, arguments: self.arguments.clone() };
        let rendered = render.run(context)?.text;
        Ok(InspectedSkill { card: card.described(context)?, skill, text, rendered })
    }
}

/// Lists what waits for a person. Unlike [`ListPending`](super::ListPending), it reads the files of at
/// most one skill.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrowsePending {
    /// The kbid of an unapproved skill to give whole.
    pub open: Option<String>,
}

/// What waits for a person, as a page shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Queue {
    /// Oldest first.
    pub requests: Vec<Proposal>,
    /// Skills in a version that this user has not approved.
    pub unapproved: Vec<Unapproved>,
    /// The skill that was asked for, in full.
    pub opened: Option<ProposedSkill>,
}

/// A version of a skill that this user has not approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unapproved {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it does, and when to use it.
    pub description: String,
}

impl Operation for BrowsePending {
    const METHOD: &str = "skill.pending.browse";
    const EFFECT: Effect = Effect::Reads;
    type Output = Queue;

    fn run(&self, context: &Context) -> Result<Queue> {
        let skills = unreviewed(context)?;
        let opened = skills.iter().find(|it| Some(&it.kbid) == self.open.as_ref());
        let opened = opened.map(|skill| shown(context, skill)).transpose()?;
        let brief = |catalogue::Entry { name, kbid, description, .. }| Unapproved {
            name,
            kbid,
            description,
        };
        let unapproved = skills.into_iter().map(brief).collect();
        Ok(Queue { requests: requests(context), unapproved, opened })
    }
}
