//! Blends lexical scores with the similarity that the host computed.

use std::cmp::Reverse;

use super::set::Set;
use super::top::{Candidate, Clause};
use crate::analysis::{Node, Query};
use crate::api::search::Similarity;
use crate::error::Result;
use crate::index::bits::Bits;
use crate::index::segment::Segment;
use crate::index::{SectionRef, keys};

pub struct Blend<'a> {
    similarity: &'a Similarity,
    /// A query of plain words also admits near sections that hold none of them. One with a phrase,
    /// `AND` or an exclusion does not.
    admits_others: bool,
    near: Vec<(Candidate, f32)>,
}

impl<'a> Blend<'a> {
    pub fn new(similarity: &'a Similarity, query: &Query) -> Self {
        let admits_others = super::synonyms::typed_nodes(query)
            .all(|node| matches!(node, Node::Term(_) | Node::Any(_)));
        Self { similarity, admits_others, near: Vec::new() }
    }

    /// Takes in a segment's near sections, and answers with how many of them do not match.
    pub fn collect(
        &mut self,
        (number, segment): (u32, &Segment),
        clauses: &[Clause],
        matches: &Set,
        allowed: Option<&Bits>,
    ) -> Result<u32> {
        let mut others = 0;
        for (kbid, similarity) in &self.similarity.nearest {
            for section in segment.with_key(&keys::kbid(kbid))? {
                let matched = matches.contains(section);
                if matched
                    || (self.admits_others && allowed.is_none_or(|bits| bits.contains(section)))
                {
                    let score =
                        Reverse(clauses.iter().map(|clause| clause.score_of(section)).sum());
                    let order = SectionRef::new(segment, section)?.document.row.order;
                    self.near
                        .push((Candidate { score, order, section, segment: number }, *similarity));
                    others += u32::from(!matched);
                }
            }
        }
        Ok(others)
    }

    /// Orders the lexically best and the near sections together, with scores between 0 and 1.
    pub fn order(self, lexical: Vec<Candidate>) -> Vec<(Candidate, f32)> {
        let best = lexical.first().map_or(1, |candidate| candidate.score.0) as f32;
        let mut all = self.near;
        all.extend(lexical.into_iter().map(|candidate| (candidate, 0.0)));
        // The sort is stable, so a section that is both keeps its similarity.
        all.sort_by_key(|(candidate, _)| *candidate);
        all.dedup_by_key(|(candidate, _)| *candidate);
        let share = self.similarity.share;
        for (candidate, score) in &mut all {
            *score = share * *score + (1.0 - share) * candidate.score.0 as f32 / best;
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all
    }
}
