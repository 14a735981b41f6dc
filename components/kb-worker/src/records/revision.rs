//! A revision: one immutable version of a document, as TOML under the key `DOCID-HASH`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::definitions::folder::manifest::is_safe_name;
use crate::id::Id;
use crate::limits;
use crate::model::{About, Kind, Place, StoredFile};
use crate::split::Format;
use crate::types::Time;

#[derive(Clone)]
pub struct Revision {
    pub id: Id,
    pub parents: Vec<Id>,
    pub time: Time,
    pub content: Content,
}

/// What two revisions must share to be the same version. A deletion has no sections.
#[derive(Clone, PartialEq)]
pub struct Content {
    pub about: About,
    pub format: Format,
    pub frontmatter: String,
    /// The line on which each page starts.
    pub page_starts: Vec<u32>,
    pub sections: Vec<Place>,
}

impl Content {
    pub fn is_deletion(&self) -> bool {
        self.sections.is_empty()
    }

    /// It keeps what names the document, and refers to no record.
    pub fn deletion(&self) -> Self {
        let about = About { original: None, attachments: Vec::new(), ..self.about.clone() };
        let (frontmatter, page_starts, sections) = Default::default();
        Self { about, format: self.format, frontmatter, page_starts, sections }
    }
}

impl Revision {
    /// The new revision and the text of its record.
    pub fn new(docid: Id, parents: Vec<Id>, time: Time, content: Content) -> (Self, String) {
        let Content { about, format, frontmatter, page_starts, sections } = content.clone();
        let (path, row) = if about.is_file { (about.source, None) } else { (None, about.source) };
        let file = File {
            docid,
            parents: parents.clone(),
            time: Timestamp::from_millisecond(time).unwrap_or_default(),
            deleted: sections.is_empty(),
            title: about.title,
            description: about.description,
            kind: about.kind,
            tags: about.tags,
            folder: about.folder,
            path,
            row,
            format,
            frontmatter,
            page_starts,
            original: about.original,
            attachments: about.attachments,
            sections: sections.into_iter().map(SectionTable::from).collect(),
        };
        let text = toml::to_string(&file).expect("strings and numbers serialise");
        (Self { id: Id::of(&text), parents, time, content }, text)
    }

    pub fn key(&self, docid: Id) -> String {
        format!("{docid}-{}", self.id)
    }

    pub fn parse(key: &str, bytes: Vec<u8>) -> Result<Self, String> {
        let id = Id::of(&bytes);
        if key.get(27..) != Some(id.as_str()) {
            return Err("the content does not match the name".to_owned());
        }
        let file: File = toml::from_slice(&bytes).map_err(|error| error.message().to_owned())?;
        if !key.starts_with(file.docid.as_str()) {
            return Err(format!("belongs to the document {}", file.docid));
        }
        if file.deleted != file.sections.is_empty() {
            return Err("must have either sections or `deleted = true`".to_owned());
        }
        if file.sections.len() > limits::SECTIONS_PER_DOCUMENT {
            return Err(format!("has more than {} sections", limits::SECTIONS_PER_DOCUMENT));
        }
        // Each section copies its share of the pages, which stays small only if they do not overlap.
        let lines = file.sections.iter().flat_map(|section| [section.lines.0, section.lines.1]);
        if !(file.page_starts.is_empty() || file.page_starts.is_sorted() && lines.is_sorted()) {
            return Err("its pages or sections are out of order".to_owned());
        }
        let about = About {
            title: file.title,
            description: file.description,
            kind: file.kind,
            tags: file.tags,
            is_file: file.path.is_some(),
            source: file.path.or(file.row),
            folder: file.folder,
            original: file.original,
            attachments: file.attachments,
        };
        if let Some(StoredFile { name, .. }) = about.files().find(|it| !is_safe_name(&it.name)) {
            return Err(format!("{name:?} cannot be the name of a file"));
        }
        let File { format, frontmatter, page_starts, .. } = file;
        let mut sections: Vec<_> = file.sections.into_iter().map(Place::from).collect();
        sections.iter_mut().for_each(|place| place.paginate(&page_starts));
        let content = Content { about, format, frontmatter, page_starts, sections };
        Ok(Self { id, parents: file.parents, time: file.time.as_millisecond(), content })
    }
}

#[derive(Serialize, Deserialize)]
struct File {
    docid: Id,
    parents: Vec<Id>,
    time: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    deleted: bool,
    title: String,
    #[serde(default, skip_serializing_if = "is_default")]
    description: String,
    kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    tags: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    folder: String,
    path: Option<String>,
    row: Option<String>,
    format: Format,
    #[serde(default, skip_serializing_if = "is_default")]
    frontmatter: String,
    #[serde(default, skip_serializing_if = "is_default")]
    page_starts: Vec<u32>,
    original: Option<StoredFile>,
    #[serde(default, skip_serializing_if = "is_default")]
    attachments: Vec<StoredFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sections: Vec<SectionTable>,
}

#[derive(Serialize, Deserialize)]
struct SectionTable {
    kbid: Id,
    lines: (u32, u32),
    #[serde(default, skip_serializing_if = "is_default")]
    headings: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    heading_lines: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    links: Vec<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Place> for SectionTable {
    fn from(Place { kbid, lines, headings, heading_lines, links, .. }: Place) -> Self {
        Self { kbid, lines, headings, heading_lines, links }
    }
}

impl From<SectionTable> for Place {
    fn from(SectionTable { kbid, lines, headings, heading_lines, links }: SectionTable) -> Self {
        Self { kbid, lines, headings, heading_lines, links, pages: None }
    }
}
