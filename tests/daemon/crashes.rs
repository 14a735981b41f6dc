//! A daemon that is killed or frozen, and a component that traps.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::Signal;
use serde_json::json;

use super::protocol::Client;
use super::{assert_whole, kill, owner, signal, socket, stop, total, write_many};
use crate::support::{Outcome, Sandbox, eventually, files_below, string};

#[test]
fn the_next_command_replaces_a_killed_daemon() {
    let kb = Sandbox::new();
    kb.note("Tides", "the new moon");
    kill(owner(&kb).unwrap());
    assert!(socket(&kb).exists());
    assert_eq!(kb.found("title", "moon"), ["Tides"]);
    assert_whole(&kb);
}

#[test]
fn a_kill_in_a_bulk_learn_leaves_each_document_whole_or_absent() {
    const FILES: u64 = 300;
    // A batch makes its folders, commits its journal, and writes sections and then revisions.
    let has_reached = |kb: &Sandbox, step| match step {
        0 => kb.root().join(".kbdb/documents").exists(),
        1 => count_files(&kb.root().join(".kbdb/sections")) > 10,
        _ => count_files(&kb.root().join(".kbdb/documents")) > 10,
    };
    for step in 0..3 {
        let kb = Sandbox::new();
        write_many(&kb, FILES);
        let (pid, mut client) = (owner(&kb).unwrap(), Client::connect(&kb));
        client.request("learn.files", json!({ "paths": [kb.root().join("docs")] }));
        eventually("the learn is under way", || has_reached(&kb, step));
        kill(pid);

        assert_whole(&kb);
        let learned = kb.json(&["db", "status"])["learned"].as_u64().unwrap();
        assert_eq!([total(&kb, "opening"), total(&kb, "farewell")], [learned; 2]);
        assert!(learned > 0 || step == 0, "a committed batch was not finished");
        let again = kb.json(&["learn", "docs"]);
        assert_eq!(again["documents"], FILES);
        assert_eq!(again["unchanged"].as_u64().unwrap_or(0), learned);
        assert_eq!(total(&kb, "farewell"), FILES);
        let files = files_below(&kb.root().join(".kbdb")).into_iter().map(|(path, _)| path);
        let litter = files.filter(|path| path.extension().is_some_and(|it| it == "tmp"));
        assert_eq!(litter.count(), 0);
    }
}

fn count_files(collection: &std::path::Path) -> usize {
    let shards = fs::read_dir(collection).into_iter().flatten().flatten();
    shards.map(|shard| fs::read_dir(shard.path()).unwrap().count()).sum()
}

#[test]
fn a_client_finishes_a_bulk_learn_whose_daemon_was_killed() {
    let kb = Sandbox::new();
    write_many(&kb, 300);
    let pid = owner(&kb).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| assert_eq!(kb.json(&["learn", "docs"])["documents"], 300));
        eventually("the learn is under way", || kb.root().join(".kbdb/documents").exists());
        kill(pid);
    });
    assert_eq!(kb.json(&["history", "docs/7.md"])["revisions"].as_array().unwrap().len(), 1);
    assert_eq!(total(&kb, "farewell"), 300);
}

#[test]
fn kills_in_a_stream_of_writes_lose_and_double_none() {
    let kb = Sandbox::new();
    let log = kb.note("Log", "start");
    let (mut notes, mut appended, is_over) = (Vec::new(), Vec::new(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            for number in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                let note = format!("note{number}");
                if is_acknowledged(kb.pipe(&note, &["learn", "-"])) {
                    notes.push(note);
                }
                let word = format!("word{number}");
                let outcome = kb.pipe(&word, &["revise", &log, "--append"]);
                appended.push((word, is_acknowledged(outcome)));
            }
        });
        let killer = scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(7);
            for _ in 0..5 {
                let written = || count_files(&kb.root().join(".kbdb/documents"));
                let before = written();
                eventually("more is written", || written() > before + 2);
                let pid = owner(&kb).unwrap();
                thread::sleep(Duration::from_millis(random.u64(..40)));
                kill(pid);
            }
        });
        let killed = killer.join();
        is_over.store(true, Ordering::Relaxed);
        killed.unwrap();
    });

    assert_whole(&kb);
    assert!(notes.len() >= 5);
    notes.iter().for_each(|note| assert_eq!(total(&kb, &format!("\"{note}\"")), 1, "{note}"));
    let content = kb.content(&log);
    for (word, was_acknowledged) in appended {
        let times = content.split_whitespace().filter(|it| *it == word).count();
        assert!(times == 1 || (times == 0 && !was_acknowledged), "{word} is there {times} times");
    }
}

fn is_acknowledged(outcome: Outcome) -> bool {
    outcome.code == Some(0) || outcome.failure("UNAVAILABLE").is_empty()
}

#[test]
fn a_frozen_daemon_does_not_hang_its_clients() {
    let kb = Sandbox::new();
    let pid = owner(&kb).unwrap();
    signal(pid, Signal::STOP);
    let outcome = kb.run(&["search", "moon"]);
    signal(pid, Signal::CONT);
    assert!(outcome.failure("UNAVAILABLE").contains("has not answered"));
    assert_eq!(total(&kb, "moon"), 0);
}

/// With a daemon whose components cannot hold [`too_large`].
fn short_of_memory() -> Sandbox {
    let kb = Sandbox::new();
    kb.note("Tides", "the new moon");
    stop(&kb);
    Outcome::of(kb.command(&["db", "status"]).env("KBDB_MEMORY_MIB", "8"), b"").json();
    kb
}

fn too_large() -> String {
    "a walrus and another\n\n".repeat(250_000)
}

#[test]
fn a_trap_fails_one_request_and_names_the_component() {
    let kb = short_of_memory();
    let (pid, before) = (owner(&kb), files_below(&kb.root()));
    let message = kb.pipe(too_large(), &["learn", "-"]).failure("COMPONENT_FAILED");
    assert!(message.contains("the kb-worker component failed"), "{message}");
    assert_eq!(files_below(&kb.root()), before);

    assert_eq!(kb.found("title", "moon"), ["Tides"]);
    kb.note("Seals", "a small walrus");
    assert_eq!(kb.found("title", "walrus"), ["Seals"]);
    assert_eq!(owner(&kb), pid);
}

#[test]
fn a_file_that_traps_is_skipped_and_the_rest_go_in() {
    for verb in ["learn", "follow"] {
        let kb = short_of_memory();
        kb.write("docs/large.md", too_large());
        kb.write("docs/small.md", "a small walrus");
        let skipped = &kb.json(&[verb, "docs"])["skipped"][0];
        assert_eq!(skipped["path"], "docs/large.md");
        assert!(string(&skipped["reason"]).contains("kb-worker"));
        assert_eq!(kb.found("source", "walrus"), ["docs/small.md"]);
    }
}
