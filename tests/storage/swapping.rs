//! Moving the records to another storage and back, alone and as a team.

use std::fs;
use std::os::unix::fs::symlink;

use kbdb::components::{Part, Role};
use kbdb::operations::{LearnNote, Search};
use kbdb::{Database, Project};
use serde_json::json;

use super::*;
use crate::daemon::{assert_whole, stop};
use crate::support::{column, files_holding};

#[test]
fn a_swap_copies_every_record_and_leaves_the_files() {
    let kb = Sandbox::new();
    let docid = kb.note("Tides", "the moon at noon");
    revise(&kb, &docid, "the moon at midnight");
    let (files, settings, history) =
        (record_files(&kb), config(&kb), kb.json(&["history", &docid]));

    assert_eq!(
        swap(&kb, &annex(&kb)),
        json!({ "copied": files.len(), "present": 0, "removed": 0 })
    );
    assert!(config(&kb).contains("storage = { format = \"annex-store\""), "{}", config(&kb));
    assert_eq!(kb.json(&["history", &docid]), history);
    kb.note("Phases", "the moon waxes");
    assert_eq!(titles(&kb, "moon"), ["Phases", "Tides"]);
    assert_eq!(record_files(&kb), files);
    assert_whole(&kb);

    assert_eq!(reset(&kb), json!({ "copied": 2, "present": files.len(), "removed": 0 }));
    assert_eq!((config(&kb), record_files(&kb).len()), (settings, files.len() + 2));
    assert_eq!(titles(&kb, "moon"), ["Phases", "Tides"]);
    assert_whole(&kb);
}

#[test]
fn the_personal_database_stays_where_every_project_finds_it() {
    let kb = Sandbox::bare();
    let mine =
        |title| kb.pipe("my secret", &["learn", "-", "--title", title, "--scope", "mine"]).json();
    mine("Before");
    swap(&kb, &annex(&kb));
    mine("After");
    assert_eq!(titles(&kb, "secret"), ["After", "Before"]);
    assert_eq!(files_holding(&kb.root(), "secret"), [""; 0]);
    let other = kb.outside("other").display().to_string();
    kb.json(&["--db", &other, "db", "init"]);
    assert_eq!(kb.json(&["--db", &other, "search", "--type", "text", "secret"])["total"], 2);
}

#[test]
fn a_teammate_is_told_what_to_install_and_then_brings_only_what_is_new() {
    let kb = Sandbox::bare();
    let (purged, skill) = (kb.note("Password", "moon secret"), learn_skill(&kb, "obsolete"));
    kb.note("Tides", "the moon at noon");
    let other = teammate(&kb);
    other.note("Unpushed", "the moon waxes");
    swap(&kb, &annex(&kb));
    kb.json(&["unlearn", &purged, "--purge"]);
    kb.json(&["skill", "delete", &skill]);

    // The teammate's daemon still runs on the files.
    pull(&other, &kb);
    let files = record_files(&other);
    for arguments in
        [&["learn", "-"][..], &["search", "moon"], &["component", "reset", "fs-database"]]
    {
        let message = other.pipe("lost", arguments).failure("VERSION_MISMATCH");
        assert!(message.contains("the storage annex-store"), "{message}");
    }
    assert_eq!(record_files(&other), files);

    assert_eq!(swap(&other, &annex(&other)), json!({ "copied": 2, "present": 0, "removed": 0 }));
    assert_eq!(config(&other), config(&kb));
    assert_eq!(titles(&other, "moon"), ["Tides", "Unpushed"]);
    assert_eq!(other.json(&["skill", "list"]), json!([]));
    assert_whole(&other);

    // What arrives in the store shows at once, although no watched path speaks of it.
    pull(&kb, &other);
    assert_eq!(titles(&kb, "moon"), ["Tides", "Unpushed"]);
}

#[test]
fn a_reset_brings_nothing_deleted_back() {
    let kb = Sandbox::bare();
    let (purged, skill) = (kb.note("Password", "moon secret"), learn_skill(&kb, "obsolete"));
    let revised = kb.note("Tides", "moon at noon");
    swap(&kb, &annex(&kb));
    kb.json(&["unlearn", &purged, "--purge"]);
    kb.json(&["skill", "delete", &skill]);
    revise(&kb, &revised, "moon at dusk");
    revise(&kb, &revised, "moon at midnight");
    kb.json(&["gc", "--history"]);
    // A branch from before the swap, whose note needs a section that the store has dropped.
    let branch = Sandbox::bare();
    branch.note("Branch", "moon at noon");
    fs::remove_file(branch.root().join(".kbdb/config.toml")).unwrap();
    pull(&kb, &branch);

    assert_eq!(reset(&kb)["removed"], 4);
    assert_eq!(titles(&kb, "moon"), ["Branch", "Tides"]);
    assert_eq!(kb.json(&["history", &revised])["conflict"], false);
    assert_eq!(kb.json(&["skill", "list"]), json!([]));
    assert_eq!(files_holding(&kb.root(), "secret"), [""; 0]);
    assert_whole(&kb);
}

