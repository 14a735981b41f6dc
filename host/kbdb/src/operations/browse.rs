//! The library as a person looks through it. Nothing here counts as a use.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Context, Document, Effect, Kind, Operation, ReadDocument, Recall, Recollection, Section,
    SectionType, Summary, Use, is_default,
};
use crate::Result;
use crate::usage::{Tallies, Tally};

const DEFAULT_LIMIT: u32 = 24;
const MAX_LIMIT: u32 = 200;
const COMMONEST_TAGS: usize = 20;
const OPENING_TOKENS: u32 = 400;

/// Lists a page of the documents that pass every filter, and what could narrow them further.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Browse {
    /// Only documents of this kind.
    pub kind: Option<Kind>,
    /// In any letter case.
    pub tag: Option<String>,
    /// This folder and those below it. A document that was given none is in its source's.
    pub folder: String,
    /// Only those that lack a description or tags.
    pub incomplete: bool,
    /// Which come first.
    pub order: Order,
    /// How many come before the page.
    pub offset: u32,
    /// 24 by default, and at most 200.
    pub limit: Option<u32>,
}

/// How a list is sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// The newest first.
    #[default]
    Recent,
    /// By title or name.
    Name,
    /// The most used first.
    Uses,
}

/// One page of documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shelf {
    /// How many documents there are, whatever the filters.
    pub all: u32,
    /// How many pass the filters.
    pub total: u32,
    /// How many of those lack a description or tags.
    pub incomplete: u32,
    /// The folders directly below the one that was asked for, by name.
    pub folders: Vec<Facet>,
    /// The commonest first.
    pub tags: Vec<Facet>,
    /// Those on the page.
    pub items: Vec<Shelved>,
}

/// A folder or a tag, and how many of the documents have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Facet {
    /// The value that they share.
    pub name: String,
    /// How many have it.
    pub count: u32,
}

/// A document in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shelved {
    /// What it is.
    #[serde(flatten)]
    pub summary: Summary,
    /// How much it was used.
    pub usage: UseCount,
    /// The start of its text, if it has no description.
    #[serde(default, skip_serializing_if = "is_default")]
    pub opening: String,
}

/// How often something was recalled, read or rendered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UseCount {
    /// How often.
    pub uses: u64,
    /// When it was last. Nothing if it never was.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub last: Option<Timestamp>,
}

impl Operation for Browse {
    const METHOD: &str = "browse";
    const EFFECT: Effect = Effect::Reads;
    type Output = Shelf;

    fn run(&self, context: &Context) -> Result<Shelf> {
        let everything = context.workers.listing(true)?;
        let mut documents: Vec<_> = everything.iter().filter(|it| it.is_document()).collect();
        let (all, tag) = (documents.len() as u32, self.tag.as_deref().map(str::to_lowercase));
        let has_tag = |it: &Summary, tag: &str| it.tags.iter().any(|it| it.to_lowercase() == tag);
        documents.retain(|it| {
            self.kind.is_none_or(|kind| kind == it.kind)
                && !(self.incomplete && it.is_complete())
                && self.below(it).is_some()
                && tag.as_ref().is_none_or(|tag| has_tag(it, tag))
        });
        let tallies = Tallies::read(context)?;
        let usage = |it: &Summary| UseCount::of(&tallies, it.section_type, [&it.id]);
        self.order.sort(&mut documents, |it| &it.title, |it| usage(it));

        let children = documents.iter().filter_map(|it| self.below(it)?.split('/').next());
        let mut tags = facets(documents.iter().flat_map(|it| &it.tags).map(|it| it.to_lowercase()));
        tags.sort_by_key(|tag| Reverse(tag.count));
        tags.truncate(COMMONEST_TAGS);
        let shelve = |it: &Summary| Shelved {
            opening: opening(context, it).unwrap_or_default(),
            usage: usage(it),
            summary: it.clone(),
        };
        Ok(Shelf {
            all,
            total: documents.len() as u32,
            incomplete: documents.iter().filter(|it| !it.is_complete()).count() as u32,
            folders: facets(children.filter(|child| !child.is_empty())),
            tags,
            items: page(documents, self.offset, self.limit).map(shelve).collect(),
        })
    }
}

impl Browse {
    /// The rest of a document's folder, if that is or lies under the one asked for.
    fn below<'a>(&self, document: &'a Summary) -> Option<&'a str> {
        let rest = document.place().strip_prefix(&self.folder)?;
        if self.folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

