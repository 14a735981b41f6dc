//! Where links lead, and that the way back agrees.

use super::kbid_of;
use crate::support::{Sandbox, column, string};

const PAGES: [(&str, &str); 6] = [
    ("a/Guide.md", "# A\n\n## Set up\n"),
    ("b/Guide.md", "# B\n\n## Set up\n"),
    ("a/My Note.md", "# CI/CD\n\n## Steps\n\n### First one\n"),
    ("top.md", "# Top\n"),
    ("b/deep/top.md", "# Deep\n"),
    ("b/titled.md", "# My Note\n"),
];

/// What leads where from a file in `a/`, as a source and a heading.
const LINKS: [(&str, Option<(&str, &str)>); 17] = [
    ("[x](Guide.md)", Some(("a/Guide.md", "A"))),
    ("[x](../b/Guide.md#set-up)", Some(("b/Guide.md", "Set up"))),
    ("[x](/b/Guide)", Some(("b/Guide.md", "B"))),
    ("[x](My%20Note.md#nowhere)", Some(("a/My Note.md", "CI/CD"))),
    ("[x][ref]\n\n[ref]: <./My Note.md#steps>", Some(("a/My Note.md", "Steps"))),
    ("[[guide]]", Some(("a/Guide.md", "A"))),
    ("[[b/Guide#Set up|label]]", Some(("b/Guide.md", "Set up"))),
    ("[[../b/Guide]]", Some(("b/Guide.md", "B"))),
    ("![[My Note.md]]", Some(("a/My Note.md", "CI/CD"))),
    ("[[My Note#Steps#First one]]", Some(("a/My Note.md", "First one"))),
    ("[[CI/CD]]", Some(("a/My Note.md", "CI/CD"))),
    ("[[top]]", Some(("top.md", "Top"))),
    ("[[deep/top]]", Some(("b/deep/top.md", "Deep"))),
    ("[[c/Guide]]", None),
    ("`[[Guide]]`", None),
    ("[x](https://example.invalid/top.md)", None),
    ("[x](../../top.md)", None),
];

#[test]
fn links_and_wikilinks_lead_there_and_back() {
    let kb = Sandbox::bare();
    let from = |number| format!("a/from{number}.md");
    for (number, (link, _)) in LINKS.iter().enumerate() {
        kb.write(from(number), link);
    }
    kb.json(&["learn", "a"]);
    // One by one, so that the newest of a name is the wrong one.
    for (path, text) in PAGES {
        kb.write(path, text);
        kb.json(&["learn", path]);
    }

    for (number, (link, expected)) in LINKS.iter().enumerate() {
        let answer = kb.json(&["recall", &from(number), "--depth", "2"]);
        let target = &answer["results"][0]["references"][0];
        assert_eq!(target["source"].as_str().zip(target["title"].as_str()), *expected, "{link}");
    }
    for (path, _) in PAGES {
        let answer = kb.json(&["recall", path, "--depth", "1"]);
        let back = answer["results"][0].get("backReferences");
        let mut back = back.map_or_default(|it| column(it, "source"));
        let leads_here = |&number: &usize| LINKS[number].1.is_some_and(|(to, _)| to == path);
        let mut expected: Vec<_> = (0..LINKS.len()).filter(leads_here).map(from).collect();
        back.sort();
        expected.sort();
        assert_eq!(back, expected, "{path}");
    }
}

#[test]
fn a_note_is_linked_by_its_title_or_an_id() {
    let kb = Sandbox::bare();
    let docid = kb.note("Release plan", "wombat");
    for name in ["release PLAN", &docid, &kbid_of(&kb, "wombat")] {
        let from = kb.note("From", &format!("See [[{name}]]."));
        let answer = kb.json(&["recall", &from, "--depth", "3"]);
        assert_eq!(string(&answer["results"][0]["references"][0]["content"]), "wombat");
        kb.json(&["unlearn", &from]);
    }
    let answer = kb.json(&["recall", &docid, "--depth", "1"]);
    assert_eq!(answer["results"][0].get("backReferences"), None);
}
