//! Downloads a model from Hugging Face, or from a mirror with the same API.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::HEXLOWER;
use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use serde::Deserialize;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::recipe::{FILES, Recipe, WEIGHTS};
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(60);
const FILE_BYTES: u64 = 2 << 30;

pub struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

/// An entry of a repository's tree.
#[derive(Deserialize)]
struct Listed {
    path: String,
    size: u64,
    /// Git's id of the blob.
    oid: String,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    /// The SHA-256 of the content.
    oid: String,
}

impl Hub {
    pub fn new(endpoint: &str, token: Option<String>) -> Self {
        #[expect(deprecated, reason = "the other provider is a large C library to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            // Large files come from other hosts, which must not see the token.
            .redirect_auth_headers(RedirectAuthHeaders::SameHost);
        let endpoint = endpoint.trim_end_matches('/').to_owned();
        Self { agent: config.build().new_agent(), endpoint, token }
    }

    /// Fetches the model `OWNER/NAME` into a folder, and verifies each file against the hub's checksum.
    /// `on_progress` is told the bytes so far and in all.
    pub fn download(&self, name: &str, to: &Path, on_progress: &dyn Fn(u64, u64)) -> Result<()> {
        let files = self.list(name)?;
        let (mut done, total) = (0, files.iter().map(|file| file.size).sum());
        for file in &files {
            if file.path == WEIGHTS {
                // A model that cannot be run is refused before its large file is fetched.
                Recipe::read(to)?;
            }
            self.fetch(name, file, to, &mut |bytes| {
                done += bytes;
                on_progress(done, total);
            })?;
        }
        Ok(())
    }

    /// Those of [`FILES`] that the model has, in that order.
    fn list(&self, name: &str) -> Result<Vec<Listed>> {
        let mut tree = self.get(&format!("api/models/{name}/tree/main?recursive=true"))?;
        let tree = tree.read_to_vec().map_err(|cause| self.failed(cause))?;
        let mut tree: Vec<Listed> = serde_json::from_slice(&tree).map_err(|it| self.failed(it))?;
        let take = |path| tree.extract_if(.., |it| it.path == path).next();
        let files: Vec<_> = FILES.into_iter().filter_map(take).collect();
        match files.iter().find(|file| file.size > FILE_BYTES) {
            Some(Listed { path, size, .. }) => {
                Err(Error::Unfit(format!("{path} has {size} bytes; the limit is {FILE_BYTES}")))
            }
            None => Ok(files),
        }
    }

    fn fetch(&self, name: &str, file: &Listed, to: &Path, note: &mut dyn FnMut(u64)) -> Result<()> {
        let Listed { path, size, oid, lfs } = file;
        let (mut digest, expected) = match lfs {
            Some(large) => (Context::new(&SHA256), &large.oid),
            None => {
                let mut blob = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
                blob.update(format!("blob {size}\0").as_bytes());
                (blob, oid)
            }
        };
        let mut body = self.get(&format!("{name}/resolve/main/{path}"))?.into_reader().take(*size);
        let target = to.join(path);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        let (mut target, mut buffer) = (File::create(target)?, vec![0; 1 << 16]);
        while let read @ 1.. = body.read(&mut buffer).map_err(|cause| self.failed(cause))? {
            digest.update(&buffer[..read]);
            target.write_all(&buffer[..read])?;
            note(read as u64);
        }
        match HEXLOWER.encode(digest.finish().as_ref()) == *expected {
            true => Ok(()),
            false => Err(self.failed(format!("{path} does not match its checksum"))),
        }
    }

    fn get(&self, path: &str) -> Result<Body> {
        let mut request = self.agent.get(format!("{}/{path}", self.endpoint));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        match request.call() {
            Ok(response) => Ok(response.into_body()),
            // The hub does not tell a private model from one that does not exist.
            Err(ureq::Error::StatusCode(status @ (401 | 403 | 404))) => Err(Error::NotFound(
                format!("{} has no such model, or withholds it (status {status})", self.endpoint),
            )),
            Err(cause) => Err(self.failed(cause)),
        }
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::Network(format!("the download from {} failed: {cause}", self.endpoint))
    }
}
