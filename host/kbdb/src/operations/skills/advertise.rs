//! What other agents are told of the skills.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Argument, Metadata};
use crate::Result;
use crate::operations::{Context, Effect, Operation, convert, is_default};
use crate::skills::File;
use crate::skills::approvals::Approvals;
use crate::skills::catalogue::{self, Entry};

/// Lists the skills that agents are offered, by name, with their metadata. It counts as no use.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdvertiseSkills {
    /// Only those with these names or kbids.
    pub only: Option<Vec<String>>,
    /// Give the whole `skill.yaml` of each that has one.
    pub definitions: bool,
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
    /// Its `skill.yaml`, if that was asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub definition: Option<Value>,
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
        let advertise = |skill: Entry| {
            let definition = if self.definitions { definition(context, &skill)? } else { None };
            let Entry { name, kbid, description, arguments, is_folder, .. } = skill;
            let details = context.workers.call(|api, it| api.folders.call_describe(it, &kbid))?;
            let metadata = Metadata::new(details.metadata, details.dependencies, is_folder);
            let arguments = convert(arguments);
            Ok(Advertised { name, kbid, description, arguments, metadata, definition })
        };
        catalogue::visible(context, None)?.into_iter().filter(is_wanted).map(advertise).collect()
    }
}

/// The worker reads YAML as frontmatter, so the file is handed to it as that.
fn definition(context: &Context, skill: &Entry) -> Result<Option<Value>> {
    let is_it = |file: &File| ["skill.yaml", "skill.yml"].contains(&&*file.path.to_lowercase());
    let Some(file) = catalogue::files(context, skill, false)?.into_iter().find(is_it) else {
        return Ok(None);
    };
    let text = encoding_rs::UTF_8.decode(&file.bytes).0;
    let lines = Vec::from_iter(text.lines().filter(|line| line.trim_end() != "---"));
    let framed = format!("---\n{}\n---\n", lines.join("\n"));
    let json = context
        .workers
        .call(|api, it| api.folders.call_frontmatter(it, framed.as_bytes()).map(Ok))?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}
