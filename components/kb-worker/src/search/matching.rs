//! Decides which sections of a segment match a query. It never scores.

use std::rc::Rc;

use super::set::Set;
use crate::analysis::{Node, Query};
use crate::error::Result;
use crate::index::postings::{Positions, Postings};
use crate::index::segment::Segment;

pub struct Matcher<'a> {
    pub segment: &'a Segment,
    pub query: &'a Query,
    /// The list of each of the query's terms.
    pub lists: &'a [Option<Rc<Postings>>],
}

impl<'a> Matcher<'a> {
    /// The sections that match a node, dropped ones included.
    pub fn matches(&self, node: u32) -> Result<Set<'a>> {
        let size = self.segment.size();
        let each = |nodes: &[u32]| {
            nodes.iter().map(|&node| self.matches(node)).collect::<Result<Vec<_>>>()
        };
        Ok(match &self.query.nodes[node as usize] {
            Node::Term(term) => self.term(*term),
            Node::Phrase(terms) => self.phrase(terms)?,
            Node::Any(nodes) => Set::any(&each(nodes)?, size),
            Node::All(nodes) => Set::all(each(nodes)?, size),
            Node::Without((kept, dropped)) => {
                self.matches(*kept)?.without(&self.matches(*dropped)?, size)
            }
        })
    }

    fn term(&self, term: u32) -> Set<'a> {
        self.lists[term as usize].as_deref().map_or(Set::EMPTY, Set::Term)
    }

    fn phrase(&self, terms: &[u32]) -> Result<Set<'a>> {
        let candidates =
            Set::all(terms.iter().map(|&term| self.term(term)).collect(), self.segment.size());
        if candidates.count() == 0 {
            return Ok(Set::EMPTY);
        }
        let mut words = Vec::with_capacity(terms.len());
        for (offset, &term) in (0..).zip(terms) {
            let Some(postings) = self.lists[term as usize].as_deref() else {
                return Ok(Set::EMPTY);
            };
            let positions =
                self.segment.positions(&self.query.terms[term as usize].text, postings)?;
            words.push(Word { offset, postings, positions, masks: positions.masks(), place: 0 });
        }
        words.sort_by_key(|word| word.postings.sections.len());
        Ok(candidates.filter(|section| holds_phrase(&mut words, section)))
    }
}

struct Word<'a> {
    /// From the start of the phrase.
    offset: u32,
    postings: &'a Postings,
    positions: &'a Positions,
    masks: &'a [u64],
    /// The place in `postings` of the section being tested.
    place: usize,
}

/// Sections must come in ascending order, and hold all the words. The rarest word comes first.
#[inline]
fn holds_phrase(words: &mut [Word], section: u32) -> bool {
    let mut starts = u64::MAX;
    for word in words.iter_mut() {
        match &word.postings.dense {
            Some(dense) => word.place = dense.find(section).0,
            None => {
                while word.postings.sections[word.place] < section {
                    word.place += 1;
                }
            }
        }
        starts &= word.masks[word.place].rotate_right(word.offset);
    }
    let Some((rarest, others)) = words.split_first().filter(|_| starts != 0) else { return false };
    rarest.positions.of(rarest.place).iter().any(|&position| {
        let start = u32::from(position).wrapping_sub(rarest.offset);
        starts >> (start % 64) & 1 == 1
            && others.iter().all(|word| {
                let wanted = start.wrapping_add(word.offset);
                word.positions.of(word.place).iter().any(|&found| u32::from(found) == wanted)
            })
    })
}
