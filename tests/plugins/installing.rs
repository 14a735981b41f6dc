//! `plugin install`, `list` and `remove`.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::skills::write_skill;
use super::{bundled, text};
use crate::support::{Outcome, Sandbox, column, files_holding};
use crate::terminal::pty::on_terminal;

fn names(kb: &Sandbox) -> Vec<String> {
    column(&kb.json(&["plugin", "list"]), "name")
}

#[test]
fn a_name_and_a_version_are_enough_and_no_database_is_needed() {
    let kb = Sandbox::empty();
    assert_eq!(kb.install(&kb.plugin("plain", "license = \"MIT\"")).json()["version"], "1.0.0");
    assert_eq!(names(&kb), ["plain"]);
    kb.json(&["plugin", "remove", "plain"]);
    assert!(names(&kb).is_empty());
    kb.run(&["plugin", "remove", "plain"]).failure("NOT_FOUND");
}

#[test]
fn what_is_asked_for_is_shown_and_needs_consent() {
    let kb = Sandbox::empty();
    let terms = "http = [\"https://example.invalid\"]\nvariables = [\"TOKEN\"]";
    let folder = kb.plugin_with("greedy", "extractor", terms);
    write_skill(&kb, &folder.join("skills"), "moor", "Tie a bowline.");
    let asked = kb.run(&["plugin", "install", text(&folder)]).failure("APPROVAL_REQUIRED");
    for part in [
        "greedy 1.0.0",
        "skills moor",
        "reads .orders files",
        "requests to https://example.invalid",
        "variable TOKEN",
    ] {
        assert!(asked.contains(part), "{asked}");
    }
    assert!(names(&kb).is_empty());
}

