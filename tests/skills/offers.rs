//! Which skills agents are given unasked.

use serde_json::json;

use super::{assert_names, get, install, learn, pull, register, write_skill};
use crate::mcp::client::{Client, Era};
use crate::support::{Sandbox, column, string};

/// The names in the index, which the list of prompts and the skills extension must have too.
#[track_caller]
fn offered(kb: &Sandbox, client: &mut Client) -> Vec<String> {
    let indexed = column(&kb.json(&["skill", "index", "--json"])["skills"], "name");
    assert_eq!(column(&client.list("prompts"), "name"), indexed);
    let skills = client.list("skills");
    let names = skills.as_array().unwrap().iter().map(|it| string(&it["frontmatter"]["name"]));
    assert_eq!(Vec::from_iter(names), indexed);
    indexed
}

#[test]
fn a_pulled_folder_skill_can_be_read_and_is_offered_once_it_is_approved() {
    let (kb, teammate) = (Sandbox::empty(), Sandbox::bare());
    install(&teammate, "tidy", "A wombat.");
    learn(&teammate, "greet", "Hello.", &["--description=Greets"]).json();
    pull(&kb, &teammate);
    let mut client = Client::of_era(&kb, Era::Stateless);

    assert_eq!(offered(&kb, &mut client), ["greet"]);
    assert_names(&kb.run(&["skill", "index"]).stderr, "kbdb skill approve");
    let uri = json!({ "uri": "skill://tidy/SKILL.md" });
    for (method, params) in [
        ("skills/get", uri.clone()),
        ("resources/read", uri),
        ("prompts/get", json!({ "name": "tidy" })),
    ] {
        assert_names(&client.error(method, params, -32602), "has not approved");
    }
    assert_eq!(kb.found("title", "wombat"), ["tidy"]);
    assert_eq!(client.call("skill-list", json!({}))[1]["unapproved"], true);
    let read = client.call("skill-get", json!({ "name": "tidy" }));
    assert_names(&string(&read["warning"]), "has not approved");
    assert!(read.get("path").is_none() && string(&read["body"]).contains("wombat"), "{read}");

    kb.json(&["skill", "approve", "tidy", "--yes"]);
    assert_eq!(offered(&kb, &mut client), ["greet", "tidy"]);
    assert!(get(&kb, "tidy")["path"].is_string());
    install(&teammate, "tidy", "Changed.");
    pull(&kb, &teammate);
    assert_eq!(offered(&kb, &mut client), ["greet"]);
    kb.json(&["skill", "approve", "--trust", "--yes"]);
    assert_eq!(offered(&kb, &mut client), ["greet", "tidy"]);
}

#[test]
fn a_followed_folder_is_offered_to_whoever_followed_it() {
    let (kb, teammate) = (Sandbox::empty(), Sandbox::bare());
    write_skill(&teammate, "skills/tidy", "Go.");
    teammate.json(&["skill", "follow", "skills"]);
    pull(&kb, &teammate);
    let mut client = Client::of_era(&kb, Era::Stateless);
    assert!(offered(&kb, &mut client).is_empty());
    kb.json(&["skill", "follow", "skills"]);
    write_skill(&kb, "skills/sweep", "Go.");
    assert_eq!(offered(&kb, &mut client), ["sweep", "tidy"]);
}

#[test]
fn a_skill_that_no_model_may_choose_is_a_prompt_and_not_in_the_index() {
    let kb = Sandbox::bare();
    let main = "---\nname: ship\ndescription: Ships.\ndisable-model-invocation: true\n---\nGo.";
    kb.write("src/ship/SKILL.md", main);
    register(&kb, "src/ship", &[]);
    assert_eq!(kb.run(&["skill", "index"]).text(), "");
    assert_eq!(column(&Client::new(&kb).list("prompts"), "name"), ["ship"]);
}
