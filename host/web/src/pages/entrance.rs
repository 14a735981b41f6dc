//! The pages that somebody who is not signed in may see.

use askama::Template;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::{show, show_again, words};
use crate::{Failure, Result};

#[derive(Default, Deserialize, Template)]
#[serde(default)]
#[template(path = "sign-in.html")]
pub struct SignIn {
    failed: bool,
    next: String,
}

pub async fn sign_in(page: Result<Query<SignIn>, QueryRejection>) -> Result<Response> {
    show(page?.0)
}

#[derive(Template)]
#[template(path = "failure.html")]
struct Failed {
    status: StatusCode,
    explanation: String,
}

/// A failure as a browser gets it.
pub fn failure(failure: &Failure) -> Response {
    let page = Failed { status: failure.status, explanation: words::explain(&failure.error) };
    show_again(page, Some(failure)).into_response()
}

impl Failed {
    fn heading(&self) -> &'static str {
        match self.status {
            StatusCode::UNAUTHORIZED => "You are signed out",
            StatusCode::FORBIDDEN => "That is not allowed",
            StatusCode::NOT_FOUND => "There is nothing here",
            StatusCode::CONFLICT => "That clashes with another change",
            StatusCode::PAYLOAD_TOO_LARGE => "That is too large",
            status if status.is_client_error() => "That did not work",
            _ => "Something went wrong on the server",
        }
    }
}
