//! MCP over streamable HTTP.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use kbdb::access::{Role, Secret};
use kbdb::{Code, Error};
use kbdb_mcp::{Access, Server};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::{Caller, Failure, Result, Site};

const SESSIONS_PER_TOKEN: usize = 256;
/// How soon a revoked token's open streams end. Its requests fail at once.
const REVOCATION_TICK: Duration = Duration::from_secs(1);

/// Each is made when it is first asked for.
#[derive(Default)]
pub struct Endpoints {
    /// By vault and role, so that tokens share a watch on the database.
    handlers: Mutex<HashMap<(String, Role), Server>>,
    /// By vault and token, so that no token can take over another's session.
    transports: Mutex<HashMap<(String, Secret), Transport>>,
}

#[derive(Clone)]
struct Transport {
    service: StreamableHttpService<Server, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
}

pub fn router() -> Router<Arc<Site>> {
    Router::new().route("/mcp", any(answer)).route("/mcp/{vault}", any(answer))
}

async fn answer(
    State(site): State<Arc<Site>>,
    caller: Caller,
    request: Request,
) -> Result<Response> {
    let Transport { service, sessions } = transport(&site, &caller);
    if !request.headers().contains_key("mcp-session-id")
        && sessions.sessions.read().await.len() >= SESSIONS_PER_TOKEN
    {
        let message = format!("this token has {SESSIONS_PER_TOKEN} sessions open");
        let error = Error::new(Code::LimitExceeded, message).hint("an idle one ends in 5 minutes");
        return Err(Failure::new(StatusCode::TOO_MANY_REQUESTS, error));
    }
    Ok(service.handle(request).await.into_response())
}

fn transport(site: &Arc<Site>, caller: &Caller) -> Transport {
    let key = (caller.vault().to_owned(), caller.secret);
    let open = || {
        // The gate has checked Host, Origin and size.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX);
        let (site, key, streams) = (site.clone(), key.clone(), config.cancellation_token.clone());
        let (handler, sessions) = (handler(&site, caller), Arc::<LocalSessionManager>::default());
        tokio::spawn(async move {
            while site.keys.holder(key.1).is_some() {
                tokio::time::sleep(REVOCATION_TICK).await;
            }
            site.mcp.transports.lock().remove(&key);
            streams.cancel();
        });
        let service =
            StreamableHttpService::new(move || Ok(handler.clone()), sessions.clone(), config);
        Transport { service, sessions }
    };
    site.mcp.transports.lock().entry(key.clone()).or_insert_with(open).clone()
}

fn handler(site: &Site, caller: &Caller) -> Server {
    let database = caller.database().clone();
    let new = || Server::new(move || Ok(database.clone()), Access::Remote(caller.role));
    let key = (caller.vault().to_owned(), caller.role);
    site.mcp.handlers.lock().entry(key).or_insert_with(new).clone()
}
