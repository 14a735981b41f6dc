//! Which names the server answers to, and whose pages may call it.
//!
//! Another site can point a DNS name of its own at this machine, so a `Host` must be an IP address
//! or a name that the owner gave.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use kbdb::{Code, Error, Result};

pub struct Origins {
    /// What `--host` gave.
    name: String,
    public: Option<Public>,
}

/// What `--url` gave, as a browser writes it.
struct Public {
    origin: String,
    host: String,
}

impl Origins {
    pub fn new(host: &str, url: Option<&str>) -> Result<Self> {
        Ok(Self { name: host.to_ascii_lowercase(), public: url.map(Public::parse).transpose()? })
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<()> {
        let own = self.own(headers)?;
        let public = self.public.as_ref().map(|public| &*public.origin);
        let is_own = |origin: &[u8]| {
            let mut allowed = [Some(&*own), public].into_iter().flatten();
            allowed.any(|it| it.as_bytes().eq_ignore_ascii_case(origin))
        };
        match headers.get_all(header::ORIGIN).iter().all(|origin| is_own(origin.as_bytes())) {
            true => Ok(()),
            false => Err(refusal("the request comes from another site's page")),
        }
    }

    /// The server's address, for the client that sent these headers.
    pub fn base(&self, headers: &HeaderMap) -> Result<String> {
        self.public.as_ref().map_or_else(|| self.own(headers), |public| Ok(public.origin.clone()))
    }

    /// The server's address, for its owner.
    pub fn url(&self, mut address: SocketAddr) -> String {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        self.public.as_ref().map_or(format!("http://{address}"), |public| public.origin.clone())
    }

    pub fn is_encrypted(&self) -> bool {
        self.public.as_ref().is_some_and(|public| public.origin.starts_with("https:"))
    }

    /// The origin that a `Host` stands for. Its port is free, since a tunnel may change that.
    fn own(&self, headers: &HeaderMap) -> Result<String> {
        let foreign = || refusal("the request's Host is not a name of this server");
        let given =
            headers.get(header::HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
        let given = given.filter(|it| !it.as_str().contains('@')).ok_or_else(foreign)?;
        let host = given.host().to_ascii_lowercase();
        let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        match &self.public {
            Some(public) if public.host == host => Ok(public.origin.clone()),
            _ if is_address || host == "localhost" || host == self.name => {
                Ok(format!("http://{given}"))
            }
            _ => Err(foreign()),
        }
    }
}

impl Public {
    fn parse(url: &str) -> Result<Self> {
        let parse = || {
            let url: Uri = url.to_ascii_lowercase().parse().ok()?;
            let (scheme, authority) = (url.scheme_str()?, url.authority()?);
            let usual = [("http", 80), ("https", 443)].into_iter().find(|it| it.0 == scheme)?.1;
            let port = authority.port_u16().filter(|port| *port != usual);
            let port = port.map_or_default(|port| format!(":{port}"));
            let host = authority.host().to_owned();
            let is_bare = url.path() == "/" && url.query().is_none();
            is_bare.then(|| Self { origin: format!("{scheme}://{host}{port}"), host })
        };
        parse().ok_or_else(|| {
            Error::invalid(format!("{url:?} is not an http or https URL without a path"))
                .hint("give one such as https://kb.example.org")
        })
    }
}

fn refusal(message: &str) -> Error {
    Error::new(Code::Forbidden, message).hint("the owner can name its public address with --url")
}
