//! Finding, reading and changing documents.

use super::*;

#[test]
fn cards_are_filtered_sorted_and_paged() {
    let sandbox = Sandbox::new();
    for number in 0..30 {
        sandbox
            .write(format!("docs/bulk/{number:02}.md"), "A plain file without any details at all.");
    }
    let long = "word ".repeat(200);
    let details = format!("description: {long}\ntags: [a, b, c, d, Ops]\nkind: procedure");
    sandbox.write("docs/bulkier/whole.md", format!("---\n{details}\n---\n# Whole\n\nText"));
    sandbox.json(&["follow", "docs"]);
    sandbox.json(&["recall", "docs/bulk/17.md"]);
    let served = Served::start(&sandbox);
    let owner = Person::new(&served, "owner");
    let titles = |query: &str| cards(&owner.page(&format!("library?{query}")));

    assert_eq!(titles("order=name")[..2], ["00", "01"]);
    assert_eq!(titles("order=name&page=2"), ["24", "25", "26", "27", "28", "29", "Whole"]);
    assert_eq!(titles("order=uses")[0], "17");
    for filter in ["kind=procedure", "tag=ops", "folder=docs/bulkier", "q=tex&tag=ops"] {
        assert_eq!(titles(filter), ["Whole"], "{filter}");
    }
    for filter in ["incomplete=true", "folder=docs/bulk"] {
        assert!(owner.page(&format!("library?{filter}")).contains("30 documents"), "{filter}");
    }
    let folder = owner.page("library?folder=docs&order=name");
    assert!(folder.contains("<span>bulk</span><small>30</small>"));
    assert!(folder.contains("A plain file without any details at all."));
    assert!(owner.page("library?page=4294967295").contains("No document fits"));
    assert!(with_status(owner.get("library?order=x"), 400).contains("<h1>"));
    assert!(with_status(owner.get("/nowhere"), 404).contains("There is nothing here"));
}

#[test]
fn the_cards_follow_every_change() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("docs/a.md", "# Followed\n");
    let served = Served::start(&sandbox);
    let people = ["owner", "reader"].map(|role| Person::new(&served, role));
    let shows = |titles: &[&str]| {
        for person in &people {
            let list = person.page("library?order=name");
            assert_eq!(cards(&list), titles);
            for (title, path) in titles.iter().zip(between(&list, "class=\"cover\" href=\"", "\""))
            {
                let entry =
                    between(&person.page(&format!("{path}/agent")), "<pre", "</pre>").remove(0);
                assert!(entry.contains(&format!("\"title\": \"{title}\"")), "{entry}");
            }
        }
    };
    shows(&[]);
    sandbox.json(&["follow", "docs"]);
    shows(&["Followed"]);
    sandbox.write(&file, "# Edited\n");
    shows(&["Edited"]);
    let note = sandbox.note("Note", "Text");
    shows(&["Edited", "Note"]);
    fs::remove_file(&file).unwrap();
    shows(&["Note"]);
    sandbox.json(&["unlearn", &note, "--purge"]);
    shows(&[]);
    sandbox.write(&file, "# Back\n");
    sandbox.json(&["learn", "docs/a.md"]);
    shows(&["Back", "Back"]);
    sandbox.json(&["unfollow", "docs"]);
    shows(&["Back"]);
}

#[test]
fn looking_counts_as_no_use() {
    let sandbox = Sandbox::new();
    let note = sandbox.note("Tides", "High at noon.");
    let served = Served::start(&sandbox);
    let owner = Person::new(&served, "owner");
    owner.crawl();
    assert_eq!(sandbox.json(&["uses"])["total"], 0);
    sandbox.json(&["recall", &note]);
    sandbox.run(&["skill", "render", "query-guidance"]).text();
    for path in [&format!("documents/{note}"), "skills/query-guidance"] {
        assert!(owner.page(path).contains("Used 1 time,"), "{path}");
    }
}

