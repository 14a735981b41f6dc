//! MCP over HTTP. The conformance suite of `cargo xtask interop` checks the protocol itself.

use serde_json::{Value, json};

use super::privacy::{SECRET, with_personal_things};
use super::served::{OWNER, Request, Response, Served};
use crate::support::{Sandbox, column, string};

const ERAS: [&str; 2] = ["2025-11-25", STATELESS];
const STATELESS: &str = "2026-07-28";

struct Client<'a> {
    served: &'a Served<'a>,
    token: String,
    /// Absent for a stateless client.
    session: Option<String>,
}

impl<'a> Client<'a> {
    fn new(served: &'a Served, token: &str, era: &str) -> Self {
        let mut client = Self { served, token: token.into(), session: None };
        if era != STATELESS {
            let about = json!({ "name": "test", "version": "1" });
            let params = json!({ "protocolVersion": era, "capabilities": {}, "clientInfo": about });
            let hello =
                json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params });
            client.session =
                Some(client.http("POST").json(hello).send().header("mcp-session-id").into());
            let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
            assert_eq!(client.http("POST").json(ready).send().status, 202);
        }
        client
    }

    fn http(&self, method: &str) -> Request<'_> {
        let request = self.served.request(method, "/mcp").bearer(&self.token);
        let request = request.header("accept", "application/json, text/event-stream");
        self.session.iter().fold(request, |request, id| request.header("mcp-session-id", id))
    }

    fn send(&self, method: &str, mut params: Value) -> Response {
        let mut request = self.http("POST");
        if self.session.is_none() {
            request =
                request.header("mcp-protocol-version", STATELESS).header("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                request = request.header("mcp-name", name);
            }
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        request
            .json(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
            .send()
    }

    /// The response, whether it comes alone or as the last event of a stream.
    fn ask(&self, method: &str, params: Value) -> Value {
        let text = self.send(method, params).text();
        let event = text.lines().rev().find_map(|line| line.strip_prefix("data: "));
        serde_json::from_str(event.unwrap_or(&text)).unwrap_or_else(|_| panic!("{text}"))
    }

    fn call(&self, tool: &str, arguments: Value) -> Value {
        let mut answer = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        answer["result"]["structuredContent"].take()
    }
}

#[test]
fn each_role_has_its_tools_in_both_eras() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let tokens =
        [served.token("reader"), served.token("member"), served.token("admin"), OWNER.into()];
    for era in ERAS {
        for (token, expected) in tokens.iter().zip([0, 3, 7, 7]) {
            let client = Client::new(&served, token, era);
            let mut tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
            assert!(!tools.to_string().contains("\"path\""), "{tools}");
            tools.as_array_mut().unwrap().retain(|it| it["annotations"]["readOnlyHint"] != true);
            let writing = "learn revise unlearn skill-learn skill-delete agent-learn agent-delete";
            assert_eq!(column(&tools, "name"), Vec::from_iter(writing.split(' ').take(expected)));

            let learned = client.call("learn", json!({ "text": "An okapi." }));
            assert_eq!(learned["documents"] == 1, expected >= 3, "{learned}");
            let skill = json!({ "name": "a", "description": "A", "body": "Go." });
            assert_eq!(client.call("skill-learn", skill)["name"] == "a", expected >= 7);
            assert!(client.call("search", json!({ "query": "okapi" }))["total"].is_number());
        }
    }
}

#[test]
fn no_tool_takes_a_path_or_an_address() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "An okapi.");
    let served = Served::start(&sandbox);
    let client = Client::new(&served, OWNER, STATELESS);
    let refusal = client.call("learn", json!({ "path": "a.md" }));
    assert_eq!(refusal["error"]["message"], "this server takes no `path`");
    for tool in ["skill-register", "skill-fetch"] {
        let answer = client.ask("tools/call", json!({ "name": tool, "arguments": {} }));
        assert!(string(&answer["error"]["message"]).contains("has no tool"), "{answer}");
    }
    assert_eq!(sandbox.found("title", "okapi"), [""; 0]);
}

#[test]
fn nothing_personal_reaches_a_guest() {
    let (sandbox, note) = with_personal_things();
    let served = Served::start(&sandbox);
    let (reader, top) = (served.token("reader"), sandbox.outside("").display().to_string());
    let tool = |name, arguments| ("tools/call", json!({ "name": name, "arguments": arguments }));
    let questions = [
        tool("search", json!({ "query": "deploy" })),
        tool("recall", json!({ "ids": [note] })),
        tool("index", json!({})),
        tool("skill-list", json!({})),
        tool("skill-get", json!({ "name": "release" })),
        tool("skill-route", json!({ "task": "deploy" })),
        ("prompts/list", json!({})),
        ("skills/list", json!({})),
        ("resources/list", json!({})),
        ("resources/read", json!({ "uri": "kbdb://catalogue" })),
        ("resources/read", json!({ "uri": format!("kbdb://documents/{note}") })),
    ];
    for era in ERAS {
        let clients = [OWNER, &reader].map(|token| Client::new(&served, token, era));
        for (method, params) in &questions {
            let answers = clients.each_ref().map(|it| it.ask(method, params.clone()).to_string());
            let tells = answers.each_ref().map(|it| it.contains(SECRET) || it.contains(&top));
            assert_eq!(tells, [true, false], "{method} {params}: {answers:#?}");
        }
    }
}

#[test]
fn a_session_belongs_to_its_token_and_ends_with_it() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let client = Client::new(&served, &served.token("admin"), ERAS[0]);
    let other = Client { token: served.token("reader"), session: client.session.clone(), ..client };
    assert_eq!(other.send("ping", json!({})).status, 404);

    let stream = client.http("GET").open();
    stream.peek(&mut [0]).unwrap();
    sandbox.json(&["token", "revoke", "admin"]);
    assert_eq!(client.send("ping", json!({})).status, 401);
    let stream = Response::read(stream);
    assert_eq!((stream.status, stream.header("content-type")), (200, "text/event-stream"));
}
