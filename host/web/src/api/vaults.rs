//! What a client asks first: which vaults there are, and what they hold on a subject.

use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::Method;
use kbdb::access::Role;
use kbdb::operations::{Found, Search, SectionType};
use kbdb::parse_since;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Endpoint;
use crate::{Caller, Result};

#[derive(Serialize, JsonSchema)]
struct Vaults {
    /// The first also answers to `default`.
    vaults: Vec<String>,
    /// The name of the caller's token.
    name: String,
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Question {
    /// The query.
    q: String,
    #[serde(default = "Search::default_limit")]
    limit: u32,
    #[serde(default)]
    offset: u32,
    /// With commas between them. The document has all.
    #[serde(default)]
    tags: String,
    #[serde(rename = "type")]
    section_type: Option<SectionType>,
    /// A folder of sources, or a glob.
    #[serde(rename = "in")]
    within: Option<String>,
    /// A date, or an age such as `7d`.
    since: Option<String>,
}

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Endpoint::new("vaults.list", Method::GET, "/api/v1/vaults", list)
            .summary("Lists the vaults, and says whose token asks.")
            .gives::<Vaults>(),
        Endpoint::new("vaults.search", Method::GET, "/api/v1/vaults/{vault}/search", search)
            .summary("Finds the sections that best match a query.")
            .query::<Question>()
            .gives::<Found>(),
    ]
}

async fn list(caller: Caller) -> Json<Vaults> {
    let vaults = caller.vaults().map(String::from).collect();
    Json(Vaults { vaults, name: caller.name, role: caller.role })
}

async fn search(
    caller: Caller,
    question: Result<Query<Question>, QueryRejection>,
) -> Result<Json<Found>> {
    let Query(Question { q, limit, offset, tags, section_type, within, since }) = question?;
    let mut search = Search::new(q);
    (search.limit, search.offset) = (limit, offset);
    search.tags = tags.split(',').filter(|tag| !tag.is_empty()).map(String::from).collect();
    (search.types, search.within) = (Vec::from_iter(section_type), Vec::from_iter(within));
    search.since = since.as_deref().map(parse_since).transpose()?;
    caller.run(search).await.map(Json)
}
