//! The messages, and how they are framed. `docs/socket.md` describes them for other clients.

use std::io::{self, BufRead, ErrorKind, Write};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// Asks the owner to finish what it has begun and exit. Every version understands it.
pub const STOP: &str = "worker.stop";
/// Asks the owner to stop the request before it on the same connection.
pub(crate) const CANCEL: &str = "cancel";
pub(crate) const HELLO: &str = "hello";
pub(crate) const PROGRESS: &str = "progress";

/// What the server says first on each connection. Every version understands it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Greeting {
    /// Goes up when a method changes so that an older client would misread it.
    pub protocol: u32,
    /// That of kbdb.
    pub version: String,
    /// When the executable was made, in milliseconds since the epoch. It orders two builds of one
    /// version.
    pub built: u64,
    /// The owner's process.
    pub pid: u32,
    /// False for an application that opened the database in process, and cannot be stopped.
    pub daemon: bool,
    /// The folder with the user's own files, which the server reads and writes for every client.
    #[serde(default)]
    pub home: String,
}

/// How far a long request has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// Documents or other items, so far.
    pub done: u64,
    /// Those of the present step. A request may have several.
    pub total: u64,
}

/// A JSON-RPC error object.
#[derive(Debug, Serialize, Deserialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl RpcError {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const NO_SUCH_METHOD: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    /// The method ran and failed.
    pub const FAILED: i32 = -32000;

    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Value::Null }
    }
}

/// A request, a notification or a response.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Message<'a> {
    pub jsonrpc: Version,
    #[serde(borrow, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub params: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub result: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RpcError>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) enum Version {
    #[default]
    #[serde(rename = "2.0")]
    Two,
}

/// A request whose id is `null` is no notification, and waits for its answer.
fn present<'a, D: Deserializer<'a>>(id: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(id).map(Some)
}

impl Message<'_> {
    pub fn send(&self, mut to: impl Write) -> io::Result<()> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        to.write_all(&line)
    }
}

pub(crate) fn notify(to: impl Write, method: &str, params: &impl Serialize) -> io::Result<()> {
    let params = serde_json::value::to_raw_value(params)?;
    Message { method: Some(method.into()), params: Some(&params), ..Message::default() }.send(to)
}

/// Reads up to the end of a line, after what an interrupted call left in `line`.
pub(crate) fn read_line(from: impl BufRead, line: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    from.take((limit - line.len()) as u64).read_until(b'\n', line)?;
    match line.last() {
        Some(b'\n') => Ok(()),
        _ if line.len() == limit => {
            let cause = format!("the message is longer than the limit of {limit} bytes");
            Err(io::Error::new(ErrorKind::InvalidData, cause))
        }
        _ => Err(io::Error::new(ErrorKind::UnexpectedEof, "the connection was closed")),
    }
}
