//! Finds the best of the matching sections, while scoring as few as it can.
//!
//! Scores are integers, so they add up the same in any order. That makes pruning exact, and the
//! ranking independent of how sections are spread over segments.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::clause::{Clause, Scratch};
use super::set::Set;
use crate::error::Result;
use crate::index::bits::Bits;
use crate::index::postings::{Dense, Postings, WINDOW};
use crate::index::segment::Segment;

/// The threshold rises between two such lots.
const LISTED_AT_ONCE: usize = 128;

/// The better candidate is the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub score: Reverse<u32>,
    pub order: u64,
    pub section: u32,
    pub segment: u32,
}

/// The best candidates so far, over all segments.
pub struct Top {
    wanted: usize,
    best: Vec<Candidate>,
    /// The highest scores so far. Ties are broken once a segment is done, since that reads tables.
    scores: BinaryHeap<Reverse<u32>>,
    /// A section that scores less cannot be among the best.
    threshold: u32,
    /// The sections of the present segment that reached the threshold, with their scores.
    offered: Vec<(u32, u32)>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> =
        const { RefCell::new(Scratch::EMPTY) };
}

impl Top {
    pub fn new(wanted: usize) -> Self {
        let room = wanted.min(1024);
        let (scores, offered) = (BinaryHeap::with_capacity(room), Vec::with_capacity(8 * room));
        Self { wanted, best: Vec::with_capacity(4 * room), scores, threshold: 0, offered }
    }

    pub fn into_sorted(self) -> Vec<Candidate> {
        self.best
    }

    /// Takes in the best of a segment's `matches`, of which there are `count`.
    pub fn collect(
        &mut self,
        (number, segment): (u32, &Segment),
        clauses: &mut [Clause],
        matches: &Set,
        count: u32,
    ) -> Result<()> {
        if self.wanted == 0 || count == 0 {
            return Ok(());
        }
        clauses.sort_unstable_by_key(|clause| Reverse(clause.highest()));
        if count as usize > self.wanted {
            self.seed_threshold(clauses, matches);
        }
        match (&*clauses, matches.bits()) {
            ([only], _) if self.best_suffice(only) => self.score_best(only, matches),
            (_, bits) => SCRATCH.with_borrow_mut(|scratch| {
                // Windows pass over every posting of the first term, whether it matches or not.
                let first = clauses.first().map_or(0, |it| it.postings.sections.len());
                match bits.filter(|_| count > (segment.size() / 256).max(first as u32 / 4)) {
                    Some(bits) => self.score_windows(clauses, bits, scratch),
                    None => self.score_each(clauses, &matches.members(), scratch),
                }
            }),
        }

        let (sections, documents) = (segment.section_rows()?, segment.document_rows()?);
        for (section, score) in self.offered.drain(..).filter(|it| it.1 >= self.threshold) {
            let order = documents[sections[section as usize].document as usize].order;
            self.best.push(Candidate { score: Reverse(score), order, section, segment: number });
        }
        if self.best.len() > self.wanted.saturating_mul(4) {
            self.best.select_nth_unstable(self.wanted);
            self.best.truncate(self.wanted);
        }
        self.best.sort_unstable();
        self.best.truncate(self.wanted);
        Ok(())
    }

    #[inline]
    fn offer(&mut self, section: u32, score: u32) {
        if score >= self.threshold {
            self.take(section, score);
        }
    }

    fn take(&mut self, section: u32, score: u32) {
        self.offered.push((section, score));
        if self.scores.len() < self.wanted {
            self.scores.push(Reverse(score));
        } else if let Some(mut lowest) = self.scores.peek_mut().filter(|lowest| score > lowest.0) {
            *lowest = Reverse(score);
        }
        if let Some(lowest) = self.scores.peek().filter(|_| self.scores.len() == self.wanted) {
            self.threshold = lowest.0.max(self.threshold);
        }
    }

    /// If one term alone gives enough matches a certain score, nothing lower is wanted.
    fn seed_threshold(&mut self, clauses: &[Clause], matches: &Set) {
        for clause in clauses {
            if clause.highest() <= self.threshold {
                break;
            }
            if let Some((impact, _)) = clause.best_among(matches).nth(self.wanted - 1) {
                self.threshold = clause.score(impact).max(self.threshold);
            }
        }
    }

    /// Whether no posting outside a list's best can reach the threshold.
    fn best_suffice(&self, clause: &Clause) -> bool {
        let Postings { best, sections, .. } = clause.postings;
        best.len() == sections.len()
            || best.last().is_some_and(|&(impact, _)| clause.score(impact) < self.threshold)
    }

    fn score_best(&mut self, clause: &Clause, matches: &Set) {
        for (impact, section) in clause.best_among(matches) {
            if clause.score(impact) < self.threshold {
                break;
            }
            self.take(section, clause.score(impact));
        }
    }

    /// For few matches. It adds a term at a time, and drops those that the rest cannot lift enough.
    fn score_each(&mut self, clauses: &[Clause], sections: &[u32], scratch: &mut Scratch) {
        for sections in sections.chunks(LISTED_AT_ONCE) {
            let mut candidates = &mut scratch.candidates[..sections.len()];
            candidates.iter_mut().zip(sections).for_each(|(it, &section)| *it = (section, 0));
            let mut rest: u32 = clauses.iter().map(Clause::highest).sum();
            for clause in clauses {
                rest -= clause.highest();
                candidates = clause.add_to(candidates, self.threshold.saturating_sub(rest));
            }
            candidates.iter().for_each(|&(section, score)| self.offer(section, score));
        }
    }

    /// MAXSCORE, a window at a time. Terms that together cannot reach the threshold propose no
    /// candidates, and are only probed for the candidates of the others.
    fn score_windows(&mut self, clauses: &[Clause], matches: &Bits, scratch: &mut Scratch) {
        let mut essential = Vec::with_capacity(clauses.len());
        let mut optional: Vec<(&Clause, &Dense, u32)> = Vec::with_capacity(clauses.len());
        for window in 0..(matches.words().len() * 64).div_ceil(WINDOW) {
            let threshold = self.threshold;
            let (mut reachable, mut rest) = (0, 0);
            essential.clear();
            optional.clear();
            for clause in clauses.iter().rev() {
                let (places, impact) = clause.postings.window(window);
                if places.is_empty() {
                    continue;
                }
                let highest = clause.score(impact);
                reachable += highest;
                match &clause.postings.dense {
                    // A sparse list costs less to add up than to probe.
                    Some(dense) if rest + highest < threshold => {
                        rest += highest;
                        optional.push((clause, dense, highest));
                    }
                    _ => essential.push((clause, places)),
                }
            }
            if reachable < threshold {
                continue;
            }

            let needed = threshold.saturating_sub(rest).max(1);
            let count = match &essential[..] {
                [(only, places)] => scratch.propose_alone(**only, places.clone(), needed),
                several => scratch.propose(several, needed),
            };
            let mut candidates = &mut scratch.candidates[..count];
            for (clause, dense, highest) in optional.iter().rev() {
                rest -= highest;
                let needed = threshold.saturating_sub(rest);
                candidates = clause.add_found(candidates, needed, |section| dense.find(section));
            }
            for &mut (section, score) in candidates {
                if matches.contains(section) {
                    self.offer(section, score);
                }
            }
        }
    }
}
