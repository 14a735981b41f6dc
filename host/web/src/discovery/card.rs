//! The agent card of A2A 1.0.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use kbdb::operations::{AdvertiseSkills, Advertised};
use serde_json::{Map, Value, json};

use super::{a2a, id_of, title_of};
use crate::api::Endpoint;
use crate::{Caller, Result, Site};

pub fn endpoints() -> Vec<Endpoint> {
    let endpoint = |name, path, summary| {
        Endpoint::new(name, Method::GET, path, card).summary(summary).gives::<Map<String, Value>>()
    };
    vec![
        endpoint("a2a.card", "/.well-known/agent-card.json", "The A2A agent card."),
        endpoint("a2a.card.old", "/.well-known/agent.json", "The card, where older clients look."),
    ]
}

async fn card(
    State(site): State<Arc<Site>>,
    caller: Caller,
    headers: HeaderMap,
) -> Result<Json<Value>> {
    let url = site.origins.base(&headers)? + a2a::PATH;
    let interface =
        |version| json!({ "url": url, "protocolBinding": "JSONRPC", "protocolVersion": version });
    let skills = caller.run(AdvertiseSkills::default()).await?;
    Ok(Json(json!({
        "name": format!("kbdb: {}", caller.vault()),
        "description": "A library of skills. Send it a task, and it answers with the instructions \
            of the skill that fits, for you to carry out, or says that none does.",
        "version": env!("CARGO_PKG_VERSION"),
        "supportedInterfaces": a2a::VERSIONS.map(interface),
        "capabilities": { "streaming": false, "pushNotifications": false },
        "securitySchemes": { "token": { "httpAuthSecurityScheme": { "scheme": "Bearer" } } },
        "securityRequirements": [{ "schemes": { "token": { "list": [] } } }],
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/markdown", "application/json"],
        "skills": Vec::from_iter(skills.iter().map(entry)),
    })))
}

fn entry(skill: &Advertised) -> Value {
    let Advertised { name, description, metadata, .. } = skill;
    // The protocol requires both, and counts an empty one as missing.
    let description = if description.is_empty() { name } else { description };
    let tags = if metadata.tags.is_empty() { std::slice::from_ref(name) } else { &metadata.tags };
    json!({
        "id": id_of(skill),
        "name": title_of(skill),
        "description": description,
        "tags": tags,
        "examples": Vec::from_iter(metadata.examples.iter().map(|example| &example.input)),
    })
}
