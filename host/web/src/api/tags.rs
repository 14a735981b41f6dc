//! Entity tags, and the conditions that name them.

use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use data_encoding::HEXLOWER;
use kbdb::{Code, Error};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{Failure, Result};

const ANY: &str = "*";

/// JSON under a tag, by default its hash, or 304 for a client that has it.
pub fn answer(request: &HeaderMap, tag: Option<&str>, body: &impl Serialize) -> Response {
    let json = serde_json::to_vec(body).expect("what came from the library as JSON serialises");
    let hash = || HEXLOWER.encode(&Sha256::digest(&json)[..16]);
    let tag = quoted(&tag.map_or_else(hash, String::from));
    // A proxy that compresses an answer makes its tag weak.
    let is_it = |named: &str| named == ANY || named.trim_start_matches("W/") == tag;
    match named(request, header::IF_NONE_MATCH).any(is_it) {
        true => (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response(),
        false => {
            let headers = [(header::ETAG, tag), (header::CONTENT_TYPE, "application/json".into())];
            (headers, json).into_response()
        }
    }
}

pub fn quoted(tag: &str) -> String {
    format!("\"{tag}\"")
}

pub fn require_condition(request: &HeaderMap) -> Result<()> {
    if request.contains_key(header::IF_MATCH) {
        return Ok(());
    }
    let error = Error::invalid("the header If-Match is missing, which guards others' changes")
        .hint("send the ETag that you read");
    Err(Failure::new(StatusCode::PRECONDITION_REQUIRED, error))
}

/// True if `If-Match` names this very tag, and false if any will do.
pub fn require_match(request: &HeaderMap, tag: &str) -> Result<bool> {
    let tag = quoted(tag);
    match Vec::from_iter(named(request, header::IF_MATCH)) {
        named if named.contains(&&*tag) => Ok(true),
        named if named == [ANY] || !request.contains_key(header::IF_MATCH) => Ok(false),
        _ => {
            let error =
                Error::new(Code::Conflict, format!("it has changed: its ETag is now {tag}"))
                    .hint("read it again, and apply the change to what it says now");
            Err(Failure::new(StatusCode::PRECONDITION_FAILED, error))
        }
    }
}

fn named(request: &HeaderMap, header: HeaderName) -> impl Iterator<Item = &str> {
    let lines = request.get_all(header).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}
