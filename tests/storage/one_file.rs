//! The storage that keeps everything in one file.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use super::{plugin, pull, swap, teammate, titles};
use crate::daemon::{assert_whole, kill, owner, stop, total, write_many};
use crate::support::{Sandbox, eventually, files_below, files_holding};

const HEADER_BYTES: usize = 24;

fn on_one_file() -> (Sandbox, PathBuf) {
    let kb = Sandbox::bare();
    swap(&kb, &plugin("one-file"));
    let file = kb.root().join(".kbdb/stores/one-file/records.kbdb");
    (kb, file)
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn it_installs_as_a_plugin_and_the_records_outlive_it() {
    let kb = Sandbox::bare();
    kb.json(&["plugin", "install", &plugin("one-file"), "--yes"]);
    swap(&kb, "one-file");
    kb.note("Tides", "the moon");
    assert_eq!(files_below(&kb.root().join(".kbdb/stores")).len(), 1);
    kb.run(&["plugin", "remove", "one-file", "--yes"]).failure("CONFLICT");
    kb.json(&["component", "reset", "fs-database"]);
    kb.json(&["plugin", "remove", "one-file", "--yes"]);
    assert_eq!(titles(&kb, "moon"), ["Tides"]);
}

/// These are the states that a power loss can leave, as the header is written after a sync.
#[test]
#[ignore = "cargo xtask interop storage"]
fn a_commit_that_was_cut_short_is_absent_and_the_next_one_lands() {
    let (kb, file) = on_one_file();
    kb.note("Kept", "the moon");
    let before = fs::read(&file).unwrap();
    kb.note("Torn", "the moon waxes");
    let frame = fs::read(&file).unwrap().split_off(before.len());
    for tail in [&frame[..1], &frame[..frame.len() / 2], &frame, &vec![0; 2 * frame.len()]] {
        stop(&kb);
        fs::write(&file, [&before, tail].concat()).unwrap();
        assert_eq!(titles(&kb, "moon"), ["Kept"]);
        kb.note("Next", "new moon");
        stop(&kb);
        assert_eq!(titles(&kb, "moon"), ["Kept", "Next"]);
        assert_whole(&kb);
    }
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_daemon_that_is_killed_while_it_holds_the_lock_leaves_whole_documents() {
    let (kb, _) = on_one_file();
    write_many(&kb, 200);
    let (pid, databases) = (owner(&kb).unwrap(), kb.outside("home/databases"));
    let state = fs::read_dir(databases).unwrap().next().unwrap().unwrap().path();
    // It stands for an instance in the middle of a commit, so the others wait when the kill comes.
    let lock = state.join("stores/one-file/lock-2");
    eventually("the lock is free", || fs::create_dir(&lock).is_ok());
    let mut learn = kb.command(&["learn", "docs"]).stdout(Stdio::null()).spawn().unwrap();
    kill(pid);
    learn.wait().unwrap();
    assert_eq!(total(&kb, "opening"), total(&kb, "farewell"));
    kb.json(&["learn", "docs"]);
    assert_eq!(total(&kb, "farewell"), 200);
    assert_whole(&kb);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_damaged_file_is_named_and_never_written_to() {
    let (kb, file) = on_one_file();
    kb.note("Tides", "the moon");
    let sound = fs::read(&file).unwrap();
    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x40;
        bytes
    };
    let in_first_frame = [HEADER_BYTES + 6, HEADER_BYTES + 8, HEADER_BYTES + 20].map(flipped);
    for damaged in [vec![], flipped(0), flipped(9), flipped(17)].into_iter().chain(in_first_frame) {
        stop(&kb);
        fs::write(&file, &damaged).unwrap();
        assert!(kb.pipe("more", &["learn", "-"]).failure("DAMAGED").contains("records.kbdb"));
        assert_eq!(fs::read(&file).unwrap(), damaged);
    }
    fs::write(&file, &sound[..sound.len() - 1]).unwrap();
    kb.pipe("more", &["learn", "-"]).failure("DAMAGED");
    fs::write(&file, sound).unwrap();
    assert_eq!(titles(&kb, "moon"), ["Tides"]);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_purge_leaves_no_trace_and_a_pulled_file_shows_at_once() {
    let (kb, _) = on_one_file();
    let purged = kb.note("Password", "moon secret");
    let other = teammate(&kb);
    swap(&other, &plugin("one-file"));
    assert_eq!(titles(&other, "moon"), ["Password"]);
    kb.note("Tides", "the moon");
    kb.json(&["unlearn", &purged, "--purge"]);
    assert_eq!(files_holding(&kb.root(), "secret"), [""; 0]);
    pull(&other, &kb);
    assert_eq!(titles(&other, "moon"), ["Tides"]);
}
