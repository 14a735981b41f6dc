//! Repair restores only what matches its id, and deletes nothing.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{learn_skill, register, repair, report, repository, stored};
use crate::support::{Sandbox, column, files_below, string};

#[test]
fn every_kind_of_file_comes_back_from_history_past_a_damaged_commit() {
    let kb = repository();
    kb.note("Note", "wombat");
    register(&kb, "Use it.", b"\0data");
    kb.commit();
    let whole = stored(&kb);
    let records = Vec::from_iter(whole.iter().filter(|(path, _)| path.iter().count() == 3));
    for (path, bytes) in &records {
        kb.write(kb.root().join(".kbdb").join(path), &bytes[..bytes.len() - 1]);
    }
    kb.commit();
    kb.write(".kbdb/config.toml", "form");

    assert_eq!(repair(&kb), ["restored"; 6]);
    assert_eq!(stored(&kb), whole);
    assert_eq!(files_below(&kb.outside("home/set-aside")).len(), 6);
    assert_eq!(kb.found("title", "wombat"), ["Note"]);
    assert_eq!(repair(&kb), [""; 0]);
}

#[test]
fn records_whose_line_ends_git_converted_are_restored() {
    let kb = repository();
    let docid = kb.note("Note", "one\ntwo");
    fs::remove_file(kb.root().join(".kbdb/.gitattributes")).unwrap();
    kb.commit();
    kb.git(&["clone", "--config", "core.autocrlf=true", ".", "../clone"]);
    kb.run(&["db", "check", "--db", "../clone"]).failure("DAMAGED");
    assert_eq!(kb.json(&["db", "check", "--repair", "--db", "../clone"])["ok"], true);
    assert_eq!(kb.json(&["recall", &docid, "--db", "../clone"]), kb.json(&["recall", &docid]));
    assert!(kb.outside("clone/.kbdb/.gitattributes").exists());
}

#[test]
fn a_database_below_the_top_is_restored_from_the_staging_area() {
    let kb = Sandbox::empty();
    kb.git(&["init"]);
    kb.json(&["db", "init", "--db", "app"]);
    kb.pipe("wombat", &["learn", "-", "--db", "app"]).json();
    kb.git(&["add", "--all"]);
    fs::remove_dir_all(kb.root().join("app/.kbdb/sections")).unwrap();
    let repaired = kb.json(&["db", "check", "--repair", "--db", "app"]);
    assert_eq!(column(&repaired["repaired"], "action"), ["restored"]);
}

#[test]
fn what_cannot_be_mended_is_set_aside_and_what_lacks_it_is_named() {
    let kb = Sandbox::bare();
    let skill = kb.section_file(&learn_skill(&kb, "review", "Review it."));
    fs::write(&skill, "torn").unwrap();
    let mended = &kb.json(&["db", "check", "--repair"])["repaired"][0];
    assert_eq!(mended["action"], "setAside");
    let kept = string(&mended["keptAt"]);
    assert!(kept.starts_with(kb.outside("home").to_str().unwrap()) && !skill.exists());
    assert_eq!(fs::read(kept).unwrap(), b"torn");

    let docid = kb.note("Note", "# One\nwombat\n# Two\nquokka");
    fs::write(kb.section_file(&kb.found("kbid", "wombat")[0]), "torn").unwrap();
    let repaired = report(kb.run(&["db", "check", "--repair"]), "DAMAGED");
    assert_eq!(column(&repaired["repaired"], "action"), ["setAside"]);
    assert!(string(&repaired["problems"][0]["reason"]).contains(&docid));
    assert_eq!(kb.found("snippet", "quokka"), ["quokka"]);
}

#[test]
fn repair_follows_no_link_and_leaves_a_newer_format_alone() {
    let kb = Sandbox::bare();
    kb.note("Note", "wombat");
    let section = kb.section_file(&kb.found("kbid", "wombat")[0]);
    let shard = section.parent().unwrap();
    fs::write(&section, "private").unwrap();
    fs::rename(shard, kb.outside("decoy")).unwrap();
    symlink(kb.outside("decoy"), shard).unwrap();
    assert_eq!(report(kb.run(&["db", "check", "--repair"]), "DAMAGED")["repaired"], json!([]));
    assert_eq!(fs::read(&section).unwrap(), b"private");

    let config = kb.write(".kbdb/config.toml", "format = 2\n");
    kb.run(&["db", "check", "--repair"]).failure("VERSION_MISMATCH");
    assert_eq!(fs::read(config).unwrap(), b"format = 2\n");
}

#[test]
fn a_deleted_revision_comes_back_and_a_purged_one_does_not() {
    let kb = repository();
    let (lost, purged) = (kb.note("Lost", "wombat"), kb.note("Purged", "quokka"));
    kb.commit();
    kb.json(&["unlearn", &purged, "--purge"]);
    let revision = string(&kb.json(&["history", &lost])["revisions"][0]["revision"]);
    fs::remove_file(kb.revision_file(&lost, &revision)).unwrap();
    assert_eq!(repair(&kb), ["restored"]);
    assert_eq!(kb.found("title", "wombat quokka"), ["Lost"]);
}
