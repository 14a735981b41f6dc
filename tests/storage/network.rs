//! A connection to PostgreSQL that fails at the worst moment.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use super::server::Server;
use crate::daemon::assert_whole;
use crate::support::Sandbox;

/// No request but a commit with a long text has this many bytes.
const COMMIT_BYTES: usize = 20_000;

#[derive(Clone, Copy)]
enum Loss {
    Closed,
    Silent,
}

/// Relays connections to the server, and loses the answer to the next long request when it is told to.
fn relay(server: u16, loss: Arc<Mutex<Option<Loss>>>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(("127.0.0.1", server)) else { return };
            let loss = loss.clone();
            thread::spawn(move || serve(&client, &server, &loss));
        }
    });
    port
}

fn serve(client: &TcpStream, server: &TcpStream, loss: &Mutex<Option<Loss>>) {
    let (unanswered, mut lost) = (AtomicUsize::new(0), None);
    thread::scope(|scope| {
        scope.spawn(|| {
            let (mut client, mut server, mut buffer) = (client, server, [0; 4096]);
            while let Ok(length @ 1..) = client.read(&mut buffer) {
                unanswered.fetch_add(length, SeqCst);
                server.write_all(&buffer[..length]).ok();
            }
            server.shutdown(Shutdown::Both).ok();
        });
        let (mut client, mut server, mut buffer) = (client, server, [0; 4096]);
        while let Ok(length @ 1..) = server.read(&mut buffer) {
            if unanswered.swap(0, SeqCst) > COMMIT_BYTES {
                lost = loss.lock().unwrap().take();
            }
            match lost {
                None => drop(client.write_all(&buffer[..length])),
                Some(Loss::Closed) => break,
                Some(Loss::Silent) => {}
            }
        }
        client.shutdown(Shutdown::Both).ok();
    });
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn a_write_whose_answer_is_lost_lands_once() {
    let (server, kb, loss) = (Server::start(), Sandbox::bare(), Arc::default());
    let port = relay(server.port, Arc::clone(&loss));
    server.join(&kb, &[&format!("port={port}"), "timeout=8"]).json();
    let docid = kb.note("Log", "begun");
    for (how, word) in [(Loss::Closed, "closed"), (Loss::Silent, "silent")] {
        *loss.lock().unwrap() = Some(how);
        kb.pipe(
            format!("{word} {}", "filler ".repeat(4_000)),
            &["revise", &docid, "--append", "-"],
        )
        .json();
        assert!(loss.lock().unwrap().is_none(), "no answer was lost");
        assert_eq!(kb.content(&docid).matches(word).count(), 1);
    }
    assert_eq!(kb.json(&["history", &docid])["revisions"].as_array().unwrap().len(), 3);
    assert_whole(&kb);
}
