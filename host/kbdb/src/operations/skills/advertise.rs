//! What other agents are told of the skills.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Argument, Metadata};
use crate::Result;
use crate::operations::{Context, Effect, Operation, convert};
use crate::skills::approvals::Approvals;
use crate::skills::catalogue::{self, Entry};

/// Lists the skills that agents are offered, by name, with their metadata. It counts as no use.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdvertiseSkills {
    /// Only those with these names or kbids.
    pub only: Option<Vec<String>>,
}

/// A skill without its instructions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Advertised {
    /// What it answers to.
    pub name: String,
    /// This version of it.
    pub kbid: String,
    /// What it does, and when to use it.
    pub description: String,
    /// Its placeholders.
    pub arguments: Vec<Argument>,
    /// What it says of itself.
    #[serde(flatten)]
    pub metadata: Metadata,
}

impl Operation for AdvertiseSkills {
    const METHOD: &str = "skill.advertise";
    const EFFECT: Effect = Effect::Reads;
    type Output = Vec<Advertised>;

    fn run(&self, context: &Context) -> Result<Vec<Advertised>> {
        let approvals = Approvals::of_all(context)?;
        let is_wanted = |skill: &Entry| {
            let is_named = |it: &Vec<String>| it.contains(&skill.name) || it.contains(&skill.kbid);
            !skill.damaged && !approvals.withhold(skill) && self.only.as_ref().is_none_or(is_named)
        };
        let advertise = |Entry { name, kbid, description, arguments, is_folder, .. }| {
            let details = context.workers.call(|api, it| api.folders.call_describe(it, &kbid))?;
            let metadata = Metadata::new(details.metadata, details.dependencies, is_folder);
            Ok(Advertised { name, kbid, description, arguments: convert(arguments), metadata })
        };
        catalogue::visible(context, None)?.into_iter().filter(is_wanted).map(advertise).collect()
    }
}
