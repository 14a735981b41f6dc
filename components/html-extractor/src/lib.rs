//! Turns HTML into Markdown: what a reader sees of a page, without its navigation.

mod elements;
mod encoding;

use exports::kbdb::engine::extraction::{Extracted, File, Guest};
use kbdb::engine::types::{Error, ErrorCode};

wit_bindgen::generate!({ path: "../../wit", world: "extractor" });

pub struct HtmlExtractor;

#[cfg(target_family = "wasm")]
export!(HtmlExtractor);

impl Guest for HtmlExtractor {
    fn extensions() -> Vec<String> {
        ["htm", "html", "xhtml"].map(String::from).into()
    }

    fn extract(files: Vec<File>) -> Vec<Result<Extracted, Error>> {
        let refusal = |message| Error { code: ErrorCode::InvalidParams, message, hint: None };
        files.into_iter().map(|file| extract(file.bytes).map_err(refusal)).collect()
    }
}

/// A noncharacter, which stands in for underscores that must not be escaped.
const UNDERSCORE: char = '\u{FDD0}';

fn extract(bytes: Vec<u8>) -> Result<Extracted, String> {
    let html = encoding::decode(&bytes);
    if html.contains('\0') {
        return Err("it is no HTML: it holds NUL bytes, as binary files do".to_owned());
    }
    let converter = elements::converter();
    let tree = converter.html_to_tree(&prepared(&html)).map_err(|error| error.to_string())?;
    let text = converter.convert(&tree).map_err(|_| {
        format!("its elements are nested deeper than the limit of {}", elements::DEPTH)
    })?;
    if text.trim().is_empty() {
        return Err("it has no text; a page that scripts fill in cannot be read".to_owned());
    }
    let root = tree.root();
    let head = root.find(|it| it.tag_name() == Some("head"));
    let title = head.and_then(|head| head.find(|it| it.tag_name() == Some("title")));
    let title = title.and_then(|title| Some(title.first_child()?.text()?.to_string()));
    let description = root.find(|it| elements::has(it, "meta", "name", "description"));
    let description = description.and_then(|meta| Some(meta.attr("content")?.to_string()));
    let frontmatter =
        markdown_writer::frontmatter(&title.unwrap_or_default(), &description.unwrap_or_default());
    let markdown = (frontmatter + &text).replace(UNDERSCORE, "_");
    Ok(Extracted { markdown, page_starts: Vec::new() })
}

/// Written as `user\_id`, an identifier would no longer match whole. Inside a word, Markdown needs no
/// escape. Also closes what XHTML closes and HTML does not, which would swallow the page.
fn prepared(html: &str) -> String {
    let mut prepared = String::with_capacity(html.len());
    let mut rest = html;
    while let Some(at) = rest.find(['_', '<']) {
        prepared.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(after) = after_empty_element(rest) {
            rest = after;
        } else if let Some(after) = rest.strip_prefix('<') {
            prepared.push('<');
            rest = after;
        } else {
            let after = rest.trim_start_matches('_');
            let is_inside = prepared.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric);
            let written = if is_inside { UNDERSCORE } else { '_' };
            prepared.extend(std::iter::repeat_n(written, rest.len() - after.len()));
            rest = after;
        }
    }
    prepared + rest
}

/// What follows a tag such as `<script src="a.js"/>`, if the text starts with one.
fn after_empty_element(text: &str) -> Option<&str> {
    let names = ["<script", "<title", "<style", "<iframe", "<textarea"];
    let attributes = names.iter().find_map(|name| text.strip_prefix(name))?;
    let (tag, after) = attributes.split_at(attributes.find(['<', '>'])?);
    let after = after.strip_prefix('>').filter(|_| tag.ends_with('/'))?;
    Some(after).filter(|after| !after.trim_start().starts_with("</script"))
}
