//! Turns a PDF into Markdown. A PDF only places glyphs, so its structure is inferred in steps: glyphs
//! to [`lines`], [`margins`] dropped, [`headings`] found, and the rest gathered into [`blocks`].

#![cfg(target_family = "wasm")]

mod blocks;
mod headings;
mod hyphens;
mod letters;
mod lines;
mod margins;
mod outline;

use exports::kbdb::engine::extraction::{Extracted, File, Guest};
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use kbdb::engine::types::{Error, ErrorCode};
use lines::Seen;

wit_bindgen::generate!({ path: "../../wit", world: "extractor" });

pub struct PdfExtractor;

export!(PdfExtractor);

impl Guest for PdfExtractor {
    fn extensions() -> Vec<String> {
        vec!["pdf".to_owned()]
    }

    fn extract(files: Vec<File>) -> Vec<Result<Extracted, Error>> {
        let refusal = |message| Error { code: ErrorCode::InvalidParams, message, hint: None };
        files.into_iter().map(|file| extract(file.bytes).map_err(refusal)).collect()
    }
}

fn extract(bytes: Vec<u8>) -> Result<Extracted, String> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => "it is encrypted, and needs a password",
        LoadPdfError::Invalid => "it is broken, or no PDF",
    })?;
    let (mut pages, Seen { images, named, nameless }) = lines::read(&pdf);
    if nameless > named {
        return Err("its fonts do not say which letters they draw; run OCR on it".to_owned());
    }
    if pages.iter().all(|page| page.lines.is_empty()) {
        return Err(match images {
            0 => "it has no text, or is broken".to_owned(),
            _ => "it has images and no text, as a scan does; run OCR on it".to_owned(),
        });
    }
    let body_size = headings::body_size(&pages);
    margins::strip(&mut pages, body_size);
    let title = stated_title(&pdf).or_else(|| headings::largest(&pages[0], body_size));
    let subject = pdf.metadata().subject.as_deref().map_or_default(outline::text);
    headings::mark(&mut pages, outline::read(&pdf), body_size);
    hyphens::mend(&mut pages);
    let frontmatter = markdown_writer::frontmatter(&title.unwrap_or_default(), &subject);
    let (markdown, page_starts) = blocks::write(frontmatter, &pages);
    Ok(Extracted { markdown, page_starts })
}

/// Programs fill this in with the name of a file, or with a word for having none.
fn stated_title(pdf: &Pdf) -> Option<String> {
    let title = outline::text(pdf.metadata().title.as_deref()?);
    let lower = title.trim().to_lowercase();
    let files = [".doc", ".docx", ".dvi", ".indd", ".odt", ".pdf", ".ppt", ".pptx", ".ps", ".tex"];
    let is_filler = matches!(&*lower, "" | "untitled" | "powerpoint presentation")
        || lower.starts_with("microsoft word - ")
        || files.iter().any(|extension| lower.ends_with(extension));
    (!is_filler).then_some(title)
}
