//! The socket, as a client in another language sees it.

use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::{owner, socket, stop, total, write_many};
use crate::support::{Sandbox, eventually};

pub struct Client {
    stream: BufReader<UnixStream>,
    hello: Value,
}

impl Client {
    pub fn connect(kb: &Sandbox) -> Self {
        Self::at(&socket(kb))
    }

    pub fn at(socket: &Path) -> Self {
        let stream = UnixStream::connect(socket).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let mut client = Self { stream: BufReader::new(stream), hello: Value::Null };
        client.hello = client.message().unwrap();
        client
    }

    pub fn request(&mut self, method: &str, params: Value) {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.send(format!("{request}\n"));
    }

    /// Passes over notifications.
    pub fn response(&mut self) -> Value {
        std::iter::from_fn(|| self.message()).find(|it| it.get("id").is_some()).unwrap()
    }

    /// The response, or nothing if the server went away first.
    pub fn call(&mut self, method: &str, params: Value) -> Option<Value> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.stream.get_ref().write_all(format!("{request}\n").as_bytes()).ok()?;
        let lines = (&mut self.stream).lines().map_while(Result::ok);
        let mut messages = lines.map_while(|line| serde_json::from_str::<Value>(&line).ok());
        messages.find(|it| it.get("id").is_some())
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params).unwrap();
        assert_eq!(response.get("error"), None, "{method}");
        response["result"].take()
    }

    pub fn pid(&self) -> u64 {
        self.hello["params"]["pid"].as_u64().unwrap()
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.stream.get_ref().write_all(bytes.as_ref()).unwrap();
    }

    /// Nothing once the server has closed the connection.
    fn message(&mut self) -> Option<Value> {
        let line = (&mut self.stream).lines().next()?.unwrap();
        let message: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        Some(message)
    }
}

#[test]
fn the_server_greets_and_answers_as_the_cli_does() {
    let kb = Sandbox::new();
    kb.note("Tides", "the new moon");
    let mut client = Client::connect(&kb);
    let Value::Object(hello) = &client.hello["params"] else { panic!("{}", client.hello) };
    assert_eq!(client.hello["method"], "hello");
    assert_eq!((&hello["protocol"], hello["pid"].as_u64()), (&json!(1), owner(&kb)));
    client.request("search", json!({ "query": "moon" }));
    assert_eq!(client.response()["result"], kb.json(&["search", "moon"]));
}

#[test]
fn a_bad_message_gets_its_error_and_the_connection_goes_on() {
    let kb = Sandbox::new();
    let mut client = Client::connect(&kb);
    let nested = "[".repeat(100_000);
    let cases: [(&[u8], Value, i32); 14] = [
        (b"hello", Value::Null, -32700),
        (br#"{"id":1,"method":"search""#, Value::Null, -32700),
        (br#"{"id":1,"method":7,"#, Value::Null, -32700),
        (b"{\"id\":1,\"method\":\"\xff\"}", Value::Null, -32700),
        (nested.as_bytes(), Value::Null, -32700),
        (b"7", Value::Null, -32600),
        (b"[]", Value::Null, -32600),
        (br#"["2.0",1,"db.status",{}]"#, Value::Null, -32600),
        (br#"{"jsonrpc":"1.0","id":1,"method":"db.status"}"#, Value::Null, -32600),
        (br#"{"jsonrpc":"2.0","id":2}"#, json!(2), -32600),
        (br#"{"jsonrpc":"2.0","id":"a","method":"dance"}"#, json!("a"), -32601),
        (br#"{"jsonrpc":"2.0","id":null,"method":"dance"}"#, Value::Null, -32601),
        (br#"{"jsonrpc":"2.0","id":3,"method":"search"}"#, json!(3), -32602),
        (br#"{"id":4,"method":"search","params":{"query":"x","limt":1}}"#, json!(4), -32602),
    ];
    for (line, id, code) in cases {
        client.send([line, b"\n"].concat());
        let response = client.response();
        assert_eq!(
            (&response["id"], &response["error"]["code"]),
            (&id, &json!(code)),
            "{response}"
        );
    }
    client.request("db.status", json!({}));
    assert_eq!(client.response()["result"]["skills"], 2);
}

#[test]
fn a_failed_method_gives_the_code_and_the_hint_of_the_cli() {
    let kb = Sandbox::new();
    let mut client = Client::connect(&kb);
    client.request("unfollow", json!({ "path": "docs" }));
    let error = &client.response()["error"];
    assert_eq!((&error["code"], &error["data"]["code"]), (&json!(-32000), &json!("NOT_FOUND")));
    assert!(error["data"]["hint"].as_str().unwrap().contains("kbdb follow"));
    client.request("learn.files", json!({ "paths": ["docs"] }));
    assert_eq!(client.response()["error"]["message"], "docs: the path is not absolute");
}

#[test]
fn messages_sent_together_run_in_order_and_a_notification_gets_no_answer() {
    let kb = Sandbox::new();
    let mut client = Client::connect(&kb);
    client.send(concat!(
        r#"{"jsonrpc":"2.0","method":"learn.note","params":{"text":"the new moon"}}"#,
        "\r\n\n",
        r#"{"jsonrpc":"2.0","id":"last","method":"search","params":{"query":"moon"}}"#,
        "\n",
    ));
    client.stream.get_ref().shutdown(Shutdown::Write).unwrap();
    let response = client.response();
    assert_eq!((&response["id"], &response["result"]["total"]), (&json!("last"), &json!(1)));
    assert_eq!(client.message(), None);
}

#[test]
fn half_a_request_is_not_run_and_holds_nobody_up() {
    let kb = Sandbox::new();
    let mut client = Client::connect(&kb);
    client.send(r#"{"jsonrpc":"2.0","id":1,"method":"learn.note","params":{"text":"moon"}}"#);
    assert_eq!(total(&kb, "moon"), 0);
    stop(&kb);
    assert_eq!(client.message(), None);
    assert_eq!(total(&kb, "moon"), 0);
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let kb = Sandbox::new();
    let mut client = Client::connect(&kb);
    (0..256).for_each(|_| client.send(vec![b' '; 1 << 20]));
    assert!(client.response()["error"]["message"].as_str().unwrap().contains("limit"));
    assert_eq!(client.message(), None);
    assert_eq!(total(&kb, "moon"), 0);
}

#[test]
fn long_work_reports_progress() {
    let kb = Sandbox::new();
    write_many(&kb, 100);
    let mut client = Client::connect(&kb);
    client.request("learn.files", json!({ "paths": [kb.root().join("docs")] }));
    let first = client.message().unwrap();
    assert_eq!(first["method"], "progress");
    assert_eq!(first["params"], json!({ "done": 0, "total": 100 }));
    assert_eq!(client.response()["result"]["documents"], 100);
}

#[test]
fn a_client_past_the_limit_is_refused_until_another_leaves() {
    let kb = Sandbox::new();
    let (socket, mut clients) = (socket(&kb), Vec::new());
    // The commands before may not have been seen to leave yet.
    eventually("512 are connected", || {
        let more = (clients.len()..512).map(|_| Client::at(&socket));
        clients.extend(Vec::from_iter(more.filter(|it| it.hello["method"] == "hello")));
        clients.len() == 512
    });
    assert!(kb.run(&["search", "moon"]).failure("UNAVAILABLE").contains("limit of 512 clients"));
    assert_eq!(clients[0].result("search", json!({ "query": "moon" }))["total"], 0);
    clients.clear();
    eventually("there is room again", || kb.run(&["search", "moon"]).code == Some(0));
}
