//! Choosing skills for a task.

use kbdb_runtime::wit::routing as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Mode, Operation, convert, is_default};
use crate::{Error, Result, Scope};

/// Ranks the skills that suit a task, or declines it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RouteSkill {
    /// Plain text, without query syntax.
    pub task: String,
    /// The most skills to give.
    #[serde(default = "RouteSkill::default_limit")]
    pub limit: u32,
    /// The names of skills to leave out, besides the disabled ones.
    #[serde(default)]
    pub except: Vec<String>,
    /// By default it is hybrid if a model is active.
    #[serde(default)]
    pub mode: Option<Mode>,
}

/// The skills that suit a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Routed {
    /// False if no skill fits. There are then no results.
    pub accepted: bool,
    /// How the skills were found. Left out if lexical.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mode: Mode,
    /// Only while it is below 1: the share of the skills that can be found by meaning.
    #[serde(default, skip_serializing_if = "is_default")]
    pub embedded: Option<f32>,
    /// Best first.
    pub results: Vec<Suggestion>,
}

/// A skill that suits a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Suggestion {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// The database that holds it.
    pub scope: Scope,
    /// What it does, and when to use it.
    pub description: String,
    /// Between 0 and 1. A longer task scores lower, so it compares the skills of one answer only.
    pub score: f32,
    /// Why it fits, for people.
    pub reasons: Vec<String>,
}

impl RouteSkill {
    /// With the default limit, and nothing narrowed.
    pub fn new(task: impl Into<String>) -> Self {
        Self { task: task.into(), limit: Self::default_limit(), except: Vec::new(), mode: None }
    }

    /// The limit of a request that gives none.
    pub fn default_limit() -> u32 {
        10
    }
}

impl Operation for RouteSkill {
    const METHOD: &str = "skill.route";
    const EFFECT: Effect = Effect::Reads;
    type Output = Routed;

    fn run(&self, context: &Context) -> Result<Routed> {
        let Self { task, limit, except, mode } = self;
        if task.trim().is_empty() {
            return Err(Error::invalid("the task is empty")
                .hint("say what is to be done; `kbdb skill list` shows all skills"));
        }
        let except = &Vec::from_iter(context.preferences()?.disabled.iter().chain(except).cloned());
        let model = Mode::model(*mode, context)?;
        let sense = model.as_ref().map(|model| Mode::sense(*mode, model, task)).transpose()?;
        let (suggestions, mode, embedded) = match (&model, sense.flatten()) {
            (Some(model), Some(sense)) => {
                let (suggestions, coverage) = model.call(context, |api, it| {
                    api.meaning.call_route(it, task, &sense, except, *limit)
                })?;
                (suggestions, Mode::Hybrid, context.meaning.note(coverage))
            }
            _ => {
                let suggestions = context
                    .workers
                    .call(|api, it| api.routing.call_route(it, task, except, *limit))?;
                (suggestions, Mode::Lexical, model.is_some().then_some(0.0))
            }
        };
        Ok(Routed {
            accepted: !suggestions.is_empty(),
            mode,
            embedded,
            results: convert(suggestions),
        })
    }
}

impl From<wit::Suggestion> for Suggestion {
    fn from(suggestion: wit::Suggestion) -> Self {
        let wit::Suggestion { name, kbid, description, score, reasons, layer } = suggestion;
        Self { name, kbid, scope: Scope::of_layer(layer), description, score, reasons }
    }
}
