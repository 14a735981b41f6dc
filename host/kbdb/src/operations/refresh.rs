//! Catching up, for a client that has seen files change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Operation};
use crate::Result;

/// Brings the index up to date, as every request does first, and does nothing else.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Refresh {}

/// Whether file events tell all that is still to come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Refreshed {
    /// A bulk learn is under way. It makes documents searchable some time after it wrote them.
    pub learning: bool,
}

impl Operation for Refresh {
    const METHOD: &str = "db.refresh";
    const EFFECT: Effect = Effect::Reads;
    type Output = Refreshed;

    fn run(&self, context: &Context) -> Result<Refreshed> {
        Ok(Refreshed { learning: context.session.learning().is_some() })
    }
}