#[test]
fn links_lead_to_documents_and_their_headings() {
    let sandbox = Sandbox::new();
    let text =
        "---\nkind: template\n---\n# One\n\n[Two](b%20c.md#set-up)\n\n---\nruled: off\n---\n";
    sandbox.write("docs/a.md", text);
    sandbox.write("docs/b c.md", "# Two\n\n## Set up\n\nDo it.\n");
    sandbox.json(&["follow", "docs"]);
    let served = Served::start(&sandbox);
    let reader = Person::new(&served, "reader");
    let one = reader.page("documents/docs%2Fa.md");
    assert!(one.contains("ruled: off") && !one.contains("kind: template"));
    let link = format!("{VAULT}/sources/docs/b%20c.md");
    assert!(one.contains(&format!("href=\"{link}#at-set-up\"")), "{one}");
    let two = reader.page(&location(reader.get(&link)));
    assert!(two.contains("<h2 id=\"at-set-up\">") && two.contains("<span>One</span>"), "{two}");
}

#[test]
fn the_second_of_two_edits_is_refused_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let edit = format!("documents/{}/edit", sandbox.note("Tides", "High at noon."));
    let served = Served::start(&sandbox);
    let (member, admin) = (Person::new(&served, "member"), Person::new(&served, "admin"));
    let read = field(&member.page(&edit), "expect");
    admin.submit(
        &edit,
        &[("title", "Tides"), ("tags", "sea"), ("text", "High at dusk."), ("expect", &read)],
    );

    let typed = "\nHigh at <two>.\n\nLow & slack.";
    let form = |expect| [("title", "Ebb"), ("text", typed), ("expect", expect)];
    let refused = with_status(member.post(&edit, &form(&read)), 409);
    assert!(refused.contains("+High at dusk."));
    assert_eq!(["text", "title", "tags"].map(|name| field(&refused, name)), [typed, "Ebb", "sea"]);
    assert_eq!(member.post(&edit, &form("")).status, 409);
    assert_eq!(sandbox.found("title", "dusk"), ["Tides"]);

    let current = field(&refused, "expect");
    member.submit(&edit, &form(&current));
    assert_eq!(sandbox.found("title", "slack"), ["Ebb"]);
}

#[test]
fn details_that_are_left_alone_follow_the_frontmatter() {
    let sandbox = Sandbox::new();
    let text =
        |word: &str| format!("---\ntitle: {word}\ndescription: {word}\ntags: [{word}]\n---\nText");
    let note = sandbox.pipe(text("old"), &["learn", "-"]).json();
    let edit = format!("documents/{}/edit", note["docid"].as_str().unwrap());
    let served = Served::start(&sandbox);
    let member = Person::new(&served, "member");
    let (details, new) = (["title", "description", "tags"], text("new"));
    let form = [("text", &*new), ("expect", note["revision"].as_str().unwrap())];
    member.submit(&edit, &[&details.map(|name| (name, "old"))[..], &form].concat());
    let page = member.page(&edit);
    assert_eq!(details.map(|name| field(&page, name)), ["new"; 3]);
}

#[test]
fn each_template_makes_a_complete_document() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox);
    let member = Person::new(&served, "member");
    let templates = between(&member.page("library/add"), "class=\"cover\" href=\"", "\"");
    assert_eq!(templates.len(), 6);
    for template in templates {
        let start = field(&member.page(&template), "text");
        let text =
            format!("The ferry timetable says when each ferry leaves the harbour.\n\n{start}");
        let page = member.page(&member.submit("library/write", &[("text", &text)]));
        assert!(page.contains("aria-label=\"Complete\""), "{template}: {page}");
    }
    let refused = member.post("library/write", &[("title", "Kept"), ("text", " ")]);
    assert_eq!(field(&with_status(refused, 400), "title"), "Kept");
}

#[test]
fn the_fix_for_a_card_leads_back_to_this_site_only() {
    let sandbox = Sandbox::new();
    let note = sandbox.note("Tides", "The tides are high at noon, and the tides turn at six.");
    let served = Served::start(&sandbox);
    let member = Person::new(&served, "member");
    let (fix, list) = (format!("documents/{note}/complete"), absolute("library?order=name"));
    for (back, wanted) in [(&*list, "library"), ("//example.invalid", &format!("documents/{note}"))]
    {
        let page = member.page(&fix);
        let values = ["description", "tags", "expect"].map(|name| (name, field(&page, name)));
        let form = values.iter().map(|(name, it)| (*name, it.as_str())).chain([("back", back)]);
        assert_eq!(member.submit(&fix, &Vec::from_iter(form)), absolute(wanted));
    }
    assert!(cards(&member.page("library?incomplete=true")).is_empty());
}
