//! The three gates: client against daemon, the database's format, and each component's WIT.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::thread;
use std::time::Duration;

use kbdb_runtime::{Fault, Loader, Part, Role, WIT_VERSION};
use serde_json::json;

use super::protocol::Client;
use super::{await_exit, owner, socket, stop, total, write_many};
use crate::support::{KBDB, Outcome, Sandbox, files_below};

#[test]
fn a_newer_build_drains_and_replaces_the_daemon_and_an_older_one_goes_on() {
    let kb = Sandbox::new();
    write_many(&kb, 100);
    // A copy made in this process could be open for writing in a child that another test forks.
    let newer = kb.outside("newer");
    Outcome::of(kb.program("cp").arg(KBDB).arg(&newer), b"").text();
    let built = fs::metadata(KBDB).unwrap().modified().unwrap();
    File::open(&newer).unwrap().set_modified(built + Duration::from_secs(60)).unwrap();

    let (old, mut client) = (owner(&kb).unwrap(), Client::connect(&kb));
    client.request("learn.files", json!({ "paths": [kb.root().join("docs")] }));
    let found = Outcome::of(kb.program(&newer).args(["search", "farewell"]), b"").json();
    assert_eq!(client.response()["result"]["documents"], 100);
    assert_eq!(found["total"], 100);
    await_exit(old);

    let new = owner(&kb).unwrap();
    assert_eq!(total(&kb, "farewell"), 100);
    assert_eq!(owner(&kb), Some(new));
}

#[test]
fn an_owner_with_another_protocol_is_sent_nothing() {
    let kb = Sandbox::new();
    stop(&kb);
    let listener = UnixListener::bind(socket(&kb)).unwrap();
    let mock = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let params =
            json!({ "protocol": 2, "version": "99.0.0", "built": 0, "pid": 0, "daemon": true });
        let hello = json!({ "jsonrpc": "2.0", "method": "hello", "params": params });
        writeln!(stream, "{hello}").unwrap();
        let mut received = String::new();
        stream.read_to_string(&mut received).map(|_| received).unwrap()
    });
    let message = kb.pipe("the new moon", &["learn", "-"]).failure("VERSION_MISMATCH");
    assert!(message.contains("99.0.0") && message.contains("protocol 2"), "{message}");
    assert_eq!(mock.join().unwrap(), "");
}

#[test]
fn a_newer_format_is_refused_and_nothing_is_touched() {
    let commands: [&[&str]; 10] = [
        &["search", "moon"],
        &["learn", "-"],
        &["learn", "docs"],
        &["follow", "docs"],
        &["unfollow", "docs"],
        &["gc", "--history"],
        &["db", "init"],
        &["db", "check"],
        &["db", "rebuild"],
        &["skill", "list"],
    ];
    for is_running in [true, false] {
        let kb = Sandbox::new();
        kb.note("Tides", "the new moon");
        kb.write("docs/a.md", "a full moon");
        if !is_running {
            stop(&kb);
        }
        let config = fs::read_to_string(kb.root().join(".kbdb/config.toml")).unwrap();
        kb.write(".kbdb/config.toml", "format = 2\nfollow = \"of a shape to come\"\n");
        let before = files_below(&kb.root());
        for arguments in commands {
            let outcome = kb.pipe("a note", arguments);
            assert!(outcome.stderr.contains("install a kbdb that reads format 2"), "{outcome:?}");
            outcome.failure("VERSION_MISMATCH");
        }
        assert_eq!(files_below(&kb.root()), before);
        assert_eq!(owner(&kb).is_some(), is_running);
        kb.write(".kbdb/config.toml", config);
        assert_eq!(kb.found("title", "moon"), ["Tides"]);
    }
}

#[test]
fn a_component_of_another_wit_version_is_refused() {
    let kb = Sandbox::empty();
    let (ours, other) = (format!("@{WIT_VERSION}"), "@9.9.9");
    for patched in Role::ALL {
        let mut wasm = patched.built_in().to_vec();
        for at in 0..wasm.len() {
            if wasm[at..].starts_with(ours.as_bytes()) {
                wasm[at..at + ours.len()].copy_from_slice(other.as_bytes());
            }
        }
        let loader = Loader::new(&kb.outside("cache/components")).unwrap();
        let fault = loader.require(&Part::new(patched.name(), wasm), patched.world()).unwrap_err();
        std::assert_matches!(fault, Fault::Version { .. });
        let error = kbdb::Error::from(fault);
        assert_eq!(error.code, kbdb::Code::VersionMismatch);
        assert!(error.message.contains(&format!("{patched} component speaks WIT 9.9.9")));
    }
}
