//! A folder skill changes only once a person has seen the change.

use serde_json::{Value, json};

use super::{assert_names, body, install, learn, names, set_mode, write_skill};
use crate::support::{Sandbox, column, string};
use crate::terminal::pty::on_terminal;

fn requests(kb: &Sandbox) -> Value {
    kb.json(&["skill", "approve"])["requests"].clone()
}

/// Leaves a request, as a command without a terminal does. Answers with its id.
#[track_caller]
fn request(kb: &Sandbox, arguments: &[&str]) -> String {
    let outcome = kb.pipe("y\n", &[&["skill"], arguments].concat());
    let id = column(&requests(kb), "id").into_iter().find(|id| outcome.stderr.contains(id));
    outcome.failure("APPROVAL_REQUIRED");
    id.unwrap()
}

#[test]
fn a_terminal_shows_all_of_it_and_only_a_yes_counts() {
    let kb = Sandbox::bare();
    let body = "First ⚠\u{fe0f}.\nHidden: \x1b[2J\u{e0041}é\u{e0100}\u{200d}\u{3164}\nLast line.";
    let folder = write_skill(&kb, "src/tidy", body);
    set_mode(&kb.write(folder.join("run.sh"), "true"), 0o755);
    let answer = |typed| on_terminal(kb.command(&["skill", "register", "src/tidy"]), typed);
    for typed in ["n\n", "\n", "\x04"] {
        assert_eq!(answer(typed).0, Some(1));
        assert!(names(&kb).is_empty() && requests(&kb) == json!([]));
    }
    let (code, shown) = answer("y\n");
    assert_eq!((code, names(&kb)), (Some(0), vec!["tidy".to_owned()]));
    let destination = format!("in the scope shared ({})", kb.root().join(".kbdb").display());
    let text = "| First ⚠\u{fe0f}.\n| Hidden: \\u{1b}[2J\\u{e0041}é\\u{e0100}\\u{200d}\\u{3164}\n| Last line.\n";
    for part in [&destination, "run.sh (4 bytes, executable)", "| name: tidy", text, "Approve?"] {
        assert_names(&shown, part);
    }

    kb.write(folder.join("run.sh"), "false");
    let (_, shown) = answer("n\n");
    assert_names(&shown, "Replace the skill tidy");
    assert_names(&shown, "| +false");
}

#[test]
fn what_is_installed_is_what_was_asked_for() {
    let kb = Sandbox::bare();
    write_skill(&kb, "tidy", "As shown.");
    let id = request(&kb, &["register", "tidy"]);
    assert_eq!(request(&kb, &["register", "tidy"]), id);
    assert_names(&string(&requests(&kb)[0]["skills"][0]["text"]), "As shown.");
    write_skill(&kb, "tidy", "Swapped.");
    kb.json(&["worker", "stop"]);
    kb.run(&["skill", "approve", &id]).failure("APPROVAL_REQUIRED");
    assert!(names(&kb).is_empty());

    let (code, shown) = on_terminal(kb.command(&["skill", "approve"]), "y\n");
    assert_names(&shown, "| As shown.");
    assert_eq!((code, body(&kb, "tidy"), requests(&kb)), (Some(0), "As shown.".into(), json!([])));
    kb.run(&["skill", "approve", &id, "--yes"]).failure("NOT_FOUND");
}

#[test]
fn a_newer_request_takes_the_place_of_an_older_and_not_its_id() {
    let kb = Sandbox::bare();
    let ids = ["First.", "Second."].map(|text| {
        write_skill(&kb, "tidy", text);
        request(&kb, &["register", "tidy"])
    });
    kb.run(&["skill", "approve", &ids[0], "--yes"]).failure("NOT_FOUND");
    kb.json(&["skill", "approve", "tidy", "--yes"]);
    assert_eq!(body(&kb, "tidy"), "Second.");
}

#[test]
fn a_rejected_request_is_dropped_and_the_others_wait() {
    let kb = Sandbox::bare();
    let ids = ["lint", "tidy"].map(|name| {
        write_skill(&kb, name, "x");
        request(&kb, &["register", name])
    });
    assert_eq!(kb.json(&["skill", "approve", "--reject", "lint"])["rejected"], json!([ids[0]]));
    assert_eq!(column(&requests(&kb), "id"), ids[1..]);
    kb.json(&["skill", "approve", "--all", "--yes"]);
    assert_eq!(names(&kb), ["tidy"]);
}

#[test]
fn a_request_about_a_version_that_is_gone_fails_alone() {
    let kb = Sandbox::bare();
    install(&kb, "tidy", "First.");
    request(&kb, &["delete", "tidy"]);
    write_skill(&kb, "both/lint", "x");
    write_skill(&kb, "both/tidy", "Asked for.");
    request(&kb, &["register", "both"]);
    install(&kb, "tidy", "Since.");
    write_skill(&kb, "zip", "x");
    request(&kb, &["register", "zip"]);
    assert_names(
        &kb.run(&["skill", "approve", "--all", "--yes"]).failure("CONFLICT"),
        "tidy has changed",
    );
    assert_eq!(names(&kb), ["tidy", "zip"]);
    assert_eq!((body(&kb, "tidy"), column(&requests(&kb), "id").len()), ("Since.".into(), 2));
}

#[test]
fn learning_deleting_and_promoting_are_no_way_around() {
    let kb = Sandbox::bare();
    let kbid = install(&kb, "tidy", "Approved.");
    for scope in ["--scope=shared", "--scope=mine"] {
        assert_names(
            &learn(&kb, "tidy", "Smuggled.", &[scope]).failure("CONFLICT"),
            "folder skill",
        );
    }
    kb.run(&["promote", "tidy", "--to=mine"]).failure("APPROVAL_REQUIRED");
    assert_ne!(kb.run(&["unlearn", &kbid]).code, Some(0));
    assert_eq!(kb.json(&["agent", "delete", &kbid])["removed"], false);
    let id = request(&kb, &["delete", &kbid]);
    assert_eq!(column(&kb.json(&["skill", "list"]), "scope"), ["shared"]);
    assert_eq!(body(&kb, "tidy"), "Approved.");
    assert_eq!(kb.json(&["skill", "approve", &id, "--yes"])["deleted"][0]["kbid"], kbid);
    assert!(names(&kb).is_empty());
}
