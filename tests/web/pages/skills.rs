//! Building, changing and sharing skills.

use serde_json::json;

use super::*;
use crate::support::column;
use crate::web::served::OWNER;

#[test]
fn each_template_of_the_builder_yields_a_valid_skill() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let admin = Person::new(&served, "admin");
    let templates = between(&admin.page("builder"), "name=\"template\" value=\"", "\"");
    assert_eq!(templates.len(), 1 + 5);
    let description = "Triage: \"new\" bugs --- #1,\nand say why";
    for template in &templates[1..] {
        let form = [("description", description), ("template", template), ("step", "instructions")];
        let (text, name) =
            (field(&admin.post("builder", &form).text(), "text"), format!("My {template}"));
        let form = [form[0], ("text", &text), ("name", &name), ("tags", "a, b"), ("step", "save")];
        assert_eq!(admin.submit("builder", &form), absolute(&format!("skills/my-{template}")));
        let skill = sandbox.json(&["skill", "get", &format!("my-{template}")]);
        assert_eq!(
            (&skill["description"], &skill["tags"]),
            (&json!(description), &json!(["a", "b"]))
        );
        assert!(skill["steps"].as_array().unwrap().len() >= 3 && skill["body"] == text, "{skill}");
    }
    sandbox.json(&["skill", "export", "--to", "out"]);
    assert_eq!(sandbox.json(&["skill", "validate", "out"])["valid"], true);
}

#[test]
fn the_builder_keeps_parameters_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    let note = sandbox.note("House style", "Short words.");
    let served = Served::start(&sandbox);
    let admin = Person::new(&served, "admin");
    assert_eq!(column(&admin.get("mentions?typed=STY").json(), "name"), ["house-style"]);
    let text = "Count {{n}} by @house-style.";
    let form = [
        ("description", "Count the sheep in a field"),
        ("text", text),
        ("type.n", "number"),
        ("default.n", "3"),
        ("required.n", "on"),
        ("default.dropped", "x"),
        ("trigger", "manual"),
        ("step", "save"),
    ];
    let page = admin.submit("builder", &form);
    let skill = sandbox.json(&["skill", "get", "count-sheep-field"]);
    let arguments = json!([{ "name": "n", "type": "number", "required": true, "default": "3" }]);
    assert_eq!((&skill["arguments"], &skill["triggerType"]), (&arguments, &json!("manual")));
    assert!(admin.page(&page).contains(&format!("/documents/{note}\"")));
    assert!(admin.post(&page, &[("value.n", "9")]).text().contains("Count 9 by"));

    for (name, status) in [("count-sheep-field", 409), ("query-guidance", 409), ("羊", 400)] {
        let again = [("name", name), ("text", "Other."), form[0], form[7]];
        assert_eq!(field(&with_status(admin.post("builder", &again), status), "text"), "Other.");
    }
    assert_eq!(sandbox.json(&["skill", "get", "count-sheep-field"]), skill);
}

#[test]
fn an_edit_keeps_the_other_files_and_the_second_of_two_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("skills/tidy/sort.sh", "sort");
    register(&sandbox, "tidy", "Sort it.\n");
    let served = Served::start(&sandbox);
    let (admin, owner) = (Person::new(&served, "admin"), Person::new(&served, "owner"));
    for (name, more) in [("tidy", None), ("query-guidance", Some(("description", "Guides")))] {
        let edit = format!("skills/{name}/edit");
        let [text, base] = ["text", "base"].map(|it| field(&admin.page(&edit), it));
        let save = |person: &Person, text: &str, base: &str| {
            person.post(
                &edit,
                &Vec::from_iter([("text", text), ("base", base)].into_iter().chain(more)),
            )
        };
        let body = || sandbox.json(&["skill", "get", name])["body"].as_str().unwrap().to_owned();
        let [first, second] = ["First.\n", "Second.\n"].map(|line| format!("{text}\n{line}"));
        location(save(&owner, &first, &base));
        let refused = with_status(save(&admin, &second, &base), 409);
        assert!(refused.contains("-First.") && field(&refused, "text") == second, "{refused}");
        assert!(body().contains("First."));
        location(save(&admin, &second, &field(&refused, "base")));
        assert!(body().contains("\nSecond."));
    }
    let copy = admin.page("skills/tidy/copy");
    let [name, text, base] = ["name", "text", "base"].map(|it| field(&copy, it));
    admin.submit("builder/text", &[("name", &name), ("text", &text), ("base", &base)]);
    for name in ["tidy", "tidy-copy"] {
        assert_eq!(admin.page(&format!("skills/{name}/files/sort.sh")), "sort");
    }
    admin.submit("skills/query-guidance/delete", &[]);
    sandbox.run(&["skill", "get", "query-guidance"]).failure("NOT_FOUND");
}

