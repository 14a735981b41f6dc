use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{markdown, refusal};
use crate::support::Sandbox;

const STYLES: &str = r#"
    <w:style w:styleId="Titel"><w:name w:val="Title"/></w:style>
    <w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
    <w:style w:styleId="Stufe"><w:name w:val="Stufe"/><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>
    <w:style w:styleId="Eigen"><w:name w:val="Eigen"/><w:basedOn w:val="Stufe"/></w:style>
    <w:style w:styleId="Kreis"><w:name w:val="Kreis"/><w:basedOn w:val="Kreis"/></w:style>
    <w:style w:styleId="Verzeichnis1"><w:name w:val="toc 1"/></w:style>"#;
const NUMBERING: &str = r#"<w:abstractNum w:abstractNumId="0">
    <w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/></w:lvl>
    <w:lvl w:ilvl="1"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
    <w:num w:numId="7"><w:abstractNumId w:val="0"/></w:num>"#;

fn archive(parts: &[(&str, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn document(body: &str) -> Vec<u8> {
    let part = |root: &str, content: &str| {
        let namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
        format!(r#"<w:{root} xmlns:w="{namespace}">{content}</w:{root}>"#)
    };
    let relations = |all: &[(&str, &str)]| {
        let base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let one = |(kind, to): &(&str, &str)| {
            format!(r#"<Relationship Id="{kind}" Type="{base}/{kind}" Target="{to}"/>"#)
        };
        format!("<Relationships>{}</Relationships>", String::from_iter(all.iter().map(one)))
    };
    let note = format!(r#"<w:footnote w:id="2">{}</w:footnote>"#, paragraph("", "At Dover."));
    let parts = [("styles", "s.xml"), ("numbering", "/word/n.xml"), ("footnotes", "f.xml")];
    archive(&[
        ("_rels/.rels", relations(&[("officeDocument", "word/main.xml")])),
        ("word/_rels/main.xml.rels", relations(&parts)),
        ("word/main.xml", part("document", &format!("<w:body>{body}</w:body>"))),
        ("word/s.xml", part("styles", STYLES)),
        ("word/n.xml", part("numbering", NUMBERING)),
        ("word/f.xml", part("footnotes", &note)),
    ])
}

pub fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
}

fn styled(style: &str, text: &str) -> String {
    paragraph(&format!(r#"<w:pStyle w:val="{style}"/>"#), text)
}

#[test]
fn a_document_keeps_its_headings_lists_and_tables() {
    let item = |level, text| {
        paragraph(
            &format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="7"/></w:numPr>"#),
            text,
        )
    };
    let row = |cells: [&str; 2]| {
        let cells = cells.map(|text| format!("<w:tc>{}</w:tc>", paragraph("", text)));
        format!("<w:tr>{}</w:tr>", cells.concat())
    };
    let changed = r#"<w:p><w:r><w:t>Ti</w:t></w:r><w:del><w:r><w:delText>mes</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>des &amp; waves</w:t><w:footnoteReference w:id="2"/></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r></w:p>"#;
    let body = [
        styled("Titel", "Harbour"),
        styled("Verzeichnis1", "Gezeiten 1"),
        styled("berschrift1", "Gezeiten"),
        changed.to_owned(),
        styled("Eigen", "Inherited"),
        styled("Kreis", "# no heading"),
        paragraph(r#"<w:outlineLvl w:val="2"/>"#, "Direct"),
        [item(0, "Moor"), item(1, "Bow"), item(0, "Sail")].concat(),
        format!("<w:tbl>{}{}</w:tbl>", row(["Port", "Range"]), row(["Dover", "6"])),
    ];
    let expected = "---\ntitle: 'Harbour'\n---\n\n# Harbour\n\n# Gezeiten\n\nTides & waves[^f2]\n\n\
        ## Inherited\n\n\\# no heading\n\n### Direct\n\n1. Moor\n    - Bow\n2. Sail\n\n\
        | Port | Range |\n| --- | --- |\n| Dover | 6 |\n\n[^f2]: At Dover.";
    assert_eq!(markdown(&Sandbox::new(), "harbour.docx", document(&body.concat())), expected);
}

#[test]
fn a_document_that_cannot_be_read_is_named_with_its_cause() {
    let kb = Sandbox::new();
    let whole = document(&paragraph("", "text"));
    let old = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec();
    let stream = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes);
    for (content, cause) in [
        (old.iter().copied().chain(stream).collect(), "encrypted"),
        (old, "old .doc format"),
        (whole[..whole.len() / 2].to_vec(), "not a whole zip archive"),
        (archive(&[("a.txt", "text".into())]), "no document in it"),
        (document("<w:p>"), "broken: word/main.xml"),
        (archive(&[("_rels/.rels", " ".repeat(65 << 20))]), "more than the limit of 64 MiB"),
    ] {
        let reason = refusal(&kb, "a.docx", content);
        assert!(reason.starts_with("a.docx: ") && reason.contains(cause), "{reason}");
    }
}
