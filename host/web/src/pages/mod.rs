//! The pages.

use std::sync::Arc;

use axum::Router;
use axum::response::{IntoResponse, Response};

use crate::{Failure, Site};

/// What needs no token.
pub fn public() -> Router<Arc<Site>> {
    Router::new()
}

pub fn router() -> Router<Arc<Site>> {
    Router::new()
}

/// A failure as a browser gets it.
pub fn failure(failure: &Failure) -> Response {
    (failure.status, failure.error.message.clone()).into_response()
}