#[test]
fn a_person_sees_the_characters_of_a_skill_that_only_a_model_reads() {
    let kb = Sandbox::empty();
    let folder = kb.plugin("sly", "description = \"Knots\\u200b\"");
    write_skill(&kb, &folder.join("skills"), "moor", "Tie\u{e0041} a bowline.");
    let (_, shown) = on_terminal(kb.command(&["plugin", "install", text(&folder)]), "n\n");
    for part in [r"Knots\u{200b}", r"| Tie\u{e0041} a bowline."] {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn a_plugin_comes_from_a_folder_of_a_git_repository() {
    let (kb, author) = (Sandbox::new(), Sandbox::empty());
    author.write("boats/plugin.toml", "name = \"boats\"\nversion = \"1.0.0\"\n");
    write_skill(&author, "boats/skills".as_ref(), "moor", "Tie a bowline.");
    for command in [&["init"][..], &["add", "."], &["commit", "-m", "One"], &["tag", "one"]] {
        author.git(command);
    }
    let commit = author.git(&["rev-parse", "HEAD"]);
    author.write("boats/plugin.toml", "name = \"boats\"\nversion = \"2.0.0\"\n");
    author.git(&["commit", "-am", "Two"]);

    let url = format!("file://{}", author.root().display());
    let install = ["plugin", "install", &url, "--sub-path", "boats", "--yes"];
    let first = kb.json(&[&install[..], &["--ref", "one"]].concat());
    assert_eq!((&first["version"], &first["commit"]), (&json!("1.0.0"), &json!(commit.trim())));
    assert_eq!(kb.json(&install)["version"], "2.0.0");
    assert_eq!(kb.found("title", "bowline"), ["moor"]);
}

#[test]
fn a_bad_plugin_is_refused_with_its_cause_and_the_installed_one_stays() {
    let kb = Sandbox::empty();
    let folder = kb.plugin_with("odd", "extractor", "");
    kb.install(&folder).json();
    symlink(bundled("misbehaving"), folder.join("link.wasm")).unwrap();
    let good = "name = \"odd\"\nversion = \"2.0.0\"\n";
    let component =
        |file: &str, role: &str| format!("[[component]]\nfile = {file:?}\nrole = {role:?}\n");
    let analyser = component("odd.wasm", "query-parser");
    let cases = [
        ("name = \"odd\"".to_owned(), "missing field `version`"),
        (good.replace("odd", "../odd"), "the name \"../odd\""),
        (format!("{good}{analyser}socket = []"), "unknown field `socket`"),
        (format!("{good}{}", analyser.replace("component", "Component")), "write [[component]]"),
        (format!("{good}{analyser}{analyser}"), "is a second query-parser"),
        (format!("{good}{}", component("odd.wasm", "parser")), "\"parser\" is not one of"),
        (format!("{good}{}", component("odd.wasm", "fs-database")), "and not `storage`"),
        (format!("{good}{}", component("link.wasm", "extractor")), "leads out of"),
        (format!("{good}{}", component("plugin.toml", "extractor")), "not a WebAssembly"),
    ];
    for (manifest, cause) in cases {
        kb.write(folder.join("plugin.toml"), manifest);
        let message = kb.install(&folder).failure("INVALID_PARAMS");
        assert!(message.contains(cause), "{message}");
    }
    assert!(kb.install(&kb.root()).failure("NOT_FOUND").contains("plugin.toml"));
    assert_eq!(column(&kb.json(&["plugin", "list"]), "version"), ["1.0.0"]);
}

#[test]
fn a_manifest_is_read_as_windows_saves_it() {
    let (kb, manifest) = (Sandbox::empty(), "\u{feff}name = \"plain\"\r\nversion = \"1\"\r\n");
    let utf16: Vec<u8> = manifest.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [manifest.as_bytes(), &utf16] {
        kb.write("plugin.toml", bytes);
        assert_eq!(kb.install(&kb.root()).json()["name"], "plain");
    }
}

#[test]
fn an_analyser_is_used_by_its_plugins_name_and_goes_with_it() {
    let kb = Sandbox::with_tides();
    kb.install(&kb.plugin_with("words", "query-parser", "")).json();
    assert_eq!(kb.found("title", "moon"), ["Tides"]);
    let swapped = kb.json(&["component", "use", "query-parser", "words", "--set", "key=hunter2"]);
    assert_eq!(swapped["plugin"], "words");
    assert!(kb.found("title", "moon").is_empty());

    kb.json(&["plugin", "remove", "words"]);
    assert_eq!(kb.found("title", "moon"), ["Tides"]);
    assert!(files_holding(&kb.outside("home"), "hunter2").is_empty());
}

#[test]
fn settings_pass_to_a_new_version_and_not_to_a_namesake() {
    let kb = Sandbox::empty();
    let folder = kb.plugin_with("reader", "extractor", "");
    let settings = |outcome: Outcome| outcome.json()["components"][0]["settings"].take();
    kb.json(&["plugin", "install", text(&folder), "--yes", "--set", "key=hunter2"]);
    assert_eq!(settings(kb.install(&folder)), json!({ "key": null }));
    fs::rename(&folder, kb.outside("elsewhere")).unwrap();
    assert_eq!(settings(kb.install(&kb.outside("elsewhere"))), json!({}));
}

#[test]
fn a_plugin_stays_while_a_database_uses_its_storage() {
    let kb = Sandbox::with_tides();
    let folder = kb.plugin_with("files", "fs-database", "");
    fs::copy(bundled("fs-database"), folder.join("files.wasm")).unwrap();
    kb.install(&folder).json();
    kb.json(&["component", "use", "fs-database", "files"]);
    kb.note("Seals", "a small walrus");
    assert!(kb.run(&["plugin", "remove", "files"]).failure("CONFLICT").contains(text(&kb.root())));

    kb.json(&["component", "reset", "fs-database"]);
    kb.json(&["plugin", "remove", "files"]);
    assert_eq!(kb.found("title", "walrus"), ["Seals"]);
    kb.assert_whole();
}
