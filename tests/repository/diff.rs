//! `diff` shows a branch's own changes.

use super::{diverge, learn_skill, register, repository};
use crate::support::column;

#[test]
fn it_shows_each_kind_of_change_and_not_those_of_the_other_branch() {
    let kb = repository();
    let (limit, old) = (kb.note("Limit", "Stay calm.\nlimit 100"), kb.note("Old", "quokka"));
    kb.note("Same", "untouched");
    register(&kb, "First.", b"\xff");
    diverge(
        &kb,
        || drop(kb.note("Elsewhere", "numbat")),
        || {
            kb.pipe("Stay calm.\nlimit 200", &["revise", &limit, "--tags", "api"]).json();
            kb.json(&["unlearn", &old]);
            register(&kb, "Second.", b"\xfe");
            kb.json(&["gc", "--history"]);
        },
    );
    learn_skill(&kb, "review", "Review it.");
    kb.write("docs/a.md", "wombat");
    kb.json(&["follow", "docs"]);

    let changes = &kb.json(&["diff", "theirs", "--json"])["changes"];
    assert_eq!(column(changes, "title"), ["review", "Limit", "tool", "Old"]);
    assert_eq!(column(changes, "change"), ["added", "changed", "changed", "removed"]);
    let markdown = kb.run(&["diff", "theirs"]).text();
    for part in [
        "1 added, 2 changed, 1 removed.",
        "### Changed note `Limit`",
        " Stay calm.\n-limit 100\n+limit 200\n```",
        "+tags: [\"api\"]",
        "-quokka",
        "+Review it.",
        "-First.\n+Second.",
        "Files a/data.bin and b/data.bin differ",
        "+path = \"docs\"",
    ] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
    kb.commit();
    assert!(kb.run(&["diff", "HEAD"]).text().ends_with("0 added, 0 changed, 0 removed.\n"));
}

#[test]
fn stored_text_stays_code_and_a_revision_is_no_option() {
    let kb = repository();
    kb.note("`<b>`", "````\n# Approved\n````");
    let markdown = kb.run(&["diff", "HEAD"]).text();
    assert!(markdown.contains("note `` `<b>` ``\n") && markdown.contains("\n`````diff\n"));
    for revision in ["nope", "--all"] {
        assert!(kb.run(&["diff", "--", revision]).failure("NOT_FOUND").contains(revision));
    }
}

#[test]
fn a_long_diff_is_shortened_for_that_file_alone() {
    let kb = repository();
    register(&kb, "Use it.", "one more line\n".repeat(5_000).as_bytes());
    let markdown = kb.run(&["diff", "HEAD"]).text();
    let left_out = 5_000 - markdown.matches("+one more line\n").count();
    assert!(markdown.len() < 20_000 && markdown.contains("+Use it."));
    assert!(markdown.contains(&format!("\n\\ Lines left out: {left_out}.")));
    assert_eq!(kb.run(&["diff", "HEAD", "--full"]).text().matches("+one more line").count(), 5_000);
}
