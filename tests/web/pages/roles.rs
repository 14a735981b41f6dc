//! Each role on each page and form.

use std::collections::BTreeSet;

use super::*;
use crate::support::files_below;
use crate::web::served::OWNER;

const ROLES: [&str; 4] = ["reader", "member", "admin", "owner"];
const SKILL: &str = "---\nname: fresh\ndescription: New\n---\nGo.\n";

type Fields<'a> = &'a [(&'a str, &'a str)];

/// The least role, the route, its `{id}` and `{*path}`, the fields of a form, and the status.
type Case<'a> = (&'a str, &'a str, &'a str, Option<Fields<'a>>, u16);

#[test]
fn each_route_takes_its_role_and_no_page_offers_more() {
    let sandbox = Sandbox::new();
    let commons = commons_of(&sandbox);
    sandbox.write("docs/guide.md", "# Guide\n\nRead me.\n");
    sandbox.json(&["follow", "docs"]);
    register(&sandbox, "tidy", "Sort it.\n");
    sandbox.json(&["skill", "share", "tidy", "--as", "neat", "--to", &commons, "--yes"]);
    sandbox.json(&["skill", "adopt", "neat", "--from", &commons, "--yes"]);
    sandbox.write("loose/SKILL.md", SKILL.replace("fresh", "loose"));
    sandbox.json(&["skill", "follow", "loose"]);
    let loose = &*crate::support::string(&sandbox.json(&["skill", "get", "loose"])["kbid"]);

    let served = Served::with(&sandbox, &["--commons", &commons], OWNER);
    let people = ROLES.map(|role| Person::new(&served, role));
    let page =
        location(people[1].upload("library/upload", ("page.html", "<p>Hello there</p>"), &[]));
    let note = page.rsplit('/').next().unwrap();
    let revision = &*field(&people[1].page(&format!("{page}/edit")), "expect");
    let request = people[2].submit("skills/tidy/delete", &[]);
    let request = request.rsplit('/').next().unwrap();
    let file = format!("{note} page.html");
    let fix = [("description", "D"), ("tags", "t"), ("expect", revision), ("back", "")];
    let (edit, restore) = ([("text", "Mine"), ("expect", revision)], [("revision", revision)]);
    #[rustfmt::skip]
    let cases: &[Case] = &[
        ("reader", "/library", "", None, 200),
        ("reader", "/sources/{*path}", " docs/guide.md", None, 303),
        ("reader", "/documents/{id}", note, None, 200),
        ("reader", "/documents/{id}/agent", note, None, 200),
        ("reader", "/documents/{id}/text", note, None, 200),
        ("reader", "/documents/{id}/files/{*path}", &file, None, 200),
        ("reader", "/documents/{id}/history", note, None, 200),
        ("reader", "/skills", "", None, 200),
        ("reader", "/skills/{id}", "tidy", None, 200),
        ("reader", "/skills/{id}", "tidy", Some(&[]), 200),
        ("reader", "/skills/{id}/files/{*path}", "tidy SKILL.md", None, 200),
        ("reader", "/mentions", "", None, 200),
        ("member", "/library/add", "", None, 200),
        ("member", "/library/review", "", Some(&[]), 200),
        ("member", "/library/upload", "", Some(&[]), 303),
        ("member", "/library/write", "", None, 200),
        ("member", "/library/write", "", Some(&[("text", "A new note")]), 303),
        ("member", "/documents/{id}/complete", note, None, 200),
        ("member", "/documents/{id}/complete", note, Some(&fix), 303),
        ("member", "/documents/{id}/edit", note, None, 200),
        ("member", "/documents/{id}/edit", note, Some(&edit), 409),
        ("member", "/documents/{id}/delete", note, None, 200),
        ("member", "/documents/{id}/delete", note, Some(&[]), 303),
        ("member", "/documents/{id}/history", note, Some(&restore), 303),
        ("admin", "/builder", "", None, 200),
        ("admin", "/builder", "", Some(&[("text", "Go."), ("step", "save")]), 303),
        ("admin", "/builder/text", "", Some(&[("text", SKILL), ("name", "fresh")]), 303),
        ("admin", "/skills/{id}/copy", "tidy", None, 200),
        ("admin", "/skills/{id}/edit", "tidy", None, 200),
        ("admin", "/skills/{id}/edit", "tidy", Some(&[("text", SKILL), ("base", "gone")]), 409),
        ("admin", "/skills/{id}/delete", "query-guidance", None, 200),
        ("admin", "/skills/{id}/delete", "query-guidance", Some(&[]), 303),
        ("admin", "/skills/{id}/knowledge", "memory-protocol", None, 200),
        ("admin", "/skills/{id}/knowledge", "memory-protocol", Some(&[]), 303),
        ("admin", "/approvals", "", None, 200),
        ("admin", "/approvals/{id}", request, None, 200),
        ("admin", "/approvals/{id}", request, Some(&[("approve", "false")]), 303),
        ("owner", "/approvals/versions/{id}", loose, None, 200),
        ("owner", "/approvals/versions/{id}", loose, Some(&[]), 303),
        ("owner", "/skills/{id}/enabled", "tidy", Some(&[("enabled", "false")]), 303),
        ("owner", "/skills/{id}/share", "tidy", None, 200),
        ("owner", "/skills/{id}/share", "tidy", Some(&[]), 200),
        ("owner", "/skills/{id}/update", "neat", Some(&[]), 303),
        ("owner", "/commons", "", None, 200),
        ("owner", "/commons/{id}", "neat", None, 200),
        ("owner", "/commons/{id}", "neat", Some(&[("name", "other")]), 303),
        ("owner", "/updates", "", None, 200),
    ];
    let covered = cases.iter().map(|(_, route, _, form, _)| (route.to_string(), form.is_some()));
    assert_eq!(BTreeSet::from_iter(covered), routes());

    let rank = |role| ROLES.iter().position(|it| *it == role).unwrap();
    let stored = || [sandbox.root(), commons.clone().into()].map(|it| files_below(&it));
    let before = stored();
    for (own, person) in people.iter().enumerate() {
        for (path, response) in person.crawl() {
            assert!(response.status < 400, "a link leads a {} to {path}", ROLES[own]);
            for action in
                between(&response.text(), "method=\"post\" action=\"/vaults/project", "\"")
            {
                let is_it = |case: &&Case| case.3.is_some() && fits(case.1, &action);
                assert!(
                    rank(cases.iter().find(is_it).expect(&action).0) <= own,
                    "{path}: {action}"
                );
            }
        }
    }
    assert_eq!(stored(), before, "a link changed something");

    for &(role, route, values, form, status) in cases {
        let (id, rest) = values.split_once(' ').unwrap_or((values, ""));
        let path = format!("{VAULT}{}", route.replace("{id}", id).replace("{*path}", rest));
        let ask = |person: &Person| match form {
            Some(_) if route.ends_with("/review") || route.ends_with("/upload") => {
                person.upload(&path, ("new.txt", "Something new"), &[])
            }
            Some(fields) => person.post(&path, fields),
            None => person.get(&path),
        };
        let before = stored();
        let stranger = ask(&Person { served: &served, token: "unknown".into() });
        assert!(stranger.status == 401 || location(stranger) == "/sign-in", "{path}");
        for lesser in &people[..rank(role)] {
            assert!(with_status(ask(lesser), 403).contains("That is not allowed"), "{path}");
        }
        assert_eq!(stored(), before, "{path}");
        let response = ask(&people[rank(role)]);
        assert_eq!(response.status, status, "{path}: {}", response.text());
    }
}

/// Each route in the source, with whether it is the one for a form.
fn routes() -> BTreeSet<(String, bool)> {
    let source = concat!(
        include_str!("../../../host/web/src/pages/library/mod.rs"),
        include_str!("../../../host/web/src/pages/skills/mod.rs"),
    );
    let mut routes = BTreeSet::new();
    for line in between(source, ".route(\"", "\n") {
        let (route, handlers) = line.split_once('"').unwrap();
        let methods = [("get(", false), ("post(", true)].into_iter();
        routes.extend(methods.filter(|it| handlers.contains(it.0)).map(|it| (route.into(), it.1)));
    }
    routes
}

fn fits(route: &str, action: &str) -> bool {
    let path = action.split('#').next().unwrap();
    route.split('/').count() == path.split('/').count()
        && route.split('/').zip(path.split('/')).all(|(part, it)| part == it || part == "{id}")
}
