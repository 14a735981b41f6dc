//! A term's list in memory, laid out for search: nothing in it is compressed, each posting has its
//! exact impact, and each window of sections knows its highest.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::bits::Bits;
use super::bm25::Averages;
use super::segment::{Lengths, codec};

/// Sections are scored in windows of this many.
pub const WINDOW: usize = 2_048;
/// A term in at least one of this many sections also gets a bitmap.
const DENSE_ONE_IN: usize = 64;
/// Enough for the default page, with some to spare for ties and dropped sections.
const BEST: usize = 32;

pub struct Postings {
    pub sections: Vec<u32>,
    /// One for each section, and a spare one that lets a probe read without a branch.
    pub impacts: Vec<u16>,
    pub dense: Option<Dense>,
    /// For each window, and once more for the end: its first posting and its highest impact.
    windows: Vec<(u32, u16)>,
    /// The highest impacts with their sections, in descending order.
    pub best: Vec<(u16, u32)>,
    pub positions: OnceCell<Positions>,
    /// The segment's number of live sections when they were last counted, and the count.
    counted: Cell<Option<(u32, u32)>>,
}

pub struct Dense {
    pub bits: Bits,
    /// The number of postings before each word.
    ranks: Vec<u32>,
}

impl Dense {
    /// The place of the first posting from `section` on, and whether that is `section` itself.
    #[inline]
    pub fn find(&self, section: u32) -> (usize, bool) {
        let (index, bit) = (section as usize / 64, section % 64);
        let word = self.bits.words()[index];
        let before = (word & !(u64::MAX << bit)).count_ones();
        ((self.ranks[index] + before) as usize, word >> bit & 1 == 1)
    }
}

impl Postings {
    pub fn decode(bytes: &[u8], lengths: &[Lengths], averages: Averages) -> Self {
        let capacity = bytes.len() / 2 + 1;
        let (mut sections, mut impacts) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        for posting in codec::postings(bytes) {
            sections.push(posting.section);
            impacts.push(averages.impact(posting, lengths[posting.section as usize]));
        }
        Self::new(sections, impacts, lengths.len() as u32)
    }

    /// `size` is the number of sections in the segment.
    pub fn new(sections: Vec<u32>, mut impacts: Vec<u16>, size: u32) -> Self {
        let dense = (sections.len() * DENSE_ONE_IN >= size as usize).then(|| {
            let bits = Bits::of(size, sections.iter().copied());
            let ranks = bits
                .words()
                .iter()
                .scan(0, |rank, word| Some(std::mem::replace(rank, *rank + word.count_ones())));
            Dense { ranks: ranks.collect(), bits }
        });
        let mut start = 0;
        let windows = (1..=(size as usize).div_ceil(WINDOW) + 1).map(|next| {
            let inside = sections[start..].partition_point(|&s| (s as usize) < next * WINDOW);
            let highest = impacts[start..start + inside].iter().fold(0, |a, &b| b.max(a));
            start += inside;
            ((start - inside) as u32, highest)
        });
        let windows = windows.collect();
        let mut best: Vec<(u16, u32)> = Vec::with_capacity(sections.len().min(BEST) + 1);
        let mut lowest = 0;
        for (&impact, &section) in impacts.iter().zip(&sections) {
            if impact > lowest {
                best.insert(best.partition_point(|&(other, _)| other >= impact), (impact, section));
                best.truncate(BEST);
                lowest = best.get(BEST - 1).map_or(0, |&(impact, _)| impact);
            }
        }
        impacts.push(0);
        Self {
            sections,
            impacts,
            dense,
            windows,
            best,
            positions: OnceCell::new(),
            counted: Cell::new(None),
        }
    }

    /// The postings of a window, and their highest impact.
    #[inline]
    pub fn window(&self, window: usize) -> (Range<usize>, u16) {
        let (start, highest) = self.windows[window];
        (start as usize..self.windows[window + 1].0 as usize, highest)
    }

    /// Visits postings four in a round, since each round also checks the call's deadline.
    #[inline(always)]
    pub fn each(&self, places: Range<usize>, mut visit: impl FnMut(u32, u16)) {
        let (rounds, sections) = self.sections[places.clone()].as_chunks::<4>();
        let (others, impacts) = self.impacts[places].as_chunks::<4>();
        for (sections, impacts) in rounds.iter().zip(others) {
            (0..4).for_each(|at| visit(sections[at], impacts[at]));
        }
        sections.iter().zip(impacts).for_each(|(&section, &impact)| visit(section, impact));
    }

    /// The place of a section in the list.
    #[inline]
    pub fn find(&self, section: u32) -> Option<usize> {
        let dense = self.dense.as_ref();
        let (place, found) = dense.map_or_else(|| self.search(section), |it| it.find(section));
        found.then_some(place)
    }

    /// As [`Dense::find`], for any list.
    #[inline]
    pub fn search(&self, section: u32) -> (usize, bool) {
        let (places, _) = self.window(section as usize / WINDOW);
        let found = self.sections[places.clone()].binary_search(&section);
        (places.start + found.unwrap_or_else(|place| place), found.is_ok())
    }

    /// How many of its sections are live. `live_total` tells when to count again.
    pub fn live_count(&self, live: Option<&Bits>, live_total: u32) -> u32 {
        let Some(live) = live else { return self.sections.len() as u32 };
        let known = self.counted.get().filter(|&(total, _)| total == live_total);
        let count = known.map(|(_, count)| count).unwrap_or_else(|| self.count_among(live));
        self.counted.set(Some((live_total, count)));
        count
    }

    /// How many of its sections are in a set.
    pub fn count_among(&self, set: &Bits) -> u32 {
        match &self.dense {
            Some(Dense { bits, .. }) => {
                bits.words().iter().zip(set.words()).map(|(a, b)| (a & b).count_ones()).sum()
            }
            None => self.sections.iter().filter(|&&section| set.contains(section)).count() as u32,
        }
    }

    pub fn bytes(&self) -> usize {
        let dense = self.dense.as_ref().map_or(0, |dense| 12 * dense.ranks.len());
        6 * self.sections.capacity() + 8 * (self.windows.len() + self.best.len()) + dense
    }
}

/// Where a term stands in each of its sections.
pub struct Positions {
    starts: Vec<u32>,
    values: Vec<u16>,
    masks: OnceCell<Vec<u64>>,
}

impl Positions {
    /// `count` is the number of postings.
    pub fn decode(postings: &[u8], count: usize, positions: &[u8]) -> Self {
        let (mut starts, mut start) = (Vec::with_capacity(count + 1), 0);
        starts.push(0);
        starts.extend(codec::postings(postings).map(|posting| {
            start += posting.count() as u32;
            start
        }));
        Self { starts, values: bytemuck::pod_collect_to_vec(positions), masks: OnceCell::new() }
    }

    /// For each posting, a bit for each of its positions modulo 64. Most sections that lack a
    /// phrase are ruled out by these alone.
    pub fn masks(&self) -> &[u64] {
        let mask = |place| self.of(place).iter().fold(0, |mask, at| mask | 1 << (at % 64));
        self.masks.get_or_init(|| (0..self.starts.len() - 1).map(mask).collect())
    }

    /// The positions of the posting at a place in the list, in ascending order.
    #[inline]
    pub fn of(&self, place: usize) -> &[u16] {
        &self.values[self.starts[place] as usize..self.starts[place + 1] as usize]
    }

    /// With the masks, which only a phrase asks for.
    pub fn bytes(&self) -> usize {
        12 * self.starts.len() + 2 * self.values.len()
    }
}
