//! What a script sees.

use std::io;

use serde_json::Value;

use super::{HOSTILE, assert_harmless};
use crate::support::{Outcome, Sandbox, string};

#[test]
fn a_failure_exits_with_1_and_only_a_json_error() {
    let kb = Sandbox::empty();
    let outcome = kb.pipe("y\n", &["search", "walrus"]);
    let report: Value = serde_json::from_str(&outcome.stderr).unwrap();
    assert!(string(&report["error"]["hint"]).contains("kbdb db init"));
    assert_eq!(outcome.stdout, "");
    assert!(outcome.failure("NOT_FOUND").contains("no database"));
    assert!(!kb.root().join(".kbdb").exists());
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_cause() {
    let kb = Sandbox::empty();
    for (arguments, cause) in [
        (&["serch"][..], "serch"),
        (&["search"], "QUERY"),
        (&["search", "walrus", "--limit", "many"], "many"),
        (&["search", "walrus", "--since", "whenever"], "whenever"),
        (&["recall", "x", "--depth", "4"], "--depth"),
    ] {
        let outcome = kb.run(arguments);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""));
        let error = &serde_json::from_str::<Value>(&outcome.stderr).unwrap()["error"];
        assert_eq!(error["code"], "INVALID_PARAMS");
        assert!(string(&error["message"]).contains(cause), "{error}");
        let text = kb.run(&[arguments, &["--format", "text"]].concat());
        assert!(text.code == Some(2) && text.stderr.starts_with("error: "), "{text:?}");
    }
}

#[test]
fn help_and_version_need_no_database() {
    let kb = Sandbox::empty();
    assert!(kb.run(&["--help"]).text().contains("Usage: kbdb"));
    assert_eq!(kb.run(&["--version"]).text(), format!("kbdb {}\n", env!("CARGO_PKG_VERSION")));
    let bare = kb.run(&[]);
    assert!(bare.code == Some(2) && bare.stderr.contains("Usage: kbdb"), "{bare:?}");
}

/// clap lets the doc comment of a struct of arguments take the place of its command's.
#[test]
fn the_help_of_each_command_starts_with_its_line_in_the_list() {
    let kb = Sandbox::empty();
    let mut commands = vec![(Vec::new(), String::new())];
    let mut seen = 0;
    while let Some((words, about)) = commands.pop() {
        let arguments = words.iter().map(String::as_str).chain(["-h"]);
        let help = kb.run(&Vec::from_iter(arguments)).text();
        assert!(help.starts_with(&about), "{words:?} is listed as {about:?}, and says:\n{help}");
        let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        for line in list.take_while(|line| !line.is_empty()) {
            let (name, about) = line[2..].split_once(' ').unwrap();
            if !["", "help"].contains(&name) {
                commands.push(([&words[..], &[name.into()]].concat(), about.trim().into()));
            }
        }
        seen += 1;
    }
    assert!(seen > 70, "{seen}");
}

#[test]
fn text_in_a_pipe_has_no_colours() {
    let kb = Sandbox::new();
    kb.write("docs/a.md", "# Seals\n\nThe walrus has tusks.\n");
    let text = |arguments: &[&str]| kb.run(&[arguments, &["--format", "text"]].concat());
    assert_eq!(text(&["follow", "docs"]).text(), "Following 1 document with 1 section\n");
    let kbid = &kb.found("kbid", "walrus")[0];
    let expected = format!("docs/a.md:3  Seals  {kbid}\n  The walrus has tusks.\n1 result\n");
    assert_eq!(text(&["search", "walrus"]).text(), expected);
    assert!(text(&["unfollow", "x"]).stderr.starts_with("error: x is not followed\nhint: "));
}

#[test]
fn control_characters_are_escaped_in_text_and_kept_in_json() {
    let kb = Sandbox::new();
    let docid = kb.note("Seals", HOSTILE);
    let shown = kb.run(&["recall", &docid, "--format", "text"]).text();
    assert_harmless(&shown);
    assert!(shown.contains(r"\u{1b}[2J"), "{shown}");
    assert_eq!(string(&kb.json(&["recall", &docid])["results"][0]["content"]).trim(), HOSTILE);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let kb = Sandbox::new();
    let commands: [&[&str]; 5] = [
        &["index"],
        &["index", "--format", "text"],
        &["skill", "render", "query-guidance"],
        &["completions", "bash"],
        &["--help"],
    ];
    for arguments in commands {
        let (_, closed) = io::pipe().unwrap();
        let output = kb.command(arguments).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_answer_that_cannot_be_written_is_a_failure() {
    let kb = Sandbox::new();
    let mut shell = kb.program("sh");
    shell.args(["-c", r#""$0" index >/dev/full"#, crate::support::KBDB]);
    assert!(Outcome::of(&mut shell, b"").failure("IO").contains("No space left"));
}

#[test]
fn the_database_is_found_upward_or_where_it_is_named() {
    let kb = Sandbox::new();
    kb.note("Seals", "a walrus");
    let (below, beside) = (kb.write("a/b/c", "").with_file_name(""), kb.outside(""));
    for (folder, variable) in [(&below, ""), (&beside, "project"), (&beside, "project/.kbdb")] {
        let mut search = kb.command(&["search", "walrus"]);
        search.current_dir(folder).env("KBDB_DB", variable);
        assert_eq!(Outcome::of(&mut search, b"").json()["total"], 1);
    }
}

#[test]
fn completions_know_commands_and_values() {
    let kb = Sandbox::empty();
    for shell in ["zsh", "fish"] {
        assert!(kb.run(&["completions", shell]).text().contains("unfollow"));
    }
    let script = kb.run(&["completions", "bash"]).text();
    for (words, expected) in [("kbdb unf", "unfollow\n"), ("kbdb search --type sk", "skill\n")] {
        let complete = r#"COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _kbdb kbdb "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}"
            echo "${COMPREPLY[@]}""#;
        let input = format!("{script}\nCOMP_WORDS=({words})\n{complete}");
        assert_eq!(Outcome::of(&mut kb.program("bash"), input.as_bytes()).text(), expected);
    }
}
