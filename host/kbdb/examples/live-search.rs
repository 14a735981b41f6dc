//! Keeps the best results for a query on the screen while the database changes, until Enter.
//!
//!     cargo run --package kbdb --example live-search -- "how do I roll back"
//!
//! Run it in a project. Meanwhile, `kbdb learn` in another terminal is served by this program.

use std::path::Path;
use std::{env, io, thread};

use kbdb::operations::Search;
use kbdb::{Cancellation, Change, Code, Database, Environment, Progress, Project, Result};

fn main() -> Result<()> {
    let query = Vec::from_iter(env::args().skip(1)).join(" ");
    let cancellation = Cancellation::default();
    let database = Database::in_process(Project::find(Path::new("."))?, Environment::of_process()?)
        .cancelled_by(&cancellation);
    thread::spawn(move || {
        io::stdin().lines().next();
        cancellation.cancel();
    });
    match watch(&database, &Search { limit: 3, ..Search::new(query) }) {
        Err(error) if error.code == Code::Cancelled => Ok(()),
        outcome => outcome,
    }
}

fn watch(database: &Database, search: &Search) -> Result<()> {
    let report = |Progress { done, total }| eprintln!("indexed {done} of {total}");
    // The first request indexes whatever changed while nobody had the database open.
    database.run_with_progress(search, &report)?;
    let mut changes = database.changes()?;
    loop {
        for hit in database.run(search)?.results {
            println!("{:6.2}  {:?}: {:?}", hit.score, hit.section.title, hit.snippet);
        }
        for change in changes.wait()? {
            match change {
                Change::Added(it) => println!("added {:?}", it.title),
                Change::Changed(it) => println!("changed {:?}", it.title),
                Change::Removed(it) => println!("removed {:?}", it.title),
            }
        }
    }
}
