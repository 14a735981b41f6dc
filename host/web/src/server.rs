//! Puts the server together, and runs it.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::{Router, middleware};
use kbdb::access::{Role, Secret, Tokens};
use kbdb::operations::ListFollowed;
use kbdb::{Code, Environment, Error, Project, Result};
use serde::Serialize;

use crate::gate::{self, Keys, Origins};
use crate::site::Vault;
use crate::{Failure, Site, api, listener, mcp, pages};

/// What a token needs where other machines can guess at it.
const TOKEN_BYTES: usize = 16;
/// How many operations run at once. Each holds a connection to a daemon.
const BLOCKING_THREADS: usize = 32;

/// What to serve, and where.
pub struct Settings {
    /// The default vault. Its tokens open every vault.
    pub project: Project,
    /// More vaults, each under the given name or its folder's.
    pub others: Vec<(Option<String>, Project)>,
    pub environment: Environment,
    /// The kbdb executable to start daemons with.
    pub program: PathBuf,
    /// The owner's. If absent, one is made.
    pub token: Option<String>,
    pub host: String,
    pub port: u16,
    /// The address that clients use, if it is not the one that the server listens on.
    pub url: Option<String>,
    /// Where the pages share skills.
    pub commons: Option<String>,
}

/// A server that listens, and answers once it is run.
pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
    opening: Opening,
}

/// How the owner gets in.
#[derive(Serialize)]
pub struct Opening {
    pub url: String,
    /// What it listens on.
    pub address: SocketAddr,
    /// Signs one browser in.
    pub link: String,
    /// Only if it was made just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    pub vaults: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<&'static str>,
}

impl Server {
    pub fn bind(settings: Settings) -> Result<Self> {
        let vaults = Vault::all(&settings)?;
        let Settings { project, environment, token, host, port, url, commons, .. } = settings;
        let origins = Origins::new(&host, url.as_deref())?;
        let listener =
            TcpListener::bind((host.trim_matches(['[', ']']), port)).map_err(|cause| {
                Error::new(Code::Io, format!("cannot listen on {host}, port {port}: {cause}"))
                    .hint("choose another with --port or --host")
            })?;
        let address = listener.local_addr()?;
        let is_exposed = !address.ip().is_loopback();
        token.as_deref().map(|it| check_token(it, is_exposed || url.is_some())).transpose()?;
        // A database that cannot be served is better refused now.
        for vault in &vaults {
            vault.database(Role::Owner).run(&ListFollowed {})?;
        }
        let made = token.is_none().then(Secret::new_text);
        let owner = Secret::of(token.as_ref().or(made.as_ref()).expect("one of the two is there"));
        let keys = Keys::new(owner, Tokens::of(&project, &environment), address.port());
        let url = origins.url(address);
        let opening = Opening {
            link: keys.one_time_link(&url),
            token: made,
            vaults: vaults.iter().map(|vault| vault.name.clone()).collect(),
            warning: (is_exposed && !origins.is_encrypted())
                .then_some("tokens cross the network in the clear; use a TLS proxy, and --url"),
            url,
            address,
        };
        let site = Arc::new(Site { vaults, origins, keys, mcp: Default::default(), commons });
        Ok(Self { listener, site, opening })
    }

    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// Serves until the process is told to end.
    pub fn run(self) -> Result<()> {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.max_blocking_threads(BLOCKING_THREADS).enable_all().build()?;
        let outcome = runtime.block_on(listener::serve(self.listener, router(self.site)));
        // The daemons finish what they have begun.
        runtime.shutdown_background();
        Ok(outcome?)
    }
}

fn router(site: Arc<Site>) -> Router {
    let missing = Failure::from(Error::new(Code::NotFound, "there is nothing at this address"));
    let misused = Error::invalid("this address does not take that method");
    let misused = Failure::new(StatusCode::METHOD_NOT_ALLOWED, misused);
    api::router()
        .merge(mcp::router())
        .merge(pages::router())
        .fallback(missing)
        .method_not_allowed_fallback(misused)
        .layer(middleware::from_fn(gate::require_visitor))
        .merge(gate::sign_in_routes())
        .merge(pages::public())
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::from_fn_with_state(site.clone(), gate::admit))
        .with_state(site)
}

fn check_token(token: &str, is_exposed: bool) -> Result<()> {
    let fault = match token.bytes().all(|byte| byte.is_ascii_graphic()) {
        false => "holds a space, or a character that a header cannot carry".to_owned(),
        true if is_exposed && token.len() < TOKEN_BYTES => {
            format!("needs {TOKEN_BYTES} characters where other machines can reach the server")
        }
        true => return Ok(()),
    };
    Err(Error::invalid(format!("KBDB_TOKEN {fault}")).hint("unset it, and one is made"))
}
