//! Receives a request's body whole, so that no handler waits for a client or meets a huge one.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use http_body_util::BodyExt;
use kbdb::access::Role;
use kbdb::{Code, Error};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use crate::{Failure, Result};

const SIGN_IN_BYTES: usize = 16 << 10;
const SMALL_BYTES: usize = 1 << 20;
/// The largest upload, in base64.
const LARGE_BYTES: usize = 96 << 20;
/// How long a body may pause, or fall behind the slowest rate.
const PATIENCE: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: u64 = 16 << 10;

/// Bounds the memory that bodies hold. More large ones wait.
static LARGE_BODIES: Semaphore = Semaphore::const_new(4);

/// A large body comes with its room, to be held until it is answered.
pub async fn receive(
    request: Request,
    role: Option<Role>,
) -> Result<(Request, Option<SemaphorePermit<'static>>)> {
    let limit = match role {
        None => SIGN_IN_BYTES,
        Some(Role::Reader) => SMALL_BYTES,
        Some(_) => LARGE_BYTES,
    };
    let (parts, mut body) = request.into_parts();
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large(limit));
    }
    let (mut bytes, mut room, mut started) = (Vec::new(), None, Instant::now());
    loop {
        let earned = Duration::from_secs(bytes.len() as u64 / SLOWEST_BYTES_PER_SECOND);
        let deadline = Instant::now().min(started + earned) + PATIENCE;
        let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(|_| too_slow())? else {
            return Ok((Request::from_parts(parts, Body::from(bytes)), room));
        };
        let frame =
            frame.map_err(|cause| Error::invalid(format!("the body broke off: {cause}")))?;
        bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        if bytes.len() > limit {
            return Err(too_large(limit));
        }
        if bytes.len() > SMALL_BYTES && room.is_none() {
            room = LARGE_BODIES.acquire().await.ok();
            started = Instant::now();
        }
    }
}

fn too_large(limit: usize) -> Failure {
    let message = format!("the request is larger than the limit of {limit} bytes");
    Error::new(Code::LimitExceeded, message).into()
}

fn too_slow() -> Failure {
    let error = Error::new(Code::LimitExceeded, "the request came too slowly");
    Failure::new(StatusCode::REQUEST_TIMEOUT, error)
}
