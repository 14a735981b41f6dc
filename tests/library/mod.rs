//! The `kbdb` crate inside an application.

mod cancelling;
mod changes;
mod example;
mod owning;
mod parity;

use kbdb::operations::{LearnNote, Search};
use kbdb::{Database, Project};

use crate::support::{KBDB, Sandbox};

fn through_daemon(kb: &Sandbox) -> Database {
    let project = Project::create(&kb.root(), &kb.environment()).unwrap();
    Database::through_daemon(project, kb.environment(), KBDB.into())
}

fn note(text: &str) -> LearnNote {
    LearnNote { text: text.into(), ..LearnNote::default() }
}

#[track_caller]
fn total(database: &Database, query: &str) -> u32 {
    database.run(&Search::new(query)).unwrap().total
}
