//! Splits a text into sections, and joins them again.

mod code;
mod cut;
pub mod frontmatter;
pub mod links;
mod markdown;

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::id::Id;
use crate::limits::{self, at_most};
use crate::model::{Place, Section, shorten};
use crate::types::{Error, TextFormat};
use frontmatter::Fields;

/// Titles and headings that come from the text are cut here.
const HEADING_CHARACTERS: usize = 200;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Markdown,
    Plain,
    Code,
}

pub struct Split {
    /// With its fences, or empty.
    pub frontmatter: String,
    /// The title may also come from a heading.
    pub fields: Fields,
    pub sections: Vec<Section>,
}

/// A stretch of text under one heading.
#[derive(Default)]
struct Block {
    range: Range<usize>,
    headings: Vec<String>,
    heading_lines: u32,
    /// Where paragraphs start, in case the block is too long.
    breaks: Vec<usize>,
    /// With their offsets in the text.
    links: Vec<(usize, String)>,
}

/// `path` is where relative links start from.
pub fn split(text: &str, format: Format, path: Option<&str>) -> Result<Split> {
    at_most(limits::DOCUMENT_BYTES, "the text", text.len(), "bytes")?;
    let text = &*normalise(text)?;
    let (frontmatter, mut fields) = match format {
        Format::Markdown => frontmatter::read(text),
        Format::Plain | Format::Code => ("", Fields::default()),
    };
    // Frontmatter that stands alone is all the content there is.
    let only_frontmatter = text[frontmatter.len()..].trim().is_empty();
    let frontmatter = if only_frontmatter { "" } else { frontmatter };
    let blocks = match format {
        Format::Markdown if !only_frontmatter => {
            let outline = markdown::outline(text, frontmatter.len(), path)?;
            fields.title = fields.title.or(outline.title);
            outline.blocks
        }
        Format::Code => code::blocks(text),
        Format::Markdown | Format::Plain => vec![cut::paragraphs(text, 0..text.len())],
    };
    let sections = sections(text, blocks, format);
    if sections.is_empty() {
        return Err(Error::invalid("the text is empty"));
    }
    at_most(limits::SECTIONS_PER_DOCUMENT, "the text", sections.len(), "sections")?;
    Ok(Split { frontmatter: frontmatter.to_owned(), fields, sections })
}

/// The text that was split, with the same line numbers.
pub fn join<'a>(frontmatter: &str, sections: impl IntoIterator<Item = &'a Section>) -> String {
    let mut text = frontmatter.to_owned();
    let mut line = count_lines(frontmatter) + 1;
    for section in sections {
        let gap = section.place.lines.0.saturating_sub(line);
        // Line numbers from a clone can be anything.
        text.extend(std::iter::repeat_n('\n', gap.min(1000) as usize));
        text.push_str(section.text());
        line = section.place.lines.1;
    }
    text
}

/// Text as it is stored: with no byte order mark, and `\n` as its line end.
pub fn normalise(text: &str) -> Result<Cow<'_, str>> {
    if memchr(0, text.as_bytes()).is_some() {
        return Err(Error::invalid("the text holds NUL bytes, as binary files do"));
    }
    let text = text.trim_start_matches('\u{FEFF}');
    Ok(match memchr(b'\r', text.as_bytes()).is_some() {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    })
}

fn sections(text: &str, blocks: Vec<Block>, format: Format) -> Vec<Section> {
    let mut sections = Vec::with_capacity(blocks.len());
    let (mut line, mut counted) = (1, 0);
    for mut block in blocks {
        let mut links = block.links.into_iter().peekable();
        for range in cut::pieces(text, block.range, &block.breaks) {
            let first = line + count_lines(&text[counted..range.start]);
            let mut body = text[range.clone()].to_owned();
            (line, counted) = (first + count_lines(&body), range.end);
            // As code, a JSON object can never have the kbid of a skill or an agent.
            if format == Format::Code || could_be_definition(&body) {
                body.push('\n');
            }
            let inside = std::iter::from_fn(|| links.next_if(|(at, _)| *at < range.end));
            let mut links: Vec<_> = inside.map(|(_, link)| link).collect();
            links.sort_unstable();
            links.dedup();
            let place = Place {
                kbid: Id::of(&body),
                lines: (first, line),
                headings: block.headings.clone(),
                heading_lines: std::mem::take(&mut block.heading_lines),
                links,
                pages: None,
            };
            sections.push(Section { place, body });
        }
    }
    sections
}

