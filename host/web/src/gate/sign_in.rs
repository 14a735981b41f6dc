//! Gives a browser its cookie, for a token or for the owner's one-time link.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::rejection::{FormRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use kbdb::access::Secret;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::Visitor;
use super::keys::SESSION_LIFE;
use crate::{Result, Site};

const FORM: &str = "/sign-in";

#[derive(Deserialize)]
struct Link {
    code: String,
}

#[derive(Deserialize)]
struct Submitted {
    token: String,
    /// The page that was asked for.
    next: Option<String>,
}

pub fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/enter", get(enter))
        .route("/session", post(sign_in))
        .route("/session/end", post(sign_out))
}

/// Sends a browser to the form, and from there back to `wanted`.
pub fn ask(wanted: &Uri) -> Response {
    let wanted = wanted.path_and_query().map_or("/", |it| it.as_str());
    let next = utf8_percent_encode(wanted, NON_ALPHANUMERIC);
    Redirect::to(&format!("{FORM}?next={next}")).into_response()
}

async fn enter(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    link: Result<Query<Link>, QueryRejection>,
) -> Result<Response> {
    Ok(match site.keys.redeem(&link?.code) {
        // The browser that used the link may well open it again.
        None if site.keys.visitor(&headers).is_some() => Redirect::to("/").into_response(),
        visitor => welcome(&site, visitor, "/"),
    })
}

async fn sign_in(
    State(site): State<Arc<Site>>,
    form: Result<Form<Submitted>, FormRejection>,
) -> Result<Response> {
    let Form(Submitted { token, next }) = form?;
    let next = next.as_deref().filter(|next| is_local(next)).unwrap_or("/");
    Ok(welcome(&site, site.keys.holder(Secret::of(token.trim())), next))
}

async fn sign_out(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    site.keys.end_session(&headers);
    with_cookie(&site, "", Duration::ZERO, FORM)
}

fn welcome(site: &Site, visitor: Option<Visitor>, next: &str) -> Response {
    match visitor {
        Some(visitor) => with_cookie(site, &site.keys.open_session(&visitor), SESSION_LIFE, next),
        None => Redirect::to(&format!("{FORM}?failed=true")).into_response(),
    }
}

fn with_cookie(site: &Site, value: &str, life: Duration, next: &str) -> Response {
    let secure = if site.origins.is_encrypted() { "; Secure" } else { "" };
    let (name, seconds) = (&site.keys.cookie, life.as_secs());
    let cookie =
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}

/// To a browser, `//host` and `/\host` are other sites, and it skips tabs and line breaks.
fn is_local(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
    path.starts_with('/') && !path.starts_with("//") && path.bytes().all(is_plain)
}
