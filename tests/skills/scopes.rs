//! The personal database beside a project's, seen from two projects of one user.

use std::sync::OnceLock;
use std::{fs, thread};

use kbdb::operations::{GetSkill, LearnFiles, ReadSkill};
use serde_json::{Value, json};

use super::{
    assert_names, body, contents, get, install, install_mine, learn, register, write_skill,
};
use crate::daemon::{stop, write_many};
use crate::support::{Sandbox, assert_holds, column, files_holding, string};

const OTHER: &str = "--db=../other";

fn two_projects() -> Sandbox {
    let kb = Sandbox::bare();
    fs::create_dir(kb.outside("other")).unwrap();
    kbdb::Project::create(&kb.outside("other"), &kb.environment()).unwrap();
    kb
}

/// The scope of each result, in the other project.
fn seen_elsewhere(kb: &Sandbox, query: &str) -> Vec<String> {
    column(&kb.json(&["search", query, OTHER])["results"], "scope")
}

fn listed(kb: &Sandbox) -> Value {
    kb.json(&["skill", "list"])
}

#[test]
fn what_is_mine_is_seen_from_every_project_and_enters_none() {
    let kb = two_projects();
    kb.json(&["setup", "claude"]);
    let before = contents(&kb.root());
    assert!(seen_elsewhere(&kb, "wombat").is_empty());
    install_mine(&kb, "tidy", "A wombat.");
    learn(&kb, "greet", "A wombat.", &["--scope=mine"]).json();
    kb.pipe("A wombat.", &["learn", "-", "--scope=mine"]).json();
    kb.write(kb.outside("diary/today.md"), "A wombat.");
    write_skill(&kb, kb.outside("kit/lint"), "A wombat.");
    kb.json(&["follow", "../diary", "--scope=mine"]);
    kb.json(&["skill", "follow", "../kit", "--scope=mine"]);
    assert_eq!(seen_elsewhere(&kb, "wombat"), ["mine"; 5]);
    assert_eq!(column(&kb.json(&["skill", "list", OTHER]), "name"), ["greet", "lint", "tidy"]);
    kb.run(&["skill", "index"]).text();
    kb.json(&["setup", "claude"]);
    assert_eq!(contents(&kb.root()), before);

    kb.note("Team", "A wombat.");
    assert_eq!(kb.found("scope", "wombat").len(), 6);
    assert_eq!(
        column(&kb.json(&["search", "wombat", "--scope=shared"])["results"], "title"),
        ["Team"]
    );
    assert_eq!(seen_elsewhere(&kb, "wombat"), ["mine"; 5]);
    kb.json(&["skill", "disable", "tidy"]);
    assert_eq!(seen_elsewhere(&kb, "wombat"), ["mine"; 5]);
    kb.json(&["skill", "delete", "tidy", "--yes", OTHER]);
    assert_eq!(column(&listed(&kb), "name"), ["greet", "lint"]);
}

#[test]
fn the_personal_database_gets_no_default_skills() {
    let kb = Sandbox::new();
    assert_eq!(column(&listed(&kb), "scope"), ["shared"; 2]);
}

#[test]
fn shadowing_is_reported_and_loses_nothing() {
    let kb = Sandbox::bare();
    install(&kb, "tidy", "The team's.");
    let own = write_skill(&kb, kb.outside("own/tidy"), "My own.");
    assert_holds(
        &register(&kb, own, &["--scope=mine"]),
        json!({ "shadows": "shared", "replaces": null }),
    );
    write_skill(&kb, "src/tidy", "The team's, newer.");
    assert_eq!(register(&kb, "src/tidy", &[])["shadowedBy"], "mine");
    assert_eq!(body(&kb, "tidy"), "My own.");
    assert_holds(&listed(&kb)[1], json!({ "scope": "shared", "shadowedBy": "mine" }));
    assert_eq!(
        kb.json(&["skill", "get", "tidy", "--scope=shared"])["body"],
        "The team's, newer.\n"
    );
    kb.json(&["skill", "delete", "tidy", "--yes"]);
    assert_eq!(body(&kb, "tidy"), "The team's, newer.");
}

