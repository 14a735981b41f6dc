//! What every request passes before a handler sees it, and every answer on its way out.

mod body;
mod keys;
mod origins;
mod sign_in;

pub use keys::{Keys, Visitor};
pub use origins::Origins;
pub use sign_in::routes as sign_in_routes;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kbdb::{Code, Error};

use crate::{Failure, Result, Site, pages};

/// The first parts of the paths that programs ask for. All others are pages.
const FOR_PROGRAMS: [&str; 5] = ["api", "mcp", "a2a", "agent", ".well-known"];

/// A handler may set another.
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    // With `no-referrer`, browsers post forms with `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Around every route.
pub async fn admit(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let is_page = is_page(&request);
    let mut response = check_and_run(&site, request, next).await.into_response();
    if is_page && let Some(failure) = response.extensions().get::<Failure>() {
        response = pages::failure(failure);
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn check_and_run(site: &Site, mut request: Request, next: Next) -> Result<Response> {
    let headers = request.headers();
    site.origins.check(headers)?;
    let visitor = site.keys.visitor(headers);
    // A browser sends its cookie with another site's form too, and the origin with every form.
    let is_by_cookie = visitor.is_some() && !headers.contains_key(header::AUTHORIZATION);
    if is_by_cookie && !request.method().is_safe() && !headers.contains_key(header::ORIGIN) {
        let refusal = Error::new(Code::Forbidden, "a change with a cookie must name its Origin");
        return Err(refusal.hint("a program sends `Authorization: Bearer TOKEN` instead").into());
    }
    let role = visitor.as_ref().map(|visitor| visitor.role);
    match visitor {
        Some(visitor) => drop(request.extensions_mut().insert(visitor)),
        None if !is_page(&request) => return Err(Visitor::unknown()),
        None => {}
    }
    let (request, _room) = body::receive(request, role).await?;
    Ok(next.run(request).await)
}

/// Around every route but those for signing in.
pub async fn require_visitor(request: Request, next: Next) -> Result<Response> {
    match Visitor::of(request.extensions()) {
        Ok(_) => Ok(next.run(request).await),
        Err(_) if request.method() == Method::GET => Ok(sign_in::ask(request.uri())),
        Err(failure) => Err(failure),
    }
}

fn is_page(request: &Request) -> bool {
    let first = request.uri().path().split('/').nth(1);
    first.is_none_or(|first| !FOR_PROGRAMS.contains(&first))
}
