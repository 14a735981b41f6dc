//! Requests that are too large, too slow, too many or malformed.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::served::{OWNER, Response, Served};
use crate::support::{Sandbox, eventually};

const SEARCH: &str = "/api/v1/vaults/default/operations/search";
const CONNECTIONS: usize = 512;

#[test]
fn a_body_past_its_roles_limit_is_refused_before_it_is_sent() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let reader = served.token("reader");
    let cases = [(OWNER, SEARCH, 96 << 20), (&reader, "/mcp", 1 << 20), ("", "/session", 16 << 10)];
    for (token, path, limit) in cases {
        let request = served.request("POST", path).bearer(token);
        assert_eq!(request.header("content-length", &(limit + 1).to_string()).send().status, 413);
    }
    let large = json!({ "text": "word ".repeat(600_000) });
    served.run(OWNER, "learn.note", large).json();
}

#[test]
fn a_body_without_a_length_is_cut_off_at_the_limit() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let request = served.request("POST", SEARCH).bearer(&served.token("reader"));
    let (mut stream, size) = (request.header("transfer-encoding", "chunked").open(), (1 << 20) + 1);
    write!(stream, "{size:x}\r\n{}", " ".repeat(size)).unwrap();
    assert!(Response::read(stream).failure(413).contains("1048576 bytes"));
}

#[test]
fn a_client_that_stalls_is_dropped_while_others_are_served() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let in_body = served.request("POST", SEARCH).bearer(OWNER).header("content-length", "9").open();
    let mut in_head = TcpStream::connect(&served.host).unwrap();
    in_head.write_all(b"GET /api/v1/vaults HTTP/1.1\r\nHost: local").unwrap();
    served.get(OWNER, "/api/v1/vaults").json();
    Response::read(in_body).failure(408);
    in_head.set_read_timeout(Some(super::served::PATIENCE)).unwrap();
    assert_eq!(in_head.read(&mut [0]).unwrap(), 0);
}

#[test]
fn connections_past_the_limit_are_turned_away_until_some_end() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let (connect, mut held) = (|| TcpStream::connect(&served.host).unwrap(), Vec::new());
    // On a slow machine, the first may have timed out before the last is made.
    eventually("one is turned away", || {
        held.clear();
        held.extend((0..CONNECTIONS).map(|_| connect()));
        served.get(OWNER, "/api/v1/vaults").status == 503
    });
    held.clear();
    eventually("one is served", || served.get(OWNER, "/api/v1/vaults").status == 200);
}

#[test]
fn a_malformed_request_gets_an_error_that_names_the_cause() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let post = |body: &str, media_type| {
        let request = served.request("POST", SEARCH).bearer(OWNER).body(body);
        request.header("content-type", media_type).send()
    };
    assert!(post("{", "application/json").failure(400).contains("EOF"));
    assert!(post(r#"{"query":"a","limt":1}"#, "application/json").failure(400).contains("limt"));
    post(&"[".repeat(100_000), "application/json").failure(400);
    post(r#"{"query":"a"}"#, "text/plain").failure(415);
    served.get(OWNER, SEARCH).failure(405);
    assert!(
        served
            .get(OWNER, "/api/v1/vaults/default/search?q=a&limit=x")
            .failure(400)
            .contains("limit")
    );
    served.get(OWNER, "/api/v1/vaults/%ff/search?q=a").failure(400);
    assert_eq!(served.get(OWNER, &format!("/api/v1/{}", "a".repeat(200 << 10))).status, 431);
}
