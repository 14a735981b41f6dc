//! Ranks a parsed query over all segments.

use super::clause::Clause;
use super::lists::Lists;
use super::matching::Matcher;
use super::set::Set;
use super::top::{Candidate, Top};
use super::{filter, handle};
use crate::analysis::Query;
use crate::api::search::{Ranking, Request, Scored};
use crate::error::Result;
use crate::index::bits::Bits;
use crate::index::postings::Postings;
use crate::index::segment::Segment;
use crate::index::{Index, bm25};

pub fn rank(index: &Index, query: &Query, request: &Request) -> Result<Ranking> {
    rank_among(index, query, request, passing(request))
}

/// The sections that pass a request's filter, or nothing if all do.
pub fn passing(request: &Request) -> impl Fn(&Segment) -> Result<Option<Bits>> {
    |segment| match &request.filter {
        Some(filter) => filter::allowed(segment, filter),
        None => Ok(None),
    }
}

/// `allowed` takes the place of the request's filter.
pub fn rank_among(
    index: &Index,
    query: &Query,
    request: &Request,
    allowed: impl Fn(&Segment) -> Result<Option<Bits>>,
) -> Result<Ranking> {
    rank_loaded(index, query, &Lists::of(index, query)?, request, allowed)
}

pub fn rank_loaded(
    index: &Index,
    query: &Query,
    lists: &Lists,
    request: &Request,
    allowed: impl Fn(&Segment) -> Result<Option<Bits>>,
) -> Result<Ranking> {
    let Some(root) = (query.nodes.len() as u32).checked_sub(1) else {
        return Ok(Ranking { total: 0, page: Vec::new() });
    };
    let weights = Weights::new(query, index.totals().sections, &lists.frequencies);
    let mut top = Top::new(request.offset.saturating_add(request.limit) as usize);
    let mut total = 0;

    for (number, segment) in (0..).zip(&index.segments) {
        let lists = lists.in_segment(number as usize);
        let matcher = Matcher { segment, query, lists };
        let allowed = allowed(segment)?;
        let mut matches = matcher.matches(root)?;
        for mask in segment.live_sections()?.into_iter().chain(&allowed) {
            matches = matches.narrow(mask, true);
        }
        let count = matches.count();
        total += count;

        let narrowed = narrowed_lists(&matcher)?;
        let mut clauses = Vec::with_capacity(lists.len());
        for (term, (list, &(weight, floor))) in lists.iter().zip(&weights.of_terms).enumerate() {
            let narrowed = narrowed.iter().find(|(narrowed, _)| *narrowed == term);
            let postings = narrowed.map(|(_, postings)| postings).or(list.as_deref());
            clauses.extend(postings.filter(|_| weight > 0).map(|postings| Clause {
                postings,
                weight,
                floor,
            }));
        }
        top.collect((number, segment), &mut clauses, &matches, count)?;
    }

    let score = |it: Candidate| (f64::from(it.score.0) * weights.unit) as f32;
    let page = top.into_sorted().into_iter().skip(request.offset as usize);
    let page = page.map(|it| Scored { handle: handle(it), score: score(it) }).collect();
    Ok(Ranking { total, page })
}

/// For the terms that score only within a node: their lists, cut down to that node's matches.
fn narrowed_lists(matcher: &Matcher) -> Result<Vec<(usize, Postings)>> {
    let mut narrowed = Vec::new();
    let mut last: Option<(u32, Set)> = None;
    for (index, (term, list)) in matcher.query.terms.iter().zip(matcher.lists).enumerate() {
        let (Some(node), Some(list), true) = (term.within, list, term.weight > 0.0) else {
            continue;
        };
        let matches = match last.take().filter(|(last, _)| *last == node) {
            Some((_, matches)) => matches,
            None => matcher.matches(node)?,
        };
        let found = |&section: &u32| Some((section, list.impacts[list.find(section)?]));
        let (sections, impacts) = matches.members().iter().filter_map(found).unzip();
        narrowed.push((index, Postings::new(sections, impacts, matcher.segment.size())));
        last = Some((node, matches));
    }
    Ok(narrowed)
}

/// The weights of a query's terms as integers, scaled so that no score overflows.
struct Weights {
    /// The weight and the floor of each term.
    of_terms: Vec<(u32, u32)>,
    /// What one step of an integer score is worth.
    unit: f64,
}

impl Weights {
    fn new(query: &Query, sections: u32, frequencies: &[u32]) -> Self {
        let exact = query.terms.iter().zip(frequencies).map(|(term, &frequency)| {
            let idf = if frequency == 0 { 0.0 } else { bm25::idf(sections, frequency) };
            (idf * f64::from(term.weight), idf * f64::from(term.floor))
        });
        let exact: Vec<_> = exact.collect();
        let step =
            exact.iter().map(|(weight, floor)| weight + floor).sum::<f64>() / f64::from(1u32 << 31);
        // The extra step makes every term that scores count for something.
        let scaled = |&(weight, floor): &(f64, f64)| {
            ((weight / step).ceil() as u32, (floor / step) as u32 + 1)
        };
        Self {
            of_terms: exact.iter().map(scaled).collect(),
            unit: step * f64::from(bm25::K1 + 1.0),
        }
    }
}
