//! Requests that run at once, and requests that are stopped.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use kbdb::operations::{Follow, LearnFiles, ListFollowed, Operation, Rebuild};
use kbdb::{Cancellation, Code, Database};
use serde_json::json;

use super::{note, total};
use crate::daemon::protocol::Client;
use crate::daemon::{assert_whole, write_many};
use crate::mcp;
use crate::support::{Sandbox, eventually};

fn learn_docs(kb: &Sandbox) -> LearnFiles {
    LearnFiles { paths: vec![kb.root().join("docs")], ..LearnFiles::default() }
}

/// Runs `meanwhile` in the middle of a bulk learn, which has the turn to write for that long.
fn during_a_write(kb: &Sandbox, owner: &Database, meanwhile: impl Fn() + Sync) {
    write_many(kb, 10);
    let has_run = AtomicBool::new(false);
    let pause = |_| {
        if !has_run.swap(true, Ordering::Relaxed) {
            thread::scope(|scope| _ = scope.spawn(&meanwhile));
        }
    };
    assert_eq!(owner.run_with_progress(&learn_docs(kb), &pause).unwrap().documents, 10);
    assert!(has_run.into_inner());
}

/// The code with which an operation fails if it is cancelled at its first progress.
fn cancelled_midway(database: &Database, operation: &impl Operation) -> Option<Code> {
    let cancellation = Cancellation::default();
    let handle = database.cancelled_by(&cancellation);
    handle.run_with_progress(operation, &|_| cancellation.cancel()).err().map(|it| it.code)
}

#[test]
fn reads_go_on_during_a_write_in_process_and_over_the_socket() {
    let kb = Sandbox::empty();
    let (owner, client) = (kb.database(), kb.database());
    owner.run(&note("the new moon")).unwrap();
    during_a_write(&kb, &owner, || {
        assert_eq!([total(&owner.clone(), "moon"), total(&client, "moon")], [1, 1]);
        assert_eq!(kb.found("title", "moon").len(), 1);
    });
}

#[test]
fn long_work_stops_whole_and_can_be_run_again() {
    let kb = Sandbox::empty();
    write_many(&kb, 40);
    let database = kb.database();
    assert_eq!(cancelled_midway(&database, &learn_docs(&kb)), Some(Code::Cancelled));
    assert_eq!(total(&database, "farewell"), 0);

    let follow = Follow { paths: vec![kb.root().join("docs")], ..Follow::default() };
    assert_eq!(cancelled_midway(&database, &follow), Some(Code::Cancelled));
    assert_eq!(
        (database.run(&ListFollowed {}).unwrap(), total(&database, "farewell")),
        (vec![], 0)
    );

    database.run(&learn_docs(&kb)).unwrap();
    assert_eq!(cancelled_midway(&database, &Rebuild {}), Some(Code::Cancelled));
    assert_eq!(total(&database, "farewell"), 40);
    assert_whole(&kb);
}

#[test]
fn a_write_that_waits_for_its_turn_is_cancelled_both_ways() {
    let kb = Sandbox::empty();
    let (owner, client) = (kb.database(), kb.database());
    during_a_write(&kb, &owner, || {
        for database in [&owner, &client] {
            let cancellation = Cancellation::default();
            let handle = database.cancelled_by(&cancellation);
            let waiting = thread::spawn(move || handle.run(&note("the new moon")));
            thread::sleep(Duration::from_millis(200));
            cancellation.cancel();
            assert_eq!(waiting.join().unwrap().unwrap_err().code, Code::Cancelled);
        }
    });
    client.run(&note("a full moon")).unwrap();
    assert_eq!(total(&client, "moon"), 1);
}

#[test]
fn a_client_cancels_by_a_message_or_by_leaving_unless_it_wants_no_answer() {
    let kb = Sandbox::empty();
    let owner = kb.database();
    during_a_write(&kb, &owner, || {
        let mut client = Client::connect(&kb);
        client.request("learn.note", json!({ "text": "a cancelled moon" }));
        client.send("{\"jsonrpc\":\"2.0\",\"method\":\"cancel\"}\n");
        assert_eq!(client.response()["error"]["data"]["code"], "CANCELLED");
        client.request("search", json!({ "query": "moon" }));
        assert_eq!(client.response()["result"]["total"], 0);
        client.request("learn.note", json!({ "text": "an abandoned moon" }));
        let unanswered = json!({ "method": "learn.note", "params": { "text": "a kept moon" } });
        Client::connect(&kb).send(format!("{unanswered}\n"));
    });
    // It first ends every request that was sent.
    drop(owner);
    assert_eq!(kb.found("snippet", "moon"), ["a kept moon"]);
}

#[test]
fn an_mcp_client_cancels_a_call() {
    let kb = Sandbox::empty();
    let owner = kb.database();
    let client = std::sync::Mutex::new(mcp::client::Client::new(&kb));
    let mut attempt = 0;
    // No answer tells when a cancellation has arrived, and on a busy machine it may come too late.
    eventually("a cancelled call stores nothing", || {
        attempt += 1;
        let word = format!("moon{attempt}");
        during_a_write(&kb, &owner, || {
            let mut client = client.lock().unwrap();
            let call = json!({ "name": "learn", "arguments": { "text": word } });
            let params = json!({ "requestId": client.send("tools/call", call) });
            thread::sleep(Duration::from_millis(300));
            let cancel =
                json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
            client.write(&cancel.to_string());
            thread::sleep(Duration::from_millis(300));
        });
        client.lock().unwrap().call("learn", json!({ "text": "a later note" }));
        total(&owner, &word) == 0
    });
}