#[test]
fn a_teammate_follows_a_reset_with_what_they_wrote_meanwhile() {
    let kb = Sandbox::bare();
    swap(&kb, &annex(&kb));
    let other = teammate(&kb);
    swap(&other, &annex(&other));
    other.note("Late", "the moon");
    reset(&kb);
    pull(&other, &kb);
    assert!(other.run(&["search", "moon"]).failure("VERSION_MISMATCH").contains("files in .kbdb"));
    assert_eq!(reset(&other)["copied"], 2);
    assert_eq!(titles(&other, "moon"), ["Late"]);
}

#[test]
fn a_store_that_is_not_the_teams_is_refused() {
    let kb = Sandbox::bare();
    kb.note("Tides", "the moon");
    let storage = annex(&kb);
    swap(&kb, &storage);
    let files = record_files(&kb);
    fs::remove_dir_all(kb.root().join(".kbdb/stores")).unwrap();
    for arguments in [&["search", "moon"][..], &["component", "use", "fs-database", &storage]] {
        assert!(
            kb.run(arguments).failure("VERSION_MISMATCH").contains("does not hold the records")
        );
    }
    kb.run(&["component", "reset", "fs-database"]).failure("VERSION_MISMATCH");
    assert_eq!(record_files(&kb), files);

    kb.write(".kbdb/config.toml", "format = 1\n");
    assert_eq!(swap(&kb, &storage)["copied"], 2);
    assert_eq!(titles(&kb, "moon"), ["Tides"]);
}

#[test]
fn a_clone_cannot_lead_a_storage_out_of_the_project() {
    let kb = Sandbox::bare();
    kb.note("Tides", "the moon");
    fs::create_dir(kb.outside("elsewhere")).unwrap();
    symlink(kb.outside("elsewhere"), kb.root().join(".kbdb/stores")).unwrap();
    kb.run(&["component", "use", "fs-database", &annex(&kb)]).failure("INVALID_PARAMS");
    assert_eq!(fs::read_dir(kb.outside("elsewhere")).unwrap().count(), 0);
    assert_eq!(titles(&kb, "moon"), ["Tides"]);

    kb.write(".kbdb/config.toml", "format = 1\nstorage = { format = \"../..\", id = \"a\" }\n");
    kb.run(&["search", "moon"]).failure("DAMAGED");
}

#[test]
fn a_storage_of_the_built_in_format_uses_the_files_in_place() {
    let kb = Sandbox::bare();
    kb.note("Tides", "the moon");
    let settings = config(&kb);
    assert_eq!(swap(&kb, &save(&kb, Role::Storage.built_in()))["copied"], 0);
    kb.note("Phases", "the moon waxes");
    assert_eq!(config(&kb), settings);
    assert_eq!(titles(&teammate(&kb), "moon"), ["Phases", "Tides"]);
}

#[test]
fn an_export_carries_the_records_and_not_where_they_were() {
    let (kb, plain) = (Sandbox::bare(), Sandbox::bare());
    swap(&kb, &annex(&kb));
    kb.note("Tides", "the moon");
    plain.note("Phases", "the moon waxes");
    let settings = [config(&kb), config(&plain)];
    for (from, to) in [(&kb, &plain), (&plain, &kb)] {
        let file = from.outside("export.jsonl").display().to_string();
        from.json(&["db", "export", &file]);
        let imported = to.json(&["db", "import", &file]);
        assert_eq!((&imported["added"], &imported["skipped"]), (&json!(2), &json!([])));
        assert_eq!(titles(to, "moon"), ["Phases", "Tides"]);
    }
    assert_eq!([config(&kb), config(&plain)], settings);
    kb.git(&["init"]);
    assert!(kb.run(&["diff", "HEAD"]).failure("INVALID_PARAMS").contains("annex-store"));
}

#[test]
fn check_and_gc_look_at_the_new_store() {
    let kb = Sandbox::bare();
    kb.note("Tides", "the moon");
    swap(&kb, &annex(&kb));
    let (kbid, files) = (kb.found("kbid", "moon").remove(0), record_files(&kb));
    kb.json(&["gc", "--history"]);
    stop(&kb);
    kb.write(format!(".kbdb/stores/annex-store/sections/{}/{kbid}.sec", &kbid[..2]), "damage");
    let checked = kb.run(&["db", "check"]);
    let problems = serde_json::from_str::<Value>(&checked.stdout).unwrap()["problems"].take();
    assert!(column(&problems, "path")[0].contains(&kbid), "{problems}");
    assert_eq!((checked.code, record_files(&kb)), (Some(1), files));
}

#[test]
fn an_application_chooses_a_storage_in_code() {
    let kb = Sandbox::bare();
    kb.note("Tides", "the moon");
    stop(&kb);
    let (mut environment, files) = (kb.environment(), record_files(&kb));
    environment.components.storage = Some(Part::new("annex", fs::read(annex(&kb)).unwrap()));
    let database = Database::in_process(Project::at(&kb.root()).unwrap(), environment);
    database.run(&LearnNote { text: "the moon waxes".into(), ..LearnNote::default() }).unwrap();
    assert_eq!(database.run(&Search::new("moon")).unwrap().total, 2);
    assert_eq!(record_files(&kb), files);
}
