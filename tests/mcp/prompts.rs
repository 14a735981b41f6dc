use serde_json::json;

use super::client::{Client, ERAS};
use super::{damage, skill};
use crate::support::{Sandbox, column, string};

#[test]
fn only_placeholders_change() {
    let sandbox = Sandbox::new();
    let rest = r#" It costs $1.50. Run awk '{print $2}'. ${{ matrix.os }} style={{ color: "red" }} {"a":{"b":1}}"#;
    skill(&sandbox, "check", &format!("Check {{{{file}}}}.{rest}"));
    for era in ERAS {
        let mut client = Client::of_era(&sandbox, era);
        assert_eq!(
            client.list("prompts")[0],
            json!({ "name": "check", "arguments": [{ "name": "file" }] })
        );
        let text = client.prompt(json!({ "name": "check", "arguments": { "file": "a.txt" } }));
        assert_eq!(text, format!("Check a.txt.{rest}"));
    }
}

#[test]
fn a_missing_argument_stays_and_a_value_goes_in_once() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let declared =
        json!([{ "name": "file", "type": "string", "description": "A path", "required": true }]);
    let body = "<{{file}}|{{other}}>";
    client.call(
        "skill-learn",
        json!({ "name": "check", "description": "Checks", "arguments": declared, "body": body }),
    );
    let listed =
        json!([{ "name": "file", "description": "A path", "required": true }, { "name": "other" }]);
    assert_eq!(
        client.list("prompts")[0],
        json!({ "name": "check", "description": "Checks", "arguments": listed })
    );

    assert_eq!(client.prompt(json!({ "name": "check" })), body);
    for (arguments, expected) in [
        (json!({}), body),
        (json!({ "file": null }), body),
        (json!({ "file": "" }), "<|{{other}}>"),
        (json!({ "file": "$1", "other": 5 }), "<$1|5>"),
        (json!({ "file": "{{other}}", "other": "{{file}}" }), "<{{other}}|{{file}}>"),
    ] {
        assert_eq!(client.prompt(json!({ "name": "check", "arguments": arguments })), expected);
    }
    client.error("prompts/get", json!({ "name": "check", "arguments": { "file": [] } }), -32602);
    assert!(client.error("prompts/get", json!({ "name": "absent" }), -32602).contains("absent"));
}

#[test]
fn the_newest_skill_of_a_name_is_its_one_prompt() {
    let sandbox = Sandbox::new();
    skill(&sandbox, "check", "Old {{a}}");
    skill(&sandbox, "check", "New {{b}}");
    let mut client = Client::new(&sandbox);
    let prompts = client.list("prompts");
    assert_eq!(column(&prompts, "name"), ["check", "memory-protocol", "query-guidance"]);
    assert_eq!(column(&prompts[0]["arguments"], "name"), ["b"]);
    assert_eq!(client.prompt(json!({ "name": "check" })), "New {{b}}");
}

#[test]
fn an_agent_is_its_persona_with_its_skills_rendered_in() {
    let sandbox = Sandbox::new();
    skill(&sandbox, "read", "Read {{file}}.");
    let judge = skill(&sandbox, "judge", "Judge {{file}} by {{rule}}.");
    let mut client = Client::new(&sandbox);
    let agent =
        json!({ "name": "critic", "persona": "You are a critic.", "skills": ["read", "judge"] });
    let kbid = client.call("agent-learn", agent)["kbid"].take();
    assert_eq!(column(&client.call("agent-list", json!({})), "name"), ["critic"]);
    assert_eq!(client.call("agent-get", json!({ "name": "critic" }))["kbid"], kbid);

    let listed = client.list("prompts")[0].take();
    assert_eq!(listed["name"], "agent:critic");
    assert_eq!(column(&listed["arguments"], "name"), ["file", "rule"]);
    let request =
        json!({ "name": "agent:critic", "arguments": { "file": "{{rule}}", "rule": "taste" } });
    let start = "You are a critic.\n\n## Skill: read\n\nRead {{rule}}.\n\n## Skill: ";
    assert_eq!(
        client.prompt(request.clone()),
        start.to_owned() + "judge\n\nJudge {{rule}} by taste."
    );

    client.call("skill-delete", json!({ "kbid": judge }));
    assert_eq!(
        client.prompt(request.clone()),
        format!(
            "{start}{judge}\n\nThis skill was deleted, or is damaged, disabled or not approved."
        )
    );
    assert_eq!(client.call("agent-delete", json!({ "kbid": kbid }))["removed"], true);
    client.error("prompts/get", request, -32602);
}

#[test]
fn a_damaged_skill_or_agent_breaks_no_other() {
    let sandbox = Sandbox::new();
    let broken = skill(&sandbox, "broken", "Break {{it}}.");
    skill(&sandbox, "whole", "Mend {{it}}.");
    let mut client = Client::new(&sandbox);
    let mut agent = |name| {
        let agent = json!({ "name": name, "persona": "You help.", "skills": ["broken", "whole"] });
        string(&client.call("agent-learn", agent)["kbid"])
    };
    agent("helper");
    damage(&sandbox, &agent("wreck"));
    damage(&sandbox, &broken);

    let names = column(&client.list("prompts"), "name");
    assert_eq!(names, ["agent:helper", "memory-protocol", "query-guidance", "whole"]);
    assert_eq!(client.prompt(json!({ "name": "whole" })), "Mend {{it}}.");
    assert!(client.prompt(json!({ "name": "agent:helper" })).ends_with("Mend {{it}}."));
    let message = client.error("prompts/get", json!({ "name": "broken" }), -32603);
    assert!(message.contains("parse") && message.contains(&broken), "{message}");
    client.refusal("skill-get", json!({ "name": "broken" }), "DAMAGED");
    assert_eq!(client.call("skill-delete", json!({ "kbid": broken }))["removed"], true);
}

#[test]
fn a_change_between_pages_neither_repeats_nor_hides_a_prompt() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let learn = |client: &mut Client, name: &str| {
        client.call("skill-learn", json!({ "name": name, "description": "", "body": "Go." }))
    };
    (0..120).for_each(|number| drop(learn(&mut client, &format!("skill-{number}"))));
    let all = column(&client.list("prompts"), "name");
    let first = client.result("prompts/list", json!({}));
    learn(&mut client, "an-early-name");
    let second = client.result("prompts/list", json!({ "cursor": first["nextCursor"] }));
    assert_eq!(
        [column(&first["prompts"], "name"), column(&second["prompts"], "name")].concat(),
        all
    );
    assert_eq!(second.get("nextCursor"), None);
    for list in ["prompts", "resources", "resources/templates", "tools"] {
        client.error(&format!("{list}/list"), json!({ "cursor": "nonsense" }), -32602);
    }
}
