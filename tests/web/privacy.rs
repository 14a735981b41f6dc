//! Nothing that is personal to the owner reaches another token.

use serde_json::{Value, json};

use super::served::{OWNER, Served};
use crate::support::{Sandbox, column, files_holding, string};

/// A word that stands only in what is personal.
pub const SECRET: &str = "zanzibar";

/// A project with something of each kind, and an owner who has something of each kind too.
pub fn with_personal_things() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let skill =
        |name: &str| format!("---\nname: {name}\ndescription: Deploy {name}\n---\nDo it.\n");
    sandbox.note("Deploying", "Deploy on Tuesdays.");
    sandbox.write("docs/guide.md", "# Guide\n\nDeploy with care.\n");
    sandbox.write("skills/release/SKILL.md", skill("release"));
    sandbox.write("kept/rollback/SKILL.md", skill("rollback"));
    sandbox.json(&["follow", "docs"]);
    sandbox.json(&["skill", "register", "skills/release", "--yes"]);
    sandbox.json(&["skill", "follow", "kept"]);

    let text = format!("Deploy to {SECRET}. See [[Deploying]].");
    let learn = ["learn", "-", "--title", SECRET, "--tags", SECRET, "--scope", "mine"];
    let note = string(&sandbox.pipe(&text, &learn).json()["docid"]);
    let outside = |path: &str| sandbox.outside(path).display().to_string();
    sandbox.write(outside(&format!("{SECRET}/diary.md")), &text);
    sandbox.json(&["follow", &outside(SECRET)]);
    for kind in ["personal", "followed", "waiting"] {
        let name = format!("{SECRET}-{kind}");
        sandbox.write(outside(&format!("{kind}/{name}/SKILL.md")), skill(&name));
    }
    sandbox.json(&["skill", "register", &outside("personal"), "--scope", "mine", "--yes"]);
    sandbox.json(&["skill", "follow", &outside("followed")]);
    sandbox.run(&["skill", "register", &outside("waiting")]).failure("APPROVAL_REQUIRED");
    sandbox.json(&["recall", &note, "docs/guide.md"]);
    (sandbox, note)
}

#[test]
fn no_answer_to_a_guest_holds_what_is_personal_or_a_local_path() {
    let (sandbox, _) = with_personal_things();
    let served = Served::start(&sandbox);
    let (admin, top) = (served.token("admin"), sandbox.outside("").display().to_string());
    assert_eq!(served.run(&admin, "uses", json!({})).json()["total"], 0);
    // Each shows the owner something personal or a path, so hiding it is what is tested.
    let questions = [
        ("search", json!({ "query": "deploy" })),
        ("search", json!({ "query": "deploy", "scope": "mine" })),
        ("search", json!({ "query": "zanzibra" })),
        ("search", json!({ "query": "zanz*" })),
        ("index", json!({})),
        ("uses", json!({})),
        ("follow.list", json!({})),
        ("db.status", json!({})),
        ("skill.list", json!({})),
        ("skill.survey", json!({})),
        ("browse", json!({})),
        ("skill.browse", json!({})),
        ("skill.advertise", json!({})),
        ("skill.route", json!({ "task": "deploy" })),
        ("skill.get", json!({ "skill": "release" })),
        ("skill.get", json!({ "skill": "rollback" })),
        ("skill.pending", json!({})),
        ("skill.propose.deletion", json!({ "skill": "release" })),
        ("skill.propose.deletion", json!({ "skill": "rollback" })),
        ("prompt.list", json!({})),
    ];
    let tells = |text: &str| text.contains(SECRET) || text.contains(&top);
    for (operation, parameters) in questions {
        let [owners, guests] =
            [OWNER, &admin].map(|token| served.run(token, operation, parameters.clone()));
        assert!(tells(&owners.text()), "{operation} {parameters}: {}", owners.text());
        assert!(guests.status < 403, "{operation} {parameters}: {}", guests.text());
        assert!(!tells(&guests.text()), "{operation} {parameters}: {}", guests.text());
    }
}

