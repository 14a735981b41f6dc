//! A component, with the terms that it runs on.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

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
    Embedded(Embedded),
    /// With its SHA-256.
    Read(Arc<(Vec<u8>, String)>),
}

/// A built-in component. The build hashes it, so a start that finds its machine code never reads it.
#[derive(Clone, Copy)]
pub struct Embedded {
    pub(crate) bytes: &'static [u8],
    pub(crate) sha256: &'static str,
}

macro_rules! embedded {
    ($name:literal) => {
        $crate::part::Embedded {
            bytes: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".wasm")),
            sha256: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".sha256")),
        }
    };
}

pub(crate) use embedded;

impl Part {
    /// It is granted nothing, and has the default limits.
    pub fn new(name: impl Into<String>, wasm: impl Into<Wasm>) -> Self {
        let (grants, settings, limits) = Default::default();
        Self { name: name.into(), wasm: wasm.into(), grants, settings, limits }
    }

    pub fn built_in(role: Role, limits: Limits) -> Self {
        Self { limits, ..Self::new(role.to_string(), role.embedded()) }
    }

    /// Everything that its answers can depend on, but for what it reads through its grants.
    pub fn identity(&self) -> impl Hash {
        (self.wasm.sha256(), &self.settings, &self.grants)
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
            Bytes::Embedded(embedded) => embedded.sha256.to_owned(),
            Bytes::Read(read) => read.1.clone(),
        }
    }
}

impl From<Embedded> for Wasm {
    fn from(embedded: Embedded) -> Self {
        Self(Bytes::Embedded(embedded))
    }
}

impl From<Vec<u8>> for Wasm {
    fn from(bytes: Vec<u8>) -> Self {
        let sha256 = HEXLOWER.encode(&Sha256::digest(&bytes));
        Self(Bytes::Read(Arc::new((bytes, sha256))))
    }
}

impl Deref for Wasm {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Bytes::Embedded(embedded) => embedded.bytes,
            Bytes::Read(read) => &read.0,
        }
    }
}