impl Order {
    /// The items come newest first, and equals stay so.
    pub(super) fn sort<T>(
        self,
        items: &mut [T],
        name: impl Fn(&T) -> &str,
        usage: impl Fn(&T) -> UseCount,
    ) {
        match self {
            Self::Recent => {}
            Self::Name => items.sort_by_cached_key(|it| name(it).to_lowercase()),
            Self::Uses => items.sort_by_cached_key(|it| Reverse(usage(it).uses)),
        }
    }
}

impl UseCount {
    /// Of something that goes by all these ids.
    pub(super) fn of<'a>(
        tallies: &Tallies,
        section_type: SectionType,
        ids: impl IntoIterator<Item = &'a String>,
    ) -> Self {
        let each = ids.into_iter().map(|id| tallies.get(&Use::of(section_type, id)));
        let Tally { uses, last } = each.fold(Tally::default(), Tally::plus);
        Self { uses, last }
    }
}

impl Summary {
    /// Whether it has all that an agent chooses by.
    pub fn is_complete(&self) -> bool {
        !self.description.is_empty() && !self.tags.is_empty()
    }

    /// The folder that it was given, or else that of its source.
    pub fn place(&self) -> &str {
        let of_source = self.source.as_deref().and_then(|source| source.rsplit_once('/'));
        of_source.filter(|_| self.folder.is_empty()).map_or(&self.folder, |(folder, _)| folder)
    }

    /// Neither a skill nor an agent.
    pub fn is_document(&self) -> bool {
        matches!(self.section_type, SectionType::Text | SectionType::Code)
    }
}

pub(super) fn page<T>(items: Vec<T>, offset: u32, limit: Option<u32>) -> impl Iterator<Item = T> {
    let limit = limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
    items.into_iter().skip(offset as usize).take(limit as usize)
}

/// By name.
fn facets<N: Into<String> + std::hash::Hash + Eq>(names: impl Iterator<Item = N>) -> Vec<Facet> {
    let mut counts = HashMap::new();
    names.for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let facet = |(name, count): (N, u32)| Facet { name: name.into(), count };
    let mut facets: Vec<_> = counts.into_iter().map(facet).collect();
    facets.sort_by_cached_key(|facet| (facet.name.to_lowercase(), facet.name.clone()));
    facets
}

/// A damaged document has none, and is still listed.
fn opening(context: &Context, document: &Summary) -> Option<String> {
    let ids = document.description.is_empty().then(|| vec![document.id.clone()])?;
    let recall = Recall { ids, depth: 0, max_tokens: Some(OPENING_TOKENS) };
    Some(recall.run(context).ok()?.results.into_iter().next()?.content)
}

/// Reads a document, with how it is used and what links to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InspectDocument {
    /// A docid or a source.
    pub id: String,
}

/// A document with all that a page shows of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectedDocument {
    /// The document itself.
    pub document: Document,
    /// How much it was used.
    pub usage: UseCount,
    /// One section of each document that links to it.
    pub linked_from: Vec<Section>,
}

impl Operation for InspectDocument {
    const METHOD: &str = "document.inspect";
    const EFFECT: Effect = Effect::Reads;
    type Output = InspectedDocument;

    fn run(&self, context: &Context) -> Result<InspectedDocument> {
        let document = ReadDocument { id: self.id.clone(), ..Default::default() }.run(context)?;
        let Summary { id, section_type, .. } = &document.summary;
        let recalled = Recall { ids: vec![id.clone()], depth: 1, max_tokens: None }.run(context)?;
        let links = recalled.results.into_iter().take(1).flat_map(|it| it.back_references);
        let mut linked_from: Vec<_> = links.map(|it| it.section).collect();
        linked_from.dedup_by(|later, first| later.docid == first.docid);
        let usage = UseCount::of(&Tallies::read(context)?, *section_type, [id]);
        Ok(InspectedDocument { document, usage, linked_from })
    }
}

/// Shows what `index` and `recall` give an agent for a document.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreviewRecall {
    /// The document's id, which stays the same across its revisions.
    pub docid: String,
}

/// What an agent would get from a recall.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Received {
    /// Its item in the index.
    pub entry: Option<Summary>,
    /// The answer itself.
    pub recollection: Recollection,
}

impl Operation for PreviewRecall {
    const METHOD: &str = "recall.preview";
    const EFFECT: Effect = Effect::Reads;
    type Output = Received;

    fn run(&self, context: &Context) -> Result<Received> {
        let recall = Recall { ids: vec![self.docid.clone()], ..Recall::default() };
        let recollection = recall.run(context)?;
        let entry = context.workers.listing(false)?.iter().find(|it| it.id == self.docid).cloned();
        Ok(Received { entry, recollection })
    }
}
