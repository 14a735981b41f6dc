//! A component, with the terms that it runs on.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Grants, Role};

#[derive(Clone)]
pub struct Part {
    /// What failures call it.
    pub name: String,
    pub wasm: Wasm,
    pub grants: Grants,
    /// What `settings.get` answers.
    pub settings: BTreeMap<String, String>,
    pub limits: Limits,
}

/// What each instance of a component may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits {
    /// For its memories and tables together.
    pub memory_bytes: usize,
    /// For one call, whether it computes or waits.
    pub time: Duration,
}

/// The bytes of a component. Clones share them.
#[derive(Clone)]
pub struct Wasm(Bytes);

#[derive(Clone)]
enum Bytes {
    Embedded(&'static [u8]),
    /// With its SHA-256.
    Read(Arc<(Vec<u8>, String)>),
}

impl Part {
    /// It is granted nothing, and has the default limits.
    pub fn new(name: impl Into<String>, wasm: impl Into<Wasm>) -> Self {
        let (grants, settings, limits) = Default::default();
        Self { name: name.into(), wasm: wasm.into(), grants, settings, limits }
    }

    pub fn built_in(role: Role, limits: Limits) -> Self {
        Self { limits, ..Self::new(role.to_string(), role.built_in()) }
    }

    /// Everything that its answers can depend on, but for what it reads through its grants.
    pub fn identity(&self) -> impl Hash {
        (self.wasm.key(), &self.settings, &self.grants)
    }
}

/// Leaves out the settings and the grants, which may hold credentials.
impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Part").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 1 << 30, time: Duration::from_secs(30) }
    }
}

impl Wasm {
    /// In lower-case hexadecimal.
    pub fn sha256(&self) -> String {
        match &self.0 {
            Bytes::Embedded(bytes) => sha256(bytes),
            Bytes::Read(read) => read.1.clone(),
        }
    }

    /// Names its machine code. A stranger could forge the fast hash, and so pass for another.
    pub(crate) fn key(&self) -> String {
        match &self.0 {
            Bytes::Embedded(bytes) => format!("{:032x}", xxh3_128(bytes)),
            Bytes::Read(_) => self.sha256(),
        }
    }
}

fn sha256(bytes: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(bytes))
}

impl From<&'static [u8]> for Wasm {
    fn from(bytes: &'static [u8]) -> Self {
        Self(Bytes::Embedded(bytes))
    }
}

impl From<Vec<u8>> for Wasm {
    fn from(bytes: Vec<u8>) -> Self {
        let sha256 = sha256(&bytes);
        Self(Bytes::Read(Arc::new((bytes, sha256))))
    }
}

impl Deref for Wasm {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Bytes::Embedded(bytes) => bytes,
            Bytes::Read(read) => &read.0,
        }
    }
}
