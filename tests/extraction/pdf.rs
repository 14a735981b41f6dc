use serde_json::json;

use super::{markdown, refusal};
use crate::support::Sandbox;

/// The catalog is object 1, the pages are 10, 12 and so on, and `more` count from 3.
fn file(pages: &[String], catalog: &str, trailer: &str, more: &[&str]) -> Vec<u8> {
    let kids = String::from_iter((0..pages.len()).map(|page| format!("{} 0 R ", 10 + 2 * page)));
    let font =
        "/Font <</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>";
    let mut objects = vec![
        format!("<</Type/Catalog/Pages 2 0 R {catalog}>>"),
        format!("<</Type/Pages/Kids[{kids}]/Count {}/MediaBox[0 0 600 800]>>", pages.len()),
    ];
    objects.extend(more.iter().map(|object| object.to_string()));
    objects.resize(9, "null".into());
    for content in pages {
        let next = objects.len() + 2;
        objects
            .push(format!("<</Type/Page/Parent 2 0 R/Resources<<{font}>>/Contents {next} 0 R>>"));
        objects.push(format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut text, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", text.len());
        text += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end =
        format!("trailer\n<</Size {size}/Root 1 0 R {trailer}>>\nstartxref\n{}\n%%EOF", text.len());
    [text, table, end].concat().into_bytes()
}

/// `y` counts from the top.
fn at(x: u32, y: u32, size: u32, text: &str) -> String {
    format!("BT /F {size} Tf {x} {} Td ({text}) Tj ET\n", 800 - y)
}

/// Each text is a page.
pub fn plain(texts: &[&str]) -> Vec<u8> {
    file(&Vec::from_iter(texts.iter().map(|text| at(50, 200, 10, text))), "", "", &[])
}

pub fn scan() -> Vec<u8> {
    let image = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q";
    file(&[image.to_owned()], "", "", &[])
}

#[test]
fn type_sizes_give_headings_and_results_give_pages() {
    let kb = Sandbox::new();
    let bodies = [
        at(50, 150, 20, "Harbour guide")
            + &at(50, 200, 14, "Tides")
            + &at(50, 220, 10, "The water is well known to rise. Its well-")
            + &at(50, 232, 10, "known range is meas-")
            + &at(50, 244, 10, "ured at the caf\\351 by the"),
        at(50, 150, 10, "lighthouse each day.")
            + &at(50, 180, 10, "\\225 High")
            + &at(50, 192, 10, "\\225 Low"),
        String::new(),
        at(50, 150, 14, "Ports")
            + &(at(50, 170, 10, "Port") + &at(200, 170, 10, "Range"))
            + &(at(50, 182, 10, "Dover") + &at(200, 182, 10, "6 m")),
    ];
    let footer = |number| at(50, 770, 8, &format!("Draft, page {number}"));
    let pages = Vec::from_iter(bodies.iter().zip(1..).map(|(it, n)| footer(n) + it));
    let expected = "---\ntitle: 'Harbour guide'\n---\n\nDraft, page 1\n\n# Harbour guide\n\n## Tides\n\n\
        The water is well known to rise. Its well-known\nrange is measured\nat the café by the\n\
        lighthouse each day.\n\n- High\n- Low\n\n## Ports\n\n| Port | Range |\n| --- | --- |\n| Dover | 6 m |";
    assert_eq!(markdown(&kb, "guide.pdf", file(&pages, "", "", &[])), expected);
    for (query, page) in [("measured", 1), ("lighthouse", 2), ("dover", 4)] {
        assert_eq!(kb.json(&["search", query])["results"][0]["page"], page, "{query}");
    }
    let shown = kb.run(&["search", "lighthouse", "--format", "text"]).text();
    assert!(shown.starts_with("guide.pdf page 2"), "{shown}");
}

#[test]
fn bookmarks_give_headings_whatever_their_type() {
    let kb = Sandbox::new();
    let pages = [
        at(50, 150, 10, "1 Tides") + &at(50, 170, 10, "They turn."),
        at(50, 150, 10, "Twice a day.") + &at(50, 400, 10, "Strongest at full moon."),
    ];
    let catalog =
        "/Outlines 3 0 R /Names <</Dests <</Names [(spring) [12 0 R /XYZ 0 500 null]]>>>>";
    let more = [
        "<</First 4 0 R>>",
        "<</Title (Tides) /Dest [10 0 R /Fit] /First 5 0 R /Next 4 0 R>>",
        "<</Title <FEFF00C90074006500E9> /A <</S/GoTo /D (spring)>>>>",
        "<</Title (Sea \\204 shore)>>",
    ];
    markdown(&kb, "a.pdf", file(&pages, catalog, "/Info 6 0 R", &more));
    let headings = |query| kb.json(&["search", query])["results"][0]["headings"].clone();
    assert_eq!(headings("twice"), json!(["Sea — shore", "1 Tides"]));
    assert_eq!(headings("moon"), json!(["Sea — shore", "1 Tides", "Éteé"]));
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_cause() {
    let kb = Sandbox::new();
    let key = "ab".repeat(32);
    let lock = format!("<</Filter/Standard/V 1/R 2/P -44/O <{key}>/U <{key}>>>");
    let locked = file(&[at(50, 50, 10, "x")], "", "/Encrypt 3 0 R /ID [<01> <01>]", &[&lock]);
    for (content, cause) in [
        (locked, "a.pdf: it is encrypted"),
        (scan(), "as a scan does"),
        (plain(&[""]), "it has no text"),
        (plain(&["text"])[..60].to_vec(), "broken"),
        (b"plain text".to_vec(), "no PDF"),
    ] {
        let reason = refusal(&kb, "a.pdf", content);
        assert!(reason.contains(cause), "{reason}");
    }
}