#[test]
fn a_document_becomes_a_skill_and_a_document_again() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let admin = Person::new(&served, "admin");
    let text = "Run the release for {{tag}}.\n\n1. Build {{tag}}.\n2. Send it.\n3. Announce it.\n";
    let asked = admin.post("library/write", &[("title", "Ship"), ("text", text)]);
    assert!(with_status(asked, 200).contains("This reads like a skill"));
    let note =
        admin.submit("library/write", &[("title", "Ship"), ("text", text), ("as", "knowledge")]);

    let review = admin.page(&format!("builder?document={}", note.rsplit('/').next().unwrap()));
    let values = ["name", "description", "text", "document"].map(|it| (it, field(&review, it)));
    let form = values.iter().map(|(name, it)| (*name, it.as_str())).chain([("step", "save")]);
    admin.submit("builder", &Vec::from_iter(form));
    assert_eq!(sandbox.found("type", "announce"), ["skill"]);

    let request = admin.submit("skills/ship/knowledge", &[]);
    admin.submit(&request, &[("approve", "true")]);
    assert_eq!(sandbox.found("type", "announce"), ["text"]);
}

#[test]
fn only_what_was_seen_is_shared_and_a_clash_is_the_persons_to_settle() {
    let sandbox = Sandbox::new();
    let commons = commons_of(&sandbox);
    register(&sandbox, "tidy", "One.\n");
    let served = Served::with(&sandbox, &["--commons", &commons], OWNER);
    let owner = Person::new(&served, "owner");
    let seen = field(&owner.page("skills/tidy/share"), "seen");
    register(&sandbox, "tidy", "Two.\n");
    let changed = with_status(owner.post("skills/tidy/share", &[("seen", &seen)]), 200);
    assert!(changed.contains("Two.") && owner.page("commons").contains("Nothing is shared yet"));
    owner.submit("skills/tidy/share", &[("seen", &field(&changed, "seen"))]);

    let approve = |request: String| owner.submit(&request, &[("approve", "true")]);
    approve(owner.submit("commons/tidy", &[("name", "neat")]));
    assert_eq!(owner.get("updates").json(), json!([]));
    let [text, base] = ["text", "base"].map(|it| field(&owner.page("skills/neat/edit"), it));
    owner.submit("skills/neat/edit", &[("text", &text.replace("Two", "Mine")), ("base", &base)]);
    register(&sandbox, "tidy", "Theirs.\n");
    sandbox.json(&["skill", "share", "tidy", "--to", &commons, "--yes"]);

    let neat = || sandbox.json(&["skill", "get", "neat"]);
    assert_eq!(owner.get("updates").json(), json!([neat()["kbid"]]));
    assert!(with_status(owner.post("skills/neat/update", &[]), 200).contains("Keep my lines"));
    let request = owner.submit("skills/neat/update", &[("resolution", "takeUpstream")]);
    assert!(owner.page(&request).contains("+Theirs.") && neat()["body"] == "Mine.\n");
    approve(request);
    assert_eq!(neat()["body"], "Theirs.\n");
}

#[test]
fn an_update_asks_no_other_commons_than_the_servers() {
    let sandbox = Sandbox::new();
    let commons = commons_of(&sandbox);
    register(&sandbox, "tidy", "One.\n");
    sandbox.json(&["skill", "share", "tidy", "--to", &commons, "--yes"]);
    sandbox.json(&["skill", "adopt", "tidy", "--as", "neat", "--from", &commons, "--yes"]);
    let other = sandbox.outside("user").display().to_string();
    fs::create_dir_all(&other).unwrap();
    for (options, status) in [(&["--commons", &other][..], 400), (&[], 404)] {
        let served = Served::with(&sandbox, options, OWNER);
        with_status(Person::new(&served, "owner").post("skills/neat/update", &[]), status);
    }
}
