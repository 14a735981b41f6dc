//! The user's settings. `plugin.toml` describes them and gives the defaults.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use rustls::crypto::ring;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::kbdb::engine::settings;
use crate::{Error, ErrorCode, Result, error};

/// The server cuts longer names short, and two of them could then be one schema.
const NAME_BYTES: usize = 63;

pub struct Settings {
    /// `HOST:PORT`, for messages.
    pub address: String,
    pub config: Config,
    pub tls: MakeRustlsConnect,
    pub schema: String,
    pub timeout: Duration,
}

impl Settings {
    pub fn read() -> Result<Self> {
        let (host, port): (String, u16) = (setting("host")?, setting("port")?);
        let mut config = Config::new();
        // The grant needs the brackets of an IPv6 address, and the socket refuses them.
        config.host(host.trim_matches(['[', ']'])).port(port).application_name("kbdb");
        config.dbname(setting::<String>("database")?).user(setting::<String>("user")?);
        config.password(setting::<String>("password")?);
        // WASI cannot set all of their options, and every request has a timeout.
        config.keepalives(false);
        config.ssl_mode(match setting::<String>("tls")?.as_str() {
            "verify-full" => SslMode::Require,
            "off" => SslMode::Disable,
            _ => return Err(wrong("tls", "it is neither verify-full nor off")),
        });
        let schema: String = setting("schema")?;
        if schema.len() > NAME_BYTES {
            return Err(wrong("schema", format!("it has more than {NAME_BYTES} bytes")));
        }
        let timeout = Duration::from_secs(setting::<NonZeroU32>("timeout")?.get().into());
        Ok(Self { address: format!("{host}:{port}"), config, tls: tls()?, schema, timeout })
    }
}

/// The certificate must be valid for the host's name, whoever signed it.
fn tls() -> Result<MakeRustlsConnect> {
    let roots = match settings::get("ca").filter(|pem| !pem.is_empty()) {
        Some(pem) => authorities(&pem)?,
        None => RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() },
    };
    #[expect(deprecated, reason = "its successor, aws-lc-rs, needs a C library for WASI")]
    let builder = ClientConfig::builder_with_provider(ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().expect("ring supports them");
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

fn authorities(pem: &str) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(pem.as_bytes()) {
        let certificate = certificate.map_err(|cause| wrong("ca", cause))?;
        roots.add(certificate).map_err(|cause| wrong("ca", cause))?;
    }
    if roots.is_empty() {
        let hint = Some("give the file's content, with `--set-from ca=FILE`".into());
        return Err(Error { hint, ..wrong("ca", "it holds no PEM certificate") });
    }
    Ok(roots)
}

fn setting<T: FromStr<Err: ToString>>(name: &str) -> Result<T> {
    let text = settings::get(name).filter(|text| !text.is_empty());
    text.ok_or_else(|| wrong(name, "it is not set"))?.parse().map_err(|cause| wrong(name, cause))
}

fn wrong(name: &str, cause: impl ToString) -> Error {
    error(ErrorCode::InvalidParams, format!("the setting `{name}`: {}", cause.to_string()))
}
