//! Records as bytes, on their way into or out of a database. The worker verifies whatever comes in.

mod archive;
mod compare;
mod misplaced;
mod repair;

pub use archive::*;
pub use compare::*;
pub(super) use misplaced::Misplaced;
pub use repair::*;

use data_encoding::BASE64;
use kbdb_runtime::wit::transfer::Key;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::{Result, Scope};

/// A version of a file of the database.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordCopy {
    /// Relative to `.kbdb`.
    pub path: String,
    /// All of the file.
    pub content: Bytes,
}

/// In JSON, `{"text":…}`, or `{"base64":…}` for what is not plain text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "Encoded", try_from = "Encoded")]
pub struct Bytes(pub Vec<u8>);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Encoded {
    Text(String),
    Base64(String),
}

impl From<Bytes> for Encoded {
    fn from(Bytes(bytes): Bytes) -> Self {
        // JSON takes six bytes for most control characters.
        let is_plain = bytes.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace());
        match str::from_utf8(&bytes) {
            Ok(text) if is_plain => Self::Text(text.to_owned()),
            _ => Self::Base64(BASE64.encode(&bytes)),
        }
    }
}

impl TryFrom<Encoded> for Bytes {
    type Error = data_encoding::DecodeError;

    fn try_from(encoded: Encoded) -> Result<Self, Self::Error> {
        match encoded {
            Encoded::Text(text) => Ok(Self(text.into_bytes())),
            Encoded::Base64(text) => BASE64.decode(text.as_bytes()).map(Self),
        }
    }
}

/// Nothing for a path where no record could lie.
fn keys_at(context: &Context, scope: Scope, paths: &[String]) -> Result<Vec<Option<Key>>> {
    context.workers.call(|api, it| api.transfer.call_keys_at(it, scope.layer(), paths).map(Ok))
}

/// Nothing for a record that is missing or unreadable.
fn read(context: &Context, scope: Scope, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
    context.workers.call(|api, store| api.transfer.call_read(store, scope.layer(), keys))
}
