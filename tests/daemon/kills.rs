//! `kill -9` on a daemon with eight writers. The writers speak to the socket and never try again, so
//! that no second attempt can make up for a write that was lost.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::protocol::Client;
use super::{assert_whole, kill, socket};
use crate::support::{Sandbox, column, files_below, string};

const WRITERS: usize = 8;
/// Every round checks all that was written before, so a long run takes a new database this often.
const ROUNDS_PER_DATABASE: u64 = 10;

#[test]
fn kills_under_eight_writers_lose_nothing_acknowledged() {
    let counts = run(0..1);
    assert!(counts.acknowledged > 0 && counts.cut_off > 0, "{counts:?}");
}

#[test]
#[ignore = "takes minutes"]
fn five_hundred_kills() {
    println!("{:?}", run(0..500 / ROUNDS_PER_DATABASE));
}

#[derive(Debug, Default)]
struct Counts {
    rounds: usize,
    acknowledged: usize,
    cut_off: usize,
    /// The kills that left a journal to replay or to drop.
    in_a_commit: usize,
}

fn run(seeds: std::ops::Range<u64>) -> Counts {
    let mut counts = Counts::default();
    for seed in seeds {
        let (kb, mut random) = (Sandbox::bare(), Rng::with_seed(seed));
        let (log, socket, mut writes) = (kb.note("Log", "start"), socket(&kb), Vec::new());
        for round in 0..ROUNDS_PER_DATABASE {
            let clients = [(); WRITERS].map(|()| Client::at(&socket));
            let (pid, (acknowledge, acknowledged)) = (clients[0].pid(), mpsc::channel());
            thread::scope(|scope| {
                let writers =
                    Vec::from_iter(clients.into_iter().enumerate().map(|(number, client)| {
                        let (name, random) = (format!("r{round}-w{number}"), random.fork());
                        let (log, acknowledge) = (&log, acknowledge.clone());
                        scope.spawn(move || write(client, &name, log, random, &acknowledge))
                    }));
                drop(acknowledge);
                acknowledged.iter().take(random.usize(..12)).for_each(drop);
                thread::sleep(Duration::from_micros(random.u64(..10_000)));
                kill(pid);
                writers.into_iter().for_each(|writer| writes.extend(writer.join().unwrap()));
            });
            counts.rounds += 1;
            counts.in_a_commit += usize::from(has_unfinished_journal(&kb));
            assert_whole(&kb);
            verify(&mut Client::at(&socket), &log, &writes, (seed, round));
        }
        kb.json(&["db", "rebuild"]);
        verify(&mut Client::at(&socket), &log, &writes, (seed, ROUNDS_PER_DATABASE));
        counts.acknowledged += writes.iter().filter(|it| it.is_acknowledged).count();
        counts.cut_off += writes.iter().filter(|it| !it.is_acknowledged).count();
    }
    counts
}

struct Write {
    effect: Effect,
    is_acknowledged: bool,
}

enum Effect {
    /// The titles of documents. Each has a section with "opening" and one with "farewell".
    Learned(Vec<String>),
    Purged(String),
    /// To the log, which all writers share.
    Appended(String),
    Skill(String),
    Collected,
}

/// Until the daemon dies.
fn write(
    mut client: Client,
    name: &str,
    log: &str,
    mut random: Rng,
    tell: &Sender<()>,
) -> Vec<Write> {
    let text = |title: &str| format!("opening {title}\n\n# End\n\nfarewell {title}");
    let (mut writes, mut note) = (Vec::new(), None::<(String, Value)>);
    loop {
        let word = format!("{name}-n{}", writes.len());
        let (method, params, effect) = match (random.u8(..12), note.take()) {
            (0..6, Some((title, id))) => {
                ("unlearn", json!({ "id": id, "purge": true }), Effect::Purged(title))
            }
            (0..4, _) => {
                let params = json!({ "title": word, "text": text(&word) });
                ("learn.note", params, Effect::Learned(vec![word.clone()]))
            }
            (4..6, _) => {
                let titles =
                    Vec::from_iter((0..random.usize(1..8)).map(|it| format!("{word}-{it}")));
                let row = |it: &String| format!("{}\n", json!({ "title": it, "text": text(it) }));
                let rows = String::from_iter(titles.iter().map(row));
                ("learn.rows", json!({ "text": rows }), Effect::Learned(titles))
            }
            (6..10, _) => {
                let params = json!({ "id": log, "text": word, "append": true });
                ("revise", params, Effect::Appended(word.clone()))
            }
            (10, _) => {
                ("skill.learn", json!({ "name": word, "body": "Go." }), Effect::Skill(word.clone()))
            }
            _ => ("gc", json!({ "history": true }), Effect::Collected),
        };
        let response = client.call(method, params);
        writes.push(Write { effect, is_acknowledged: response.is_some() });
        let Some(mut response) = response else { return writes };
        assert_eq!(response.get("error"), None, "{method}");
        note = (method == "learn.note").then(|| (word, response["result"]["docid"].take()));
        tell.send(()).unwrap();
    }
}

fn verify(client: &mut Client, log: &str, writes: &[Write], when: (u64, u64)) {
    let [whole, closed] = ["opening", "farewell"].map(|word| {
        let found = client.result("search", json!({ "query": word, "limit": 10_000 }));
        let snippets = column(&found["results"], "snippet").into_iter();
        BTreeSet::from_iter(snippets.filter_map(|it| Some(it.split_once(' ')?.1.to_owned())))
    });
    assert_eq!(whole, closed, "a document is half there after {when:?}");
    let skills = column(&client.result("skill.list", json!({})), "name");
    let log = string(&client.result("recall", json!({ "ids": [log] }))["results"][0]["content"]);
    let may_be_purged = |title: &String| {
        writes.iter().any(|it| matches!(&it.effect, Effect::Purged(purged) if purged == title))
    };
    for Write { effect, is_acknowledged } in writes {
        let (name, holds) = match effect {
            Effect::Learned(titles) => {
                (&titles[0], titles.iter().all(|it| whole.contains(it) || may_be_purged(it)))
            }
            Effect::Purged(title) => (title, !whole.contains(title)),
            Effect::Appended(word) => {
                let times = log.split_whitespace().filter(|it| it == word).count();
                assert!(times <= 1, "{word} is doubled after {when:?}");
                (word, times == 1)
            }
            Effect::Skill(name) => (name, skills.contains(name)),
            Effect::Collected => continue,
        };
        assert!(holds || !is_acknowledged, "the write of {name} is lost after {when:?}");
    }
}

fn has_unfinished_journal(kb: &Sandbox) -> bool {
    let mut files = files_below(&kb.outside("home/databases")).into_iter();
    files.any(|(path, bytes)| path.parent().unwrap().ends_with("journal") && !bytes.is_empty())
}
