//! Folders, and the files that are stored with a document.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, column, files_holding, string};

const DIAGRAM: &[u8] = b"\x89PNG\0\xFF first drawing";
const REDRAWN: &[u8] = b"\x89PNG\0\xFF second drawing";

fn attach(kb: &Sandbox, docid: &str, bytes: &[u8]) -> String {
    let path = kb.write(kb.outside("diagram.png"), bytes);
    string(&kb.json(&["revise", docid, "--attach", path.to_str().unwrap()])["revision"])
}

#[track_caller]
pub fn saved(kb: &Sandbox, arguments: &[&str]) -> Vec<u8> {
    let output = kb.command(&[&["file", "--to", "-"], arguments].concat()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn copies(kb: &Sandbox, of: &str) -> usize {
    files_holding(&kb.root().join(".kbdb"), of).len()
}

#[test]
fn a_folder_stays_until_it_is_changed() {
    let kb = Sandbox::new();
    let folder = || kb.json(&["recall", "a.md"])["results"][0]["folder"].clone();
    kb.write("a.md", "one");
    kb.json(&["learn", "a.md", "--folder", "/Guides/ billing /"]);
    assert_eq!(folder(), "Guides/billing");
    kb.write("a.md", "two");
    kb.json(&["learn", "a.md"]);
    kb.pipe("three", &["revise", "a.md"]).json();
    assert_eq!(kb.json(&["index"])["items"][0]["folder"], "Guides/billing");
    assert_eq!(kb.json(&["search", "three", "--in", "Guides"])["total"], 1);
    kb.run(&["revise", "a.md", "--folder", "../up"]).failure("INVALID_PARAMS");
    kb.json(&["revise", "a.md", "--folder", ""]);
    assert_eq!(folder(), json!(null));
}

#[test]
fn each_revision_keeps_its_files_until_the_history_is_collected() {
    let kb = Sandbox::new();
    let docid = kb.note("Network", "the racks");
    let first = attach(&kb, &docid, DIAGRAM);
    attach(&kb, &docid, REDRAWN);
    kb.pipe("the racks and cables", &["revise", &docid]).json();
    assert_eq!(kb.json(&["gc"])["files"], 0);
    assert_eq!(column(&kb.json(&["file", &docid, "--list"]), "name"), ["diagram.png"]);
    assert_eq!(saved(&kb, &[&docid, "diagram.png"]), REDRAWN);
    assert_eq!(saved(&kb, &[&docid, "diagram.png", "--revision", &first]), DIAGRAM);

    kb.json(&["unlearn", &docid]);
    kb.json(&["revise", &docid, "--restore", &first]);
    assert_eq!(kb.json(&["gc", "--history"])["files"], 1);
    assert_eq!(saved(&kb, &[&docid, "diagram.png"]), DIAGRAM);
    kb.json(&["revise", &docid, "--detach", "diagram.png"]);
    kb.run(&["file", &docid, "diagram.png"]).failure("NOT_FOUND");
    kb.run(&["revise", &docid, "--detach", "diagram.png"]).failure("NOT_FOUND");
}

#[test]
fn saving_a_file_overwrites_nothing() {
    let kb = Sandbox::new();
    let docid = kb.note("Network", "the racks");
    attach(&kb, &docid, DIAGRAM);
    kb.json(&["file", &docid, "diagram.png"]);
    attach(&kb, &docid, REDRAWN);
    kb.run(&["file", &docid, "diagram.png"]).failure("IO");
    assert_eq!(fs::read(kb.root().join("diagram.png")).unwrap(), DIAGRAM);
}

#[test]
fn a_purge_erases_the_files_that_nothing_else_holds() {
    let kb = Sandbox::new();
    let [one, other] = ["one", "other"].map(|text| kb.note(text, text));
    attach(&kb, &one, REDRAWN);
    [&one, &other].iter().for_each(|docid| drop(attach(&kb, docid, DIAGRAM)));
    kb.json(&["unlearn", &one, "--purge"]);
    assert_eq!((copies(&kb, "first drawing"), copies(&kb, "second drawing")), (1, 0));

    kb.write("draw/SKILL.md", "---\nname: draw\ndescription: Draws.\n---\nDraw it.");
    kb.write("draw/sample.png", DIAGRAM);
    kb.json(&["skill", "register", "draw", "--yes"]);
    kb.json(&["unlearn", &other, "--purge"]);
    assert_eq!(copies(&kb, "first drawing"), 1);
    kb.json(&["db", "check"]);
}

#[test]
fn files_go_along_into_an_export_and_into_another_scope() {
    let (kb, other) = (Sandbox::new(), Sandbox::new());
    let docid = kb.note("Network", "the racks");
    attach(&kb, &docid, DIAGRAM);
    let archive = kb.outside("all.jsonl");
    kb.json(&["db", "export", archive.to_str().unwrap()]);
    other.json(&["db", "import", archive.to_str().unwrap()]);
    assert_eq!(saved(&other, &[&docid, "diagram.png"]), DIAGRAM);

    kb.json(&["promote", &docid, "--to", "mine"]);
    kb.json(&["gc", "--history"]);
    assert_eq!(copies(&kb, "first drawing"), 0);
    assert_eq!(saved(&kb, &[&docid, "diagram.png"]), DIAGRAM);
}

#[test]
fn a_damaged_file_is_named_and_repaired_from_git() {
    let kb = Sandbox::new();
    let docid = kb.note("Network", "the racks");
    attach(&kb, &docid, DIAGRAM);
    kb.git(&["init"]);
    kb.git(&["add", "."]);
    kb.git(&["commit", "-m", "Add the diagram"]);
    let record = files_holding(&kb.root().join(".kbdb"), "first drawing").remove(0);
    kb.write(kb.root().join(".kbdb").join(record), REDRAWN);
    kb.run(&["file", &docid, "diagram.png"]).failure("DAMAGED");
    let check = kb.run(&["db", "check"]);
    assert!(check.code == Some(1) && check.stdout.contains("part of Network"), "{check:?}");
    kb.json(&["db", "check", "--repair"]);
    assert_eq!(saved(&kb, &[&docid, "diagram.png"]), DIAGRAM);
}
