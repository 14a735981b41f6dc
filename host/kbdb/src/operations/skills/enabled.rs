//! Which skills one user's agents are offered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::consent::publish;
use crate::operations::{Context, Effect, Operation};
use crate::skills::approvals::Approvals;
use crate::skills::catalogue;
use crate::{Code, Error, Result};

/// Switches a name on or off for this user in this project. A disabled skill is in no search, route,
/// index, list of prompts or client's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EnableSkill {
    /// The skill's name. A kbid stands for its name.
    pub name: String,
    /// False switches it off.
    pub enabled: bool,
}

impl Operation for EnableSkill {
    const METHOD: &str = "skill.enable";
    const EFFECT: Effect = Effect::Writes;
    type Output = Self;

    fn run(&self, context: &Context) -> Result<Self> {
        let name = match context.preferences()?.disabled.contains(&self.name) {
            true => self.name.clone(),
            false => catalogue::find(context, &self.name, None)?.name,
        };
        context.prefer(|it| match self.enabled {
            true => _ = it.disabled.remove(&name),
            false => _ = it.disabled.insert(name.clone()),
        })?;
        publish(context).map(|()| Self { name, enabled: self.enabled })
    }
}

/// Fails for a skill that this user has disabled. A person may still read one, so a front that serves
/// agents asks this first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequireEnabled {
    /// A name or a kbid.
    pub skill: String,
}

impl Operation for RequireEnabled {
    const METHOD: &str = "skill.require.enabled";
    const EFFECT: Effect = Effect::Reads;
    type Output = ();

    fn run(&self, context: &Context) -> Result<()> {
        let namesakes = catalogue::namesakes(context, &self.skill)?;
        namesakes.iter().try_for_each(|skill| require_enabled(context, skill))
    }
}

/// Fails for a skill that is disabled, and for a folder skill that this user has not approved. A front
/// asks this before it hands a skill to a client as instructions, or as files to install.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequireOffered {
    /// A name or a kbid.
    pub skill: String,
}

impl RequireOffered {
    pub(super) fn find(self, context: &Context, approvals: &Approvals) -> Result<catalogue::Entry> {
        let skill = catalogue::find(context, &self.skill, None)?;
        require_enabled(context, &skill)?;
        if !approvals.withhold(&skill) {
            return Ok(skill);
        }
        let message = format!("the user has not approved this version of {}", skill.name);
        Err(Error::new(Code::ApprovalRequired, message)
            .hint("ask the user to review it with `kbdb skill approve`"))
    }
}

impl Operation for RequireOffered {
    const METHOD: &str = "skill.require.offered";
    const EFFECT: Effect = Effect::Reads;
    type Output = ();

    fn run(&self, context: &Context) -> Result<()> {
        self.clone().find(context, &Approvals::of(context)?).map(drop)
    }
}

fn require_enabled(context: &Context, skill: &catalogue::Entry) -> Result<()> {
    if !context.preferences()?.disabled.contains(&skill.name) {
        return Ok(());
    }
    Err(Error::new(Code::NotFound, format!("the user has disabled {}", skill.name))
        .hint("go on without it"))
}
