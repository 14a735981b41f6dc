//! One story gives the same answers on every storage, in process and through the daemon.

use kbdb::operations::*;
use kbdb::{Database, Project};
use serde_json::{Value, json};

use super::server::Server;
use super::{annex, plugin, swap};
use crate::daemon::{stop, write_many};
use crate::support::{KBDB, Sandbox, string};

/// They depend on the time, the folder, or how far merging has come.
const VARYING: [&str; 8] =
    ["createdAt", "revision", "parents", "path", "location", "bytes", "segments", "indexBytes"];

struct Story {
    database: Database,
    answers: Vec<(&'static str, Value)>,
}

impl Story {
    /// Runs an operation that is given as the socket takes it.
    fn step<O: Operation>(&mut self, params: Value) -> Value {
        let outcome = self.database.run(&serde_json::from_value::<O>(params).unwrap());
        let answer = outcome.map_or_else(|error| json!({ "error": error.code }), |it| json!(it));
        self.answers.push((O::METHOD, without_varying(answer.clone())));
        answer
    }

    fn look(&mut self) {
        self.step::<Search>(json!({ "query": "moon café 月 farewell", "limit": 50 }));
        self.step::<Recall>(json!({ "ids": ["kept.md"], "depth": 3 }));
        self.step::<ListSkills>(json!({}));
        self.step::<Status>(json!({}));
        assert_eq!(self.step::<Check>(json!({}))["ok"], true);
    }
}

fn without_varying(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_varying).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| !VARYING.contains(&name.as_str()));
            kept.map(|(name, value)| (name, without_varying(value))).collect()
        }
        other => other,
    }
}

fn tell(in_process: bool, choose_storage: impl Fn(&Sandbox)) -> Vec<(&'static str, Value)> {
    let kb = Sandbox::new();
    write_many(&kb, 12);
    let kept =
        kb.write("kept.md", "# Phases\n\nthe moon waxes, as in [live](live/a.md)\n\n# 月\n\ncafé");
    kb.write("live/a.md", "# Craters\n\nthe moon");
    kb.write("moor/SKILL.md", "---\nname: moor\ndescription: Ties up at the moon\n---\nGo.\n");
    kb.write("moor/knot.bin", [0, 255, 10]);
    choose_storage(&kb);
    kb.json(&["skill", "register", "moor", "--yes"]);
    stop(&kb);
    let project = Project::at(&kb.root()).unwrap();
    let database = match in_process {
        true => Database::in_process(project, kb.environment()),
        false => Database::through_daemon(project, kb.environment(), KBDB.into()),
    };
    let mut it = Story { database, answers: Vec::new() };

    let learn = json!({ "paths": [kb.root().join("docs"), kept] });
    assert_eq!(it.step::<LearnFiles>(learn.clone())["documents"], 13);
    it.step::<LearnFiles>(learn);
    it.step::<Follow>(json!({ "paths": [kb.root().join("live")] }));
    it.step::<LearnNote>(json!({ "text": "my own moon", "scope": "mine" }));
    let note = it.step::<LearnNote>(json!({ "title": "Tides", "text": "moon at noon" }));
    let (id, first) = (&note["docid"], &note["revision"]);
    it.step::<Revise>(json!({ "id": id, "text": "and at midnight", "append": true }));
    let stale = it.step::<Revise>(json!({ "id": id, "text": "stale", "expect": first }));
    assert_eq!(stale["error"], "CONFLICT");
    let skill =
        it.step::<LearnSkill>(json!({ "name": "greet", "description": "Hi", "body": "{{a}}" }));
    it.step::<LearnAgent>(
        json!({ "name": "host", "description": "d", "persona": "p", "skills": ["greet"] }),
    );
    it.step::<RenderSkill>(json!({ "skill": "greet", "arguments": { "a": "moon" } }));
    it.step::<GetSkill>(json!({ "skill": "moor" }));
    it.look();

    let export = it.step::<Export>(json!({ "to": kb.outside("export.jsonl") }));
    it.step::<Unlearn>(json!({ "id": "docs/0.md" }));
    it.step::<Unlearn>(json!({ "id": "docs/1.md", "purge": true }));
    it.step::<DeleteSkill>(json!({ "kbid": skill["kbid"] }));
    it.step::<GetAgent>(json!({ "agent": "host" }));
    assert_eq!(it.step::<Gc>(json!({ "history": true }))["revisions"], 3);
    it.step::<History>(json!({ "id": id }));
    it.step::<Recall>(json!({ "ids": ["docs/1.md"] }));
    it.look();

    assert_eq!(it.step::<Import>(json!({ "path": string(&export["path"]) }))["skipped"], json!([]));
    it.step::<Rebuild>(json!({}));
    it.look();
    assert_eq!(it.answers.iter().filter(|(_, answer)| answer.get("error").is_some()).count(), 2);
    it.answers
}

fn assert_same_as_files(ways: &[bool], choose_storage: impl Fn(&Sandbox)) {
    let expected = tell(true, |_| {});
    for &in_process in ways {
        for (found, expected) in tell(in_process, &choose_storage).iter().zip(&expected) {
            assert_eq!(found, expected, "in process: {in_process}");
        }
    }
}

#[test]
fn on_files_through_the_daemon() {
    assert_same_as_files(&[false], |_| {});
}

#[test]
fn on_a_swapped_storage() {
    assert_same_as_files(&[true], |kb| drop(swap(kb, &annex(kb))));
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn on_one_file() {
    assert_same_as_files(&[true, false], |kb| drop(swap(kb, &plugin("one-file"))));
}

#[test]
#[ignore = "cargo xtask interop storage"]
fn on_postgres() {
    let server = Server::start();
    assert_same_as_files(&[true, false], |kb| {
        server.join(kb, &[&format!("schema=s{}", fastrand::u64(..))]).json();
    });
}
