//! What `learn`, `follow` and uploads do with extracted files.

use std::fs;
use std::os::unix::fs::MetadataExt;

use kbdb::operations::{Bytes, LearnUpload, PreviewUpload, Search, Upload};

use super::{docx, pdf};
use crate::documents::attachments::saved;
use crate::support::{Sandbox, column, files_below, files_holding};

fn write_folder(kb: &Sandbox) {
    kb.write("docs/a.pdf", pdf::plain(&["First page.", "A walrus sleeps."]));
    kb.write("docs/b.DOCX", docx::document(&docx::paragraph("", "A walrus swims.")));
    kb.write("docs/c.html", "<p>A walrus dives.");
    kb.write("docs/scan.pdf", pdf::scan());
    // The XML parser recurses, so this overflows its stack.
    kb.write("docs/trap.docx", docx::document(&"<w:sdt>".repeat(200_000)));
}

#[test]
fn a_folder_gives_its_documents_whatever_its_other_files_do() {
    for verb in ["learn", "follow"] {
        let kb = Sandbox::new();
        write_folder(&kb);
        let intake = kb.json(&[verb, "docs"]);
        assert_eq!(column(&intake["skipped"], "path"), ["docs/scan.pdf", "docs/trap.docx"]);
        let mut found = kb.found("source", "walrus");
        found.sort();
        assert_eq!(found, ["docs/a.pdf", "docs/b.DOCX", "docs/c.html"]);
        assert_eq!(kb.json(&["search", "sleeps"])["results"][0]["page"], 2);
        let originals = files_holding(&kb.root().join(".kbdb"), "%PDF");
        assert_eq!(originals.len(), usize::from(verb == "learn"));
    }
}

#[test]
fn the_original_outlives_its_source_and_pages_last_while_the_text_does() {
    let kb = Sandbox::new();
    let original = pdf::plain(&["First page.", "A walrus sleeps."]);
    let path = kb.write("a.pdf", &original);
    kb.json(&["learn", "a.pdf"]);
    assert_eq!(kb.json(&["learn", "a.pdf"])["unchanged"], 1);
    fs::remove_file(path).unwrap();
    let page = || kb.json(&["search", "walrus"])["results"][0]["page"].as_u64();
    kb.json(&["revise", "a.pdf", "--tags", "animals"]);
    kb.json(&["db", "rebuild"]);
    assert_eq!(page(), Some(2));
    kb.pipe("A walrus, retold.", &["revise", "a.pdf"]).json();
    assert_eq!(page(), None);
    assert_eq!(saved(&kb, &["a.pdf"]), original);
}

#[test]
fn a_followed_file_is_extracted_again_only_when_it_changes() {
    let kb = Sandbox::new();
    write_folder(&kb);
    kb.json(&["follow", "docs"]);
    let databases = kb.outside("cache/databases");
    let cache = fs::read_dir(databases).unwrap().next().unwrap().unwrap().path().join("extracts");
    let written = || {
        let time = |path| cache.join(path).metadata().map(|it| (it.mtime(), it.mtime_nsec()));
        Vec::from_iter(files_below(&cache).into_iter().map(|(path, _)| time(path).unwrap()))
    };
    let before = written();
    assert_eq!(before.len(), 5);
    kb.json(&["worker", "stop"]);
    write_folder(&kb);
    assert_eq!(
        kb.json(&["follow", "docs", "--tags", "new"])["skipped"].as_array().unwrap().len(),
        2
    );
    assert_eq!(written(), before);

    kb.write("docs/a.pdf", pdf::plain(&["A narwhal."]));
    fs::remove_file(kb.root().join("docs/c.html")).unwrap();
    assert_eq!(kb.found("source", "narwhal dives sleeps"), ["docs/a.pdf"]);
    assert_eq!(written().len(), 4);
    kb.json(&["unfollow", "docs"]);
    assert!(kb.found("source", "walrus").is_empty() && written().is_empty());
}

#[test]
fn an_uploaded_pdf_is_knowledge_with_pages() {
    let kb = Sandbox::new();
    let database = kb.database();
    let content = Bytes(pdf::plain(&["1. Moor the boat", "2. Feed the walrus", "3. Sail"]));
    let file = Upload { name: "harbour-day.pdf".into(), content };
    let preview = database.run(&PreviewUpload { file: file.clone() }).unwrap();
    assert_eq!((&*preview.title, preview.pages, preview.is_skill), ("harbour day", Some(3), false));
    database.run(&LearnUpload { file, ..Default::default() }).unwrap();
    assert_eq!(database.run(&Search::new("walrus")).unwrap().results[0].section.page, Some(2));
}
