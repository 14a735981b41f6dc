//! Documents as resources: the index, conditions on reading and writing, and files.

use std::thread;

use serde_json::{Value, json};

use super::privacy::{SECRET, with_personal_things};
use super::served::{OWNER, Response, Served};
use crate::support::{Sandbox, assert_holds, column, string};

const ALL: &str = "/api/v1/vaults/default/knowledge";

fn change(served: &Served, path: &str, tag: &str, fields: Value) -> Response {
    served.request("PATCH", path).bearer(OWNER).header("if-match", tag).json(fields).send()
}

#[test]
fn the_index_is_short_and_is_sent_again_only_after_a_change() {
    let sandbox = Sandbox::new();
    let long = "A long description of very many different things. ".repeat(18);
    sandbox.write(
        "docs/a.md",
        format!("---\ndescription: {long}\ntags: [ops]\n---\n# Deploys\nText."),
    );
    sandbox.json(&["follow", "docs"]);
    let served = Served::start(&sandbox);
    let reader = served.token("reader");
    let ask = |tag: &str| {
        let request = served.request("GET", &format!("{ALL}/index"));
        request.bearer(&reader).header("if-none-match", tag).send()
    };
    let first = ask("\"other\"");
    let (tag, item) = (first.header("etag"), &first.json()["items"][0]);
    assert_eq!(first.json()["totalCount"], 1);
    assert_holds(
        item,
        json!({ "name": "Deploys", "type": "reference", "tags": ["ops"], "path": "docs/a.md" }),
    );
    assert!(long.starts_with(&string(&item["description"])[..40]));
    assert!(item.to_string().len() < 400, "{item}");
    assert_eq!(first.header("cache-control"), "private, max-age=300");
    for named in [tag, &format!("\"other\", W/{tag}")] {
        let again = ask(named);
        assert_eq!((again.status, again.header("etag"), &*again.text()), (304, tag, ""));
    }
    sandbox.note("Plan", "Ship it.");
    assert_eq!(ask(tag).json()["totalCount"], 2);
    let followed = served.get(&reader, &format!("{ALL}/docs%2Fa.md")).json();
    assert_holds(
        &followed,
        json!({ "id": item["id"], "description": long.trim(), "revision": null }),
    );
}

#[test]
fn a_stale_edit_is_refused_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let note = json!({ "name": "Plan", "content": "First.", "type": "procedure" });
    let added = served.request("POST", ALL).bearer(OWNER).json(note).send();
    let (path, first) = (added.header("location"), added.header("etag"));
    assert_eq!((added.status, served.get(OWNER, path).header("etag")), (201, first));

    let second = change(&served, path, first, json!({ "content": "Second." }));
    assert_eq!(second.status, 200);
    let stale = json!({ "content": "Stale." });
    change(&served, path, first, stale.clone()).failure(412);
    change(&served, path, "", stale.clone()).failure(412);
    served.request("PATCH", path).bearer(OWNER).json(stale).send().failure(428);
    let delete = |tag| served.request("DELETE", path).bearer(OWNER).header("if-match", tag).send();
    delete(first).failure(412);
    let id = &added.json()["docid"];
    served.run(OWNER, "revise", json!({ "id": id, "text": "Blind." })).failure(400);
    let revise = json!({ "id": id, "text": "Stale.", "expect": added.json()["revision"] });
    served.run(OWNER, "revise", revise).failure(409);
    let now = served.get(OWNER, path).json();
    assert_eq!((string(&now["content"]).trim(), &now["type"]), ("Second.", &json!("procedure")));

    change(&served, path, "*", json!({ "name": "Renamed" })).json();
    delete("*").json();
    served.get(OWNER, path).failure(404);
}

#[test]
fn of_many_edits_to_one_version_exactly_one_lands() {
    let sandbox = Sandbox::new();
    let path = format!("{ALL}/{}", sandbox.note("Plan", "First."));
    let served = Served::start(&sandbox);
    let (tokens, read) = ([OWNER.into(), served.token("member")], served.get(OWNER, &path));
    let edit = |number: usize| {
        let request = served.request("PATCH", &path).bearer(&tokens[number % 2]);
        let request = request.header("if-match", read.header("etag"));
        request.json(json!({ "content": format!("Edit {number}.") })).send().status
    };
    let mut statuses = thread::scope(|scope| {
        let editors = [0, 1, 2, 3, 4, 5].map(|number| scope.spawn(move || edit(number)));
        editors.map(|editor| editor.join().unwrap())
    });
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    assert_eq!(
        string(&served.get(OWNER, &path).json()["content"]).trim(),
        format!("Edit {winner}.")
    );
    statuses.sort();
    assert_eq!(statuses, [200, 412, 412, 412, 412, 412]);
}

#[test]
fn an_uploaded_file_comes_back_whole_and_never_as_a_page() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let member = served.token("member");
    let markup = "<svg onload=\"alert(1)\"><script>alert(1)</script></svg><p>An okapi.</p>";
    let text = "text/plain; charset=utf-8";
    for (name, media_type) in [("a.html", text), ("b.SVG", text), ("c.png", "image/png")] {
        let upload = json!({ "file": { "name": name, "content": { "text": markup } } });
        let id = string(&served.run(&member, "learn.upload", upload).json()["docid"]);
        assert_eq!(
            column(&served.get(&member, &format!("{ALL}/{id}")).json()["files"], "name"),
            [name]
        );
        let file = served.get(&member, &format!("{ALL}/{id}/files/{name}"));
        assert_eq!((&*file.text(), file.header("content-type")), (markup, media_type));
        assert!(file.header("content-security-policy").starts_with("sandbox;"));
        assert_eq!(file.header("x-content-type-options"), "nosniff");
        served.get(&member, &format!("{ALL}/{id}/files/../../config.toml")).failure(404);
    }
}

#[test]
fn a_guests_index_and_items_hold_nothing_personal() {
    let (sandbox, note) = with_personal_things();
    let served = Served::start(&sandbox);
    for (token, is_owner) in [(OWNER, true), (&served.token("reader"), false)] {
        assert_eq!(served.get(token, &format!("{ALL}/index")).text().contains(SECRET), is_owner);
        for id in [&note, &format!("{SECRET}%2Fdiary.md")] {
            let status = served.get(token, &format!("{ALL}/{id}")).status;
            assert_eq!(status, if is_owner { 200 } else { 404 });
        }
    }
}
