//! Agents: a persona, and the skills that it uses. An `agent` is a kbid or a name.

use kbdb_runtime::wit::agents as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Operation, Removal, SectionType, Use, is_default, now};
use crate::{Result, Scope};

/// Stores an agent. An older one of the same name stays.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnAgent {
    /// In kebab-case.
    pub name: String,
    /// What it does, and when to use it.
    #[serde(default)]
    pub description: String,
    /// The instructions that come before its skills.
    pub persona: String,
    /// Names or kbids. The agent keeps the versions that answer to them now.
    #[serde(default)]
    pub skills: Vec<String>,
    /// The database that it goes into.
    #[serde(default)]
    pub scope: Scope,
}

/// A persona with the skills that it uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Agent {
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it answers to.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// The instructions that come before its skills.
    pub persona: String,
    /// In the order of its prompt.
    pub skills: Vec<AgentSkill>,
}

/// One of an agent's skills.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentSkill {
    /// The skill's id.
    pub kbid: String,
    /// Nothing if the skill was deleted.
    pub name: Option<String>,
    /// The skill was deleted.
    pub dangling: bool,
}

impl Operation for LearnAgent {
    const METHOD: &str = "agent.learn";
    const EFFECT: Effect = Effect::Writes;
    type Output = Agent;

    fn run(&self, context: &Context) -> Result<Agent> {
        let Self { name, description, persona, skills, scope } = self.clone();
        let writing = context.write_to(scope)?;
        let agent = wit::Agent { name, description, persona, skills };
        Ok(context
            .workers
            .call(|api, it| api.agents.call_learn(it, writing.layer, &agent, now()))?
            .into())
    }
}

/// Lists all agents by name. Of those that share a name, the one that answers to it comes first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListAgents {}

/// An agent without its persona.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentSummary {
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it answers to.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// How many skills it uses.
    pub skill_count: u32,
    /// Its file cannot be parsed, so getting it fails.
    #[serde(default, skip_serializing_if = "is_default")]
    pub damaged: bool,
}

impl Operation for ListAgents {
    const METHOD: &str = "agent.list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Vec<AgentSummary>;

    fn run(&self, context: &Context) -> Result<Vec<AgentSummary>> {
        let all = context.workers.call(|api, store| api.agents.call_all(store))?;
        let summary =
            |wit::AgentSummary { kbid, name, description, skill_count, damaged, .. }| {
                AgentSummary { kbid, name, description, skill_count, damaged }
            };
        Ok(all.into_iter().map(summary).collect())
    }
}

/// Reads an agent's whole definition.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetAgent {
    /// A name or a kbid.
    pub agent: String,
}

impl Operation for GetAgent {
    const METHOD: &str = "agent.get";
    const EFFECT: Effect = Effect::Reads;
    type Output = Agent;

    fn run(&self, context: &Context) -> Result<Agent> {
        Ok(context.workers.call(|api, store| api.agents.call_get(store, &self.agent))?.into())
    }

    fn uses(&self, agent: &Agent) -> Vec<Use> {
        vec![Use::of(SectionType::Agent, &agent.name)]
    }
}

/// Deletes an agent, and none of its skills. It takes no name, since names can repeat.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteAgent {
    /// The version to delete.
    pub kbid: String,
}

impl Operation for DeleteAgent {
    const METHOD: &str = "agent.delete";
    const EFFECT: Effect = Effect::Writes;
    type Output = Removal;

    fn run(&self, context: &Context) -> Result<Removal> {
        let delete = |scope| {
            let writing = context.write_to(scope)?;
            context
                .workers
                .call(|api, store| api.agents.call_delete(store, writing.layer, &self.kbid))
        };
        Ok(Removal {
            kbid: self.kbid.clone(),
            removed: (!context.is_guest() && delete(Scope::Mine)?) || delete(Scope::Shared)?,
        })
    }
}

impl From<wit::StoredAgent> for Agent {
    fn from(wit::StoredAgent { kbid, agent, skill_names }: wit::StoredAgent) -> Self {
        let wit::Agent { name, description, persona, skills } = agent;
        let skills = skills.into_iter().zip(skill_names);
        let skills = skills.map(|(kbid, name)| AgentSkill { kbid, dangling: name.is_none(), name });
        Self { kbid, name, description, persona, skills: skills.collect() }
    }
}
