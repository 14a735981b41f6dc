//! Tools that store, find and delete skills.

use kbdb::operations::{self, Argument, ArgumentType, Health, SkillSummary};
use kbdb::{Code, Database, Error, Result, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::reading::number;
use super::{Impact, Reply, Tool, schema};

/// Store a reusable prompt template.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnSkill {
    /// kebab-case
    name: String,
    description: String,
    #[serde(default)]
    #[schemars(with = "Vec<Value>", extend("items" = argument_schema()))]
    arguments: Vec<Argument>,
    /// Text with {{argument}} placeholders
    body: String,
    #[schemars(schema_with = "schema::scope", default)]
    scope: Option<Scope>,
}

fn argument_schema() -> Value {
    let properties = json!({
        "name": { "type": "string" },
        "type": { "type": "string", "enum": ArgumentType::NAMES },
        "description": { "type": "string" },
        "required": { "type": "boolean" },
    });
    json!({ "type": "object", "properties": properties, "required": ["name"] })
}

impl Tool for LearnSkill {
    const NAME: &str = "skill-learn";
    const IMPACT: Impact = Impact::Adds;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let Self { name, description, arguments, body, scope } = self;
        let scope = scope.unwrap_or_default();
        database.run(&operations::LearnSkill { name, description, arguments, body, scope })
    }
}

/// List all skills.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSkills {}

impl Tool for ListSkills {
    const NAME: &str = "skill-list";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let skills = database.run(&operations::ListSkills::default())?;
        Ok(Vec::from_iter(skills.into_iter().filter(|it| !it.disabled).map(Listed::from)))
    }
}

/// A sound template of the project has the first four fields and no other.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    kbid: String,
    name: String,
    description: String,
    argument_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shadowed_by: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    health: Option<Health>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unapproved: Option<bool>,
}

impl From<SkillSummary> for Listed {
    fn from(skill: SkillSummary) -> Self {
        let SkillSummary { kbid, name, description, argument_count, scope, health, .. } = skill;
        Self {
            kbid,
            name,
            description,
            argument_count,
            folder: skill.folder.then_some(true),
            unapproved: skill.unapproved.then_some(true),
            scope: Some(scope).filter(|it| *it != Scope::Shared),
            // Within a scope, the order says which one answers to a name.
            shadowed_by: skill.shadowed_by.filter(|other| *other != scope),
            health: Some(health).filter(|it| *it != Health::Ok),
        }
    }
}

/// Rank the skills that suit a task, with reasons. Declines if none fits.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RouteSkill {
    task: String,
    #[serde(default = "number::<5>")]
    limit: u32,
}

impl Tool for RouteSkill {
    const NAME: &str = "skill-route";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let mut route = operations::RouteSkill::new(self.task);
        route.limit = self.limit;
        database.run(&route)
    }
}

pub fn kbid_or_name(kbid: Option<String>, name: Option<String>) -> Result<String> {
    let kbid = kbid.filter(|kbid| !kbid.is_empty());
    kbid.or(name).ok_or_else(|| Error::invalid("missing field `name` or `kbid`"))
}

/// Delete a skill. For a folder skill the user must approve.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteSkill {
    kbid: String,
}

impl Tool for DeleteSkill {
    const NAME: &str = "skill-delete";
    const IMPACT: Impact = Impact::Alters;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        match database.run(&operations::DeleteSkill { kbid: self.kbid.clone(), scope: None }) {
            Err(error) if error.code == Code::ApprovalRequired => {
                let propose = operations::ProposeDeletion { skill: self.kbid, scope: None };
                database.run(&propose).map(Reply::proposal)
            }
            removal => removal.map(Reply::from),
        }
    }
}
