//! Documents and sections, as splitting makes them and as the index keeps them.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::id::Id;
use crate::split::Format;
use crate::types::{self, DocumentKind, Layer, SectionType, Time};

/// One searchable thing: a version of a document, or a skill or an agent. The sections of a
/// skill after its first are those of its other files.
pub struct Entry {
    pub document: Document,
    pub sections: Vec<Section>,
    /// Stands for the files or records that the entry was made from.
    pub stamp: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Document {
    pub id: Id,
    pub layer: Layer,
    pub origin: Origin,
    pub about: About,
    pub time: Time,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Learned { revision: Id, conflict: bool },
    Followed { frontmatter: String, format: Format },
    Skill(Outline),
    Agent(Outline),
}

/// What a list of skills or agents needs to know of one, besides name and description.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Outline {
    Skill(Box<SkillOutline>),
    SkillCount(u32),
    Damaged,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillOutline {
    /// In JSON.
    pub arguments: String,
    pub profile: Profile,
    /// A template has none.
    pub files: Vec<Id>,
    /// A file is missing or damaged.
    pub is_incomplete: bool,
    /// No model should choose it.
    pub is_manual: bool,
    /// The URL that it came from, or the folder in which it is followed.
    pub source: Option<String>,
    /// The definition of a followed skill, which has no record, without its body.
    pub followed: Option<String>,
}

/// What a skill says about the tasks that it suits.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub tags: Vec<String>,
    pub capabilities: Vec<String>,
    pub keywords: Vec<String>,
    pub anti_patterns: Vec<String>,
    pub specialisations: Vec<Specialisation>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Specialisation {
    pub domain: String,
    /// Between 0 and 1.
    pub boost: f32,
}

/// What a person says about a document.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub title: String,
    pub description: String,
    pub kind: Kind,
    pub tags: Vec<String>,
    pub folder: String,
    pub source: Option<String>,
    /// The source is the path of a file, not the id of a row.
    pub is_file: bool,
    /// The file that the text was taken from.
    pub original: Option<StoredFile>,
    /// In the order of their names.
    pub attachments: Vec<StoredFile>,
}

/// A record of the `files` collection, under the name that a document has for it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredFile {
    pub name: String,
    pub id: Id,
    pub size: u32,
}

impl StoredFile {
    fn info(&self, original: bool) -> types::FileInfo {
        let Self { name, id, size } = self.clone();
        types::FileInfo { id: id.to_string(), name, size, original }
    }
}

impl About {
    /// The source, if that is a file.
    pub fn path(&self) -> Option<&str> {
        self.source.as_deref().filter(|_| self.is_file)
    }

    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        self.original.iter().chain(&self.attachments)
    }

    pub fn file_infos(&self) -> Vec<types::FileInfo> {
        let attachments = self.attachments.iter().map(|file| file.info(false));
        self.original.iter().map(|file| file.info(true)).chain(attachments).collect()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Reference,
    Procedure,
    Template,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Section {
    pub place: Place,
    #[serde(deserialize_with = "long_text")]
    pub body: String,
}

/// The standard library checks text outside ASCII a byte at a time.
fn long_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let checked = simdutf8::basic::from_utf8(Deserialize::deserialize(deserializer)?);
    checked.map(String::from).map_err(de::Error::custom)
}

/// What a document knows of a section, apart from its body.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub kbid: Id,
    pub lines: (u32, u32),
    /// From the outermost heading down to the section's own.
    pub headings: Vec<String>,
    /// How many of the body's first lines are its heading.
    pub heading_lines: u32,
    /// See [`crate::split::links`].
    pub links: Vec<String>,
    pub pages: Option<Pages>,
}

/// The pages that a section lies on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pages {
    first: u32,
    /// The line on which each further one starts.
    turns: Vec<u32>,
}

impl Place {
    /// `starts` has the line on which each page of the document starts, in ascending order.
    pub fn paginate(&mut self, starts: &[u32]) {
        let begun = |line: u32| starts.partition_point(|&start| start <= line);
        self.pages = (!starts.is_empty()).then(|| {
            let first = begun(self.lines.0).max(1);
            let turns = starts.get(first..begun(self.lines.1)).unwrap_or_default();
            Pages { first: first as u32, turns: turns.to_vec() }
        });
    }

