//! Stored text stays text on every page, and what is personal stays the owner's.

use serde_json::json;

use super::*;
use crate::web::privacy::{SECRET, with_personal_things};

/// Breaks out of an attribute, a title and a text area.
const LINE: &str = "kraken\"'></title></textarea><script>evil()</script><img src=x onerror=evil()>";
const MARKUP: &str = "<svg onload=evil()></svg><style>a{}</style><iframe src=/></iframe>\n\
    <p style=color:red class=notice id=main onclick=evil()>Styled</p><form action=/x><input></form>\n\
    <meta http-equiv=refresh content=0><base href=//evil.invalid><object data=x></object>\n\n\
    [a](javascript:evil()) [b](JaVa&#83;cript:evil()) <a href=\"data:text/html,x\">c</a> \
    [d](//evil.invalid) ![e](https://evil.invalid/e.png) [[<script>evil()</script>]]\n\n\
    ```\"><script>evil()</script>\nx\n```\n";

#[test]
fn html_and_script_are_harmless_on_every_page() {
    let sandbox = Sandbox::new();
    let commons = commons_of(&sandbox);
    let text = format!("# {LINE}\n\n{MARKUP}\n## {LINE}\n\n1. {LINE} {{{{p}}}} @x\n");
    let quoted = json!(LINE);
    let fields = format!("description: {quoted}\ntags: [{quoted}]\n");
    sandbox.write("docs/\"><script>evil().md", format!("---\ntags: [{quoted}]\n---\n{text}"));
    sandbox.json(&["follow", "docs"]);
    for name in ["stored", "waiting", "followed"] {
        let more = format!(
            "author: {quoted}\nparameters: [{{name: p, default: {quoted}, description: {quoted}}}]\n\
             examples: [{{title: {quoted}, input: {quoted}, output: {quoted}}}]\n"
        );
        sandbox.write(
            format!("{name}/SKILL.md"),
            format!("---\nname: {name}\n{fields}{more}---\n{text}"),
        );
        sandbox.write(format!("{name}/\"><img src=x onerror=evil()>.html"), &text);
    }
    sandbox.json(&["skill", "register", "stored", "--yes"]);
    sandbox.json(&["skill", "share", "stored", "--as", "shared", "--to", &commons, "--yes"]);
    sandbox.json(&["skill", "follow", "followed"]);
    sandbox.run(&["skill", "register", "waiting"]).failure("APPROVAL_REQUIRED");

    let served = Served::with(&sandbox, &["--commons", &commons], crate::web::served::OWNER);
    let owner = Person::new(&served, "owner");
    let mut form =
        vec![("title", LINE), ("description", LINE), ("tags", LINE), ("as", "knowledge")];
    form.extend([("folder", "\"><img src=x onerror=evil()>"), ("text", &text)]);
    let note = owner.submit("library/write", &form);
    let revision = field(&owner.page(&format!("{note}/edit")), "expect");
    let (edit, shorter) = (format!("{note}/edit"), [("text", LINE), ("expect", &*revision)]);
    owner.submit(&edit, &[&form[..5], &shorter].concat());
    location(owner.upload("library/upload", ("page.html", &text), &form[..3]));

    let mut answers = owner.crawl();
    for wanted in
        ["/history?", "/agent", "/complete", "/approvals/versions/", "/commons/", "/share"]
    {
        assert!(answers.keys().any(|path| path.contains(wanted)), "no link leads to {wanted}");
    }
    let query = "%22%3E%3Cscript%3Eevil()%3C/script%3E";
    for path in [
        format!("library?q=kraken+evil+{query}"),
        format!("skills?q=kraken&{query}={query}"),
        format!("library?tag={query}&folder={query}&done={query}"),
        format!("library?kind={query}"),
        format!("documents/{query}"),
        format!("/sign-in?next={query}"),
    ] {
        answers.insert(path.clone(), owner.get(&path));
    }
    let step = |step| [&form[..3], &[("text", &*text), ("name", LINE), ("step", step)]].concat();
    let posted = [
        owner.post(&edit, &[&form[..], &[("expect", &*revision)]].concat()),
        owner.upload("library/review", ("page.md", &text), &[]),
        owner.post("skills/stored", &[("value.p", LINE)]),
        owner.post("skills/stored/edit", &[("text", &text), ("base", "gone")]),
        owner.post("builder", &step("purpose")),
        owner.post("builder", &step("instructions")),
        owner.post("builder", &step("review")),
    ];
    for (number, response) in posted.into_iter().enumerate() {
        assert!(response.text().contains("kraken"), "form {number}: {}", response.text());
        answers.insert(format!("form {number}"), response);
    }
    for (path, response) in answers {
        assert!(response.status < 500, "{path}: {}", response.text());
        match response.header("content-type") {
            "text/html; charset=utf-8" => assert_harmless(&path, &response.text()),
            "text/plain; charset=utf-8" => {
                assert!(response.header("content-security-policy").starts_with("sandbox"));
            }
            other => panic!("{path} is {other}"),
        }
    }
}

