//! A route with all that the OpenAPI document says of it.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::routing::{MethodRouter, on};
use kbdb::access::Role;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::gate::Visitor;
use crate::{Failure, Site};

pub type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Endpoint {
    /// Its `operationId`.
    pub name: &'static str,
    pub method: Method,
    /// In axum's syntax.
    pub path: String,
    pub role: Role,
    pub summary: String,
    /// A struct, each of whose fields is a parameter.
    pub query: Option<Describe>,
    /// The name and the meaning of each.
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: Option<Describe>,
    pub status: StatusCode,
    pub answer: Answer,
    handler: MethodRouter<Arc<Site>>,
}

pub enum Answer {
    Json(Describe),
    /// Of this media type.
    Bytes(&'static str),
}

impl Endpoint {
    /// One for readers, which answers with a file.
    pub fn new<T: 'static>(
        name: &'static str,
        method: Method,
        path: impl Into<String>,
        handler: impl Handler<T, Arc<Site>>,
    ) -> Self {
        let filter = method.clone().try_into().expect("it is one of HTTP's own methods");
        Self {
            name,
            method,
            path: path.into(),
            role: Role::Reader,
            summary: String::new(),
            query: None,
            headers: Vec::new(),
            body: None,
            status: StatusCode::OK,
            answer: Answer::Bytes("*/*"),
            handler: on(filter, handler),
        }
    }

    pub fn summary(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    pub fn needs(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn header(mut self, name_and_meaning: (&'static str, &'static str)) -> Self {
        self.headers.push(name_and_meaning);
        self
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    pub fn takes<T: JsonSchema>(self) -> Self {
        Self { body: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn gives<T: JsonSchema>(self) -> Self {
        Self { answer: Answer::Json(SchemaGenerator::subschema_for::<T>), ..self }
    }

    /// The role is checked here too, so that a refusal does not depend on what the request holds.
    pub(super) fn add_to(self, router: Router<Arc<Site>>) -> Router<Arc<Site>> {
        let needed = self.role;
        let check = move |request: Request, next: Next| async move {
            Visitor::of(request.extensions())?.role.require(needed)?;
            Ok::<_, Failure>(next.run(request).await)
        };
        router.route(&self.path, self.handler.route_layer(from_fn(check)))
    }
}
