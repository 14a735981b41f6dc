//! A database that git changes while its daemon runs.

use serde_json::json;

use super::{revise, revisions};
use crate::support::{Sandbox, assert_holds, column};

/// A repository whose `main` holds one note.
fn repository() -> (Sandbox, String) {
    let kb = Sandbox::bare();
    kb.git(&["init"]);
    let docid = kb.note("Limit", "limit 100");
    kb.commit();
    (kb, docid)
}

/// Makes a change on a branch and a later one on `main`, and has git merge them.
fn merge(kb: &Sandbox, theirs: impl FnOnce(), ours: impl FnOnce()) {
    kb.git(&["checkout", "-b", "theirs"]);
    theirs();
    kb.commit();
    kb.git(&["checkout", "main"]);
    ours();
    kb.commit();
    kb.git(&["merge", "--no-edit", "theirs"]);
    assert_eq!(kb.json(&["db", "check"])["ok"], true);
}

#[test]
fn two_versions_are_both_shown_until_one_revision_settles_them() {
    let (kb, docid) = repository();
    merge(
        &kb,
        || drop(revise(&kb, &docid, "limit 200")),
        || drop(revise(&kb, &docid, "limit 300")),
    );
    let found = kb.json(&["search", "limit"]);
    assert_eq!(found["total"], 2);
    assert_eq!([&found["results"][0]["conflict"], &found["results"][1]["conflict"]], [true, true]);
    let recalled = column(&kb.json(&["recall", &docid])["results"], "content");
    assert_eq!(recalled, ["limit 300", "limit 200"]);
    let status = kb.json(&["db", "status"]);
    assert_eq!(status["documents"], 1);
    assert_eq!(column(&status["conflicts"], "id"), [&*docid, &*docid]);

    // None of these was written with both versions in mind.
    let heads = revisions(&kb, &docid)[..2].to_vec();
    kb.pipe("more", &["revise", &docid, "--append"]).failure("CONFLICT");
    kb.pipe("limit 301", &["revise", &docid, "--expect", &heads[0]]).failure("CONFLICT");
    assert_eq!(kb.json(&["gc", "--history"])["revisions"], 1);

    revise(&kb, &docid, "limit 250");
    let history = kb.json(&["history", &docid]);
    assert_eq!(history["conflict"], false);
    assert_eq!(history["revisions"][0]["parents"], json!(heads));
    assert_eq!(kb.found("snippet", "limit"), ["limit 250"]);
    assert_eq!(kb.json(&["db", "status"])["conflicts"], json!([]));
}

#[test]
fn the_same_changes_on_two_branches_do_not_conflict() {
    let (kb, docid) = repository();
    let change = || {
        revise(&kb, &docid, "limit 200");
        kb.note("Other", "wombat");
        kb.json(&["db", "init"]);
    };
    merge(&kb, change, change);
    let expected = json!({ "documents": 2, "sections": 2, "skills": 2, "conflicts": [] });
    assert_holds(&kb.json(&["db", "status"]), expected);
}

#[test]
fn an_edit_survives_a_deletion_on_another_branch() {
    let (kb, docid) = repository();
    merge(&kb, || drop(revise(&kb, &docid, "limit 200")), || drop(kb.json(&["unlearn", &docid])));
    let expected = json!({ "content": "limit 200", "conflict": true });
    assert_holds(&kb.json(&["recall", &docid])["results"][0], expected);
    assert_eq!(kb.json(&["unlearn", &docid])["removed"], true);
    assert_eq!(kb.json(&["history", &docid])["conflict"], false);
    assert_eq!(kb.json(&["search", "limit"])["total"], 0);
}

#[test]
fn each_answer_is_that_of_the_branch_that_is_checked_out() {
    let (kb, docid) = repository();
    kb.git(&["checkout", "-b", "other"]);
    revise(&kb, &docid, "limit 200");
    kb.pipe("limit", &["skill", "learn", "--name", "a", "--body", "-"]).json();
    kb.note("New", "a limit of its own");
    kb.commit();
    assert!(!kb.git(&["show", "--name-status", "--format="]).contains(['M', 'D']));

    let (pid, on_other) =
        (kb.json(&["worker", "status"])["pid"].clone(), kb.json(&["search", "limit"]));
    assert_eq!(on_other["total"], 3);
    for _ in 0..3 {
        kb.git(&["checkout", "main"]);
        assert_eq!(kb.found("snippet", "limit"), ["limit 100"]);
        kb.run(&["skill", "get", "a"]).failure("NOT_FOUND");
        kb.git(&["checkout", "other"]);
        assert_eq!(kb.json(&["search", "limit"]), on_other);
    }
    assert_eq!(kb.json(&["worker", "status"])["pid"], pid);

    kb.json(&["worker", "stop"]);
    kb.git(&["checkout", "main"]);
    assert_eq!(kb.found("snippet", "limit"), ["limit 100"]);
    assert_eq!(kb.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_clone_that_converts_line_ends_gets_the_same_records() {
    let (kb, docid) = repository();
    kb.git(&["clone", "--config", "core.autocrlf=true", ".", "../clone"]);
    assert_eq!(kb.json(&["db", "check", "--db", "../clone"])["ok"], true);
    assert_eq!(kb.json(&["recall", &docid, "--db", "../clone"]), kb.json(&["recall", &docid]));
}
