//! Who wrote each skill, when, and where it came from.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Source, Ticket};
use crate::operations::shapes::timestamp;
use crate::operations::{Context, Effect, Operation};
use crate::skills::catalogue::{self, Entry};
use crate::{Result, Scope};

/// Lists the skills that can be read, in the order of [`ListSkills`](super::ListSkills). It counts as
/// no use of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SurveySkills {
    /// Only those with this name or kbid.
    pub skill: Option<String>,
    /// Only those of this scope.
    pub scope: Option<Scope>,
    /// Only those that were fetched or adopted.
    pub sourced: bool,
}

/// A skill's author, age and source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Surveyed {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// The database that holds it.
    pub scope: Scope,
    /// What it does, and when to use it.
    pub description: String,
    /// As the skill names them.
    pub author: Option<String>,
    /// When this version was stored.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub updated_at: Timestamp,
    /// As the database names it, which may be a stranger's word.
    pub source: Option<Source>,
}

impl Operation for SurveySkills {
    const METHOD: &str = "skill.survey";
    const EFFECT: Effect = Effect::Reads;
    type Output = Vec<Surveyed>;

    fn run(&self, context: &Context) -> Result<Vec<Surveyed>> {
        let mut skills = match &self.skill {
            Some(skill) => catalogue::namesakes(context, skill)?,
            None => catalogue::all(context)?,
        };
        skills.retain(|it| !it.damaged && self.scope.is_none_or(|its| its == catalogue::scope(it)));
        skills.retain(|it| !self.sourced || (it.source.is_some() && !catalogue::is_followed(it)));
        let survey = |skill: Entry| {
            let details =
                context.workers.call(|api, it| api.folders.call_describe(it, &skill.kbid))?;
            Ok(Surveyed {
                scope: catalogue::scope(&skill),
                author: details.metadata.author,
                updated_at: timestamp(skill.created_at),
                source: details.provenance.map(|it| Ticket::from(it).source),
                name: skill.name,
                kbid: skill.kbid,
                description: skill.description,
            })
        };
        skills.into_iter().map(survey).collect()
    }
}
