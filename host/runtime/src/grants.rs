//! What a component may reach. The default is nothing.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;

use http::Uri;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grants {
    pub folders: Vec<FolderGrant>,
    /// Where it may send requests through `wasi:http`.
    pub http: Vec<Endpoint>,
    /// Where it may open TCP connections. It may look up these hosts, and no others.
    pub sockets: Vec<Endpoint>,
    /// Its whole environment.
    pub variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FolderGrant {
    /// Its real path, with no link in it.
    pub host: PathBuf,
    /// The absolute path at which the component finds it.
    pub guest: String,
    pub writable: bool,
}

/// One port of one host, as in `db.example.com:5432` or `[::1]:5432`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    /// In lower case, and without brackets.
    host: String,
    port: u16,
}

impl FolderGrant {
    /// Whoever may write to a folder above it could put a link to any other in its place.
    pub fn require_real(&self) -> Result<(), String> {
        let path = self.host.display();
        match self.host.canonicalize().ok().filter(|real| real.is_dir()) {
            Some(real) if real == self.host => Ok(()),
            Some(real) => Err(format!("{path} is not a real path: it leads to {}", real.display())),
            None => Err(format!("{path} is not a folder")),
        }
    }
}

impl Endpoint {
    /// Reads `HOST`, `HOST:PORT` or either after `https://` or `http://`. The default is HTTPS.
    pub fn of_origin(origin: &str) -> Result<Self, String> {
        let uri = origin.parse::<Uri>().ok().filter(|it| matches!(it.path(), "" | "/"));
        let endpoint = uri.filter(|it| it.query().is_none()).as_ref().and_then(Self::of_request);
        endpoint.ok_or_else(|| format!("{origin:?} is not a host, such as https://example.com"))
    }

    /// Where a request goes.
    pub(crate) fn of_request(uri: &Uri) -> Option<Self> {
        match uri.scheme_str() {
            Some("http") => Self::of_uri(uri, Some(80)),
            Some("https") | None => Self::of_uri(uri, Some(443)),
            Some(_) => None,
        }
    }

    fn of_uri(uri: &Uri, default_port: Option<u16>) -> Option<Self> {
        let authority = uri.authority()?;
        // What follows the host must be a port, and no user name may come before it.
        let port = match authority.as_str().strip_prefix(authority.host())? {
            "" => default_port?,
            port => port.strip_prefix(':')?.parse().ok()?,
        };
        let host = normalise(authority.host());
        let is_name = host.bytes().all(|it| it.is_ascii_alphanumeric() || b".-_".contains(&it));
        let is_host = (is_name && !host.is_empty()) || host.parse::<IpAddr>().is_ok();
        is_host.then_some(Self { host, port })
    }

    pub(crate) fn is_at(&self, host: &str) -> bool {
        self.host == normalise(host)
    }

    pub(crate) fn address(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }

    pub(crate) fn port(&self) -> u16 {
        self.port
    }
}

fn normalise(host: &str) -> String {
    host.trim_matches(['[', ']']).to_ascii_lowercase()
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let uri = text.parse::<Uri>().ok().filter(|uri| uri.scheme().is_none());
        let endpoint = uri.and_then(|uri| Self::of_uri(&uri, None));
        endpoint.ok_or_else(|| format!("{text:?} is not HOST:PORT, such as db.example.com:5432"))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.host {
            host if host.contains(':') => write!(f, "[{host}]:{}", self.port),
            host => write!(f, "{host}:{}", self.port),
        }
    }
}
