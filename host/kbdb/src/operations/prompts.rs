//! Skills and agents as one list of prompts. An agent's prompt is `agent:NAME`.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AgentSkill, Argument, Context, Effect, GetAgent, ListAgents, ListSkills, Operation,
    RenderSkill, Rendered, RequireOffered, SectionType, Use,
};
use crate::{Code, Result};

const AGENT: &str = "agent:";

/// Lists what answers to each name, sorted by name. It leaves out what is damaged, disabled or unapproved.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListPrompts {}

/// A skill or an agent, as a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PromptSummary {
    /// What it answers to.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// An agent has those of its skills.
    pub arguments: Vec<Argument>,
}

impl Operation for ListPrompts {
    const METHOD: &str = "prompt.list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Vec<PromptSummary>;

    fn run(&self, context: &Context) -> Result<Vec<PromptSummary>> {
        let mut skills = ListSkills { with_arguments: true, scope: None }.run(context)?;
        let mut agents = ListAgents::default().run(context)?;
        agents.dedup_by(|later, first| later.name == first.name);
        let by_kbid: HashMap<_, _> = skills
            .iter()
            .filter(|it| it.is_offered())
            .map(|it| (&it.kbid, &it.arguments))
            .collect();
        let mut prompts = Vec::new();
        for agent in agents {
            let Some(stored) = if_usable(GetAgent { agent: agent.kbid }.run(context))? else {
                continue;
            };
            let mut arguments: Vec<Argument> = Vec::new();
            let of_skills = stored.skills.iter().filter_map(|skill| by_kbid.get(&skill.kbid));
            for argument in of_skills.copied().flatten() {
                match arguments.iter_mut().find(|earlier| earlier.name == argument.name) {
                    Some(earlier) => earlier.required = earlier.required.max(argument.required),
                    None => arguments.push(argument.clone()),
                }
            }
            let name = format!("{AGENT}{}", agent.name);
            prompts.push(PromptSummary { name, description: agent.description, arguments });
        }
        skills.dedup_by(|later, first| later.name == first.name);
        prompts.extend(skills.into_iter().filter(|it| it.is_offered()).map(|it| PromptSummary {
            name: it.name,
            description: it.description,
            arguments: it.arguments,
        }));
        prompts.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(prompts)
    }
}

/// Renders a skill, or an agent's persona followed by each of its skills.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenderPrompt {
    /// That of a skill, or `agent:NAME`.
    pub name: String,
    /// The value of each placeholder, by its name.
    #[serde(default)]
    pub arguments: BTreeMap<String, String>,
}

impl Operation for RenderPrompt {
    const METHOD: &str = "prompt.render";
    const EFFECT: Effect = Effect::Reads;
    type Output = Rendered;

    fn run(&self, context: &Context) -> Result<Rendered> {
        let render = |skill: &str| {
            RequireOffered { skill: skill.to_owned() }.run(context)?;
            RenderSkill { skill: skill.to_owned(), arguments: self.arguments.clone() }.run(context)
        };
        let Some(agent) = self.name.strip_prefix(AGENT) else { return render(&self.name) };
        let agent = GetAgent { agent: agent.to_owned() }.run(context)?;
        let mut text = agent.persona;
        for AgentSkill { kbid, name, .. } in &agent.skills {
            let rendered = if_usable(render(kbid))?.map(|it| it.text);
            let body = rendered
                .as_deref()
                .unwrap_or("This skill was deleted, or is damaged, disabled or not approved.");
            let name = name.as_ref().unwrap_or(kbid);
            text = format!("{}\n\n## Skill: {name}\n\n{body}", text.trim_end());
        }
        Ok(Rendered { text })
    }

    fn uses(&self, _: &Rendered) -> Vec<Use> {
        vec![match self.name.strip_prefix(AGENT) {
            Some(agent) => Use::of(SectionType::Agent, agent),
            None => Use::of(SectionType::Skill, &self.name),
        }]
    }
}

/// Nothing for a definition that is damaged, gone or not offered.
fn if_usable<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error)
            if matches!(error.code, Code::Damaged | Code::NotFound | Code::ApprovalRequired) =>
        {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}
