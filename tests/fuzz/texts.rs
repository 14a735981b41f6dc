//! What people type: queries, templates, documents and skills.

use serde_json::{Map, json};

use super::mutation::rounds;
use super::{mutated, survive};
use crate::daemon::protocol::Client;
use crate::support::{Sandbox, column};

const MARKUP: &[&str] = &[
    "\n", "\n\n", "\r", "\t", "  ", "---\n", "+++\n", "# ", "```", "- ", "1. ", "> ", ": ", "[",
    "]", "[[", "]]", "{", "}", "(", ")", "&a ", "*a", "|", ">-", "\"", "'", "\\", "%", "@", "!!",
    "語", "\u{feff}", "\u{2028}", "İ",
];

#[test]
fn fuzz_queries() {
    let samples = [
        "\"roll back\" AND (deploy OR getUser*) -friday",
        "why does std::mem::swap in src/lib.rs need --no-verify? C++ C#",
        "東京タワー ภาษาไทย café 한국어 -(a \"b",
    ];
    let words = [
        " AND ", " OR ", " -", "\"", "(", ")", "*", " ", "::", "_", ".", "+", "“", "\u{301}",
        "\u{200d}", "ǆ", "ﷺ", "\0",
    ];
    let kb = Sandbox::new();
    samples.iter().for_each(|text| drop(kb.note(text, text)));
    let mut client = Client::connect(&kb);
    rounds(500, |random| {
        let query = mutated(&samples, &words, random);
        let found = survive(&mut client, "search", json!({ "query": query, "explain": true }));
        if query.len() <= 32 << 10 && !query.trim().is_empty() {
            assert_eq!(found["total"], column(&found["results"], "kbid").len(), "{query:?}");
        }
        survive(&mut client, "skill.route", json!({ "task": query }));
    });
}

#[test]
fn fuzz_templates() {
    let samples = ["Review {{file}} for {{focus_1}}: {{{file}}} ${{ os }} {{é-語}}"];
    let kb = Sandbox::bare();
    kb.json(&["db", "status"]);
    let mut client = Client::connect(&kb);
    rounds(40, |random| {
        let body =
            mutated(&samples, &["{", "}", "{{", "}}", "{{a}}", "-", " ", "\n", "語"], random);
        let learned = survive(&mut client, "skill.learn", json!({ "name": "a", "body": body }));
        let Some(kbid) = learned["kbid"].as_str() else { return };
        let skill = client.result("skill.get", json!({ "skill": kbid }));
        let names = column(&skill["arguments"], "name").into_iter();
        let themselves =
            Map::from_iter(names.map(|it| (it.clone(), json!(format!("{{{{{it}}}}}")))));
        let rendered =
            client.result("skill.render", json!({ "skill": kbid, "arguments": themselves }));
        assert_eq!(rendered["text"], skill["body"]);
        client.result("skill.delete", json!({ "kbid": kbid }));
    });
}

#[test]
fn fuzz_documents_and_skills() {
    let samples = [
        "---\nname: tidy\ntitle: \"A: b\"\ndescription: >-\n  Sorts\n  it.\ntags: [a, b]\narguments:\n  - name: x\n\
         metadata: &m {k: v}\nother: *m\n---\n# Steps\n\n1. See [a](../b%20c.md#d) and [[E#f|g]], @lint.\n\n\
         Example\n---\n```sh\n{{x}}\n```\n",
        "+++\ntitle = 'A'\ntags = ['b']\n+++\n## Two\ntext\n",
        "name: tidy\ndescription: Sorts.\ninputs:\n  x: {type: string}\nsteps:\n  - one\n  - run: two\n",
    ];
    let kb = Sandbox::bare();
    kb.write("docs/first.md", "text");
    kb.json(&["follow", "docs", "--include", "*.rs"]);
    let mut client = Client::connect(&kb);
    rounds(15, |random| {
        let mut ids = Vec::new();
        for number in 0..20 {
            let text = mutated(&samples, MARKUP, random);
            let (extension, main) =
                [("md", "SKILL.md"), ("md", "skill.yaml"), ("rs", "SKILL.md")][number % 3];
            ids.push(format!("docs/{number}.{extension}"));
            kb.write(&ids[number], &text);
            kb.write(format!("skills/{number}/tidy/{main}"), &text);
        }
        survive(&mut client, "db.status", json!({}));
        survive(&mut client, "search", json!({ "query": "steps text sorts example" }));
        survive(&mut client, "recall", json!({ "ids": ids, "depth": 3 }));
        survive(&mut client, "skill.validate", json!({ "paths": [kb.root().join("skills")] }));
    });
}
