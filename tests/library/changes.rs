//! Change events.

use std::time::Duration;
use std::{fs, thread};

use kbdb::operations::LearnFiles;
use kbdb::{Cancellation, Change, Changes, Code};

use super::through_daemon;
use crate::daemon::write_many;
use crate::support::{Sandbox, eventually};

/// Waits for as many changes as are expected, each a sign and a title.
#[track_caller]
fn assert_told(changes: &mut Changes, expected: &[&str]) {
    let mut told = Vec::new();
    eventually("the changes are told", || {
        told.extend(changes.pending().unwrap().into_iter().map(|change| match change {
            Change::Added(it) => format!("+{}", it.title),
            Change::Changed(it) => format!("~{}", it.title),
            Change::Removed(it) => format!("-{}", it.title),
        }));
        told.len() >= expected.len()
    });
    told.sort();
    assert_eq!(told, expected);
}

#[test]
fn each_change_is_told_whoever_made_it() {
    for open in [Sandbox::database, through_daemon] {
        let kb = Sandbox::empty();
        let mut changes = open(&kb).changes().unwrap();
        assert_eq!(changes.pending(), Ok(Vec::new()));
        let docid = kb.note("Tides", "the new moon");
        assert_told(&mut changes, &["+Tides"]);
        kb.json(&["revise", &docid, "--tags", "sea"]);
        assert_told(&mut changes, &["~Tides"]);
        kb.write("docs/a.md", "# Craters");
        kb.json(&["follow", "docs"]);
        assert_told(&mut changes, &["+Craters"]);
        kb.write("docs/a.md", "# Seas\n\nThey are dry.");
        kb.write("docs/new/b.md", "# Phases");
        assert_told(&mut changes, &["+Phases", "~Seas"]);
        fs::remove_file(kb.root().join("docs/a.md")).unwrap();
        kb.json(&["unlearn", &docid]);
        assert_told(&mut changes, &["-Seas", "-Tides"]);
    }
}

#[test]
fn a_new_repository_changes_which_rules_count() {
    let kb = Sandbox::empty();
    kb.write(".gitignore", "*.md");
    kb.write("docs/a.md", "# Craters");
    let database = kb.database();
    kb.json(&["follow", "docs"]);
    let mut changes = database.changes().unwrap();
    kb.git(&["init", "--quiet", "docs"]);
    assert_told(&mut changes, &["+Craters"]);
}

#[test]
fn a_wait_gets_all_of_a_bulk_learn_and_ends_when_it_is_cancelled() {
    let kb = Sandbox::empty();
    write_many(&kb, 40);
    let (database, cancellation) = (kb.database(), Cancellation::default());
    let mut changes = database.cancelled_by(&cancellation).changes().unwrap();
    let waiting = thread::spawn(move || {
        let mut told = 0;
        while told < 40 {
            told += changes.wait().unwrap().len();
        }
        changes
    });
    let learn = LearnFiles { paths: vec![kb.root().join("docs")], ..LearnFiles::default() };
    database.run(&learn).unwrap();
    eventually("every document is told", || waiting.is_finished());
    let mut changes = waiting.join().unwrap();
    let waiting = thread::spawn(move || changes.wait());
    thread::sleep(Duration::from_millis(100));
    cancellation.cancel();
    assert_eq!(waiting.join().unwrap().unwrap_err().code, Code::Cancelled);
}
