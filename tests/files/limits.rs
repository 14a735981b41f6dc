//! Input that is very large or very deep.

use std::fs::File;

use super::{assert_skipped, sources};
use crate::support::{Outcome, Sandbox};

#[test]
fn a_file_over_a_limit_is_named_and_never_half_indexed() {
    let kb = Sandbox::bare();
    kb.write("docs/headings.md", "# wombat\n".repeat(50_001));
    File::create(kb.write("docs/huge.md", "")).unwrap().set_len(8 << 30).unwrap();
    kb.write("docs/large.md", "wombat ".repeat(2_400_000));
    kb.write("docs/ok.md", "quokka");
    let skipped = [
        ("docs/headings.md", "the limit is 50000"),
        ("docs/huge.md", "limit"),
        ("docs/large.md", "the limit is 16777216"),
    ];
    for verb in ["learn", "follow"] {
        assert_skipped(&kb.json(&[verb, "docs"]), &skipped);
        assert_eq!(kb.json(&["search", "wombat"])["total"], 0);
    }
}

#[test]
fn a_note_over_a_limit_is_refused_with_that_limit() {
    let kb = Sandbox::bare();
    let tags = (0..1_001).map(|number| number.to_string()).collect::<Vec<_>>().join(",");
    for (option, value, limit) in [
        ("--title", "x".repeat(2_001), 2000),
        ("--tags", "x".repeat(501), 500),
        ("--tags", tags, 1000),
    ] {
        let refusal = kb.pipe("text", &["learn", "-", option, &value]).failure("LIMIT_EXCEEDED");
        assert!(refusal.ends_with(&format!("the limit is {limit}")), "{refusal}");
    }
    assert_eq!(sources(&kb), [""; 0]);
}

#[test]
fn deep_nesting_is_learned_like_any_text() {
    const DEPTH: usize = 50_000;
    let nested =
        |open: &str, close: &str| format!("{}x{}", open.repeat(DEPTH), close.repeat(DEPTH));
    let markdown =
        [(">", ""), ("- ", ""), ("[", "]"), ("[[a|", "]]"), ("![", "](a)"), ("*a ", " b*")];
    let markdown = markdown.map(|(open, close)| nested(open, close));
    let yaml = [("[", "]"), ("{a: ", "}"), ("\n- ", ""), ("? ", "")];
    let yaml = yaml.map(|(open, close)| format!("---\ntitle: {}\n---", nested(open, close)));
    let others =
        [format!("# {}", nested("<a>", "</b>")), format!("+++\ntitle = {}\n+++", nested("[", "]"))];
    let texts = [&markdown[..], &yaml, &others].concat();

    let kb = Sandbox::bare();
    for (number, text) in texts.iter().enumerate() {
        kb.write(format!("{number}.md"), format!("{text}\n\nwombat"));
    }
    assert_skipped(&kb.json(&["follow", "."]), &[]);
    assert_eq!(kb.json(&["search", "wombat"])["total"], texts.len());
}

#[test]
fn a_lone_file_past_the_limit_fails_with_that_code() {
    let kb = Sandbox::bare();
    for mebibytes in [17, 33] {
        kb.write("big.md", vec![b'a'; mebibytes << 20]);
        assert!(kb.run(&["learn", "big.md"]).failure("LIMIT_EXCEEDED").contains("big.md"));
    }
}

#[test]
fn a_full_index_refuses_more_and_goes_on_answering() {
    let kb = Sandbox::bare();
    kb.json(&["worker", "stop"]);
    Outcome::of(kb.command(&["db", "status"]).env("KBDB_MEMORY_MIB", "32"), b"").json();
    let parts = ["a", "b", "c", "d", "e", "f", "g", "h"].map(|name| format!("{name}.md"));
    parts.iter().for_each(|part| drop(kb.write(part, "# wombat\nx\n".repeat(4_096))));
    // A file that was saved a moment ago is dropped and read again, which would make room.
    std::thread::sleep(std::time::Duration::from_millis(50));
    for part in &parts {
        assert_eq!(kb.json(&["follow", part])["sections"], 4_096);
    }
    kb.write("late.md", "quokka");
    kb.run(&["learn", "late.md"]).failure("LIMIT_EXCEEDED");
    assert_skipped(&kb.json(&["follow", "late.md"]), &[("late.md", "the limit is 32768")]);
    kb.pipe("quokka", &["learn", "-"]).failure("LIMIT_EXCEEDED");
    assert_eq!(kb.json(&["search", "wombat"])["total"], 32_768);
    assert_eq!(kb.json(&["db", "check"])["revisions"], 0);

    kb.json(&["unfollow", &parts[0]]);
    assert_eq!(kb.json(&["search", "quokka"])["total"], 1);
}
