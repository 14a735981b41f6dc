//! Stored text as HTML that can neither run, nor load anything from elsewhere, nor pass for a part
//! of the page around it.

use std::borrow::Cow;
use std::collections::HashMap;

use ammonia::{UrlRelative, UrlRelativeEvaluate};
use askama::filters::{Html, escape};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, html};

use super::address::encode;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS)
    .union(Options::ENABLE_GFM);
const SHOWN_BYTES: usize = 1 << 20;
/// Parsing HTML takes time in proportion to its length times its depth. Past one of these, a text is
/// shown as it is written.
const MAX_DEPTH: usize = 100;
const MAX_TAGS: usize = 2_000;
/// Keeps a text's ids apart from the page's.
const ID_PREFIX: &str = "at-";
/// The id of the place that a search result leads to.
pub const MATCH: &str = "at--match";

#[derive(Default)]
pub struct Article {
    pub html: String,
    pub headings: Vec<Heading>,
    pub is_cut: bool,
}

pub struct Heading {
    pub level: usize,
    pub anchor: String,
    pub text: String,
}

/// Where a text stands. Without an address for it, a link is left as its words.
#[derive(Clone, Default)]
pub struct Setting {
    /// The page shows this already, so a first heading that repeats it is left out.
    pub title: String,
    /// The line to put [`MATCH`] before, from 1.
    pub line: Option<usize>,
    /// The address that a relative link starts from.
    pub beside: Option<String>,
    /// The library's address, where a `[[name]]` is searched for.
    pub library: Option<String>,
    /// The name and the address of each file that came with the text.
    pub files: HashMap<String, String>,
}

impl Article {
    pub fn of_markdown(whole: &str, setting: Setting) -> Self {
        let shown = &whole[..whole.floor_char_boundary(SHOWN_BYTES)];
        let text = without_frontmatter(shown);
        let mut mark =
            setting.offset_in(shown).map(|at| at.saturating_sub(shown.len() - text.len()));
        let (mut events, mut depth, mut tags) = (Vec::new(), 0, 0);
        for (event, range) in Parser::new_ext(text, EXTENSIONS).into_offset_iter() {
            if depth == 0 && mark.take_if(|at| *at < range.end).is_some() {
                events.push(Event::Html(marker().into()));
            }
            match &event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                Event::Html(html) | Event::InlineHtml(html) => tags += opening_tags(html),
                _ => {}
            }
            if depth > MAX_DEPTH || tags > MAX_TAGS {
                return Self::as_written(whole, &setting);
            }
            events.push(adapted(event));
        }
        drop_title(&mut events, &setting.title);
        let (headings, mut unsafe_html) = (name_headings(&mut events), String::new());
        html::push_html(&mut unsafe_html, events.into_iter());
        Self { html: setting.clean(&unsafe_html), headings, is_cut: shown.len() < whole.len() }
    }

    pub fn as_written(whole: &str, setting: &Setting) -> Self {
        let shown = &whole[..whole.floor_char_boundary(SHOWN_BYTES)];
        let (before, after) = shown.split_at(setting.offset_in(shown).unwrap_or_default());
        let (Ok(before), Ok(after)) = (escape(before, Html), escape(after, Html));
        let html = format!("<pre class=\"text\">{before}{}{after}</pre>", marker());
        Self { html, headings: Vec::new(), is_cut: shown.len() < whole.len() }
    }
}

impl Setting {
    fn offset_in(&self, text: &str) -> Option<usize> {
        Some(text.split_inclusive('\n').take(self.line?.saturating_sub(1)).map(str::len).sum())
    }

    fn file(&self, link: &str) -> Option<&String> {
        self.files.get(&*percent_decode_str(link.trim_start_matches("./")).decode_utf8_lossy())
    }

    fn clean(self, html: &str) -> String {
        let setting = self.clone();
        ammonia::Builder::default()
            .add_generic_attributes(["id"])
            .add_tag_attributes("a", ["name"])
            .id_prefix(Some(ID_PREFIX))
            .attribute_filter(move |_, attribute, value| match attribute {
                "src" => setting.file(value).filter(|_| is_image(value)).map(|_| value.into()),
                "name" => Some(format!("{ID_PREFIX}{value}").into()),
                _ => Some(value.into()),
            })
            .url_relative(UrlRelative::Custom(Box::new(self)))
            .clean(html)
            .to_string()
    }
}

