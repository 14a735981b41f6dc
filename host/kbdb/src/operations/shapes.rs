//! The shapes that several operations share.

use jiff::Timestamp;
use kbdb_runtime::wit::types;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Similar, is_default};
use crate::{Scope, files};

/// A section and its place in a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    /// Its id, which is a hash of its text.
    pub kbid: String,
    /// A skill or an agent has none.
    pub docid: Option<String>,
    /// What kind of text it is.
    #[serde(rename = "type")]
    pub section_type: SectionType,
    /// The document's title.
    pub title: String,
    /// The document's title, then each heading down to this section's.
    pub headings: Vec<String>,
    /// The path that it came from, or the id of its row. A note has none.
    pub source: Option<String>,
    /// The first and the last line in the source, from 1.
    pub lines: (u32, u32),
    /// The page on which it starts, from 1. In a search result, that of the first match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub page: Option<u32>,
    /// Those of the document.
    pub tags: Vec<String>,
    /// When this version was stored, or its followed file was modified.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub created_at: Timestamp,
    /// The database that holds it.
    pub scope: Scope,
    /// The source is followed, so the file is the truth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub followed: bool,
    /// The document has two versions, and neither supersedes the other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conflict: bool,
}

/// A document, a skill or an agent, without its content. What is empty is left out of its JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The docid, or the kbid of a skill or an agent.
    pub id: String,
    /// The current revision of a learned document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Option<String>,
    /// What kind of text it is.
    #[serde(rename = "type")]
    pub section_type: SectionType,
    /// What the document is for.
    pub kind: Kind,
    /// The title of a document, or the name of a skill or an agent.
    pub title: String,
    /// What it is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Names joined by `/`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: String,
    /// The path that it came from, or the id of its row. A note has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// The file that its text was taken from, if that is stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file: Option<FileInfo>,
    /// Those of the document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    /// When this version was stored, or its followed file was modified.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub created_at: Timestamp,
    /// The database that holds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Scope,
    /// How many sections it has.
    pub sections: u32,
    /// The source is followed, so the file is the truth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub followed: bool,
    /// The document has two versions, and neither supersedes the other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conflict: bool,
}

/// A file of a document, without its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileInfo {
    /// Unique among the files of its document.
    pub name: String,
    /// The extension of its name, in lower case.
    pub format: String,
    /// In bytes.
    pub size: u64,
    /// The document's text was taken from it. The others are attachments.
    pub original: bool,
}

/// Something that was left out or found broken, while the rest went on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The file or item that it concerns.
    pub path: String,
    /// What is wrong with it.
    pub reason: String,
}

/// What `learn` and `follow` took in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Intake {
    /// Those that were already like this count too.
    pub documents: u32,
    /// How many sections they have.
    pub sections: u32,
    /// How many learned documents were already like this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchanged: u32,
    /// Set if skills are followed, and no documents.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skills: Option<u32>,
    /// What was left out, and why.
    pub skipped: Vec<Problem>,
    /// Set if exactly one document was learned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub docid: Option<String>,
    /// Set for a note.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Option<String>,
    /// What says nearly the same as a note, the closest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub similar: Vec<Similar>,
}

/// The answer to deleting a skill or an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Removal {
    /// The version that was to be deleted.
    pub kbid: String,
    /// False if there was no such thing.
    pub removed: bool,
}

/// Defines an enum with the cases of one in the WIT package, and its conversions.
macro_rules! mirrored {
    ($(#[$doc:meta])* $name:ident = $wit:ty { $($case:ident = $text:literal),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[derive(schemars::JsonSchema)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] #[serde(rename = $text)] $case),*
        }

        impl $name {
            /// The name of each case.
            pub const NAMES: &[&str] = &[$($text),*];

            /// As in JSON and on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$case => $text),* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(text: &str) -> crate::Result<Self> {
                match text {
                    $($text => Ok(Self::$case),)*
                    _ => Err(crate::Error::invalid(format!(
                        "{text:?} is not one of {}",
                        Self::NAMES.join(", ")
                    ))),
                }
            }
        }

        impl From<$wit> for $name {
            fn from(value: $wit) -> Self {
                type Wit = $wit;
                match value { $(Wit::$case => Self::$case),* }
            }
        }

        impl From<$name> for $wit {
            fn from(value: $name) -> Self {
                match value { $($name::$case => Self::$case),* }
            }
        }
    };
}

pub(super) use mirrored;

mirrored! {
    /// What a section holds.
    SectionType = types::SectionType { Text = "text", Code = "code", Skill = "skill", Agent = "agent" }
}

mirrored! {
    /// What a document is for.
    Kind = types::DocumentKind { Reference = "reference", Procedure = "procedure", Template = "template" }
}

mirrored! {
    /// How a text is split into sections.
    TextFormat = types::TextFormat { Markdown = "markdown", Plain = "plain", Code = "code" }
}

pub(super) fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

impl From<types::Section> for Section {
    fn from(section: types::Section) -> Self {
        Self {
            kbid: section.kbid,
            docid: section.docid,
            section_type: section.section_type.into(),
            title: section.title,
            headings: section.headings,
            source: section.source,
            lines: section.lines,
            page: section.page,
            tags: section.tags,
            created_at: timestamp(section.created_at),
            scope: Scope::of_layer(section.layer),
            followed: section.followed,
            conflict: section.conflict,
        }
    }
}

impl From<types::Summary> for Summary {
    fn from(summary: types::Summary) -> Self {
        Self {
            id: summary.id,
            revision: summary.revision,
            section_type: summary.section_type.into(),
            kind: summary.kind.into(),
            title: summary.title,
            description: summary.description,
            folder: summary.folder,
            source: summary.source,
            file: summary.original.map(FileInfo::from),
            tags: summary.tags,
            created_at: timestamp(summary.created_at),
            scope: Scope::of_layer(summary.layer),
            sections: summary.sections,
            followed: summary.followed,
            conflict: summary.conflict,
        }
    }
}

impl From<types::FileInfo> for FileInfo {
    fn from(types::FileInfo { name, size, original, .. }: types::FileInfo) -> Self {
        Self { format: files::extension(name.as_ref()), name, size: size.into(), original }
    }
}

impl From<types::Problem> for Problem {
    fn from(types::Problem { path, reason }: types::Problem) -> Self {
        Self { path, reason }
    }
}
