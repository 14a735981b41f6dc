//! Starting on demand, one daemon for each database, and leaving when idle.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::net::UnixListener;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use super::{assert_whole, await_exit, owner, socket, stop, total, write_many};
use crate::support::{KBDB, Outcome, Sandbox, column, eventually, string};

#[test]
fn a_command_starts_the_daemon_and_later_ones_share_it() {
    let kb = Sandbox::new();
    assert_eq!(kb.json(&["worker", "stop"]), json!({ "stopped": true }));
    assert_eq!(kb.json(&["worker", "stop"]), json!({ "stopped": false }));
    assert_eq!(kb.json(&["worker", "status"])["running"], false);
    assert!(!socket(&kb).exists());

    kb.note("Tides", "spring tides follow the new moon");
    let first = owner(&kb).unwrap();
    assert_eq!(kb.found("title", "moon"), ["Tides"]);
    assert_eq!(owner(&kb), Some(first));
    stop(&kb);
    await_exit(first);
}

#[test]
fn twenty_racing_clients_get_one_daemon() {
    let kb = Sandbox::new();
    stop(&kb);
    let client = |number| {
        kb.note(&format!("Note {number}"), &format!("racer number {number}"));
        owner(&kb).unwrap()
    };
    let owners: BTreeSet<_> = thread::scope(|scope| {
        let clients: Vec<_> = (0..20).map(|number| scope.spawn(move || client(number))).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    assert_eq!(owners.len(), 1);
    assert_eq!(total(&kb, "racer"), 20);
    assert_whole(&kb);
}

#[test]
fn racing_inits_make_one_database() {
    let kb = Sandbox::empty();
    thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| kb.json(&["db", "init"]))));
    assert_eq!(kb.json(&["db", "status"])["skills"], 2);
    assert_whole(&kb);
}

#[test]
fn two_databases_have_two_daemons() {
    let kb = Sandbox::new();
    kb.note("Here", "a walrus");
    kb.json(&["db", "init", "--db", "../other"]);
    assert_eq!(kb.json(&["search", "walrus", "--db", "../other"])["total"], 0);
    assert_ne!(kb.json(&["worker", "status", "--db", "../other"])["pid"].as_u64(), owner(&kb));
}

/// Appends words in order, and checks that the note has each once.
fn append_words(kb: &Sandbox, count: u64, idle_seconds: &str, mut between: impl FnMut(u64)) {
    let docid = kb.note("Log", "start");
    stop(kb);
    let mut expected = vec!["start".to_owned()];
    for number in 0..count {
        let mut append = kb.command(&["revise", &docid, "--append"]);
        expected.push(format!("entry{number}"));
        append.env("KBDB_IDLE_SECONDS", idle_seconds);
        Outcome::of(&mut append, expected.last().unwrap().as_bytes()).json();
        between(number);
    }
    let content = string(&kb.json(&["recall", &docid])["results"][0]["content"]);
    assert_eq!(Vec::from_iter(content.split_whitespace()), expected);
}

#[test]
fn an_idle_daemon_exits_and_no_write_is_lost_or_doubled() {
    let kb = Sandbox::new();
    append_words(&kb, 5, "1", |number| match number {
        // Asking after it is no request, and does not keep it alive.
        0 => eventually("it leaves", || owner(&kb).is_none()),
        // The next write arrives about when the daemon leaves.
        _ => thread::sleep(Duration::from_millis(975 + 10 * number)),
    });
}

#[test]
fn a_stop_that_races_with_a_write_neither_loses_nor_doubles_it() {
    let kb = Sandbox::new();
    thread::scope(|scope| append_words(&kb, 12, "600", |_| _ = scope.spawn(|| stop(&kb))));
}

#[test]
fn a_stop_lets_a_long_write_finish() {
    let kb = Sandbox::new();
    write_many(&kb, 200);
    let mut client = super::protocol::Client::connect(&kb);
    client.request("learn.files", json!({ "paths": [kb.root().join("docs")] }));
    stop(&kb);
    assert_eq!(client.response()["result"]["documents"], 200);
    assert_eq!(total(&kb, "farewell"), 200);
}

#[test]
fn a_stale_socket_is_replaced() {
    let kb = Sandbox::new();
    kb.note("Tides", "the new moon");
    stop(&kb);
    drop(UnixListener::bind(socket(&kb)).unwrap());
    assert_eq!(owner(&kb), None);
    assert_eq!(kb.found("title", "moon"), ["Tides"]);
}

#[test]
fn a_daemon_whose_socket_was_swept_away_makes_room() {
    let kb = Sandbox::new();
    kb.note("Tides", "the new moon");
    let first = owner(&kb).unwrap();
    fs::remove_dir_all(kb.outside("run")).unwrap();
    assert_eq!(kb.found("title", "moon"), ["Tides"]);
    await_exit(first);
}

#[test]
fn the_daemon_keeps_no_pipe_of_its_starter_open() {
    let kb = Sandbox::new();
    kb.note("Tides", "the new moon");
    stop(&kb);
    let mut shell = kb.program("sh");
    shell.args(["-c", r#"echo "$("$0" search moon 2>&1 7>&1)" 8>&1"#, KBDB]);
    let mut shell = shell.stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = shell.stdout.take().unwrap();
    let reader = thread::spawn(move || {
        let mut text = Vec::new();
        stdout.read_to_end(&mut text).map(|_| text).unwrap()
    });
    eventually("the pipes close", || reader.is_finished());
    shell.wait().unwrap();
    let found: serde_json::Value = serde_json::from_slice(&reader.join().unwrap()).unwrap();
    assert_eq!(column(&found["results"], "title"), ["Tides"]);
    assert!(owner(&kb).is_some());
}

#[test]
fn a_daemon_in_the_foreground_serves_and_is_the_only_one() {
    let kb = Sandbox::new();
    assert!(kb.run(&["worker", "run"]).failure("CONFLICT").contains("has the database open"));
    stop(&kb);
    let mut daemon = kb.command(&["worker", "run"]).spawn().unwrap();
    eventually("it listens", || owner(&kb) == Some(daemon.id().into()));
    kb.note("Tides", "the new moon");
    stop(&kb);
    assert!(daemon.wait().unwrap().success());
}

#[test]
fn a_client_with_another_home_gets_a_daemon_with_that_home() {
    let kb = Sandbox::new();
    kb.write(kb.outside("diary/monday.md"), "a private walrus");
    kb.json(&["follow", "../diary"]);
    let mut other = kb.command(&["search", "walrus"]);
    assert_eq!(Outcome::of(other.env("KBDB_HOME", "../elsewhere"), b"").json()["total"], 0);
    assert_eq!(total(&kb, "walrus"), 1);
}

#[test]
fn a_setting_that_is_no_number_is_named() {
    let kb = Sandbox::new();
    for name in ["KBDB_IDLE_SECONDS", "KBDB_MEMORY_MIB"] {
        let outcome = Outcome::of(kb.command(&["search", "x"]).env(name, "ten"), b"");
        assert!(outcome.failure("INVALID_PARAMS").contains(name));
    }
}
