//! The tools. Each is a struct of parameters that implements [`Tool`], and has a place in
//! [`Tools::new`].
//!
//! The doc comments of these structs and their fields are what a model reads. They are sent with
//! every conversation, so a test holds `tools/list` to a size.

mod agents;
mod folders;
mod hints;
mod paths;
mod reading;
mod remote;
mod schema;
mod skill_files;
mod skills;
mod writing;

pub use folders::report;

use kbdb::operations::Proposal;
use kbdb::{Database, Error, Result};
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Access, Finder};

/// It must have `#[serde(deny_unknown_fields)]`.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const IMPACT: Impact;

    fn call(self, database: &Database) -> Result<impl Into<Reply>>;
}

pub enum Reply {
    Json(String),
    /// Nothing has happened yet.
    Proposal(Box<Proposal>),
}

impl Reply {
    fn proposal(proposal: Proposal) -> Self {
        Self::Proposal(Box::new(proposal))
    }
}

impl<T: Serialize> From<T> for Reply {
    fn from(answer: T) -> Self {
        Self::Json(json_of(answer))
    }
}

fn json_of(answer: impl Serialize) -> String {
    serde_json::to_string(&answer).expect("what came from the library as JSON serialises")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Impact {
    Reads,
    Adds,
    /// It adds what it takes from the network.
    Downloads,
    /// It replaces or removes what is there.
    Alters,
}

/// The tools that one server offers.
pub struct Tools(Vec<Entry>);

#[derive(Clone)]
pub struct Entry {
    definition: model::Tool,
    impact: Impact,
    /// Parameters that this server does not take.
    withheld: &'static [&'static str],
    call: fn(JsonObject, &Finder) -> Result<Reply>,
}

impl Tools {
    pub fn new(access: Access) -> Self {
        let mut entries = vec![
            Entry::of::<reading::Search>(),
            Entry::of::<reading::Recall>(),
            Entry::of::<reading::Index>(),
            Entry::of::<reading::History>(),
            Entry::of::<writing::Learn>(),
            Entry::of::<writing::Revise>(),
            Entry::of::<writing::Unlearn>(),
            Entry::of::<skills::LearnSkill>(),
            Entry::of::<skills::ListSkills>(),
            Entry::of::<skill_files::GetSkill>(),
            Entry::of::<skills::DeleteSkill>(),
            Entry::of::<skills::RouteSkill>(),
            Entry::of::<folders::RegisterSkill>(),
            Entry::of::<folders::FetchSkill>(),
            Entry::of::<agents::LearnAgent>(),
            Entry::of::<agents::ListAgents>(),
            Entry::of::<agents::GetAgent>(),
            Entry::of::<agents::DeleteAgent>(),
        ];
        match access {
            Access::ReadOnly => entries.retain(|entry| !entry.writes()),
            Access::ReadWrite => {}
            Access::Remote(role) => entries.retain_mut(|entry| remote::offer(entry, role)),
        }
        Self(entries)
    }

    pub fn list(&self) -> Vec<model::Tool> {
        self.0.iter().map(|entry| entry.definition.clone()).collect()
    }

    pub fn get(&self, name: &str) -> Result<&Entry> {
        self.0.iter().find(|entry| entry.definition.name == name).ok_or_else(|| {
            Error::invalid(format!("this server has no tool {name:?}"))
                .hint(format!("it has {}", self.names().join(", ")))
        })
    }

    /// The same JSON twice, for clients that read structure and for those that read text.
    pub fn result(&self, outcome: Result<String>) -> CallToolResult {
        let (json, is_error) = match outcome {
            Ok(json) => (json, false),
            Err(error) => {
                (json!({ "error": hints::for_model(error, &self.names()) }).to_string(), true)
            }
        };
        // Going through the text keeps a score as short as the CLI prints it.
        let structured = serde_json::from_str(&json).ok();
        let mut result = CallToolResult::success(vec![ContentBlock::text(json)]);
        (result.structured_content, result.is_error) = (structured, Some(is_error));
        result
    }

    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|entry| &*entry.definition.name).collect()
    }
}

impl Entry {
    fn of<T: Tool>() -> Self {
        let (description, input) = schema::of::<T>();
        let annotations = ToolAnnotations::new().open_world(T::IMPACT == Impact::Downloads);
        let annotations = match T::IMPACT {
            Impact::Reads => annotations.read_only(true),
            impact => annotations.destructive(impact == Impact::Alters),
        };
        let definition = model::Tool::new(T::NAME, description, input).annotate(annotations);
        Self { definition, impact: T::IMPACT, withheld: &[], call: call::<T> }
    }

    pub fn writes(&self) -> bool {
        self.impact != Impact::Reads
    }

    pub fn call(&self, arguments: JsonObject, find: &Finder) -> Result<Reply> {
        let is_given = |name: &&&str| arguments.get(**name).is_some_and(|it| !it.is_null());
        if let Some(name) = self.withheld.iter().find(is_given) {
            return Err(Error::invalid(format!("this server takes no `{name}`")));
        }
        (self.call)(arguments, find)
    }
}

fn call<T: Tool>(mut arguments: JsonObject, find: &Finder) -> Result<Reply> {
    // Some clients make the model send every parameter, with null for those that it leaves out.
    arguments.retain(|_, value| !value.is_null());
    let tool: T = serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| Error::invalid(error.to_string()))?;
    tool.call(&*find()?).map(Into::into)
}
