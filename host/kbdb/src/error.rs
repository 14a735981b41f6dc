//! The one error that every front reports: a code for programs, a cause and a hint for people.

use std::path::Path;
use std::{fmt, io};

use kbdb_ipc::RpcError;
use kbdb_runtime::Fault;
use kbdb_runtime::wit::types;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// What every function of the library gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, the same in process and through the socket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    /// What kind it is.
    pub code: Code,
    /// One sentence that names the cause.
    pub message: String,
    /// What to do next.
    pub hint: Option<String>,
}

/// What a program can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Code {
    /// The request is wrong, and would fail again.
    InvalidParams,
    /// What was asked for does not exist.
    NotFound,
    /// Somebody else changed it first.
    Conflict,
    /// A guest's role does not allow it.
    Forbidden,
    /// A person has to agree first.
    ApprovalRequired,
    /// The input is past a documented limit.
    LimitExceeded,
    /// The database, its owner or a component needs another kbdb.
    VersionMismatch,
    /// A file in the database is not what kbdb wrote.
    Damaged,
    /// The disk or the storage failed.
    Io,
    /// A component trapped or cannot be loaded.
    ComponentFailed,
    /// The owner of the database cannot be reached, or went away.
    Unavailable,
    /// The caller stopped the request.
    Cancelled,
    /// A bug, or a code of a newer kbdb.
    #[serde(other)]
    Internal,
}

impl Error {
    /// One without a hint.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    /// One with [`Code::InvalidParams`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidParams, message)
    }

    /// Says what to do next.
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Names the path that the error is about.
    #[must_use]
    pub fn at(self, path: &Path) -> Self {
        Self { message: format!("{}: {}", path.display(), self.message), ..self }
    }
}

/// Adds what was being done to a failure of the file system.
pub(crate) trait Doing<T> {
    fn doing(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let error = Error::from(cause);
            Error {
                message: format!("cannot {verb} {}: {}", path.display(), error.message),
                ..error
            }
        })
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let code = if error.kind() == io::ErrorKind::NotFound { Code::NotFound } else { Code::Io };
        Self::new(code, error.to_string())
    }
}

impl From<types::Error> for Error {
    fn from(types::Error { code, message, hint }: types::Error) -> Self {
        let code = match code {
            types::ErrorCode::InvalidParams => Code::InvalidParams,
            types::ErrorCode::NotFound => Code::NotFound,
            types::ErrorCode::Conflict => Code::Conflict,
            types::ErrorCode::LimitExceeded => Code::LimitExceeded,
            types::ErrorCode::Damaged => Code::Damaged,
            types::ErrorCode::CacheDamaged => Code::Unavailable,
            types::ErrorCode::Io => Code::Io,
        };
        Self { code, message, hint }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (code, hint) = match fault {
            Fault::Version { .. } => (Code::VersionMismatch, "use a component built for this kbdb"),
            Fault::Unfit { .. } => {
                (Code::InvalidParams, "`kbdb component wit` gives the worlds to build for")
            }
            Fault::Load { .. } => (Code::ComponentFailed, "check that its folders are readable"),
            Fault::Trap { .. } | Fault::Timeout { .. } => {
                (Code::ComponentFailed, "it starts afresh; stored data is whole")
            }
        };
        Self::new(code, fault.to_string()).hint(hint)
    }
}

impl From<Error> for RpcError {
    fn from(Error { code, message, hint }: Error) -> Self {
        let number = if code == Code::InvalidParams { Self::INVALID_PARAMS } else { Self::FAILED };
        Self { code: number, message, data: json!({ "code": code, "hint": hint }) }
    }
}

impl From<RpcError> for Error {
    fn from(RpcError { code, message, data }: RpcError) -> Self {
        let plain = match code {
            RpcError::NO_SUCH_METHOD => Code::VersionMismatch,
            RpcError::INVALID_PARAMS | RpcError::INVALID_REQUEST => Code::InvalidParams,
            _ => Code::Internal,
        };
        let code = Code::deserialize(&data["code"]).unwrap_or(plain);
        Self { code, message, hint: data["hint"].as_str().map(String::from) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
