//! Whether search goes by meaning too, and how far embedding has come.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use kbdb_runtime::wit::meaning::Sense;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Operation};
use crate::access::Role;
use crate::engine::Model;
use crate::{Database, Error, Progress, Result, models};

const POLL: Duration = Duration::from_millis(200);

/// How a search or a routing matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// By words.
    #[default]
    Lexical,
    /// By words and by meaning. It needs a [model](crate::models).
    Hybrid,
}

impl Mode {
    /// As they are written.
    pub const NAMES: &[&str] = &["lexical", "hybrid"];

    /// The model to rank with. Without a mode, that is the active one if there is any.
    pub(super) fn model(asked: Option<Self>, context: &Context) -> Result<Option<Arc<Model>>> {
        match asked {
            None => Ok(context.meaning.model()),
            Some(Self::Lexical) => Ok(None),
            Some(Self::Hybrid) => {
                context.meaning.model().ok_or_else(models::none_installed).map(Some)
            }
        }
    }

    /// Nothing if the model fails, and words may do alone. The status then says why.
    pub(super) fn sense(asked: Option<Self>, model: &Model, text: &str) -> Result<Option<Sense>> {
        model.sense(text).map(Some).or_else(|error| asked.map_or(Ok(None), |_| Err(error)))
    }
}

impl std::str::FromStr for Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        serde_json::from_value(text.into()).map_err(|cause| Error::invalid(cause.to_string()))
    }
}

/// Says how many sections are embedded, and has the rest embedded in the background. The answer is
/// empty without a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Embed {}

/// How far embedding has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Embedding {
    /// The name of the active model.
    pub model: String,
    /// Those of documents, skills and agents.
    pub sections: u32,
    /// Those of them that can be found by meaning.
    pub embedded: u32,
    /// Why embedding has stopped. It is tried again with each search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub problem: Option<Error>,
}

impl Operation for Embed {
    const METHOD: &str = "db.embed";
    const EFFECT: Effect = Effect::Reads;
    type Output = Option<Embedding>;

    fn run(&self, context: &Context) -> Result<Option<Embedding>> {
        let Some(model) = context.meaning.model() else { return Ok(None) };
        let coverage = model.call(context, |api, it| api.meaning.call_survey(it))?;
        context.meaning.note(coverage);
        Ok(Some(Embedding {
            model: model.installed.name.clone(),
            sections: coverage.sections,
            embedded: coverage.embedded,
            // It may name the owner's folders.
            problem: model.problem().filter(|_| context.role == Role::Owner),
        }))
    }
}

impl Embed {
    /// Returns once every section is embedded, and at once without a model. It asks again and again,
    /// since a request that lasted for minutes would hold up the owner.
    pub fn wait(database: &Database, on_progress: &dyn Fn(Progress)) -> Result<()> {
        while let Some(Embedding { sections, embedded, problem, .. }) = database.run(&Self {})? {
            if embedded == sections {
                break;
            }
            problem.map_or(Ok(()), Err)?;
            on_progress(Progress { done: embedded.into(), total: sections.into() });
            thread::sleep(POLL);
        }
        Ok(())
    }
}
