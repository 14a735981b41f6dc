//! A plugin's skills come and go with it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::text;
use crate::support::{Sandbox, column, files_below, string};

pub fn write_skill(kb: &Sandbox, folder: &Path, name: &str, body: &str) -> PathBuf {
    let main =
        format!("---\nname: {name}\ndescription: Explains how to {name} a boat.\n---\n{body}\n");
    kb.write(folder.join(name).join("SKILL.md"), main);
    folder.join(name)
}

fn plugin(kb: &Sandbox, name: &str, skills: &[(&str, &str)]) -> PathBuf {
    let folder = kb.plugin(name, "");
    skills
        .iter()
        .for_each(|(name, body)| drop(write_skill(kb, &folder.join("skills"), name, body)));
    folder
}

fn body(kb: &Sandbox, name: &str) -> String {
    kb.run(&["skill", "render", name]).text().trim().to_owned()
}

#[test]
fn skills_are_published_and_withdrawn_under_a_running_daemon() {
    let kb = Sandbox::with_tides();
    let (folder, before) =
        (plugin(&kb, "boats", &[("moor", "Tie a bowline.")]), files_below(&kb.root()));
    let script = kb.write(folder.join("skills/moor/run.sh"), "#!/bin/sh\n");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let (pid, original) = (kb.daemon_pid(), fs::read(folder.join("skills/moor/SKILL.md")).unwrap());
    assert_eq!(kb.install(&folder).json()["skills"][0], "moor");
    fs::remove_dir_all(&folder).unwrap();

    assert_eq!(kb.found("scope", "bowline"), ["plugin"]);
    assert_eq!(kb.json(&["skill", "get", "moor"])["scope"], "plugin");
    assert_eq!(kb.json(&["skill", "route", "moor a boat"])["results"][0]["scope"], "plugin");
    assert_eq!(kb.json(&["search", "moons bowline", "--scope", "plugin"])["total"], 1);
    assert!(kb.run(&["skill", "index"]).text().contains("skills/moor/SKILL.md"));
    kb.json(&["skill", "export", "moor", "--to", text(&kb.outside("out"))]);
    assert_eq!(fs::read(kb.outside("out/moor/SKILL.md")).unwrap(), original);
    assert_ne!(kb.outside("out/moor/run.sh").metadata().unwrap().permissions().mode() & 0o100, 0);

    kb.json(&["plugin", "remove", "boats"]);
    assert!(kb.found("scope", "bowline").is_empty());
    kb.run(&["skill", "get", "moor"]).failure("NOT_FOUND");
    kb.assert_whole();
    assert_eq!((kb.daemon_pid(), files_below(&kb.root())), (pid, before));
}

#[test]
fn removal_takes_exactly_a_plugins_own_skills() {
    let kb = Sandbox::new();
    let same = ("row", "Pull both oars.");
    kb.install(&plugin(&kb, "first", &[("moor", "First."), same, ("sail", "First.")])).json();
    kb.install(&plugin(&kb, "second", &[("moor", "Second."), same])).json();
    let own = write_skill(&kb, &kb.outside("own"), "sail", "Mine.");
    kb.json(&["skill", "register", text(&own), "--yes"]);
    assert_eq!(body(&kb, "sail"), "Mine.");

    kb.json(&["plugin", "remove", "first"]);
    assert_eq!(["moor", "row", "sail"].map(|it| body(&kb, it)), ["Second.", same.1, "Mine."]);
    kb.json(&["plugin", "remove", "second"]);
    assert_eq!(column(&kb.json(&["search", "boat"])["results"], "scope"), ["shared"]);
}

#[test]
fn a_new_version_replaces_the_skills_also_while_no_daemon_runs() {
    let kb = Sandbox::new();
    let folder = plugin(&kb, "boats", &[("moor", "Old."), ("row", "Old.")]);
    kb.install(&folder).json();
    assert_eq!(body(&kb, "row"), "Old.");
    kb.json(&["worker", "stop"]);
    fs::remove_dir_all(folder.join("skills/row")).unwrap();
    kb.install(&plugin(&kb, "boats", &[("moor", "New.")])).json();
    assert_eq!(body(&kb, "moor"), "New.");
    kb.run(&["skill", "get", "row"]).failure("NOT_FOUND");

    kb.json(&["worker", "stop"]);
    kb.json(&["plugin", "remove", "boats"]);
    kb.run(&["skill", "get", "moor"]).failure("NOT_FOUND");
}

#[test]
fn a_plugins_skill_can_be_disabled_and_not_changed() {
    let kb = Sandbox::new();
    kb.install(&plugin(&kb, "boats", &[("moor", "Tie a bowline.")])).json();
    let kbid = string(&kb.json(&["skill", "get", "moor"])["kbid"]);
    for command in
        [&["skill", "delete", &kbid, "--yes"][..], &["unlearn", "x", "--scope", "plugin"]]
    {
        assert!(kb.run(command).failure("INVALID_PARAMS").contains("only with the plugin"));
    }
    assert_eq!(kb.found("title", "bowline"), ["moor"]);
    kb.json(&["skill", "disable", "moor"]);
    assert!(kb.found("title", "bowline").is_empty());
}

#[test]
fn a_skill_with_a_link_is_named_and_left_out() {
    let kb = Sandbox::new();
    let folder = plugin(&kb, "boats", &[("moor", "Fine."), ("row", "Linked.")]);
    symlink(kb.write(kb.outside("decoy"), "private"), folder.join("skills/row/notes.md")).unwrap();
    let outcome = kb.install(&folder);
    assert!(outcome.stderr.contains("skills/row: notes.md is a link"), "{outcome:?}");
    assert_eq!(outcome.json()["skills"], serde_json::json!(["moor"]));
}
