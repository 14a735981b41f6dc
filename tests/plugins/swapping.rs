//! `component list`, `use` and `reset`.

use std::fs;

use data_encoding::HEXLOWER;
use kbdb::components::{Part, WIT};
use kbdb::operations::Analyze;
use kbdb::{Database, Project};
use kbdb_runtime::WIT_VERSION;
use sha2::{Digest, Sha256};

use super::{FAILED, bundled, text};
use crate::support::{Sandbox, column, files_below};

fn misbehaving() -> Vec<u8> {
    fs::read(bundled("misbehaving")).unwrap()
}

/// With each `from` replaced by a text of the same length.
fn patched(from: &str, to: &str) -> Vec<u8> {
    let mut wasm = misbehaving();
    for at in 0..wasm.len() {
        if wasm[at..].starts_with(from.as_bytes()) {
            wasm[at..at + from.len()].copy_from_slice(to.as_bytes());
        }
    }
    wasm
}

#[test]
fn a_swapped_analyser_reindexes_under_a_running_daemon_and_changes_no_tracked_file() {
    let kb = Sandbox::with_tides();
    kb.write("docs/seals.md", "basking seals");
    kb.json(&["follow", "docs"]);
    let (pid, before) = (kb.daemon_pid(), files_below(&kb.root()));
    let hits = |query| kb.found("title", query).len();
    assert_eq!(hits("moon seal"), 2);

    let swapped = kb.use_misbehaving(&[]).json();
    assert_eq!(swapped["sha256"], HEXLOWER.encode(&Sha256::digest(misbehaving())));
    assert_eq!(kb.playing("query-parser")["name"], "misbehaving");
    // It knows no stems.
    assert_eq!((hits("moon seal"), hits("moons seals")), (0, 2));

    assert_eq!(kb.json(&["component", "reset", "query-parser"])["builtIn"], true);
    assert_eq!(hits("moon seal"), 2);
    assert_eq!((kb.daemon_pid(), files_below(&kb.root())), (pid, before));
}

#[test]
fn a_choice_is_for_one_database_and_outlives_its_file_and_the_daemon() {
    let kb = Sandbox::with_tides();
    let file = kb.write(kb.outside("mine.wasm"), misbehaving());
    kb.json(&["component", "use", "query-parser", text(&file)]);
    fs::write(&file, "something else").unwrap();
    kb.json(&["worker", "stop"]);
    assert_eq!(kb.obeyed("chatter"), ["done"]);

    let other = kb.outside("other");
    kb.json(&["db", "init", "--db", text(&other)]);
    assert_eq!(kb.json(&["analyze", "moons", "--db", text(&other)])["terms"][0], "moon");
}

#[test]
fn a_copy_that_no_longer_has_the_pinned_hash_is_not_run() {
    let kb = Sandbox::with_tides();
    let sha256 = kb.use_misbehaving(&[]).json()["sha256"].take();
    kb.json(&["worker", "stop"]);
    let state = fs::read_dir(kb.outside("home/databases")).unwrap().next().unwrap().unwrap().path();
    let copy = state.join(format!("components/{}.wasm", sha256.as_str().unwrap()));
    fs::copy(bundled("query-parser"), &copy).unwrap();
    assert!(kb.run(&["search", "moons"]).failure("DAMAGED").contains("pinned SHA-256"));

    kb.json(&["component", "reset", "query-parser"]);
    kb.assert_whole();
    assert!(!copy.exists());
}

#[test]
fn a_file_that_does_not_fit_is_refused_with_the_mismatch() {
    let kb = Sandbox::with_tides();
    let (invalid, whole) = ("INVALID_PARAMS", misbehaving());
    let cases = [
        ("query-parser", Vec::new(), invalid, "not a WebAssembly component"),
        ("query-parser", b"# Notes".into(), invalid, "not a WebAssembly component"),
        ("query-parser", b"\0asm\x01\0\0\0".into(), invalid, "a core WebAssembly module"),
        ("query-parser", whole[..whole.len() / 2].into(), invalid, "no valid component"),
        (
            "query-parser",
            b"\0asm\x0d\0\x01\0".into(),
            invalid,
            "does not export kbdb:engine/analysis",
        ),
        ("fs-database", whole.clone(), invalid, "the `analyser` world, and not `storage`"),
        ("kb-worker", whole.clone(), invalid, "the `analyser` world, and not `worker`"),
        ("query-parser", patched("engine/settings", "engine/setbacks"), invalid, "engine/setbacks"),
        ("query-parser", patched("locate", "locale"), invalid, "lacks `locate`"),
        (
            "query-parser",
            patched(&format!("@{WIT_VERSION}"), "@0.9.0"),
            "VERSION_MISMATCH",
            "WIT 0.9.0",
        ),
    ];
    for (role, wasm, code, cause) in cases {
        let file = kb.write(kb.outside("odd.wasm"), wasm);
        let message = kb.run(&["component", "use", role, text(&file)]).failure(code);
        assert!(message.contains("odd") && message.contains(cause), "{message}");
        assert_eq!(kb.playing(role)["builtIn"], true);
    }
    kb.run(&["component", "use", "kb-worker", "missing.wasm"]).failure("NOT_FOUND");
    kb.assert_whole();
}

#[test]
fn a_component_that_fails_at_once_is_not_kept() {
    let kb = Sandbox::with_tides();
    kb.use_misbehaving(&["--set", "always=!frobnicate"]).failure(FAILED);
    assert_eq!(kb.playing("query-parser")["builtIn"], true);
    kb.assert_whole();
}

#[test]
fn the_worker_can_be_swapped() {
    let kb = Sandbox::with_tides();
    let file = kb.write(kb.outside("ranker.wasm"), fs::read(bundled("kb-worker")).unwrap());
    kb.json(&["component", "use", "kb-worker", text(&file), "--memory-mib", "8"]);
    kb.assert_whole();
    let large = "a walrus and another\n\n".repeat(250_000);
    assert!(kb.pipe(large, &["learn", "-"]).failure(FAILED).contains("the ranker component"));
}

#[test]
fn an_application_chooses_in_code() {
    let kb = Sandbox::empty();
    let (mut environment, mut part) = (kb.environment(), Part::new("mine", misbehaving()));
    part.settings.insert("animal".into(), "walrus".into());
    environment.components.analyser = Some(part);
    let project = Project::create(&kb.root(), &environment).unwrap();
    let database = Database::in_process(project, environment);
    let analysis = database.run(&Analyze { text: "!setting animal".into() }).unwrap();
    assert_eq!(analysis.terms, ["walrus"]);
    kb.run(&["component", "reset", "query-parser"]).failure("CONFLICT");
}

#[test]
fn the_roles_and_the_wit_are_shown_without_a_database() {
    let kb = Sandbox::empty();
    let roles = column(&kb.json(&["component", "list"]), "role");
    assert_eq!(roles[..3], ["fs-database", "query-parser", "kb-worker"]);
    assert_eq!(kb.playing("extractor")["extensions"][0], "docx");
    assert_eq!(kb.run(&["component", "wit"]).text(), WIT);
    let first = WIT.lines().find(|line| !line.starts_with("//")).unwrap();
    assert_eq!(first, format!("package kbdb:engine@{WIT_VERSION};"));
}
