//! A component that traps, never ends or takes too much fails one request.

use super::FAILED;
use crate::support::{Sandbox, column, string};

#[test]
fn a_trap_fails_one_request_with_the_guests_own_words() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&[]).json();
    assert!(kb.refused("frobnicate").contains("cannot frobnicate: it is no order"));
    kb.run(&["search", "!frobnicate"]).failure(FAILED);
    kb.assert_whole();
}

#[test]
fn much_output_is_no_failure_and_never_passes_for_a_cause() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&[]).json();
    assert_eq!(kb.obeyed("chatter"), ["done"]);
    assert!(!kb.refused("frobnicate").contains("noise"));
}

#[test]
fn a_loop_and_a_sleep_end_at_the_time_limit() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&["--seconds", "3"]).json();
    for order in ["loop", "sleep 100000"] {
        assert!(kb.refused(order).contains("passed its time limit of 3s"));
    }
    kb.json(&["component", "set", "query-parser", "--seconds", "600"]);
    assert_eq!(kb.obeyed("sleep 4"), ["done"]);
}

#[test]
fn a_file_that_makes_the_analyser_fail_is_named_and_the_rest_go_in() {
    for verb in ["learn", "follow"] {
        let kb = Sandbox::with_tides();
        kb.use_misbehaving(&["--seconds", "3"]).json();
        for (name, text) in [("a", "!loop"), ("b", "!frobnicate"), ("c", "a walrus")] {
            kb.write(format!("docs/{name}.md"), text);
        }
        assert_eq!(
            column(&kb.json(&[verb, "docs"])["skipped"], "path"),
            ["docs/a.md", "docs/b.md"]
        );
        assert_eq!(kb.found("source", "walrus"), ["docs/c.md"]);
        kb.run(&["history", "docs/a.md"]).failure("NOT_FOUND");
        kb.assert_whole();
    }
}

#[test]
fn a_stored_note_that_makes_the_analyser_fail_stops_no_other_request() {
    let kb = Sandbox::with_tides();
    let docid = kb.note("Odd", "a walrus\n!frobnicate");
    kb.use_misbehaving(&[]).json();
    kb.assert_whole();
    assert_eq!(kb.found("title", "walrus"), ["Odd"]);
    let named = &kb.json(&["db", "status"])["skipped"][0];
    assert_eq!(named["path"], docid);
    assert!(string(&named["reason"]).contains("the misbehaving component failed"));

    kb.json(&["unlearn", &docid]);
    assert!(column(&kb.json(&["db", "status"])["skipped"], "path").is_empty());
}

#[test]
fn memory_ends_at_its_limit() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&[]).json();
    assert_eq!(kb.obeyed("allocate 100"), ["done"]);
    assert!(kb.refused("allocate 1500").contains("memory limit of 1024 MiB"));
    kb.json(&["component", "set", "query-parser", "--memory-mib", "64"]);
    assert!(kb.refused("allocate 100").contains("memory limit of 64 MiB"));
}

#[test]
fn handles_in_the_host_are_limited_too() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&[]).json();
    assert_eq!(kb.obeyed("hoard 100"), ["done"]);
    kb.refused("hoard 100000");
}
