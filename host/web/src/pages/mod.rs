//! The pages. A handler runs operations, and fills a template in `templates/` with their output.

mod address;
mod assets;
mod diff;
mod entrance;
mod library;
mod markdown;
mod search;
mod skills;
mod visit;
mod words;

pub use entrance::failure;

use std::sync::Arc;

use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Form, Router};
use kbdb::{Code, Error};

use crate::{Failure, Result, Site};
use visit::{Done, Visit};

type Routes = Router<Arc<Site>>;
/// A handler takes this and not a bare `Form`, so that a refusal becomes a page too.
type Submitted<T> = Result<Form<T>, FormRejection>;

/// What needs no token.
pub fn public() -> Routes {
    Router::new()
        .route("/sign-in", get(entrance::sign_in))
        .route("/assets/{version}/{name}", get(assets::serve))
}

pub fn router() -> Routes {
    let home = get(async |visit: Visit| Redirect::to(&format!("{}/library", visit.base)));
    let vault = library::routes().merge(skills::routes()).route("/", home.clone());
    Router::new().route("/", home).nest("/vaults/{vault}", vault)
}

fn show(page: impl Template) -> Result<Response> {
    let html = page.render().map_err(|error| Error::new(Code::Internal, error.to_string()))?;
    Ok(Html(html).into_response())
}

/// Shows a form again with what was typed into it, under the status of what went wrong.
fn show_again(page: impl Template, failure: Option<&Failure>) -> Result<Response> {
    let status = failure.map_or_default(|failure| failure.status);
    Ok((status, show(page)?).into_response())
}

/// A question before something is done. Its form posts to its own address.
#[derive(Template)]
#[template(path = "confirm.html")]
struct Confirm {
    visit: Visit,
    question: String,
    consequence: &'static str,
    verb: &'static str,
    back: String,
}

/// A text to start from.
struct Starter {
    key: &'static str,
    name: &'static str,
    purpose: &'static str,
    text: &'static str,
}
