//! The agent card, A2A messages, the skills' routes and negotiation.

use serde_json::{Value, json};

use super::privacy::{SECRET, with_personal_things};
use super::served::{OWNER, Response, Served};
use crate::support::{Sandbox, assert_holds, column, string};

const TABLES: &str = "---\nid: pdf-tables-v1\nname: PDF Tables\nversion: 1.2.0\n\
    description: Extracts tables from PDF documents\ntags: [pdf]\ncapabilities: [table_extraction]\n\
    input_structure: a file\noutput_format:\n  rows: list\ndocumentation: Find the ruled lines first.\n";
const TASK: &str = "extract the tables from this PDF";

fn with_a_skill() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.write("pdf-tables/skill.yaml", TABLES);
    sandbox.write("pdf-tables/guide/page.html", "<script>alert(1)</script>");
    sandbox.json(&["skill", "register", "pdf-tables", "--yes"]);
    sandbox
}

fn negotiate(served: &Served, token: &str, offer: Value) -> Response {
    served.request("POST", "/agent/negotiation").bearer(token).json(offer).send()
}

fn call(served: &Served, version: &str, method: &str, params: Value) -> Value {
    let call = json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params });
    let request = served.request("POST", "/a2a").bearer(OWNER).header("a2a-version", version);
    let answer = request.json(call).send().json();
    assert_eq!(answer["id"], 7);
    answer
}

fn message(text: &str) -> Value {
    json!({ "message": { "messageId": "m", "role": "ROLE_USER", "parts": [{ "text": text }] } })
}

#[test]
fn the_card_and_the_routes_describe_each_skill() {
    let sandbox = with_a_skill();
    let served = Served::start(&sandbox);
    let reader = served.token("reader");
    let get = |path: &str| served.get(&reader, path);
    let card = get("/.well-known/agent-card.json").json();
    assert_eq!(card, get("/.well-known/agent.json").json());
    assert_eq!(card["supportedInterfaces"][0]["url"], format!("http://{}/a2a", served.host));
    let expected = json!({ "id": "pdf-tables-v1", "name": "PDF Tables", "tags": ["pdf"] });
    assert_holds(&card["skills"][0], expected.clone());
    let listed = get("/agent/skills").json();
    assert_holds(&listed["skills"][0], expected);
    assert_holds(
        &listed["skills"][0],
        json!({ "version": "1.2.0", "capabilities": ["table_extraction"] }),
    );
    assert_eq!(listed["total"], 1);

    let details = get("/agent/skills/pdf-tables-v1").json();
    assert_holds(
        &details,
        json!({ "input_structure": "a file", "output_format": { "rows": "list" } }),
    );
    for id in ["pdf-tables", &string(&details["kbid"])] {
        assert_eq!(get(&format!("/agent/skills/{id}")).json(), details);
    }
    let documentation = get("/agent/skills/pdf-tables-v1/documentation");
    assert!(documentation.text().contains("Find the ruled lines first."));
    assert_eq!(documentation.header("content-type"), "text/markdown; charset=utf-8");
    get("/agent/skills/other").failure(404);

    let page = get("/agent/skills/pdf-tables/files/guide/page.html");
    assert_eq!(page.text(), "<script>alert(1)</script>");
    assert_eq!(page.header("content-type"), "text/plain; charset=utf-8");
    assert!(page.header("content-security-policy").starts_with("sandbox;"));
    get("/agent/skills/pdf-tables/files/../../.kbdb/config.toml").failure(404);
}

#[test]
fn negotiation_accepts_only_a_task_that_a_skill_fits() {
    let sandbox = with_a_skill();
    let served = Served::start(&sandbox);
    let assess = |offer| negotiate(&served, OWNER, offer);
    let accepted = assess(json!({ "task_summary": TASK, "max_latency_ms": 10 })).json();
    assert_holds(&accepted, json!({ "accepted": true, "confidence": 1.0 }));
    assert_eq!(column(&accepted["skill_matches"], "skill_id"), ["pdf-tables-v1"]);
    assert_holds(
        &assess(json!({ "task_summary": "book a flight to Lisbon" })).json(),
        json!({ "accepted": false, "rejection_reason": "no_matching_skill", "skill_matches": [] }),
    );
    assert_holds(
        &assess(json!({ "task_summary": TASK, "min_score": 1.1 })).json(),
        json!({ "accepted": false, "rejection_reason": "score_below_threshold" }),
    );
    for task in [json!(null), json!(" "), json!("a".repeat(10_001))] {
        assess(json!({ "task_summary": task })).failure(400);
    }
    sandbox.json(&["skill", "disable", "pdf-tables"]);
    assert_eq!(assess(json!({ "task_summary": TASK })).json()["accepted"], false);
    assert_eq!(served.get(OWNER, "/agent/skills").json()["total"], 0);
}

#[test]
fn a_message_is_answered_with_the_skill_in_either_version() {
    let sandbox = with_a_skill();
    let served = Served::start(&sandbox);
    let new = &call(&served, "1.0", "SendMessage", message(TASK))["result"]["message"];
    assert!(string(&new["parts"][0]["text"]).contains("Find the ruled lines first."));
    assert_eq!(new["parts"][1]["data"]["skills"][0]["id"], "pdf-tables-v1");
    let old = &call(&served, "", "message/send", message(TASK))["result"];
    assert_holds(old, json!({ "kind": "message", "role": "agent" }));
    assert_eq!(old["parts"][0], json!({ "kind": "text", "text": new["parts"][0]["text"] }));
    let declined = &call(&served, "1.0", "SendMessage", message("book a flight"))["result"];
    assert_eq!(declined["message"]["parts"][1]["data"]["accepted"], false);

    let no_text = json!({ "message": { "messageId": "m", "parts": [{ "data": {} }] } });
    for (version, method, params, code) in [
        ("2.0", "SendMessage", message(TASK), -32009),
        ("1.0", "SendMessage", json!({}), -32602),
        ("1.0", "SendMessage", no_text, -32005),
        ("1.0", "GetTask", json!({ "id": "t" }), -32001),
        ("1.0", "SendStreamingMessage", message(TASK), -32004),
        ("1.0", "Other", json!({}), -32601),
    ] {
        assert_eq!(call(&served, version, method, params)["error"]["code"], code, "{method}");
    }
}

#[test]
fn a_guest_discovers_no_personal_skill() {
    let (sandbox, _) = with_personal_things();
    let served = Served::start(&sandbox);
    for (token, is_owner) in [(OWNER, true), (&served.token("reader"), false)] {
        let answers = [
            served.get(token, "/.well-known/agent-card.json"),
            served.get(token, "/agent/skills"),
            negotiate(&served, token, json!({ "task_summary": "deploy" })),
        ];
        assert_eq!(answers.map(|it| it.json().to_string().contains(SECRET)), [is_owner; 3]);
        for rest in ["", "/documentation", "/files/SKILL.md"] {
            let status =
                served.get(token, &format!("/agent/skills/{SECRET}-personal{rest}")).status;
            assert_eq!(status, if is_owner { 200 } else { 404 });
        }
    }
}
