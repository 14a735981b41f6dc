//! A whole search: reads the query kindly, ranks, re-ranks the top, and presents one page.

use super::lists::Lists;
use super::rerank::{Ranked, Reranker, WINDOW};
use super::{explain, present, rank, spelling, stop_words};
use crate::analysis::{self, Query};
use crate::api::search::{Answer, Request};
use crate::error::Result;
use crate::index::Index;

/// Results are weak if none at the top holds this share of the query.
const LEAST_COVERAGE: f32 = 0.4;

#[derive(Clone, Copy)]
pub struct Options {
    pub literal: bool,
    pub explain: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Feedback {
    OfWords,
    /// A hybrid search takes it from vectors, and ranks worse with both.
    Later,
}

/// A page of the ranking, before any text is read.
pub struct Ordered {
    pub total: u32,
    pub page: Vec<Ranked>,
    pub weak: bool,
}

pub fn answer(index: &Index, query: Query, request: Request, options: Options) -> Result<Answer> {
    let lists = Lists::of(index, &query)?;
    match respelt(index, &query, &lists, &request, options)? {
        Some((_, answer)) => Ok(answer),
        None => as_spelt(index, query, lists, request, options),
    }
}

/// The corrected query with its answer, if there is something to correct.
pub fn respelt(
    index: &Index,
    query: &Query,
    lists: &Lists,
    request: &Request,
    options: Options,
) -> Result<Option<(String, Answer)>> {
    if !options.literal
        && let Some((text, corrections)) = spelling::correct(index, &request.query, query, lists)?
    {
        let query = analysis::parse(&text);
        let lists = Lists::of(index, &query)?;
        let request = Request { query: text.clone(), ..request.clone() };
        let guess = as_spelt(index, query, lists, request, options)?;
        // If that finds nothing good, the words were likely right, and just not stored.
        if guess.total > 0 && !guess.weak {
            return Ok(Some((text, Answer { corrections, ..guess })));
        }
    }
    Ok(None)
}

fn as_spelt(
    index: &Index,
    mut query: Query,
    lists: Lists,
    request: Request,
    options: Options,
) -> Result<Answer> {
    if !options.literal {
        stop_words::demote(&request.query, &mut query);
    }
    let Ordered { total, mut page, weak } =
        order(index, &query, &lists, request, options, Feedback::OfWords)?;
    if options.explain {
        explain::add_terms(index, &query, &lists, &mut page)?;
    }
    let page = present::present(index, &query, &lists, page)?;
    Ok(Answer { total, page, corrections: Vec::new(), weak })
}

pub fn order(
    index: &Index,
    query: &Query,
    lists: &Lists,
    mut request: Request,
    Options { literal, explain }: Options,
    feedback: Feedback,
) -> Result<Ordered> {
    let refines = !literal && query.terms.len() > 1;
    let (mut skipped, limit) = (0, request.limit as usize);
    if refines {
        // Every page is cut from the same order, which starts with the same window.
        skipped = request.offset as usize;
        request.limit = request.offset.saturating_add(request.limit).max(WINDOW as u32);
        request.offset = 0;
    }
    let ranking = rank::rank_loaded(index, query, lists, &request, rank::passing(&request))?;
    let mut ranked: Vec<_> = ranking.page.iter().map(|it| Ranked::new(it, explain)).collect();

    let reranker = Reranker { index, query, lists };
    let mut weak = false;
    if refines && !ranked.is_empty() {
        let window = WINDOW.min(ranked.len());
        let coverage = reranker.coverage(&ranked[..window]);
        reranker
            .rerank(&mut ranked[..window], (feedback == Feedback::OfWords).then_some(coverage))?;
        weak = coverage < LEAST_COVERAGE;
    }
    let page = ranked.into_iter().skip(skipped).take(limit).collect();
    Ok(Ordered { total: ranking.total, page, weak })
}
