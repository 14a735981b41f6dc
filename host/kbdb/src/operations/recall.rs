//! Reading by id, and the catalogue.

use jiff::Timestamp;
use kbdb_runtime::wit::recall as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Operation, Problem, Section, Summary, Use, convert, is_default};
use crate::Result;

/// Reads sections and documents.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recall {
    /// Kbids, docids, sources, or `DOCID@REVISION`.
    pub ids: Vec<String>,
    /// 0 is the content. 1 adds documents and back-references, 2 siblings and references, and 3 the
    /// content of the references.
    #[serde(default)]
    pub depth: u8,
    /// The most that the answer may cost. A token is about four characters.
    #[serde(default)]
    pub max_tokens: Option<u32>,
}

/// What was recalled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recollection {
    /// In the order of the ids.
    pub results: Vec<Recalled>,
    /// An estimate of the answer's size.
    pub tokens: u32,
    /// How many sections and documents the budget left out or cut.
    pub omitted: u32,
    /// The first few of those, to be recalled next.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omitted_ids: Vec<String>,
    /// Sections that are left out because their records are damaged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub damaged: Vec<Problem>,
}

/// A section or a document, with as much of its surroundings as the depth asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recalled {
    /// What the id names.
    #[serde(flatten)]
    pub subject: Subject,
    /// Its text.
    pub content: String,
    /// The budget cut the content short.
    #[serde(default, skip_serializing_if = "is_default")]
    pub truncated: bool,
    /// The documents that hold the section.
    #[serde(default, skip_serializing_if = "is_default")]
    pub documents: Vec<Summary>,
    /// The sections that link here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back_references: Vec<Related>,
    /// The other sections of the document, or all of them for a document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub siblings: Vec<Related>,
    /// The sections that this links to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub references: Vec<Related>,
}

/// What an id names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Subject {
    /// One section.
    Section(Section),
    /// A whole document.
    Document {
        /// Its id.
        docid: String,
        /// What it is.
        #[serde(flatten)]
        summary: Summary,
    },
}

/// A section near the one that was asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Related {
    /// Which it is, and where it stands.
    #[serde(flatten)]
    pub section: Section,
    /// Its text, if the depth asks for that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: Option<String>,
}

impl Operation for Recall {
    const METHOD: &str = "recall";
    const EFFECT: Effect = Effect::Reads;
    type Output = Recollection;

    fn run(&self, context: &Context) -> Result<Recollection> {
        let Self { ids, depth, max_tokens } = self;
        let wit::Recollection { results, tokens, omitted, omitted_ids, damaged } =
            context.workers.call(|api, it| api.recall.call_recall(it, ids, *depth, *max_tokens))?;
        let (results, damaged) = (convert(results), convert(damaged));
        Ok(Recollection { results, tokens, omitted, omitted_ids, damaged })
    }

    fn uses(&self, recollection: &Recollection) -> Vec<Use> {
        Use::of_recollection(recollection)
    }
}

impl From<wit::Recalled> for Recalled {
    fn from(recalled: wit::Recalled) -> Self {
        Self {
            subject: match recalled.subject {
                wit::Subject::Section(section) => Subject::Section(section.into()),
                wit::Subject::Document(summary) => {
                    Subject::Document { docid: summary.id.clone(), summary: summary.into() }
                }
            },
            content: recalled.content,
            truncated: recalled.truncated,
            documents: convert(recalled.documents),
            back_references: convert(recalled.back_references),
            siblings: convert(recalled.siblings),
            references: convert(recalled.references),
        }
    }
}

impl From<wit::Related> for Related {
    fn from(wit::Related { section, content }: wit::Related) -> Self {
        Self { section: section.into(), content }
    }
}

/// Lists documents, skills and agents, newest first, each in under 100 tokens.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Index {
    /// Only what was learned or modified from this time on.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub since: Option<Timestamp>,
    /// Only notes: learned documents without a source.
    pub notes: bool,
    /// Shorten nothing, for a list that people read.
    pub whole: bool,
    /// The most that the answer may cost. A token is about four characters.
    pub max_tokens: Option<u32>,
}

/// Documents, skills and agents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Catalogue {
    /// How many there are, whatever the budget.
    pub total: u32,
    /// Those that fit the budget, newest first.
    pub items: Vec<Summary>,
}

impl Operation for Index {
    const METHOD: &str = "index";
    const EFFECT: Effect = Effect::Reads;
    type Output = Catalogue;

    fn run(&self, context: &Context) -> Result<Catalogue> {
        let since = self.since.map(Timestamp::as_millisecond);
        let wit::Catalogue { items, total } = context.workers.call(|api, it| {
            api.recall.call_browse(it, since, self.notes, self.whole, self.max_tokens)
        })?;
        Ok(Catalogue { total, items: convert(items) })
    }
}
