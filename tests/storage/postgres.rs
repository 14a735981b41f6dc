//! Machines that share one PostgreSQL server.

use std::io::Write;
use std::process::Stdio;
use std::{fs, thread};

use serde_json::{Value, json};

use super::server::Server;
use super::{config, learn_skill, pull, record_files, reset, revise, teammate, titles};
use crate::daemon::{assert_whole, total};
use crate::support::{Sandbox, column, eventually};

#[test]
#[ignore = "cargo xtask interop storage"]
fn two_daemons_write_at_once_and_a_crash_of_the_server_loses_nothing() {
    const NOTES: u64 = 15;
    let server = Server::start();
    let team = server.team();
    let log = team[0].note("Log", "begun");
    let write = |round: &str| {
        thread::scope(|scope| {
            for (who, kb) in team.iter().enumerate() {
                let (other, log) = (&team[1 - who], &log);
                scope.spawn(move || {
                    for number in 0..NOTES {
                        let word = format!("{round}{who}x{number}");
                        let docid = kb.note("Entry", &format!("moon {word}"));
                        assert!(other.found("docid", &word).contains(&docid), "{word} is stale");
                        kb.pipe("appended", &["revise", log, "--append", "-"]).json();
                    }
                });
            }
        });
    };
    write("before");
    server.control("stop --mode immediate");
    server.control("start");
    write("after");
    for kb in &team {
        assert_eq!(total(kb, "moon"), 4 * NOTES);
        assert_eq!(kb.content(&log).matches("appended").count() as u64, 4 * NOTES);
        assert_eq!(kb.json(&["db", "status"])["conflicts"], json!([]));
        assert_eq!(record_files(kb), []);
        assert_whole(kb);
    }
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn deletions_and_skills_reach_the_other_machine_and_nothing_personal_does() {
    let server = Server::start();
    let [one, other] = server.team();
    one.pipe("my secret moon", &["learn", "-", "--scope", "mine"]).json();
    let (docid, skill) = (one.note("Tides", "the moon"), learn_skill(&one, "moor"));
    assert_eq!(titles(&other, "moon"), ["Tides"]);
    assert_eq!(column(&other.json(&["skill", "list"]), "name"), ["moor"]);
    other.json(&["unlearn", &docid, "--purge"]);
    other.json(&["skill", "delete", &skill]);
    assert_eq!((total(&one, "moon"), one.json(&["skill", "list"])), (1, json!([])));
    assert_eq!(server.sql("SELECT count(*) FROM kbdb_records WHERE bytes LIKE '%moon%'"), "0");
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn no_answer_is_given_while_the_server_is_away() {
    let (server, kb) = (Server::start(), Sandbox::bare());
    server.join(&kb, &[]).json();
    kb.note("Tides", "the moon");
    server.control("stop");
    let message = kb.run(&["search", "moon"]).failure("IO");
    assert!(message.contains(&format!("PostgreSQL at localhost:{}", server.port)), "{message}");
    kb.run(&["component", "reset", "fs-database"]).failure("IO");
    server.control("start");
    assert_eq!(titles(&kb, "moon"), ["Tides"]);
    assert_eq!(reset(&kb)["copied"], 2);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_wrong_certificate_or_password_is_refused() {
    let (server, kb) = (Server::start(), Sandbox::bare());
    kb.note("Tides", "the moon");
    let stranger = format!("ca={}", fs::read_to_string(server.path("stranger.pem")).unwrap());
    for (setting, code, cause) in [
        (stranger.as_str(), "IO", "UnknownIssuer"),
        ("ca=", "IO", "UnknownIssuer"),
        ("host=127.0.0.1", "IO", "not valid for name"),
        ("password=wrong", "IO", "password authentication failed"),
        ("tls=off", "IO", "no encryption"),
        ("tls=prefer", "INVALID_PARAMS", "`tls`"),
        ("ca=ca.pem", "INVALID_PARAMS", "no PEM certificate"),
    ] {
        let message = server.join(&kb, &[setting]).failure(code);
        assert!(message.contains(cause), "{setting}: {message}");
    }
    // Nor does it fall back on no encryption.
    fs::write(server.path("data/pg_hba.conf"), "host all all 127.0.0.1/32 scram-sha-256\n")
        .unwrap();
    server.control("restart --options -cssl=off");
    assert!(server.join(&kb, &[]).failure("IO").contains("does not support TLS"));
    assert_eq!((config(&kb), titles(&kb, "moon")), ("format = 1\n".into(), vec!["Tides".into()]));
    assert_eq!(server.join(&kb, &["tls=off"]).json()["records"]["copied"], 2);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_team_moves_to_another_schema_and_nobody_stays_behind() {
    let server = Server::start();
    let [one, other] = server.team();
    one.note("Tides", "the moon");
    let message = server.join(&teammate(&one), &["schema=typo"]).failure("VERSION_MISMATCH");
    assert!(message.contains("does not hold the records"), "{message}");

    let set = ["component", "set", "fs-database", "--set", "schema=New \"one\""];
    assert_eq!(one.json(&set)["records"]["copied"], 2);
    other.note("Late", "the moon waxes");
    pull(&other, &one);
    other.pipe("lost", &["learn", "-"]).failure("VERSION_MISMATCH");
    assert_eq!(other.json(&set)["records"]["copied"], 2);
    assert_eq!(titles(&one, "moon"), ["Late", "Tides"]);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn an_index_follows_a_server_that_was_restored_from_a_backup() {
    let server = Server::start();
    let [one, other] = server.team();
    server.sql("CREATE TABLE a AS TABLE kbdb_records; CREATE TABLE b AS TABLE kbdb_commits");
    one.note("Lost", "the moon");
    assert_eq!(titles(&one, "moon"), ["Lost"]);
    one.json(&["worker", "stop"]);
    server.sql("TRUNCATE kbdb_records, kbdb_commits; INSERT INTO kbdb_records TABLE a; INSERT INTO kbdb_commits TABLE b");
    // This commit has the version that the lost one had.
    other.note("Found", "the moon waxes");
    assert_eq!(titles(&one, "moon"), ["Found"]);
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn gc_and_a_purge_spare_what_another_machine_has_just_come_to_need() {
    let server = Server::start();
    let [one, other] = server.team();
    let (revised, purged) =
        (one.note("Revised", "moon at noon"), one.note("Purged", "moon at dusk"));
    revise(&one, &revised, "nothing");
    for (text, removal) in [
        ("moon at noon", &["gc", "--history"][..]),
        ("moon at dusk", &["unlearn", &purged, "--purge"]),
    ] {
        let docid = in_order(&server, || other.note("New", text), || one.json(removal));
        assert_eq!(one.content(&docid), text);
        assert_whole(&other);
    }
    assert_eq!(one.json(&["history", &revised])["revisions"].as_array().unwrap().len(), 1);
    assert_eq!(titles(&other, "moon"), ["New", "New"]);
}

/// Both decide what to commit before either does, and then `first` lands first.
fn in_order(
    server: &Server,
    first: impl FnOnce() -> String + Send,
    second: impl FnOnce() -> Value + Send,
) -> String {
    let await_locks = |count: &str| {
        let sql = "SELECT count(*) FROM pg_locks WHERE mode = 'ShareRowExclusiveLock'";
        eventually("the commits queue up", || server.sql(sql) == count);
    };
    thread::scope(|scope| {
        let mut holder = server.psql().stdin(Stdio::piped()).spawn().unwrap();
        let mut statements = holder.stdin.take().unwrap();
        writeln!(statements, "BEGIN; LOCK kbdb_commits IN SHARE ROW EXCLUSIVE MODE;").unwrap();
        await_locks("1");
        let first = scope.spawn(first);
        await_locks("2");
        scope.spawn(second);
        await_locks("3");
        drop(statements);
        holder.wait().unwrap();
        first.join().unwrap()
    })
}