impl<'a> UrlRelativeEvaluate<'a> for Setting {
    fn evaluate<'url>(&self, link: &'url str) -> Option<Cow<'url, str>> {
        let anchored = link.replacen('#', &format!("#{ID_PREFIX}"), 1);
        let address = match (self.file(link), link.chars().next()?) {
            (Some(file), _) => file.clone(),
            (_, '#') => anchored,
            (_, '?') => format!("{}{link}", self.library.as_ref()?),
            // It is the root of another site, or of one that the text was written for.
            (_, '/' | '\\') => return None,
            _ => format!("{}/{anchored}", self.beside.as_ref()?),
        };
        Some(address.into())
    }
}

/// Whether it is served as pixels.
pub fn is_image(name: &str) -> bool {
    crate::download::media_type_of_image(name).is_some()
}

fn marker() -> String {
    format!("<span id=\"{MATCH}\"></span>")
}

/// A line break holds nothing, so it adds no depth.
fn opening_tags(html: &str) -> usize {
    let opens = |tag: &&str| tag.starts_with(char::is_alphabetic) && !tag.starts_with("br");
    html.split('<').skip(1).filter(opens).count()
}

fn adapted(mut event: Event) -> Event {
    match &mut event {
        Event::TaskListMarker(is_done) => {
            return Event::Text(if *is_done { "☑ " } else { "☐ " }.into());
        }
        Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }) => {
            *dest_url = format!("?q={}", encode(dest_url)).into();
        }
        _ => {}
    }
    event
}

fn drop_title(events: &mut Vec<Event>, title: &str) {
    let end = events.iter().position(|it| matches!(it, Event::End(TagEnd::Heading(_))));
    if let (Some(Event::Start(Tag::Heading { .. })), Some(end)) = (events.first(), end)
        && words_of(&events[..end]) == title
    {
        events.drain(..=end);
    }
}

/// Gives each heading the id that GitHub would, since links between documents expect that.
fn name_headings(events: &mut [Event]) -> Vec<Heading> {
    let (mut headings, mut taken) = (Vec::new(), HashMap::<String, usize>::new());
    for at in 0..events.len() {
        let Event::Start(Tag::Heading { level, .. }) = events[at] else { continue };
        let is_inside = |it: &&Event| !matches!(it, Event::End(TagEnd::Heading(_)));
        let text = words_of(events[at..].iter().take_while(is_inside));
        let mut slug = text.to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || "-_".contains(c));
        let anchor = match *taken.entry(slug.clone()).and_modify(|it| *it += 1).or_default() {
            0 => format!("{ID_PREFIX}{slug}"),
            repeats => format!("{ID_PREFIX}{slug}-{repeats}"),
        };
        if let Event::Start(Tag::Heading { id, .. }) = &mut events[at] {
            *id = Some(anchor.clone().into());
        }
        let level = level as usize;
        headings.extend((level <= 3).then_some(Heading { level, anchor, text }));
    }
    headings
}

/// The parser takes any block between two rules for frontmatter, so only the first is asked about.
pub fn without_frontmatter(text: &str) -> &str {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    match Parser::new_ext(text, options).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => &text[range.end..],
        _ => text,
    }
}

/// The words of a line of Markdown.
pub fn plain(markdown: &str) -> String {
    words_of(&Vec::from_iter(Parser::new_ext(markdown, EXTENSIONS)))
}

/// The words of the first paragraph that is more than a few, or else all of them.
pub fn first_paragraph(markdown: &str) -> String {
    let events = Vec::from_iter(Parser::new_ext(without_frontmatter(markdown), EXTENSIONS));
    let paragraphs = events.split(|it| matches!(it, Event::Start(Tag::Paragraph))).skip(1);
    let is_inside = |it: &&Event| !matches!(it, Event::End(TagEnd::Paragraph));
    let mut paragraphs = paragraphs.map(|it| words_of(it.iter().take_while(is_inside)));
    paragraphs.find(|it| it.len() > 30).unwrap_or_else(|| words_of(&events))
}

fn words_of<'a>(events: impl IntoIterator<Item = &'a Event<'a>>) -> String {
    let words = events.into_iter().map(|event| match event {
        Event::Text(text) | Event::Code(text) => text,
        Event::SoftBreak | Event::HardBreak => " ",
        Event::End(TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell) => {
            " "
        }
        _ => "",
    });
    String::from_iter(words).trim().to_owned()
}
