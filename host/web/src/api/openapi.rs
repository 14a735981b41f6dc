//! The OpenAPI 3.1 document, made from the endpoints and the types that they take and give.

use std::sync::LazyLock;

use axum::Json;
use axum::http::Method;
use kbdb::Error;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::Endpoint;
use super::endpoint::Answer;
use crate::site::DEFAULT_VAULT;

static DOCUMENT: LazyLock<Value> = LazyLock::new(document);

/// The body of every failure.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Failure {
    error: Error,
}

pub fn endpoints() -> Vec<Endpoint> {
    let answer = async || Json(&*DOCUMENT);
    let endpoint = Endpoint::new("openapi", Method::GET, "/api/v1/openapi.json", answer);
    vec![endpoint.summary("This document.").gives::<Map<String, Value>>()]
}

fn document() -> Value {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    // What is read may lack the fields that are left out when empty, so one schema fits both ways.
    let (mut schemas, mut paths) = (settings.for_deserialize().into_generator(), json!({}));
    for endpoint in super::endpoints() {
        let method = endpoint.method.as_str().to_ascii_lowercase();
        paths[endpoint.path.replace("{*", "{")][method] = describe(&endpoint, &mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "kbdb", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": schemas.take_definitions(true),
        },
    })
}

fn describe(endpoint: &Endpoint, schemas: &mut SchemaGenerator) -> Value {
    let as_json = |schema| json!({ "application/json": { "schema": schema } });
    let content = match endpoint.answer {
        Answer::Json(schema) => as_json(schema(schemas)),
        Answer::Bytes(media_type) => json!({ media_type: {} }),
    };
    let failure = as_json(schemas.subschema_for::<Failure>());
    let mut operation = json!({
        "operationId": endpoint.name,
        "summary": endpoint.summary,
        "x-role": endpoint.role,
        "parameters": parameters(endpoint, schemas),
        "responses": {
            endpoint.status.as_str(): { "description": "Success", "content": content },
            "default": { "description": "A failure", "content": failure },
        },
    });
    if endpoint.headers.iter().any(|(name, _)| *name == "If-None-Match") {
        operation["responses"]["304"] = json!({ "description": "Nothing has changed" });
    }
    if let Some(body) = endpoint.body {
        operation["requestBody"] = json!({ "required": true, "content": as_json(body(schemas)) });
    }
    operation
}

fn parameters(endpoint: &Endpoint, schemas: &mut SchemaGenerator) -> Vec<Value> {
    let text = json!({ "type": "string" });
    let mut parameters = Vec::new();
    for part in endpoint.path.split('/').filter(|part| part.starts_with('{')) {
        let name = part.trim_matches(['{', '*', '}']);
        let mut parameter = json!({ "name": name, "in": "path", "required": true, "schema": text });
        if name == "vault" {
            parameter["example"] = DEFAULT_VAULT.into();
        }
        parameters.push(parameter);
    }
    let query = endpoint.query.map_or_default(|query| query(schemas).to_value());
    for (name, schema) in query["properties"].as_object().into_iter().flatten() {
        let required = query["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        parameters
            .push(json!({ "name": name, "in": "query", "required": required, "schema": schema }));
    }
    for (name, meaning) in &endpoint.headers {
        parameters
            .push(json!({ "name": name, "in": "header", "description": meaning, "schema": text }));
    }
    parameters
}
