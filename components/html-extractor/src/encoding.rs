//! Finds the encoding of a page.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use htmd::HtmlToMarkdown;

use crate::elements::has;

/// The standard asks for a declaration in the first 1,024 bytes, and browsers look further.
const HEAD_BYTES: usize = 64 << 10;
/// ISO-2022-JP is ASCII with these in it.
const ESCAPE: u8 = 0x1B;

/// A byte order mark wins. So does valid UTF-8, since editors convert a page and leave its declaration.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let is_utf_8 = str::from_utf8(bytes).is_ok() && !bytes.contains(&ESCAPE);
    let encoding = match is_utf_8 || Encoding::for_bom(bytes).is_some() {
        true => UTF_8,
        false => declared(bytes).unwrap_or_else(|| guessed(bytes)),
    };
    encoding.decode(bytes).0
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let (head, _) = WINDOWS_1252.decode_without_bom_handling(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let tree = HtmlToMarkdown::new().html_to_tree(&head).ok()?;
    let mut found = None;
    tree.root().find(|it| {
        found = match it.attr("charset").filter(|_| it.tag_name() == Some("meta")) {
            Some(label) => labelled(&label),
            None if has(it, "meta", "http-equiv", "content-type") => {
                it.attr("content").and_then(|content| after("charset", &content))
            }
            None => None,
        };
        found.is_some()
    });
    found.or_else(|| after("encoding", head.strip_prefix("<?xml")?.split("?>").next()?))
}

/// The encoding in `KEY=LABEL`.
fn after(key: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start().strip_prefix('=')?;
    labelled(value.split(['"', '\'', ';', ' ']).find(|it| !it.is_empty())?)
}

/// A page whose declaration can be read as ASCII is not in UTF-16, whatever that says.
fn labelled(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
}

fn guessed(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}
