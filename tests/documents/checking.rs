//! `db check` finds every change to a file, and says what it affects.

use std::collections::BTreeSet;
use std::fs;

use kbdb::operations::Check;
use serde_json::{Value, json};

use super::revisions;
use crate::support::{Outcome, Sandbox, assert_holds, column, files_below, string};

fn problems(kb: &Sandbox) -> Value {
    let outcome = kb.run(&["db", "check"]);
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["problems"].take()
}

/// No hash covers the time in the header of a skill or an agent, so another time passes for it.
fn is_in_a_time(file: &[u8], at: usize) -> bool {
    let line = file[..at].rsplit(|&byte| byte == b'\n').next().unwrap();
    line.starts_with(b"created_at = \"") && file[at].is_ascii_digit()
}

#[test]
fn a_flipped_bit_or_a_cut_at_any_byte_of_any_record_is_found() {
    let kb = Sandbox::with_each_kind_of_record();
    kb.json(&["worker", "stop"]);
    let (database, records, mut random) =
        (kb.database(), kb.records(), fastrand::Rng::with_seed(1));
    assert_eq!(records.len(), 12);
    let longest = records.iter().map(|(_, bytes)| bytes.len()).max().unwrap();
    for (at, cuts) in (0..longest).flat_map(|at| [(at, false), (at, true)]) {
        // All at once, which takes far fewer checks.
        let mut damaged = BTreeSet::new();
        for (path, whole) in &records {
            let mut bytes = whole.clone();
            match bytes.get_mut(at) {
                Some(_) if cuts => bytes.truncate(at),
                Some(byte) if !is_in_a_time(whole, at) => *byte ^= 1 << random.u8(..8),
                _ => {}
            }
            damaged.extend((bytes != *whole).then(|| path.clone()));
            kb.write(format!(".kbdb/{path}"), bytes);
        }
        let found = database.run(&Check {}).unwrap().problems.into_iter().map(|it| it.path);
        assert_eq!(BTreeSet::from_iter(found), damaged, "byte {at}, cut: {cuts}");
    }
}

#[test]
fn each_problem_names_what_it_affects() {
    let kb = Sandbox::with_each_kind_of_record();
    kb.note("Twin", "an old wombat");
    for (path, whole) in kb.records() {
        let text = String::from_utf8_lossy(&whole);
        let affected = match path.split('/').next().unwrap() {
            "files" if text.contains("chart") => vec!["main.rs ("],
            "files" => vec!["of the skill tidy"],
            "documents" => vec![&path[13..39]],
            _ if text.contains("wombat") => vec!["Gone (", "Twin ("],
            _ if text.contains("fn main") => vec!["main.rs ("],
            _ => vec![text.split("title = \"").nth(1).unwrap().split('"').next().unwrap()],
        };
        kb.write(format!(".kbdb/{path}"), &whole[..whole.len() - 1]);
        let problems = problems(&kb);
        assert_eq!(column(&problems, "path"), [&*path]);
        assert!(
            affected.iter().all(|it| string(&problems[0]["reason"]).contains(it)),
            "{problems}"
        );
        kb.write(format!(".kbdb/{path}"), &whole);
    }
}

#[test]
fn a_missing_revision_shows_in_the_sections_that_it_leaves() {
    let kb = Sandbox::bare();
    let docid = kb.note("Note", "a wombat");
    let section = kb.section_file(&kb.found("kbid", "wombat")[0]);
    let whole = fs::read(&section).unwrap();
    fs::remove_file(kb.revision_file(&docid, &revisions(&kb, &docid)[0])).unwrap();
    let reason = string(&problems(&kb)[0]["reason"]);
    assert!(reason.contains("is missing") && reason.contains("a wombat"), "{reason}");

    let mended = &kb.json(&["db", "check", "--repair"])["repaired"][0];
    assert_eq!(mended["action"], "setAside");
    assert_eq!(fs::read(string(&mended["keptAt"])).unwrap(), whole);
}

#[test]
fn repair_makes_headers_and_attributes_again_without_git() {
    let kb = Sandbox::with_each_kind_of_record();
    let whole = files_below(&kb.root());
    for edit in
        [("size = ", "size = 1"), ("kbid = \"", "kbid = "), ("type = \"", "type = \"text\" #")]
    {
        for (path, bytes) in kb.records().into_iter().filter(|(path, _)| path.ends_with(".sec")) {
            let text = String::from_utf8(bytes).unwrap();
            kb.write(format!(".kbdb/{path}"), text.replacen(edit.0, edit.1, 1));
        }
        kb.write(".kbdb/.gitattributes", "* -tex");
        assert_eq!(problems(&kb).as_array().unwrap().len(), 6);
        assert_eq!(kb.json(&["gc"])["sections"], 0);
        let repaired = kb.json(&["db", "check", "--repair"]);
        assert_eq!(column(&repaired["repaired"], "action"), ["rebuilt"; 6]);
        assert_eq!(files_below(&kb.root()), whole);
    }
}

#[test]
fn a_read_only_database_is_searched_and_checked_and_refuses_writes() {
    let kb = Sandbox::with_each_kind_of_record();
    kb.note("Tides", "the new moon");
    kb.json(&["worker", "stop"]);
    fs::remove_dir_all(kb.outside("cache/databases")).unwrap();
    let chmod = |mode| Outcome::of(kb.program("chmod").args(["-R", mode, "."]), b"").text();
    let run = |arguments: &[&str]| Outcome::of(&mut kb.command_without_privilege(arguments), b"x");
    let before = files_below(&kb.root());
    chmod("a-w");
    let outcomes =
        [&["search", "moon"][..], &["db", "check"], &["learn", "-"], &["search", "moon"]];
    let [search, check, learn, again] = outcomes.map(run);
    let after = files_below(&kb.root());
    chmod("u+w");

    assert_eq!([&search.json()["total"], &again.json()["total"]], [1, 1]);
    assert_eq!(check.json()["ok"], true);
    assert!(learn.failure("IO").contains("cannot"));
    assert_eq!(after, before);
    run(&["learn", "-"]).json();
}

#[test]
fn migrating_format_1_changes_nothing_and_another_format_is_refused() {
    let kb = Sandbox::with_each_kind_of_record();
    let before = files_below(&kb.root());
    assert_holds(&kb.json(&["db", "migrate"]), json!({ "format": 1, "migrated": false }));
    assert_eq!(files_below(&kb.root()), before);
    for format in [0, 2] {
        kb.write(".kbdb/config.toml", format!("format = {format}\n"));
        kb.run(&["db", "migrate"]).failure("VERSION_MISMATCH");
    }
}
