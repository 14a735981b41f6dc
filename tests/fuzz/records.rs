//! Sections and revisions, named by their new bytes as a stranger's clone could have them.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use super::mutation::{mutate, rounds};
use super::survive;
use crate::daemon::protocol::Client;
use crate::support::{Sandbox, column, id_of};

const WORDS: &[&str] = &[
    "\n",
    "\n---\n",
    "\"",
    "\\u0000",
    "\\n",
    "[",
    "]",
    "{",
    "}",
    "{{a}}",
    "../",
    "/",
    "#",
    "[[",
    "語",
    " ",
    "deleted = true\n",
    "heading_lines = 9\n",
    "page_starts = [0, 2, 9]\n",
    "folder = \"/a//\"\n",
    "links = [\"\", \"#\", \"[[\"]\n",
    "headings = [\"\"]\n",
    "frontmatter = \"\\n\\n\\n\"\n",
    "path = \"\"\n",
    "\"files\":[],",
    "\"metadata\":{},",
    "\"source\":{},",
];
const LINKED: &str = "---\ntags: [a]\n---\n# One\n\nA [wombat](b.md#two).\n\n## Two\n\n[[Gone]] 語 text\n\nThree\n--\n";

#[test]
fn fuzz_sections_and_revisions() {
    let kb = Sandbox::with_each_kind_of_record();
    kb.write("b.md", LINKED);
    kb.json(&["learn", "b.md"]);
    let (mut client, mut samples) = (Client::connect(&kb), kb.records());
    let whole = samples.clone();
    samples.retain(|(path, _)| !path.starts_with("files"));
    rounds(12, |random| {
        for _ in 0..40 {
            let (path, bytes) = random.choice(&samples).unwrap();
            let (path, bytes) = forge(path, bytes, random);
            kb.write(format!(".kbdb/{path}"), bytes);
        }
        use_everything(&mut client);
        for (path, _) in kb.records().into_iter().filter(|it| !whole.contains(it)) {
            fs::remove_file(kb.root().join(".kbdb").join(path)).unwrap();
        }
        whole.iter().for_each(|(path, bytes)| drop(kb.write(format!(".kbdb/{path}"), bytes)));
        assert_eq!(client.result("db.check", json!({}))["problems"], json!([]));
    });
}

/// The path and the bytes of a record that is like this one.
fn forge(path: &str, file: &[u8], random: &mut Rng) -> (String, Vec<u8>) {
    let mut changed = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        mutate(&mut bytes, WORDS, random);
        bytes
    };
    if let Some((document, _)) = path.split_once('-') {
        let bytes = changed(file);
        return (format!("{document}-{}.toml", id_of(&bytes)), bytes);
    }
    let (header, body) = str::from_utf8(file).unwrap().split_once("\n---\n").unwrap();
    let body = changed(body.as_bytes());
    let kbid = id_of(&body);
    let header = header.replace(&path[12..38], &kbid).into_bytes();
    let header = if body.len() % 4 == 0 { changed(&header) } else { header };
    (format!("sections/{}/{kbid}.sec", &kbid[..2]), [&header, &b"\n---\n"[..], &body].concat())
}

fn use_everything(client: &mut Client) {
    let mut call = |method: &str, params: Value| survive(client, method, params);
    for method in ["db.check", "db.status", "prompt.list", "skill.index", "skill.pending"] {
        call(method, json!({}));
    }
    call("gc", json!({ "history": true, "dryRun": true }));
    call("db.compare", json!({}));
    call("skill.route", json!({ "task": "sort and cut it" }));
    call("search", json!({ "query": "wombat text main sort brief cut one", "limit": 100 }));
    for item in call("index", json!({ "maxTokens": 100_000 }))["items"].as_array().unwrap() {
        let id = item.get("docid").or(item.get("kbid")).unwrap_or(&item["id"]);
        assert!(id.is_string(), "{item}");
        call("recall", json!({ "ids": [id], "depth": 3 }));
        call("recall", json!({ "ids": [id], "maxTokens": 20 }));
        for revision in
            call("history", json!({ "id": id }))["revisions"].as_array().into_iter().flatten()
        {
            let id = format!("{}@{}", id.as_str().unwrap(), revision["revision"].as_str().unwrap());
            call("recall", json!({ "ids": [id], "depth": 3 }));
        }
    }
    for kbid in column(&call("skill.list", json!({})), "kbid") {
        call("skill.get", json!({ "skill": kbid }));
        call("skill.render", json!({ "skill": kbid }));
    }
    for kbid in column(&call("agent.list", json!({})), "kbid") {
        call("agent.get", json!({ "agent": kbid }));
    }
    call("db.repair", json!({ "setAside": true }));
}
