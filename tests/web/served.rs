//! `kbdb serve` on a free port, and a client that sends exactly the bytes it is told to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::{Sandbox, string};

pub const OWNER: &str = "the-owner-of-this-server";
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Served<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    /// What it printed at the start.
    pub opening: Value,
    /// With its port.
    pub host: String,
}

pub struct Request<'a> {
    host: &'a str,
    line: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl<'a> Served<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::with(sandbox, &[], OWNER)
    }

    /// An empty token has the server make one.
    pub fn with(sandbox: &'a Sandbox, options: &[&str], token: &str) -> Self {
        let mut command = sandbox.command(&["serve", "--port", "0"]);
        command.args(options).env("KBDB_TOKEN", token).stdin(Stdio::null()).stdout(Stdio::piped());
        let (mut process, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let opening: Value = serde_json::from_str(&line).expect("the server did not start");
        Self { sandbox, process, host: string(&opening["address"]), opening }
    }

    /// Makes a token that is named after its role.
    pub fn token(&self, role: &str) -> String {
        string(&self.sandbox.json(&["token", "create", role, "--role", role])["token"])
    }

    pub fn request(&self, method: &str, path: &str) -> Request<'_> {
        let headers = [("host", &*self.host), ("connection", "close")];
        Request {
            host: &self.host,
            line: format!("{method} {path} HTTP/1.1"),
            headers: headers.map(|(name, value)| (name.into(), value.into())).into(),
            body: Vec::new(),
        }
    }

    pub fn get(&self, token: &str, path: &str) -> Response {
        self.request("GET", path).bearer(token).send()
    }

    /// Runs an operation in the default vault.
    pub fn run(&self, token: &str, operation: &str, parameters: Value) -> Response {
        let path = format!("/api/v1/vaults/default/operations/{operation}");
        self.request("POST", &path).bearer(token).json(parameters).send()
    }
}

impl Drop for Served<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Request<'_> {
    /// It takes the place of one with the same name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        let length = body.len().to_string();
        Self { body, ..self }.header("content-length", &length)
    }

    pub fn json(self, body: Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    pub fn send(self) -> Response {
        Response::read(self.open())
    }

    /// Sends it, and leaves the answer to be read.
    pub fn open(self) -> TcpStream {
        let mut stream = TcpStream::connect(self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
        let head = format!("{}\r\n{}\r\n", self.line, String::from_iter(headers));
        // A server that refuses a request need not read it all.
        let _ = stream.write_all(&[head.as_bytes(), &self.body].concat());
        stream
    }
}

impl Response {
    /// Reads until the server closes the connection.
    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        // A reset after the answer is no failure, and one before it fails below.
        let _ = stream.read_to_end(&mut bytes);
        let end = bytes.windows(4).position(|it| it == b"\r\n\r\n").expect("no answer came");
        let (head, body) = (str::from_utf8(&bytes[..end]).unwrap(), &bytes[end + 4..]);
        let headers = head.lines().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
        let mut response =
            Self { status: head[9..12].parse().unwrap(), headers, body: body.into() };
        if response.header("transfer-encoding") == "chunked" {
            response.body = unchunked(body);
        }
        response
    }

    /// Empty if it is absent.
    pub fn header(&self, name: &str) -> &str {
        let found = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        found.map_or("", |(_, value)| value)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body of a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The message of a failure, which must have this status.
    #[track_caller]
    pub fn failure(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text());
        string(&serde_json::from_slice::<Value>(&self.body).unwrap()["error"]["message"])
    }
}

fn unchunked(mut rest: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    while let Some(end) = rest.windows(2).position(|it| it == b"\r\n") {
        let size = usize::from_str_radix(str::from_utf8(&rest[..end]).unwrap(), 16).unwrap();
        body.extend_from_slice(&rest[end + 2..][..size]);
        rest = &rest[end + size + 4..];
    }
    body
}
