//! Turns a Word document (ECMA-376) into Markdown, with its tracked changes accepted.

mod body;
mod numbering;
mod package;
mod styles;
mod xml;

use body::Body;
use exports::kbdb::engine::extraction::{Extracted, File, Guest};
use kbdb::engine::types::{Error, ErrorCode};
use numbering::Numbering;
use package::Package;
use styles::Styles;

wit_bindgen::generate!({ path: "../../wit", world: "extractor" });

pub struct DocxExtractor;

#[cfg(target_family = "wasm")]
export!(DocxExtractor);

impl Guest for DocxExtractor {
    fn extensions() -> Vec<String> {
        vec!["docx".to_owned()]
    }

    fn extract(files: Vec<File>) -> Vec<Result<Extracted, Error>> {
        let refusal = |message| Error { code: ErrorCode::InvalidParams, message, hint: None };
        files.into_iter().map(|file| extract(file.bytes).map_err(refusal)).collect()
    }
}

fn extract(bytes: Vec<u8>) -> Result<Extracted, String> {
    let mut package = Package::open(bytes)?;
    let top = package.relations("")?;
    let main = top.part("officeDocument").ok_or("it is a zip archive with no document in it")?;
    let relations = package.relations(main)?;
    let styles = package.parse(relations.part("styles"), Styles::of)?.unwrap_or_default();
    let numbering = package.parse(relations.part("numbering"), Numbering::of)?.unwrap_or_default();
    let mut body = Body::new(styles, numbering);
    let text =
        package.parse(Some(main), |root| Some(body.read(xml::child(root, "body")?, &relations)))?;
    let mut text = text.flatten().ok_or("it is no Word document")?;
    for kind in ["footnote", "endnote"] {
        let Some(part) = relations.part(&format!("{kind}s")) else { continue };
        let relations = package.relations(part)?;
        text.extend(package.parse(Some(part), |root| body.notes(root, kind, &relations))?);
    }
    if text.trim().is_empty() {
        return Err("it has no text".to_owned());
    }
    let properties = package.parse(top.part("core-properties"), |root| {
        ["title", "description"].map(|name| Some(xml::child(root, name)?.text()?.to_owned()))
    })?;
    let [title, description] = properties.unwrap_or_default();
    // The property is often left over from a template.
    let title = body.title.or(title).unwrap_or_default();
    let frontmatter = markdown_writer::frontmatter(&title, &description.unwrap_or_default());
    Ok(Extracted { markdown: frontmatter + &text, page_starts: Vec::new() })
}
