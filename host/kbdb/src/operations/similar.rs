//! Finds what says nearly the same as a new note.
//!
//! A search for the note's words gives the candidates. Each is compared with the note by the share
//! of their terms that both have (Dice's coefficient), once as a section and once as a document.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Analyze, Context, Operation, Recall, Recalled, Search, SectionType, Subject, is_default,
};
use crate::Result;

const LEAST_SIMILARITY: f32 = 0.65;
const HEAVIEST_TERM_BYTES: usize = 8;
const REPORTED: usize = 3;
const CANDIDATES: u32 = 8;
const QUERY_WORDS: usize = 48;
const WORD_BYTES: usize = 120;
/// Long texts are compared by their starts.
const COMPARED_BYTES: usize = 8 << 10;
/// What a recall may spend on a title, a description and tags.
const SUMMARY_TOKENS: u32 = 600;

/// A document that a new note may repeat or contradict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Similar {
    /// The document's id, which stays the same across its revisions.
    pub docid: String,
    /// What to expect when revising it. A followed file has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: Option<String>,
    /// The document's title.
    pub title: String,
    /// The path that it came from, or the id of its row. A note has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// 1 for the same terms.
    pub similarity: f32,
}

/// The most similar first. `docid` is the note's own.
pub(super) fn to_note(
    context: &Context,
    docid: &str,
    title: &str,
    text: &str,
) -> Result<Vec<Similar>> {
    let note = Terms::of(context, title, text)?;
    let mut search = Search::new(query(title, text));
    (search.limit, search.types) = (CANDIDATES, vec![SectionType::Text]);
    search.literal = true;
    // A token has at least a byte, so this reads as much of a candidate as the note can match.
    let max_tokens = Some(start(text, COMPARED_BYTES).len() as u32 + SUMMARY_TOKENS);
    let recall = |id: &str| {
        let ids = vec![id.to_owned()];
        Recall { ids, max_tokens, ..Recall::default() }.run(context).map(|it| it.results)
    };
    let mut seen = HashSet::from([docid.to_owned()]);
    let mut similar = Vec::new();
    for section in search.run(context)?.results.into_iter().map(|hit| hit.section) {
        let Some(docid) = section.docid.filter(|docid| seen.insert(docid.clone())) else {
            continue;
        };
        let Some(Recalled { subject: Subject::Document { summary, .. }, content, .. }) =
            recall(&docid)?.into_iter().next()
        else {
            continue;
        };
        let mut similarity = note.similarity(&Terms::of(context, &summary.title, &content)?);
        if summary.sections > 1 {
            for part in recall(&section.kbid)? {
                let terms = Terms::of(context, &section.title, &part.content)?;
                similarity = similarity.max(note.similarity(&terms));
            }
        }
        if similarity >= LEAST_SIMILARITY {
            let (revision, title, source) = (summary.revision, summary.title, summary.source);
            let similarity = (similarity * 100.0).round() / 100.0;
            similar.push(Similar { docid, revision, title, source, similarity });
        }
    }
    similar.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    similar.truncate(REPORTED);
    Ok(similar)
}

/// The first distinct words, with nothing in them that a query would take for an operator.
fn query(title: &str, text: &str) -> String {
    let plain = format!("{title} {}", start(text, COMPARED_BYTES)).to_lowercase();
    let is_syntax = |c: char| c.is_whitespace() || c.is_ascii_punctuation() || "“”„".contains(c);
    let mut seen = HashSet::new();
    let words = plain.split(is_syntax).filter(|word| !word.is_empty() && seen.insert(*word));
    words.take(QUERY_WORDS).map(|word| start(word, WORD_BYTES)).collect::<Vec<_>>().join(" ")
}

fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// In any language the commonest words are short, and two notes that share only those differ.
fn weight<'a>(terms: impl IntoIterator<Item = &'a String>) -> f32 {
    terms.into_iter().map(|term| term.len().min(HEAVIEST_TERM_BYTES)).sum::<usize>() as f32
}

struct Terms {
    text: HashSet<String>,
    with_title: HashSet<String>,
}

impl Terms {
    fn of(context: &Context, title: &str, text: &str) -> Result<Self> {
        let analyse =
            |text: &str| Analyze { text: text.to_owned() }.run(context).map(|it| it.terms);
        let text = HashSet::from_iter(analyse(start(text, COMPARED_BYTES))?);
        Ok(Self { with_title: text.iter().cloned().chain(analyse(title)?).collect(), text })
    }

    /// A title can bring two texts closer, but cannot set the same text apart.
    fn similarity(&self, other: &Self) -> f32 {
        let dice = |a: &HashSet<String>, b: &HashSet<String>| {
            2.0 * weight(a.intersection(b)) / (weight(a) + weight(b)).max(1.0)
        };
        dice(&self.text, &other.text).max(dice(&self.with_title, &other.with_title))
    }
}
