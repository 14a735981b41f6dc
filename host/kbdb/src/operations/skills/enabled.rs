//! Switching skills off for one user's agents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::consent::publish;
use crate::operations::{Context, Effect, Operation};
use crate::skills::catalogue;
use crate::{Code, Error, Result};

/// Switches a name on or off for this user in this project. A disabled skill is in no search, route,
/// index, list of prompts or client's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EnableSkill {
    pub name: String,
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
    pub skill: String,
}

impl Operation for RequireEnabled {
    const METHOD: &str = "skill.require.enabled";
    const EFFECT: Effect = Effect::Reads;
    type Output = ();

    fn run(&self, context: &Context) -> Result<()> {
        let disabled = context.preferences()?.disabled;
        let namesakes = catalogue::namesakes(context, &self.skill)?;
        namesakes.iter().find(|skill| disabled.contains(&skill.name)).map_or(Ok(()), |skill| {
            Err(Error::new(Code::NotFound, format!("the user has disabled {}", skill.name))
                .hint("go on without it"))
        })
    }
}
