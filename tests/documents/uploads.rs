//! Files that arrive as bytes, and documents that are read whole.

use kbdb::operations::*;
use kbdb::{Code, Database, Scope};

use crate::support::Sandbox;

const REFUNDS: &str = "# Refund policy\n\nBy Ann\n\nA customer may ask for a **refund** within thirty days of \
    the invoice. Refunds go back to the card that paid the invoice.\n\n## Invoices\n\n```\nnoise noise noise\n```";

fn upload(name: &str, content: impl AsRef<[u8]>) -> Upload {
    Upload { name: name.into(), content: Bytes(content.as_ref().into()) }
}

fn preview(database: &Database, name: &str, content: impl AsRef<[u8]>) -> Preview {
    database.run(&PreviewUpload { file: upload(name, content) }).unwrap()
}

fn read(database: &Database, id: &str, revision: Option<String>) -> Document {
    database.run(&ReadDocument { id: id.into(), revision, ..Default::default() }).unwrap()
}

#[test]
fn a_preview_is_drawn_from_the_content() {
    let kb = Sandbox::new();
    let database = kb.database();
    let policy =
        preview(&database, "scan_01.MD", format!("\u{FEFF}{}", REFUNDS.replace('\n', "\r\n")));
    assert_eq!(
        (&*policy.title, policy.kind, policy.is_skill),
        ("Refund policy", Kind::Reference, false)
    );
    assert!(policy.description.starts_with("A customer may ask for a refund within"));
    assert_eq!(policy.tags, ["refund", "policy", "invoices"]);

    let steps = preview(&database, "release-steps.txt", "1. Tag it.\n2. Build it.\n3. Ship it.");
    assert_eq!(
        (&*steps.title, steps.kind, steps.is_skill),
        ("release steps", Kind::Procedure, true)
    );
    let letter = preview(&database, "letter.md", "Dear {name}, your {item} ships on {{day}}.");
    assert_eq!((letter.kind, letter.is_skill), (Kind::Template, false));
    let skill =
        preview(&database, "SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\nTidy up.");
    assert_eq!((&*skill.title, &*skill.description, skill.is_skill), ("tidy", "Tidies.", true));
    assert_eq!(database.run(&Search::new("refund")).unwrap().total, 0);
}

#[test]
fn an_upload_keeps_what_was_confirmed_and_its_original() {
    let kb = Sandbox::new();
    let database = kb.database();
    let (title, folder) = (Some("Money back".to_owned()), Some("Uploads".to_owned()));
    let learn = LearnUpload { file: upload("a.md", REFUNDS), title, folder, ..Default::default() };
    let Intake { docid: Some(id), revision, .. } = database.run(&learn).unwrap() else { panic!() };
    assert_eq!(database.run(&learn).unwrap().unchanged, 1);
    let edit = Revise { id: id.clone(), text: Some("No refunds.".into()), ..Default::default() };
    database.run(&edit).unwrap();

    let Document { summary, text, files, .. } = read(&database, &id, None);
    assert_eq!(
        (&*summary.title, &*summary.folder, &*text),
        ("Money back", "Uploads", "No refunds.")
    );
    assert_eq!(summary.tags, ["refund", "policy", "invoices"]);
    let size = REFUNDS.len() as u64;
    assert_eq!(
        files,
        [FileInfo { name: "a.md".into(), format: "md".into(), size, original: true }]
    );
    let listed = database.run(&Index { whole: true, ..Index::default() }).unwrap();
    assert_eq!(listed.items[0], summary);
    assert_eq!(read(&database, &id, revision).text, REFUNDS);
    let original = database.run(&ReadFile { id: id.clone(), ..Default::default() }).unwrap();
    assert_eq!(original.content.0, REFUNDS.as_bytes());
    let elsewhere = ReadDocument { id, scope: Some(Scope::Mine), ..Default::default() };
    assert_eq!(database.run(&elsewhere).unwrap_err().code, Code::NotFound);
}

#[test]
fn an_image_is_found_by_its_description() {
    let kb = Sandbox::new();
    let database = kb.database();
    let shown = preview(&database, "rack_layout.PNG", b"\x89PNG\0");
    assert_eq!((&*shown.title, &*shown.text, shown.is_image), ("rack layout", "", true));
    let learn = |bytes: &[u8]| {
        let (file, description) = (upload("rack.png", bytes), Some("Blue cables".to_owned()));
        database
            .run(&LearnUpload { file, description, ..Default::default() })
            .unwrap()
            .docid
            .unwrap()
    };
    let (id, other) = (learn(b"\x89PNG\0one"), learn(b"\x89PNG\0other"));
    assert_ne!(id, other);
    let description = Some("Green switches".to_owned());
    database.run(&Revise { id: id.clone(), description, ..Default::default() }).unwrap();
    for (query, docid) in [("cables", other), ("switches", id)] {
        let found = database.run(&Search::new(query)).unwrap().results;
        assert_eq!(Vec::from_iter(found.into_iter().map(|it| it.section.docid)), [Some(docid)]);
    }
}

#[test]
fn a_bad_upload_is_refused_with_its_cause() {
    let kb = Sandbox::new();
    let database = kb.database();
    let large = vec![b'a'; FILE_BYTES as usize + 1];
    for (name, content, cause) in [
        ("../a.md", &b"text"[..], "not the name of a file"),
        ("", b"text", "not the name of a file"),
        ("a.md", b"", "a.md: it is empty"),
        ("a.zip", b"PK\xFF\xFE", "a.zip: line 1 is not UTF-8 text"),
        ("a.png", &large, "a.png: it is larger than the limit of 64 MiB"),
    ] {
        let learn = LearnUpload { file: upload(name, content), ..Default::default() };
        let message = database.run(&learn).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}
