//! Clones, worktrees and pulls, with their daemons running.

use std::fs;
use std::sync::{Once, OnceLock};

use kbdb::operations::LearnFiles;

use super::{repair, repository};
use crate::daemon::{stop, write_many};
use crate::support::{Sandbox, column, files_below};

/// A teammate's clone, with a home and a daemon of its own.
fn clone_of(origin: &Sandbox) -> Sandbox {
    let clone = Sandbox::empty();
    clone.git(&["clone", "--config", "core.autocrlf=true", origin.root().to_str().unwrap(), "."]);
    clone
}

fn pull(kb: &Sandbox) {
    kb.git(&["pull", "--no-rebase", "--no-edit"]);
}

#[test]
fn two_clones_learn_and_revise_at_once_and_a_pull_shows_it_all() {
    let origin = repository();
    let limit = origin.note("Limit", "limit 100");
    origin.commit();
    let clone = clone_of(&origin);
    for (kb, own, number) in [(&origin, "wombat", "200"), (&clone, "quokka", "300")] {
        kb.note("Own", own);
        kb.note("Same", "numbat");
        kb.pipe(format!("limit {number}"), &["revise", &limit]).json();
        kb.commit();
    }
    let pid = clone.json(&["worker", "status"])["pid"].take();
    pull(&clone);

    assert_eq!(clone.found("title", "wombat quokka"), ["Own", "Own"]);
    assert_eq!(clone.found("title", "numbat"), ["Same"]);
    let conflicts = clone.json(&["db", "status"])["conflicts"].take();
    assert_eq!(column(&conflicts, "id"), [&*limit, &*limit]);
    assert_eq!(clone.json(&["db", "check"])["ok"], true);
    assert_eq!(clone.json(&["worker", "status"])["pid"], pid);
}

#[test]
fn each_worktree_has_its_own_answers() {
    let kb = repository();
    let docid = kb.note("Limit", "limit 100");
    kb.commit();
    kb.git(&["worktree", "add", "../other"]);
    kb.pipe("limit 200", &["revise", &docid, "--db", "../other"]).json();
    let other = kb.json(&["search", "limit", "--db", "../other"]);
    assert_eq!(column(&other["results"], "snippet"), ["limit 200"]);
    assert_eq!(kb.found("snippet", "limit"), ["limit 100"]);

    kb.git(&["-C", "../other", "add", "--all"]);
    kb.git(&["-C", "../other", "commit", "--message", "Raise"]);
    kb.git(&["merge", "other"]);
    assert_eq!(kb.found("snippet", "limit"), ["limit 200"]);
}

#[test]
fn a_pull_shows_while_a_bulk_learn_runs() {
    let origin = repository();
    let limit = origin.note("Limit", "limit 100");
    origin.commit();
    let clone = clone_of(&origin);
    origin.pipe("limit 200", &["revise", &limit]).json();
    origin.commit();
    write_many(&clone, 20);

    let (database, meanwhile) = (clone.database(), OnceLock::new());
    let learn = LearnFiles { paths: vec![clone.root().join("docs")], ..LearnFiles::default() };
    let pull_and_search = || {
        pull(&clone);
        clone.found("snippet", "limit")
    };
    let on_progress = |progress: kbdb::Progress| {
        if progress.total == 20 && progress.done > 0 {
            meanwhile.get_or_init(pull_and_search);
        }
    };
    database.run_with_progress(&learn, &on_progress).unwrap();
    assert_eq!(meanwhile.get().unwrap(), &["limit 200"]);
    assert_eq!(clone.json(&["search", "farewell"])["total"], 20);
}

#[test]
fn records_that_change_during_a_large_learn_show_when_it_ends() {
    const FILES: u64 = 1100;
    let kb = Sandbox::bare();
    kb.note("Limit", "wombat");
    stop(&kb);
    let revisions = files_below(&kb.root().join(".kbdb/documents"));
    write_many(&kb, FILES);

    let (learn, once) =
        (LearnFiles { paths: vec![kb.root().join("docs")], ..LearnFiles::default() }, Once::new());
    let remove = || revisions.iter().for_each(|(path, _)| fs::remove_file(path).unwrap());
    let on_progress = |progress: kbdb::Progress| {
        if progress.total == FILES && progress.done > 0 {
            once.call_once(remove);
        }
    };
    let database = kb.database();
    database.run_with_progress(&learn, &on_progress).unwrap();
    assert_eq!(kb.json(&["search", "wombat"])["total"], 0);
    assert_eq!(kb.json(&["search", "farewell"])["total"], FILES);
}

#[test]
fn a_repository_of_sha_256_serves_for_diff_repair_and_fetch() {
    let kb = Sandbox::bare();
    kb.git(&["init", "--object-format=sha256"]);
    kb.write("tidy/SKILL.md", "---\nname: tidy\ndescription: Sorts.\n---\nSort.\n");
    kb.commit();
    kb.note("Note", "wombat");
    kb.commit();
    assert!(kb.run(&["diff", "HEAD~"]).text().contains("+wombat"));
    kb.write(kb.section_file(&kb.found("kbid", "wombat")[0]), "torn");
    assert_eq!(repair(&kb), ["restored"]);

    let fetch = ["skill", "fetch", ".", "--sub-path", "tidy", "--to", "../fetched"];
    let fetched = kb.json(&fetch);
    assert_eq!(fetched["commit"], kb.git(&["rev-parse", "HEAD"]).trim());
}