fn assert_harmless(path: &str, html: &str) {
    let tags = Vec::from_iter(html.split('<').skip(1).map(|it| it.split('>').next().unwrap()));
    let count = |start: &str| tags.iter().filter(|tag| tag.starts_with(start)).count();
    assert_eq!(
        [count("script"), count("meta"), html.matches(" id=\"main\"").count()],
        [1, 3, 1],
        "{path}"
    );
    for name in ["style", "iframe", "base", "object", "form action"] {
        assert_eq!(count(name), 0, "{path} has {name}");
    }
    for tag in tags {
        let outside_quotes = String::from_iter(tag.split('"').step_by(2));
        assert!(
            !outside_quotes.contains(" on") && !outside_quotes.contains(" style"),
            "{path}: {tag}"
        );
        for address in [between(tag, " href=\"", "\""), between(tag, " src=\"", "\"")].concat() {
            let is_local = address.starts_with(['/', '#']) && !address.starts_with("//");
            assert!(is_local, "{path}: {tag}");
        }
    }
}

#[test]
fn a_reviewer_sees_the_characters_that_only_a_model_reads() {
    let sandbox = Sandbox::new();
    sandbox.write("sly/SKILL.md", "---\nname: sly\ndescription: Kind\n---\nHi\u{e0041}\u{202e}\n");
    sandbox.run(&["skill", "register", "sly"]).failure("APPROVAL_REQUIRED");
    let served = Served::start(&sandbox);
    let owner = Person::new(&served, "owner");
    let request = between(&owner.page("approvals"), "class=\"cover\" href=\"", "\"").remove(0);
    assert!(owner.page(&request).contains(r"Hi\u{e0041}\u{202e}"));
}

#[test]
fn deeply_nested_markup_is_shown_as_it_is_written() {
    let sandbox = Sandbox::new();
    let texts = ["<div>".repeat(100_000), format!("{} x", ">".repeat(5_000))];
    let notes = texts.map(|text| sandbox.note("Deep", &text));
    let served = Served::start(&sandbox);
    for note in notes {
        let page = Person::new(&served, "owner").page(&format!("documents/{note}"));
        assert!(page.contains("<pre class=\"text\">") && !page.contains("<blockquote>"));
    }
}

#[test]
fn no_page_shows_a_guest_what_is_personal() {
    let (sandbox, note) = with_personal_things();
    let served = Served::start(&sandbox);
    let (owner, admin) = (Person::new(&served, "owner"), Person::new(&served, "admin"));
    let mut answers = admin.crawl();
    for path in ["library?q=deploy", "skills?q=deploy", "mentions?typed=zan"] {
        assert!(owner.page(path).contains(SECRET), "{path}");
        answers.insert(path.into(), admin.get(path));
    }
    let machine = sandbox.outside("").display().to_string();
    for (path, response) in answers {
        let text = response.text();
        assert!(!text.contains(SECRET) && !text.contains(&machine), "{path}: {text}");
    }
    assert_eq!(admin.get(&format!("documents/{note}")).status, 404);
}