#[test]
fn two_daemons_write_to_the_personal_database_at_once() {
    let kb = two_projects();
    let docid = string(&kb.pipe("start", &["learn", "-", "--scope=mine"]).json()["docid"]);
    let write = |(place, project): (usize, &str)| {
        for round in 0..6 {
            let word = format!("w{place}x{round}");
            let options = ["--scope=mine", project];
            kb.pipe(format!("wombat {word}"), &[&["learn", "-"], &options[..]].concat()).json();
            kb.pipe(&word, &["revise", &docid, "--append", project]).json();
            learn(&kb, "greet", &word, &options).json();
            register(&kb, write_skill(&kb, kb.outside(&word), "wombat"), &options);
            let contested = write_skill(&kb, kb.outside(&format!("{place}/tidy")), &word);
            let outcome = super::try_register(&kb, contested, &options);
            if outcome.code != Some(0) {
                outcome.failure("CONFLICT");
            }
            kb.json(&["gc", "--scope=mine", project]);
        }
    };
    thread::scope(|scope| {
        ["--db=.", OTHER].into_iter().enumerate().for_each(|it| _ = scope.spawn(move || write(it)));
    });
    for project in ["--db=.", OTHER] {
        assert_eq!(kb.json(&["search", "wombat", project])["total"], 24);
        let names = column(&kb.json(&["skill", "list", project]), "name");
        let count = |name: &str| names.iter().filter(|it| *it == name).count();
        assert_eq!((count("greet"), count("tidy"), names.len()), (12, 1, 25));
        assert_eq!(kb.json(&["db", "check", project])["ok"], true);
    }
    assert_eq!(kb.content(&docid).split_whitespace().count(), 13);
    assert_eq!(kb.json(&["history", &docid])["conflict"], false);
}

#[test]
fn a_skill_that_another_project_keeps_replacing_is_always_there() {
    let kb = two_projects();
    let replace = |version: u32| {
        let folder = write_skill(&kb, kb.outside("tidy"), &format!("Version {version}."));
        register(&kb, folder, &["--scope=mine", OTHER]);
    };
    replace(0);
    let (database, get) = (kb.database(), GetSkill { skill: "tidy".into(), scope: None });
    let read = ReadSkill { skill: "tidy".into(), path: Some("SKILL.md".into()) };
    thread::scope(|scope| {
        let writer = scope.spawn(|| (1..=40).for_each(replace));
        while !writer.is_finished() {
            assert_eq!(database.run(&get).unwrap().name, "tidy");
            assert!(database.run(&read).unwrap().content.is_some());
        }
    });
    assert_eq!(database.run(&get).unwrap().body, "Version 40.\n");
}

#[test]
fn what_another_project_writes_shows_while_a_bulk_learn_runs() {
    let kb = two_projects();
    install_mine(&kb, "tidy", "Old.");
    stop(&kb);
    write_many(&kb, 20);
    let (database, meanwhile) = (kb.database(), OnceLock::new());
    let replace_and_get = || {
        register(&kb, write_skill(&kb, kb.outside("tidy"), "New."), &["--scope=mine", OTHER]);
        database.run(&GetSkill { skill: "tidy".into(), scope: None }).map(|skill| skill.body)
    };
    let on_progress = |progress: kbdb::Progress| {
        if progress.total == 20 && progress.done > 0 {
            meanwhile.get_or_init(replace_and_get);
        }
    };
    let learn = LearnFiles { paths: vec![kb.root().join("docs")], ..LearnFiles::default() };
    database.run_with_progress(&learn, &on_progress).unwrap();
    assert_eq!(meanwhile.into_inner().unwrap().unwrap(), "New.\n");
}

