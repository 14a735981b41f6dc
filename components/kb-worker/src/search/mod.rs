//! Search. [`rank`] orders sections by BM25F without reading them, and [`answer`] builds on it.
//! [`blend`] adds their meaning.

mod answer;
mod blend;
mod clause;
mod explain;
mod feedback;
mod filter;
mod lists;
mod matching;
mod present;
mod rank;
mod reading;
mod rerank;
mod set;
mod snippet;
mod spelling;
mod stop_words;
mod synonyms;
mod top;

pub use answer::Options;
pub use blend::blend;
pub use lists::load_lists;
pub use rank::rank_among;
pub use reading::interpret;

use crate::Worker;
use crate::analysis::{self, Query};
use crate::api::search::{Answer, Guest, Ranking, Request};
use crate::error::Result;
use crate::index::{self, Index, SectionRef};
use crate::limits::{self, at_most};
use crate::types::Error;

impl Guest for Worker {
    fn rank(request: Request) -> Result<Ranking> {
        let query = parse(&request, true)?;
        index::with(|index| rank::rank(index, &query, &request))
    }

    fn search(request: Request, literal: bool, explain: bool) -> Result<Answer> {
        let query = parse(&request, literal)?;
        index::with(|index| answer::answer(index, query, request, Options { literal, explain }))
    }
}

fn parse(Request { query, limit, .. }: &Request, literal: bool) -> Result<Query> {
    at_most(limits::PAGE, "the page", *limit as usize, "results")?;
    at_most(limits::QUERY_BYTES, "the query", query.len(), "bytes")?;
    let mut query = analysis::parse(query);
    if literal {
        synonyms::remove(&mut query);
    }
    Ok(query)
}

fn handle(candidate: top::Candidate) -> u64 {
    pack(candidate.segment, candidate.section)
}

fn pack(segment: u32, section: u32) -> u64 {
    u64::from(segment) << 32 | u64::from(section)
}

/// The numbers of the segment and of the section.
fn unpack(handle: u64) -> (usize, u32) {
    ((handle >> 32) as usize, handle as u32)
}

pub fn section_of(index: &Index, handle: u64) -> Result<SectionRef<'_>> {
    let (segment, section) = unpack(handle);
    let segment = index.segments.get(segment);
    SectionRef::new(segment.ok_or_else(|| Error::invalid("the handle is stale"))?, section)
}
