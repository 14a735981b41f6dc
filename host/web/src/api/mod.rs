//! The HTTP API. One table of endpoints makes both its router and its OpenAPI document.

mod endpoint;
mod knowledge;
mod openapi;
mod operations;
mod tags;
mod vaults;

pub use endpoint::{Answer, Endpoint};

use std::sync::Arc;

use axum::Router;

use crate::{Site, discovery};

pub fn router() -> Router<Arc<Site>> {
    endpoints().into_iter().fold(Router::new(), |router, endpoint| endpoint.add_to(router))
}

fn endpoints() -> Vec<Endpoint> {
    let groups = [
        openapi::endpoints,
        vaults::endpoints,
        knowledge::endpoints,
        operations::endpoints,
        discovery::endpoints,
    ];
    groups.into_iter().flat_map(|endpoints| endpoints()).collect()
}
