//! Takes a BM25F score apart. Ranking keeps only the sum.

use super::lists::Lists;
use super::matching::Matcher;
use super::rerank::Ranked;
use super::unpack;
use crate::analysis::Query;
use crate::api::search::{Cause, Part};
use crate::error::Result;
use crate::index::{Index, bm25};

/// Adds a part for each term that scored, and puts the largest parts first.
pub fn add_terms(index: &Index, query: &Query, lists: &Lists, page: &mut [Ranked]) -> Result<()> {
    for (number, segment) in index.segments.iter().enumerate() {
        let matcher = Matcher { segment, query, lists: lists.in_segment(number) };
        let mut last = None;
        for (place, term) in query.terms.iter().enumerate().filter(|(_, term)| term.weight > 0.0) {
            // The terms of a phrase come in a run.
            if term.within != last.as_ref().map(|(node, _)| *node) {
                last =
                    term.within.map(|it| matcher.matches(it).map(|set| (it, set))).transpose()?;
            }
            for Ranked { handle, parts, .. } in page.iter_mut() {
                let (segment, section) = unpack(*handle);
                if segment == number
                    && last.as_ref().is_none_or(|(_, within)| within.contains(section))
                    && let Some(saturation) = lists.saturation(place, *handle)
                {
                    let weight = term.floor + term.weight * saturation;
                    parts.get_or_insert_default().push(Part {
                        cause: term.synonym_of.as_ref().map_or(Cause::Term, |_| Cause::Synonym),
                        terms: vec![format!("{}{}", term.text, if term.prefix { "*" } else { "" })],
                        score: lists.idf(place) * (bm25::K1 + 1.0) * weight,
                    });
                }
            }
        }
    }
    for parts in page.iter_mut().filter_map(|ranked| ranked.parts.as_mut()) {
        parts.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    Ok(())
}
