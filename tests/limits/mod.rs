//! Input past each kind of limit, while the kernel caps the memory and the processor time of every
//! process. One that took the input in before it refused would be killed.

use std::fs::File;

use serde_json::Value;

use crate::support::{KBDB, Outcome, Sandbox, column, id_of, string};

/// In KiB and in seconds.
const CAPS: &str = "ulimit -d 786432 && ulimit -t 60";
const DEPTH: usize = 200_000;

struct Capped(Sandbox);

impl Capped {
    /// The first daemon may have to compile the components, so the caps bind the next.
    fn new() -> Self {
        let kb = Sandbox::bare();
        kb.note("Tides", "the new moon");
        kb.json(&["worker", "stop"]);
        Self(kb)
    }

    /// In the script, `$0` is kbdb.
    fn run(&self, script: &str) -> Outcome {
        Outcome::of(self.0.program("sh").args(["-c", &format!("{CAPS} && {script}"), KBDB]), b"")
    }

    #[track_caller]
    fn assert_serves(&self) {
        assert_eq!(column(&self.run("$0 search moon").json()["results"], "title"), ["Tides"]);
    }

    fn write_huge(&self, path: &str) {
        File::create(self.0.write(path, "")).unwrap().set_len(64 << 30).unwrap();
    }
}

#[test]
fn huge_and_endless_input_is_refused() {
    let kb = Capped::new();
    ["huge.md", "huge.jsonl", "tidy/data.bin"].iter().for_each(|path| kb.write_huge(path));
    kb.0.write("tidy/SKILL.md", "---\nname: tidy\ndescription: Sorts.\n---\nSort.\n");
    for script in [
        "$0 learn huge.md",
        "$0 learn huge.jsonl",
        "yes | $0 learn -",
        "yes | $0 learn - --jsonl",
        "yes | $0 skill learn --name a --body -",
        "$0 search $(yes moon | head -n 8000)",
    ] {
        let message = kb.run(script).failure("LIMIT_EXCEEDED");
        assert!(message.contains("limit") || message.contains("MiB"), "{script}: {message}");
    }
    assert!(kb.run("$0 db import huge.jsonl").failure("INVALID_PARAMS").contains("not an export"));
    let refusal = kb.run("$0 skill register tidy --yes");
    assert!(refusal.code == Some(1) && refusal.stderr.contains("16 MiB"), "{refusal:?}");
    kb.assert_serves();
}

#[test]
fn a_huge_request_to_mcp_is_refused_and_the_next_is_answered() {
    let kb = Capped::new();
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let start = r#"{"jsonrpc":"2.0","id":2,"method":"ping","params":{"a":""#;
    let filler = "head -c 68000000 /dev/zero | tr '\\0' a";
    let script = format!("(printf '%s' '{start}'; {filler}; echo; echo '{ping}') | $0 mcp");
    let answers = kb.run(&script).stdout;
    let answers =
        Vec::from_iter(answers.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert!(answers.iter().any(|it| it["error"]["code"] == -32600), "{answers:?}");
    assert!(answers.iter().any(|it| it["id"] == 1), "{answers:?}");
}

#[test]
fn deep_nesting_and_aliases_exhaust_nothing() {
    let kb = Capped::new();
    let nested = format!("{}{}", "[".repeat(DEPTH), "]".repeat(DEPTH));
    kb.0.write("rows.jsonl", format!("{{\"text\":\"a\",\"id\":{nested}}}"));
    assert!(kb.run("$0 learn rows.jsonl").failure("INVALID_PARAMS").contains("recursion limit"));

    let alias = |level| format!("a{}: &a{0} [{}]\n", level + 1, format!("*a{level},").repeat(10));
    let aliases = format!("a0: &a0 x\n{}", String::from_iter((0..30).map(alias)));
    for fields in [aliases, format!("deep: {nested}\n")] {
        kb.0.write(
            "tidy/SKILL.md",
            format!("---\nname: tidy\ndescription: Sorts.\n{fields}---\nSort."),
        );
        let outcome = kb.run("$0 skill validate tidy");
        assert!(
            outcome.stdout.contains("YAML") && !outcome.stderr.contains("component"),
            "{outcome:?}"
        );
        kb.run("$0 learn tidy/SKILL.md").json();
    }
    kb.assert_serves();
    kb.0.write(".kbdb/config.toml", format!("format = 1\ndeep = {nested}\n"));
    let message = kb.run("$0 search moon").failure("DAMAGED");
    assert!(message.len() < 1_000 && message.contains("line 2"));
}

#[test]
fn records_that_are_huge_deep_or_repeated_are_damage_and_the_rest_is_served() {
    let kb = Capped::new();
    let id = |letter: &str| letter.repeat(26);
    kb.write_huge(&format!(".kbdb/sections/aa/{}.sec", id("a")));
    let nested = format!("{}{}", "[".repeat(DEPTH), "]".repeat(DEPTH));
    kb.0.write(kb.0.section_file(&id("b")), format!("type = {nested}\n---\nbody"));

    let body = "lorem ".repeat(200_000);
    let kbid = id_of(&body);
    let header = format!("kbid = \"{kbid}\"\ntype = \"text\"\nsize = {}", body.len());
    kb.0.write(kb.0.section_file(&kbid), format!("{header}\n---\n{body}"));
    let mut revision = format!("docid = \"{}\"\nparents = []\n", id("c"));
    revision += "time = \"2027-01-01T00:00:00Z\"\ntitle = \"A\"\nkind = \"reference\"\nformat = \"plain\"\n";
    revision += &format!("[[sections]]\nkbid = \"{kbid}\"\nlines = [1, 1]\n").repeat(10_000);
    kb.0.write(kb.0.revision_file(&id("c"), &id_of(&revision)), revision);

    kb.assert_serves();
    let damaged = kb.run("$0 db status").json()["damaged"].take();
    assert!(string(&damaged[0]["reason"]).contains("limit"), "{damaged}");
    let checked = kb.run("$0 db check");
    assert!(checked.stdout.contains("too large") && checked.stdout.contains("bad header"));
    checked.failure("DAMAGED");
}