#[test]
fn a_guest_cannot_reach_a_personal_note_by_its_id() {
    let (sandbox, note) = with_personal_things();
    let served = Served::start(&sandbox);
    let admin = served.token("admin");
    let kbid = &sandbox.json(&["search", SECRET, "--scope", "mine", "--type", "text"]);
    let (kbid, diary) = (string(&kbid["results"][0]["kbid"]), format!("{SECRET}/diary.md"));
    for id in [&note, &kbid, &diary] {
        served.run(OWNER, "recall", json!({ "ids": [id] })).json();
        served.run(&admin, "recall", json!({ "ids": [id] })).failure(404);
    }
    served.run(&admin, "history", json!({ "id": note, "scope": "mine" })).failure(404);
    served.run(&admin, "unlearn", json!({ "id": note })).failure(404);
    served.run(&admin, "unlearn", json!({ "id": note, "scope": "mine" })).failure(403);
    served.run(&admin, "learn.note", json!({ "text": "Mine.", "scope": "mine" })).failure(403);
    served.run(&admin, "gc", json!({ "history": true, "scope": "mine" })).failure(403);
    let request = &served.run(OWNER, "skill.pending", json!({})).json()["requests"][0]["id"];
    served.run(&admin, "skill.approve", json!({ "id": request })).failure(404);

    let copy =
        json!({ "title": SECRET, "text": format!("Deploy to {SECRET}. See [[Deploying]].") });
    assert_eq!(served.run(&admin, "learn.note", copy).json()["similar"], Value::Null);
}

#[test]
fn personal_things_change_no_score_of_a_guests() {
    let sandbox = Sandbox::new();
    sandbox.note("Deploying", "Deploy on Tuesdays.");
    let served = Served::start(&sandbox);
    let reader = served.token("reader");
    let search = |token| served.run(token, "search", json!({ "query": "deploy tuesdays" })).json();
    let before = search(&reader);
    assert_eq!(before, search(OWNER));
    sandbox.pipe("Tuesdays are for rest.", &["learn", "-", "--scope", "mine"]).json();
    assert_eq!(search(&reader), before);
    assert_ne!(search(OWNER)["results"][0]["score"], before["results"][0]["score"]);
}

#[test]
fn owner_and_guests_see_each_others_changes_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.md", "Nothing yet.");
    sandbox.json(&["follow", "docs"]);
    let served = Served::start(&sandbox);
    let member = served.token("member");
    let found = |query| {
        column(&served.run(&member, "search", json!({ "query": query })).json()["results"], "title")
    };
    assert_eq!(found("okapi"), [""; 0]);
    served.run(&member, "learn.note", json!({ "title": "Theirs", "text": "An okapi." })).json();
    assert_eq!(sandbox.found("title", "okapi"), ["Theirs"]);
    sandbox.note("Ours", "A tapir.");
    assert_eq!(found("tapir"), ["Ours"]);
    sandbox.write("docs/a.md", "# Followed\n\nA quokka.");
    assert_eq!(found("quokka"), ["Followed"]);
    sandbox.json(&["worker", "stop"]);
    assert_eq!(found("tapir"), ["Ours"]);
}

#[test]
fn purging_leaves_no_trace_in_either_index() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let admin = served.token("admin");
    for (word, eraser) in [("okapi", OWNER), ("quokka", &admin)] {
        let id = sandbox.note(word, word);
        for token in [OWNER, &admin] {
            assert_eq!(served.run(token, "search", json!({ "query": word })).json()["total"], 1);
        }
        sandbox.json(&["worker", "stop"]);
        assert!(files_holding(&sandbox.outside("cache/databases"), word).len() >= 2);
        served.run(eraser, "unlearn", json!({ "id": id, "purge": true })).json();
        sandbox.json(&["worker", "stop"]);
        assert_eq!(files_holding(&sandbox.outside("cache/databases"), word).len(), 0);
    }
}
