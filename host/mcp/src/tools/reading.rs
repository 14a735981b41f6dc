//! Tools that read documents. Each has a budget by default, since an answer costs context.

use kbdb::operations::{self, Mode, SectionType};
use kbdb::{Database, Result, Scope, parse_since};
use schemars::JsonSchema;
use serde::Deserialize;

use super::paths::source;
use super::{Impact, Reply, Tool, schema};

pub fn number<const N: u32>() -> u32 {
    N
}

/// Search the project's documents, notes and skills. Gives snippets, best first. `weak` means nothing matches well.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Words; also "a phrase", AND, -word, prefix*
    query: String,
    #[serde(default = "number::<10>")]
    limit: u32,
    #[serde(default)]
    offset: u32,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>", extend("enum" = SectionType::NAMES))]
    section_type: Option<SectionType>,
    /// Folders or globs
    #[serde(default, rename = "in")]
    within: Vec<String>,
    /// 2027-01-31 or 7d
    since: Option<String>,
    #[schemars(schema_with = "schema::scope", default)]
    scope: Option<Scope>,
    #[schemars(with = "Option<String>", extend("enum" = Mode::NAMES))]
    mode: Option<Mode>,
}

impl Tool for Search {
    const NAME: &str = "search";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let Self { query, limit, offset, tags, section_type, within, since, scope, mode } = self;
        let mut search = operations::Search::new(query);
        (search.limit, search.offset, search.tags) = (limit, offset, tags);
        (search.types, search.scope, search.mode) = (Vec::from_iter(section_type), scope, mode);
        search.within = within.into_iter().map(|place| source(database, place)).collect();
        search.since = since.as_deref().map(parse_since).transpose()?;
        database.run(&search)
    }
}

/// Read sections (by kbid) or whole documents (by docid or source). Names what did not fit.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recall {
    ids: Vec<String>,
    /// 1 adds backlinks, 2 siblings and links, 3 linked text
    #[serde(default)]
    #[schemars(range(max = 3))]
    depth: u8,
    #[serde(default = "number::<6000>")]
    max_tokens: u32,
}

impl Tool for Recall {
    const NAME: &str = "recall";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let Self { ids, depth, max_tokens } = self;
        let ids = ids.into_iter().map(|id| source(database, id)).collect();
        database.run(&operations::Recall { ids, depth, max_tokens: Some(max_tokens) })
    }
}

/// List what is stored, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Index {
    since: Option<String>,
    #[serde(default = "number::<2000>")]
    max_tokens: u32,
}

impl Tool for Index {
    const NAME: &str = "index";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let since = self.since.as_deref().map(parse_since).transpose()?;
        let max_tokens = Some(self.max_tokens);
        database.run(&operations::Index { since, max_tokens, ..Default::default() })
    }
}

/// List a note's revisions. Recall one as DOCID@REVISION.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct History {
    id: String,
}

impl Tool for History {
    const NAME: &str = "history";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        database.run(&operations::History { id: source(database, self.id), scope: None })
    }
}
