//! The files of skills and of other sections.

use std::fs;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::{learn, try_learn};
use crate::support::{Sandbox, column, id_of, string};

#[test]
fn a_skill_is_a_toml_header_and_its_definition_in_json() {
    let kb = Sandbox::bare();
    let learned = try_learn(&kb, "sum-up", "Cut {{it}} é", &["--description", "\"A\"\n---\nB"]);
    let body = r#"{"name":"sum-up","description":"\"A\"\n---\nB","arguments":[{"name":"it"}],"body":"Cut {{it}} é"}"#;
    let (kbid, checksum) = (id_of(body), HEXLOWER.encode(&Sha256::digest(body)));
    assert_eq!(learned.json()["kbid"], kbid);

    let time = string(&kb.json(&["index"])["items"][0]["createdAt"]);
    assert_eq!(time.len(), "2026-06-19T10:00:00Z".len());
    let expected = format!(
        r#"kbid = "{kbid}"
docids = []
type = "skill"
title = "sum-up"
description = "\"A\"\n---\nB"
size = {}
token_count = 5
heading_token_count = 2
body_token_count = 5
code_token_count = 0
created_at = "{time}"
checksum = "sha256:{checksum}"
---
{body}"#,
        body.len()
    );
    assert_eq!(fs::read_to_string(kb.section_file(&kbid)).unwrap(), expected);
}

#[test]
fn the_file_of_a_text_depends_on_its_body_alone() {
    let (kb, body) = (Sandbox::bare(), "one\n\n---\ntwo");
    kb.note("Any title", body);
    let kbid = id_of(body);
    let expected = format!("kbid = \"{kbid}\"\ntype = \"text\"\nsize = 12\n---\n{body}");
    assert_eq!(fs::read_to_string(kb.section_file(&kbid)).unwrap(), expected);
}

#[test]
fn the_same_skill_is_stored_once_however_it_was_saved() {
    let kb = Sandbox::bare();
    let kbid = learn(&kb, "a", "one\ntwo");
    let file = fs::read(kb.section_file(&kbid)).unwrap();
    assert_eq!(learn(&kb, "a", "\u{FEFF}one\r\ntwo"), kbid);
    assert_eq!(fs::read(kb.section_file(&kbid)).unwrap(), file);
}

#[test]
fn a_note_that_spells_out_a_skill_does_not_take_its_file() {
    let kb = Sandbox::bare();
    let body = r#"{"name":"a","description":"","arguments":[],"body":"text"}"#;
    assert_eq!(learn(&kb, "a", "text"), id_of(body));
    let docid = kb.note("Copy", body);
    assert_eq!(kb.content(&docid), body);
    kb.json(&["unlearn", &docid, "--purge"]);
    assert_eq!(kb.json(&["skill", "get", "a"])["body"], "text");
}

#[test]
fn a_skill_that_cannot_be_parsed_fails_alone() {
    let kb = Sandbox::bare();
    let [_, kbid, _] = [("hurt", "old"), ("hurt", "new"), ("whole", "text")]
        .map(|(name, body)| learn(&kb, name, body));
    let path = kb.section_file(&kbid);
    fs::write(&path, fs::read_to_string(&path).unwrap().trim_end_matches('}')).unwrap();
    for command in [["get", "hurt"], ["get", &kbid], ["render", "hurt"]] {
        let message = kb.run(&[&["skill"], &command[..]].concat()).failure("DAMAGED");
        assert!(message.contains("cannot parse") && message.contains(&kbid), "{message}");
    }
    assert_eq!(kb.json(&["skill", "get", "whole"])["body"], "text");
    let listed = kb.json(&["skill", "list"]);
    assert_eq!(column(&listed, "name"), ["hurt", "hurt", "whole"]);
    assert_eq!(listed[0]["health"], "damaged");
    kb.run(&["db", "check"]).failure("DAMAGED");

    assert_eq!(kb.json(&["skill", "delete", &kbid])["removed"], true);
    assert_eq!(kb.json(&["skill", "get", "hurt"])["body"], "old");
}
