//! A text on its way to being a document: split, and with its title, tags and kind settled.

use crate::error::Result;
use crate::limits::{self, at_most};
use crate::model::{About, Kind, Section, StoredFile, shorten};
use crate::records::{Content, Revision, Writes};
use crate::split::links::{canonical_name, stem};
use crate::split::{self, Format, frontmatter};
use crate::types::Error;

const FIRST_LINE_CHARACTERS: usize = 80;

pub struct Draft {
    pub content: Content,
    pub sections: Vec<Section>,
    /// The content of those of its files that may not be stored yet.
    pub new_files: Vec<Vec<u8>>,
}

/// What a caller says about a text. It wins over what the text says.
#[derive(Default)]
pub struct Given {
    pub title: Option<String>,
    pub description: Option<String>,
    /// Added to the text's own.
    pub tags: Option<Vec<String>>,
    pub kind: Option<Kind>,
    pub folder: Option<String>,
    /// Those that are stored already.
    pub attachments: Vec<StoredFile>,
}

pub enum Source {
    File(String),
    Row(String),
    None,
}

impl Source {
    pub fn of(about: &About) -> Self {
        match about.source.clone() {
            Some(path) if about.is_file => Self::File(path),
            Some(id) => Self::Row(id),
            None => Self::None,
        }
    }
}

impl Draft {
    pub fn new(text: &str, format: Format, source: Source, given: Given) -> Result<Self> {
        Self::for_index(text, format, source, given).map(Self::for_revision)
    }

    /// Its content does not list its sections, which only a revision needs.
    pub fn for_index(text: &str, format: Format, source: Source, given: Given) -> Result<Self> {
        let (source, is_file) = match source {
            Source::File(path) => (Some(path), true),
            Source::Row(id) => (Some(id), false),
            Source::None => (None, false),
        };
        let path = source.as_deref().filter(|_| is_file);
        let split::Split { frontmatter, fields, sections } = split::split(text, format, path)?;
        let title = one_line(given.title).or(fields.title);
        let title = title.unwrap_or_else(|| stand_in_title(path, format, &sections));
        let about = About {
            title,
            description: given.description.or(fields.description).unwrap_or_default(),
            kind: given.kind.or(fields.kind).unwrap_or_default(),
            tags: clean_tags(fields.tags.into_iter().chain(given.tags.unwrap_or_default()))?,
            folder: clean_folder(&given.folder.unwrap_or_default())?,
            source,
            is_file,
            original: None,
            attachments: given.attachments,
        };
        at_most(limits::TITLE_BYTES, "the title", about.title.len(), "bytes")?;
        at_most(limits::DESCRIPTION_BYTES, "the description", about.description.len(), "bytes")?;
        let content =
            Content { about, format, frontmatter, page_starts: Vec::new(), sections: Vec::new() };
        Ok(Self { content, sections, new_files: Vec::new() })
    }

    pub fn for_revision(mut self) -> Self {
        self.content.sections = self.sections.iter().map(|it| it.place.clone()).collect();
        self
    }

    /// Takes the line on which each page starts.
    pub fn paginate(&mut self, starts: Vec<u32>) -> Result<()> {
        at_most(limits::PAGES_PER_DOCUMENT, "the text", starts.len(), "pages")?;
        if !starts.is_sorted() {
            return Err(Error::invalid("its pages are out of order"));
        }
        let own = self.sections.iter_mut().map(|section| &mut section.place);
        own.chain(&mut self.content.sections).for_each(|place| place.paginate(&starts));
        self.content.page_starts = starts;
        Ok(())
    }

    /// Puts the records that its revision will refer to.
    pub fn put(&mut self, writes: &mut Writes) {
        writes.put_sections(&self.sections);
        self.new_files.drain(..).for_each(|bytes| writes.put_file(bytes));
    }
}

impl Given {
    /// Fills the gaps with what an earlier revision was given, as opposed to what its text said.
    pub fn or_from(self, earlier: Option<&Revision>) -> Self {
        let Some(Content { about, frontmatter, .. }) = earlier.map(|revision| &revision.content)
        else {
            return self;
        };
        let (_, own) = frontmatter::read(frontmatter);
        let own_tags = clean_tags(own.tags).unwrap_or_default();
        let tags = about.tags.iter().filter(|tag| !own_tags.contains(tag)).cloned().collect();
        let description = Some(about.description.clone());
        Self {
            title: self.title,
            description: self
                .description
                .or(description.filter(|it| *it != own.description.unwrap_or_default())),
            tags: self.tags.or(Some(tags)),
            kind: self
                .kind
                .or(Some(about.kind).filter(|&kind| kind != own.kind.unwrap_or_default())),
            folder: self.folder.or_else(|| Some(about.folder.clone())),
            attachments: about.attachments.clone(),
        }
    }
}

/// Whether a revision's title came from its text, `old`, and `new` has one to take its place.
pub fn title_follows_text(content: &Content, old: &str, new: &str) -> Result<bool> {
    let Content { about, format, .. } = content;
    let old = split::split(old, *format, None)?;
    Ok(match old.fields.title {
        Some(own) => own == about.title && split::split(new, *format, None)?.fields.title.is_some(),
        None => stand_in_title(about.path(), *format, &old.sections) == about.title,
    })
}

/// For a text that has no title: the name of its file, or its first line.
fn stand_in_title(path: Option<&str>, format: Format, sections: &[Section]) -> String {
    match path {
        Some(path) if format == Format::Code => path.rsplit('/').next().unwrap_or(path).to_owned(),
        Some(path) => stem(path).to_owned(),
        None => shorten(
            sections[0].body.lines().next().unwrap_or_default().trim(),
            FIRST_LINE_CHARACTERS,
        ),
    }
}

fn one_line(title: Option<String>) -> Option<String> {
    Some(title?.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|title| !title.is_empty())
}

/// A folder only groups documents, so its names need not suit a file system.
fn clean_folder(written: &str) -> Result<String> {
    at_most(limits::FOLDER_BYTES, "the folder", written.len(), "bytes")?;
    let names: Vec<_> = written.split('/').map(str::trim).filter(|it| !it.is_empty()).collect();
    if names.iter().any(|name| matches!(*name, "." | "..") || name.contains(char::is_control)) {
        return Err(Error::invalid(format!("{written:?} cannot be the name of a folder")));
    }
    Ok(names.join("/"))
}

fn clean_tags(written: impl IntoIterator<Item = String>) -> Result<Vec<String>> {
    let mut tags: Vec<String> = Vec::new();
    let mut seen = Vec::new();
    for tag in written {
        let tag = tag.trim().trim_start_matches('#');
        at_most(limits::TAG_BYTES, "a tag", tag.len(), "bytes")?;
        if tag.contains(char::is_control) {
            return Err(Error::invalid(format!("the tag {tag:?} holds a control character")));
        }
        let name = canonical_name(tag);
        if !tag.is_empty() && !seen.contains(&name) {
            seen.push(name);
            tags.push(tag.to_owned());
            at_most(limits::TAGS, "the document", tags.len(), "or more tags")?;
        }
    }
    Ok(tags)
}
