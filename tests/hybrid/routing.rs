//! Hybrid routing, and both kinds of search over MCP.

use serde_json::{Value, json};

use crate::mcp::client::Client;
use crate::support::{Sandbox, assert_holds, column};

fn library() -> Sandbox {
    let kb = Sandbox::with_model();
    for (name, description) in [
        ("thumbnails", "Resize an image for the web"),
        ("garage", "Mend an automobile on a weekday"),
        ("ledger", "Count the cash with tallyctl"),
    ] {
        let learn = ["skill", "learn", "--name", name, "--description", description, "--body", "-"];
        kb.pipe("Do it.", &learn).json();
    }
    kb.await_vectors();
    kb
}

fn route(kb: &Sandbox, arguments: &[&str]) -> Value {
    kb.json(&[&["skill", "route"], arguments].concat())
}

#[test]
fn a_task_that_shares_no_word_with_its_skill_is_routed() {
    let kb = library();
    let routed = route(&kb, &["shrink my photo"]);
    assert_holds(&routed, json!({"accepted": true, "mode": "hybrid"}));
    assert_eq!(column(&routed["results"], "name"), ["thumbnails"]);
    assert_eq!(routed["results"][0]["reasons"], json!(["close in meaning (0.50)"]));
    let declined = json!({"accepted": false, "results": []});
    assert_eq!(route(&kb, &["shrink my photo", "--mode", "lexical"]), declined);
    assert_holds(&route(&kb, &["shrink my photo", "--except", "thumbnails"]), declined.clone());
    kb.json(&["skill", "disable", "thumbnails"]);
    assert_holds(&route(&kb, &["shrink my photo"]), declined);
}

#[test]
fn a_word_shared_by_chance_is_not_enough_and_all_words_are() {
    let kb = library();
    assert_eq!(route(&kb, &["see a doctor on a weekday", "--mode", "lexical"])["accepted"], true);
    for unfit in ["see a doctor on a weekday", "river", "what is it"] {
        assert_eq!(route(&kb, &[unfit])["accepted"], false, "{unfit}");
    }
    assert_eq!(column(&route(&kb, &["tallyctl"])["results"], "name"), ["ledger"]);
}

#[test]
fn agents_get_hybrid_answers_too() {
    let kb = library();
    let mut client = Client::new(&kb);
    let routed = client.call("skill-route", json!({"task": "fix my car"}));
    assert_eq!(column(&routed["results"], "name"), ["garage"]);
    assert_eq!(client.call("search", json!({"query": "money"}))["total"], 1);
    assert_eq!(client.call("search", json!({"query": "money", "mode": "lexical"}))["total"], 0);
}