/// The body of a skill or an agent is a JSON object, and that of no other section looks like one.
pub fn could_be_definition(body: &str) -> bool {
    body.starts_with("{\"") && body.ends_with('}')
}

pub fn count_lines(text: &str) -> u32 {
    memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// One line, short enough to be a title.
pub fn as_heading(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(HEADING_CHARACTERS).collect();
    shorten(&words.join(" "), HEADING_CHARACTERS)
}

impl From<TextFormat> for Format {
    fn from(format: TextFormat) -> Self {
        match format {
            TextFormat::Markdown => Self::Markdown,
            TextFormat::Plain => Self::Plain,
            TextFormat::Code => Self::Code,
        }
    }
}

impl From<Format> for TextFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Markdown => Self::Markdown,
            Format::Plain => Self::Plain,
            Format::Code => Self::Code,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each section as `FIRST-LAST headings`.
    fn check(format: Format, text: &str, expected: &[&str]) {
        let split = split(text, format, None).unwrap();
        let shown = split.sections.iter().map(|Section { place, .. }| {
            format!("{}-{} {}", place.lines.0, place.lines.1, place.headings.join(" > "))
        });
        assert_eq!(shown.collect::<Vec<_>>(), expected);
        assert_eq!(join(&split.frontmatter, &split.sections), normalise(text).unwrap().trim_end());
    }

    #[test]
    fn markdown_splits_at_its_own_headings() {
        let text =
            "---\na: b\n---\n\nIntro\n\n# A `b`\n\n> # quoted\n\nC\n--\n~~~\n# no\n~~~\n# D\n";
        let expected = ["5-5 ", "7-9 A b", "11-15 A b > C", "16-16 D"];
        check(Format::Markdown, text, &expected);
        check(Format::Markdown, &format!("\u{FEFF}{}", text.replace('\n', "\r\n")), &expected);
        check(Format::Markdown, "---\nJust a rule\n\n---\ntext", &["1-5 "]);
        check(Format::Markdown, "---\ntitle: Alone\n---\n", &["1-3 "]);
    }

    #[test]
    fn long_sections_split_at_paragraphs_then_lines_then_words() {
        let paragraph = "word ".repeat(500) + "end";
        check(Format::Markdown, &format!("# A\n{paragraph}\n\n{paragraph}"), &["1-2 A", "4-4 A"]);
        check(Format::Plain, &format!("{paragraph}\n").repeat(7), &["1-6 ", "7-7 "]);
        check(Format::Plain, &paragraph.repeat(7), &["1-1 ", "1-1 "]);
        check(Format::Plain, &"語".repeat(6000), &["1-1 ", "1-1 "]);
    }

    #[test]
    fn code_splits_at_top_level_blocks() {
        let text = "use a;\n\nuse b;\n\n/// Doc\n#[inline]\nfn f() {\n    a\n\n    b\n}\n\ndef g():\n  pass\n";
        check(Format::Code, text, &["1-3 ", "5-11 fn f()", "13-14 def g()"]);
    }

    #[test]
    fn any_text_splits_into_sections_that_lose_no_line() {
        let pieces = "\n|\n|\n\n| |\t|    |a|語|é|# |## |#|---|===|```|~~~|> |- |1. |[|]|[[|]]|![[|(|)|\
                      `|*|_|<|>|<b>|\\|:|: |title: |tags:|{|}|\"|&amp;|\u{A0}|\u{C}|\r";
        let pieces: Vec<_> = pieces.split('|').chain(["|"]).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let lines = |text: &str| -> Vec<String> {
            let lines = text.trim_end().split('\n');
            lines.map(|line| line.trim_end().to_owned()).collect()
        };
        for round in 0..10_000 {
            let mut text = ["", "---\n"][usize::from(round % 4 == 0)].to_owned();
            text.extend((0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]));
            text.push_str("\nend");
            let format = [Format::Markdown, Format::Markdown, Format::Code][round % 3];
            let split = split(&text, format, Some("a/b.md")).unwrap();
            let joined = join(&split.frontmatter, &split.sections);
            assert_eq!(lines(&joined), lines(&normalise(&text).unwrap()), "{text:?}");
        }
    }

    #[test]
    fn the_title_is_a_leading_or_sole_top_heading() {
        let title = |text| split(text, Format::Markdown, None).unwrap().fields.title;
        assert_eq!(title("## Lead\n# Top").as_deref(), Some("Lead"));
        assert_eq!(title("badge\n\n# Top\n## Sub").as_deref(), Some("Top"));
        assert_eq!(title("list\n\n# Summary\n# Motivation"), None);
    }
}