#[test]
fn a_note_moves_between_scopes() {
    let kb = two_projects();
    let note = kb.pipe("A wombat.", &["learn", "-", "--scope=mine", "--tags=zoo"]).json();
    let moved = kb.json(&["promote", &string(&note["docid"])]);
    assert_holds(
        &kb.json(&["search", "wombat"])["results"][0],
        json!({ "scope": "shared", "tags": ["zoo"] }),
    );
    assert!(seen_elsewhere(&kb, "wombat").is_empty());
    kb.run(&["promote", &string(&moved["id"])]).failure("CONFLICT");
    kb.json(&["promote", &string(&moved["id"]), "--to=mine"]);
    assert_eq!([kb.found("scope", "wombat"), seen_elsewhere(&kb, "wombat")], [["mine"]; 2]);
}

#[test]
fn a_folder_skill_moves_with_its_files_and_its_approval() {
    let kb = two_projects();
    kb.write(kb.outside("own/tidy/api.md"), "A wombat.");
    let kbid = install_mine(&kb, "tidy", "My own.");
    let old = install(&kb, "tidy", "The team's.");
    let moved = kb.json(&["promote", "tidy", "--yes"])["skills"][0].clone();
    assert_holds(&moved, json!({ "kbid": kbid, "scope": "shared", "replaces": old }));
    assert_eq!(
        (moved.get("shadowedBy"), column(&listed(&kb), "scope")),
        (None, vec!["shared".into()])
    );
    assert_eq!(kb.json(&["skill", "approve"])["unapproved"], json!([]));
    assert!(seen_elsewhere(&kb, "wombat").is_empty());

    kb.json(&["promote", "tidy", "--to=mine", "--yes"]);
    assert_eq!(get(&kb, "tidy")["scope"], "mine");
    kb.json(&["gc"]);
    assert!(files_holding(&kb.root(), "wombat").is_empty());
    assert_eq!(seen_elsewhere(&kb, "wombat"), ["mine"]);
}

#[test]
fn a_template_moves_with_its_older_versions() {
    let kb = Sandbox::bare();
    for text in ["Old.", "New."] {
        learn(&kb, "greet", text, &["--scope=mine"]).json();
    }
    assert_eq!(kb.json(&["promote", "greet"])["id"], get(&kb, "greet")["kbid"]);
    assert_eq!(
        (body(&kb, "greet"), column(&listed(&kb), "scope")),
        ("New.".into(), vec!["shared".into(); 2])
    );
    assert_eq!(kb.json(&["skill", "approve"])["unapproved"], json!([]));
}

#[test]
fn a_followed_folder_moves_with_its_name_and_settings() {
    let kb = two_projects();
    write_skill(&kb, kb.outside("kit/tidy"), "A wombat.");
    kb.json(&["follow", "../kit", "--as=tools", "--tags=zoo", "--scope=mine"]);
    kb.json(&["skill", "follow", "../kit", "--scope=mine"]);
    assert_eq!(kb.json(&["promote", "tools"])["id"], "tools");
    let followed = kb.json(&["follow"]);
    assert_holds(&followed[0], json!({ "path": "tools", "tags": ["zoo"], "scope": "shared" }));
    assert_holds(&followed[1], json!({ "path": "tools", "skills": true, "scope": "shared" }));
    assert_eq!(kb.found("scope", "wombat"), ["shared"; 2]);
    assert!(seen_elsewhere(&kb, "wombat").is_empty());
    assert_names(&kb.run(&["promote", "tidy", "--to=mine"]).failure("INVALID_PARAMS"), "followed");

    kb.write("docs/a.md", "A quokka.");
    kb.json(&["follow", "docs"]);
    kb.json(&["promote", "docs", "--to=mine"]);
    assert_eq!(seen_elsewhere(&kb, "quokka"), ["mine"]);
    kb.json(&["promote", "docs"]);
    assert_eq!(kb.found("source", "quokka"), ["docs/a.md"]);
}
