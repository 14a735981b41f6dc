//! Adds up the scores of terms. The loops have no branch on a score, which a processor cannot predict.

use std::ops::Range;

use super::set::{SEARCH_COST, Set};
use crate::index::postings::{Postings, WINDOW};

/// A term that scores.
#[derive(Clone, Copy)]
pub struct Clause<'a> {
    pub postings: &'a Postings,
    pub weight: u32,
    pub floor: u32,
}

impl Clause<'_> {
    #[inline]
    pub fn score(&self, impact: u16) -> u32 {
        self.floor + ((u64::from(self.weight) * u64::from(impact)) >> 16) as u32
    }

    /// Adds its score to each section's sum, and keeps those that then have what is `needed`. The
    /// sections must be in ascending order.
    #[inline(always)]
    pub fn add_to<'a>(&self, sums: &'a mut [(u32, u32)], needed: u32) -> &'a mut [(u32, u32)] {
        let (Some(first), Some(last)) = (sums.first(), sums.last()) else { return sums };
        let Postings { sections, dense, .. } = self.postings;
        if let Some(dense) = dense {
            return self.add_found(sums, needed, |section| dense.find(section));
        }
        let (mut place, _) = self.postings.search(first.0);
        // Walking along the list beats a search for each, unless that passes over too many.
        if self.postings.search(last.0).0 - place > SEARCH_COST as usize * sums.len() {
            return self.add_found(sums, needed, |section| self.postings.search(section));
        }
        self.add_found(sums, needed, |section| {
            while sections.get(place).is_some_and(|&it| it < section) {
                place += 1;
            }
            (place, sections.get(place) == Some(&section))
        })
    }

    /// The same, where `find` gives a section's place in the list and whether it is there.
    #[inline(always)]
    pub fn add_found<'a>(
        &self,
        sums: &'a mut [(u32, u32)],
        needed: u32,
        mut find: impl FnMut(u32) -> (usize, bool),
    ) -> &'a mut [(u32, u32)] {
        let (clause, impacts, mut kept) = (*self, &self.postings.impacts[..], 0);
        for at in 0..sums.len() {
            let (section, sum) = sums[at];
            let (place, found) = find(section);
            let sum = sum + clause.score(impacts[place]) * u32::from(found);
            sums[kept] = (section, sum);
            kept += usize::from(sum >= needed);
        }
        &mut sums[..kept]
    }

    /// Those of its highest impacts that match, in descending order and with their sections.
    pub fn best_among(&self, matches: &Set) -> impl Iterator<Item = (u16, u32)> {
        let all_match = matches!(matches, Set::Term(it) if std::ptr::eq(*it, self.postings));
        self.postings.best.iter().copied().filter(move |it| all_match || matches.contains(it.1))
    }

    pub fn highest(&self) -> u32 {
        self.postings.best.first().map_or(0, |&(impact, _)| self.score(impact))
    }
}

/// Room for one window. Between uses, every sum is 0.
pub struct Scratch {
    sums: [u32; WINDOW],
    /// Sections with their sums, and a spare place that lets one be written without a branch.
    pub candidates: [(u32, u32); WINDOW + 1],
}

impl Scratch {
    pub const EMPTY: Self = Self { sums: [0; _], candidates: [(0, 0); _] };

    /// Makes candidates of the sections whose sums reach what is `needed`, and counts them.
    #[inline(never)]
    pub fn propose(&mut self, parts: &[(&Clause, Range<usize>)], needed: u32) -> usize {
        let (Self { sums, candidates }, mut count) = (self, 0);
        for &(&clause, ref places) in parts {
            clause.postings.each(places.clone(), |section, impact| {
                sums[section as usize % WINDOW] += clause.score(impact);
            });
        }
        // Taking a sum also clears it, so each section is proposed once.
        for (clause, places) in parts {
            clause.postings.each(places.clone(), |section, _| {
                let sum = std::mem::take(&mut sums[section as usize % WINDOW]);
                candidates[count] = (section, sum);
                count += usize::from(sum >= needed);
            });
        }
        count
    }

    /// The same for one term, which needs no sums.
    #[inline(never)]
    pub fn propose_alone(&mut self, clause: Clause, places: Range<usize>, needed: u32) -> usize {
        let mut count = 0;
        clause.postings.each(places, |section, impact| {
            self.candidates[count] = (section, clause.score(impact));
            count += usize::from(clause.score(impact) >= needed);
        });
        count
    }
}