    pub fn page_of(&self, line: u32) -> Option<u32> {
        let Pages { first, turns } = self.pages.as_ref()?;
        Some(first + turns.partition_point(|&turn| turn <= line) as u32)
    }
}

impl Section {
    /// The body without the line end that marks it as code.
    pub fn text(&self) -> &str {
        self.body.trim_suffix('\n')
    }

    /// The body after its heading.
    pub fn prose(&self) -> &str {
        let Some(last) = self.place.heading_lines.checked_sub(1) else { return &self.body };
        let end = memchr::memchr_iter(b'\n', self.body.as_bytes()).nth(last as usize);
        end.map_or("", |end| &self.body[end + 1..])
    }
}

/// A section's file depends on its body alone, so the body has to tell its type: code keeps its
/// final line end, and text does not.
pub fn type_of_body(body: &str) -> SectionType {
    if body.ends_with('\n') { SectionType::Code } else { SectionType::Text }
}

impl Document {
    pub fn revision(&self) -> Option<Id> {
        match self.origin {
            Origin::Learned { revision, .. } => Some(revision),
            _ => None,
        }
    }

    /// Nothing for a damaged skill.
    pub fn skill(&self) -> Option<&SkillOutline> {
        match &self.origin {
            Origin::Skill(Outline::Skill(outline)) => Some(outline),
            _ => None,
        }
    }

    pub fn is_followed(&self) -> bool {
        matches!(self.origin, Origin::Followed { .. })
            || self.skill().is_some_and(|it| it.followed.is_some())
    }

    pub fn in_conflict(&self) -> bool {
        matches!(self.origin, Origin::Learned { conflict: true, .. })
    }

    pub fn definition_type(&self) -> Option<SectionType> {
        match self.origin {
            Origin::Skill(_) => Some(SectionType::Skill),
            Origin::Agent(_) => Some(SectionType::Agent),
            _ => None,
        }
    }

    pub fn section_type(&self, section: &Section) -> SectionType {
        self.definition_type().unwrap_or_else(|| type_of_body(&section.body))
    }

    pub fn summary(&self, sections: usize) -> types::Summary {
        types::Summary {
            id: self.id.as_str().into(),
            revision: self.revision().map(|id| id.as_str().into()),
            layer: self.layer,
            section_type: self.definition_type().unwrap_or(SectionType::Text),
            kind: self.about.kind.into(),
            title: self.about.title.clone(),
            description: self.about.description.clone(),
            folder: self.about.folder.clone(),
            source: self.about.source.clone(),
            original: self.about.original.as_ref().map(|file| file.info(true)),
            tags: self.about.tags.clone(),
            created_at: self.time,
            sections: sections as u32,
            followed: self.is_followed(),
            conflict: self.in_conflict(),
        }
    }

    pub fn describe(&self, section: &Section) -> types::Section {
        let About { title, source, tags, .. } = &self.about;
        let own = &section.place.headings;
        let leading = (own.first() != Some(title)).then_some(title);
        types::Section {
            kbid: section.place.kbid.as_str().into(),
            docid: (self.id != section.place.kbid).then(|| self.id.as_str().into()),
            layer: self.layer,
            section_type: self.section_type(section),
            title: own.last().unwrap_or(title).clone(),
            headings: leading.into_iter().chain(own).cloned().collect(),
            source: source.clone(),
            lines: section.place.lines,
            page: section.place.page_of(section.place.lines.0),
            tags: tags.clone(),
            created_at: self.time,
            followed: self.is_followed(),
            conflict: self.in_conflict(),
        }
    }
}

impl From<DocumentKind> for Kind {
    fn from(kind: DocumentKind) -> Self {
        match kind {
            DocumentKind::Reference => Self::Reference,
            DocumentKind::Procedure => Self::Procedure,
            DocumentKind::Template => Self::Template,
        }
    }
}

impl From<Kind> for DocumentKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Reference => Self::Reference,
            Kind::Procedure => Self::Procedure,
            Kind::Template => Self::Template,
        }
    }
}

/// Cuts a text to a number of characters, with an ellipsis if it was longer.
pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

impl Profile {
    /// What the skill is found by, besides its tags.
    pub fn words(&self) -> String {
        let domains = self.specialisations.iter().map(|it| &it.domain);
        let words = self.capabilities.iter().chain(&self.keywords).chain(domains);
        words.map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}
