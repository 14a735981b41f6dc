//! Orders the top of a ranking again, by what is too costly to weigh for every match. Scores only
//! grow, so the window stays above the rest.

use super::lists::Lists;
use super::{feedback, synonyms, unpack};
use crate::analysis::{Node, Query};
use crate::api::search::{Cause, Part, Scored};
use crate::error::Result;
use crate::index::{Index, bm25};

/// How many sections are ranked again, whichever page is asked for.
pub const WINDOW: usize = 30;
/// What a pair of neighbours is worth beside a term.
const PAIR_WEIGHT: f32 = 0.3;
/// A query with fewer words names a thing. One with more describes a topic, and gains by feedback.
const FEEDBACK_WORDS: usize = 6;

pub struct Ranked {
    pub handle: u64,
    pub score: f32,
    /// Kept only if the score is to be explained.
    pub parts: Option<Vec<Part>>,
}

impl Ranked {
    pub fn new(&Scored { handle, score }: &Scored, explain: bool) -> Self {
        Self { handle, score, parts: explain.then(Vec::new) }
    }

    pub fn add<'a>(&mut self, score: f32, cause: Cause, terms: impl Iterator<Item = &'a String>) {
        self.score += score;
        if let Some(parts) = self.parts.as_mut().filter(|_| score > 0.0) {
            parts.push(Part { cause, terms: terms.cloned().collect(), score });
        }
    }
}

pub struct Reranker<'a> {
    pub index: &'a Index,
    pub query: &'a Query,
    pub lists: &'a Lists,
}

impl Reranker<'_> {
    /// The largest share of the query that one of these sections holds, with rare terms counting
    /// more. A query with `AND` or a phrase has said itself what is enough.
    pub fn coverage(&self, window: &[Ranked]) -> f32 {
        let is_strict = |node: &Node| matches!(node, Node::All(_) | Node::Phrase(_));
        if synonyms::typed_nodes(self.query).any(is_strict)
            || self.query.terms.iter().any(|it| it.prefix)
        {
            return 1.0;
        }
        let others = |term| Vec::from_iter(synonyms::of(self.query, term));
        let terms = self.telling_terms().map(|it| ((it, others(it)), self.lists.idf(it)));
        let terms = Vec::from_iter(terms);
        let held = |ranked: &Ranked| -> f32 {
            let has = |term: usize| self.lists.find(term, ranked.handle).is_some();
            let has_all = |synonym: &&[u32]| synonym.iter().all(|&it| has(it as usize));
            let held =
                terms.iter().filter(|((it, others), _)| has(*it) || others.iter().any(has_all));
            held.map(|(_, idf)| idf).sum()
        };
        window.iter().map(held).fold(0.0, f32::max) / terms.iter().map(|(_, idf)| idf).sum::<f32>()
    }

    /// The window must not be empty. `coverage` is its own, if it is to get feedback.
    pub fn rerank(&self, window: &mut [Ranked], coverage: Option<f32>) -> Result<()> {
        // A floor puts a whole identifier above its parts, and nothing may undo that.
        if self.query.terms.iter().any(|term| term.floor > 0.0) {
            return Ok(());
        }
        let sort = |window: &mut [Ranked]| window.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.reward_neighbours(window)?;
        sort(window);
        // The more of the query the results lack, the more their own words count.
        if let Some(coverage) = coverage
            && coverage < 1.0
            && self.telling_terms().count() >= FEEDBACK_WORDS
        {
            feedback::reward(self.index, window, (2.0 * (1.0 - coverage)).min(1.0))?;
            sort(window);
        }
        Ok(())
    }

    /// Neither excluded nor stop words.
    fn telling_terms(&self) -> impl Iterator<Item = usize> {
        (0..self.query.terms.len()).filter(|&term| self.query.terms[term].weight >= 1.0)
    }

    /// Two terms that follow each other in the query score as one more term where they do so in a
    /// section. Every match of a phrase has that already.
    fn reward_neighbours(&self, window: &mut [Ranked]) -> Result<()> {
        let Self { index, query, lists } = *self;
        let loose = synonyms::typed_nodes(query).filter_map(|node| match *node {
            Node::Term(term) => Some(term as usize),
            _ => None,
        });
        let loose: Vec<_> =
            loose.filter(|&it| query.terms[it].weight > 0.0 && !query.terms[it].prefix).collect();
        let mut pairs: Vec<_> = loose.array_windows().filter(|[a, b]| a != b).collect();
        pairs.sort_unstable();
        pairs.dedup();

        let average = bm25::Averages::of(index.totals()).body;
        for pair in pairs {
            let weight =
                PAIR_WEIGHT * (bm25::K1 + 1.0) * lists.idf(pair[0]).midpoint(lists.idf(pair[1]));
            let texts = pair.map(|term| &query.terms[term].text);
            for ranked in window.iter_mut() {
                let Some(first) = lists.find(pair[0], ranked.handle) else { continue };
                let Some(second) = lists.find(pair[1], ranked.handle) else { continue };
                let (segment, section) = unpack(ranked.handle);
                let segment = &index.segments[segment];
                let firsts = segment.positions(texts[0], first.0)?.of(first.1);
                let seconds = segment.positions(texts[1], second.0)?.of(second.1);
                let is_followed = |at: &&u16| seconds.binary_search(&at.wrapping_add(1)).is_ok();
                let count = firsts.iter().filter(is_followed).count() as f32;
                let length = segment.lengths()?[section as usize].body.into();
                let score = weight * bm25::saturation(count, length, average);
                ranked.add(score, Cause::Neighbours, texts.into_iter());
            }
        }
        Ok(())
    }
}
