//! What a skill says of itself, in any of the spellings that real skills use.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::yaml::Node;
use crate::api::folders as wit;
use crate::definitions::skills::{ArgumentDefinition, ValueType};
use crate::definitions::template;
use crate::model::{Profile, Specialisation};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    license: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument_hint: Option<String>,
    trigger: Trigger,
    #[serde(flatten)]
    pub profile: Profile,
    pub steps: Vec<String>,
    pub examples: Vec<Example>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Trigger {
    #[default]
    Auto,
    Manual,
    Scheduled,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Example {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub input: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

/// The first of some keys, at the top, under `metadata` or under `assessment`.
fn field<'a>(fields: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    let places = [Some(fields), fields.get("metadata"), fields.get("assessment")];
    places.into_iter().flatten().find_map(|place| keys.iter().find_map(|key| place.get(key)))
}

impl Metadata {
    /// A person or a schedule starts it.
    pub fn is_manual(&self) -> bool {
        !matches!(self.trigger, Trigger::Auto)
    }

    pub fn read(fields: &Node) -> Self {
        let text = |keys: &[&str]| field(fields, keys).and_then(Node::text);
        let words = |keys: &[&str]| field(fields, keys).map_or_default(Node::words);
        let items = |keys: &[&str]| field(fields, keys).map_or_default(Node::items).iter();
        let is_manual = fields.get("disable-model-invocation").and_then(Node::flag) == Some(true);
        let trigger =
            match text(&["trigger-type", "trigger"]).map(|it| it.to_lowercase()).as_deref() {
                Some("scheduled") => Trigger::Scheduled,
                Some("manual") => Trigger::Manual,
                _ if is_manual => Trigger::Manual,
                _ => Trigger::Auto,
            };
        let mut capabilities = words(&["capabilities"]);
        let detailed = field(fields, &["capabilities-detail"]).map_or_default(Node::entries);
        let is_supported = |it: &Node| it.get("supported").unwrap_or(it).flag() != Some(false);
        capabilities
            .extend(detailed.iter().filter(|(_, it)| is_supported(it)).map(|it| it.0.clone()));
        Self {
            title: None,
            id: text(&["skill-id", "id"]),
            version: text(&["version"]),
            author: text(&["author", "skill-author"]),
            license: text(&["license"]),
            argument_hint: text(&["argument-hint"]),
            trigger,
            profile: Profile {
                tags: words(&["tags"]),
                capabilities,
                keywords: words(&["keywords"]),
                anti_patterns: words(&["anti-patterns"]),
                specialisations: items(&["specializations", "specialisations"])
                    .filter_map(specialisation)
                    .collect(),
            },
            steps: items(&["steps"]).map(step).collect(),
            examples: items(&["examples"]).map(example).collect(),
        }
    }
}

fn specialisation(node: &Node) -> Option<Specialisation> {
    let boost = field(node, &["confidence-boost", "boost"]).and_then(Node::text);
    let boost = boost.and_then(|text| text.parse::<f32>().ok()).filter(|it| it.is_finite());
    let domain = node.get("domain").unwrap_or(node).text()?;
    Some(Specialisation { domain, boost: boost.unwrap_or_default().clamp(0.0, 1.0) })
}

fn step(node: &Node) -> String {
    field(node, &["title", "description", "action", "name"]).unwrap_or(node).shown()
}

fn example(node: &Node) -> Example {
    Example {
        title: node.get("title").and_then(Node::text),
        input: node.get("input").unwrap_or(node).shown(),
        output: node.get("output").map(Node::shown),
    }
}

/// The declared arguments: a list of names or of maps, a map by name, a JSON Schema, or names between
/// spaces.
pub fn arguments(fields: &Node) -> Vec<ArgumentDefinition> {
    let Some(declared) = field(fields, &["parameters", "arguments"]) else { return Vec::new() };
    // Under `metadata`, the specification allows only text, so a list is written into one.
    let inner =
        declared.text().filter(|it| it.starts_with('[')).and_then(|it| Node::parse(&it).ok());
    let properties = declared.get("properties").filter(|_| is_schema(declared));
    let mut arguments: Vec<_> = match inner.as_ref().or(properties).unwrap_or(declared) {
        Node::Map(entries) => entries.iter().map(|(name, it)| argument(name.clone(), it)).collect(),
        Node::List(items) => {
            let named = |it: &Node| Some(argument(it.get("name").unwrap_or(it).text()?, it));
            items.iter().filter_map(named).collect()
        }
        names @ Node::Scalar { text, .. } => {
            text.split([' ', ',']).map(|name| argument(name.into(), names)).collect()
        }
    };
    let mut seen = FxHashSet::default();
    arguments.retain(|it| template::is_argument_name(&it.name) && seen.insert(it.name.clone()));
    let required = properties.and(declared.get("required")).map_or_default(Node::words);
    for argument in arguments.iter_mut().filter(|it| required.contains(&it.name)) {
        argument.required = Some(true);
    }
    arguments
}

fn is_schema(node: &Node) -> bool {
    node.get("type").and_then(Node::text).as_deref() == Some("object")
}

fn argument(name: String, node: &Node) -> ArgumentDefinition {
    let value_type =
        node.get("type").and_then(Node::text).map(|it| match it.to_lowercase().as_str() {
            "number" | "integer" | "int" | "float" => ValueType::Number,
            "boolean" | "bool" => ValueType::Boolean,
            _ => ValueType::String,
        });
    ArgumentDefinition {
        name,
        value_type,
        description: node.get("description").and_then(Node::text),
        required: node.get("required").and_then(Node::flag),
        default: node.get("default").map(|default| match default {
            Node::Scalar { text, .. } => text.clone(),
            other => other.shown(),
        }),
    }
}

impl From<Metadata> for wit::Metadata {
    fn from(metadata: Metadata) -> Self {
        let Metadata { title, id, version, author, license, argument_hint, steps, .. } = metadata;
        let Profile { tags, capabilities, keywords, anti_patterns, specialisations } =
            metadata.profile;
        let example = |Example { title, input, output }| wit::Example { title, input, output };
        let specialisation =
            |Specialisation { domain, boost }| wit::Specialisation { domain, boost };
        Self {
            title,
            id,
            version,
            author,
            license,
            argument_hint,
            trigger: match metadata.trigger {
                Trigger::Auto => wit::Trigger::Auto,
                Trigger::Manual => wit::Trigger::Manual,
                Trigger::Scheduled => wit::Trigger::Scheduled,
            },
            tags,
            capabilities,
            keywords,
            anti_patterns,
            specialisations: specialisations.into_iter().map(specialisation).collect(),
            steps,
            examples: metadata.examples.into_iter().map(example).collect(),
        }
    }
}
