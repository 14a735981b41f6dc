//! Format 1 is frozen. `database/` holds every kind of record, and every version must open it whole.
//! Never change it, or `contents.json`, which `reader.py` made from it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_holds, column, files_below, id_of, string};

fn here() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/format")
}

fn opened() -> (Sandbox, Value) {
    let (kb, database) = (Sandbox::empty(), here().join("database"));
    for (path, bytes) in files_below(&database) {
        kb.write(Path::new(".kbdb").join(path.strip_prefix(&database).unwrap()), bytes);
    }
    (kb, serde_json::from_slice(&fs::read(here().join("contents.json")).unwrap()).unwrap())
}

#[test]
fn every_revision_comes_back_with_its_files() {
    let (kb, contents) = opened();
    for (docid, revisions) in contents["documents"].as_object().unwrap() {
        let (history, revisions) = (kb.json(&["history", docid]), revisions.as_array().unwrap());
        let history = history["revisions"].as_array().unwrap();
        assert_eq!(history.len(), revisions.len());
        for it in revisions {
            let revision = string(&it["revision"]);
            let listed = history.iter().find(|listed| listed["revision"] == revision).unwrap();
            assert_holds(listed, fields(it, &["title", "current", "deleted"]));
            if it["deleted"] == true {
                continue;
            }
            let recalled =
                kb.json(&["recall", &format!("{docid}@{revision}")])["results"][0].take();
            assert_eq!(recalled["content"], it["text"]);
            assert_holds(&recalled, fields(it, &["title", "kind", "tags", "source"]));
            for (name, id) in it["files"].as_object().unwrap() {
                let to = format!("{revision}-{name}");
                kb.json(&["file", docid, name, "--revision", &revision, "--to", &to]);
                assert_eq!(id_of(fs::read(kb.root().join(to)).unwrap()), *id);
            }
        }
    }
}

/// Those that are set.
fn fields(object: &Value, names: &[&str]) -> Value {
    let set = names.iter().filter(|&&name| !object[name].is_null() && object[name] != json!([]));
    Value::from_iter(set.map(|&name| (name, object[name].clone())))
}

#[test]
fn every_skill_and_agent_comes_back_with_its_files() {
    let (kb, contents) = opened();
    for it in contents["definitions"].as_array().unwrap() {
        let [kind, kbid, name] = ["type", "kbid", "title"].map(|field| string(&it[field]));
        let found = kb.json(&[&kind, "get", &kbid]);
        assert_holds(&found, json!({ "name": name, "description": it["description"] }));
        assert_eq!(found[if kind == "skill" { "body" } else { "persona" }], it["text"]);
        for (path, id) in it["files"].as_object().unwrap() {
            kb.json(&["skill", "export", &name, "--to", "out"]);
            assert_eq!(id_of(fs::read(kb.root().join("out").join(&name).join(path)).unwrap()), *id);
        }
    }
    assert_eq!(
        kb.run(&["skill", "render", "review", "--arg", "file=a"]).text(),
        "Review a for bugs.\n"
    );
}

#[test]
fn it_is_sound_and_searchable_and_has_the_ids_of_today() {
    let (kb, _) = opened();
    let before = kb.records();
    kb.write("docs/followed.md", "a wombat");
    assert_eq!(kb.json(&["db", "check"])["problems"], json!([]));
    assert_holds(&kb.json(&["gc"]), json!({ "sections": 0, "revisions": 0, "files": 0 }));
    assert_eq!(kb.found("source", "wombat"), ["docs/followed.md"]);
    assert_eq!(kb.found("title", "rollback"), ["Rollback"]);
    assert_eq!(column(&kb.json(&["db", "status"])["conflicts"], "title"), ["Limit", "Limit"]);

    kb.note("Billing database", "We chose PostgreSQL, because two services write to it.");
    kb.write("main.rs", "fn main() {}\n");
    kb.json(&["learn", "main.rs"]);
    kb.pipe(r#"{"id":7,"text":"A row."}"#, &["learn", "-", "--jsonl", "--as", "rows"]).json();
    kb.pipe("Be brief.", &["agent", "learn", "--name", "terse", "--persona", "-"]).json();
    assert_eq!(kb.records(), before);
}

#[test]
fn its_export_gives_the_same_records() {
    let kb = Sandbox::empty();
    kb.json(&["db", "import", here().join("export.jsonl").to_str().unwrap()]);
    assert_eq!(kb.records(), opened().0.records());
}
