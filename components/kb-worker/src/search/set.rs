//! Sets of sections in one segment: a sorted list while they are small, and else a bitmap.

use std::borrow::Cow;

use crate::index::bits::Bits;
use crate::index::postings::Postings;

/// Of finding a section in a list, beside setting one bit.
pub const SEARCH_COST: u32 = 8;

#[derive(Clone)]
pub enum Set<'a> {
    /// Exactly the sections of a term.
    Term(&'a Postings),
    Listed(Vec<u32>),
    Bits(Bits),
}

impl Set<'_> {
    pub const EMPTY: Self = Self::Listed(Vec::new());

    pub fn bits(&self) -> Option<&Bits> {
        match self {
            Self::Term(postings) => postings.dense.as_ref().map(|dense| &dense.bits),
            Self::Listed(_) => None,
            Self::Bits(bits) => Some(bits),
        }
    }

    pub fn members(&self) -> Cow<'_, [u32]> {
        match self {
            Self::Term(postings) => Cow::Borrowed(&postings.sections),
            Self::Listed(sections) => Cow::Borrowed(sections),
            Self::Bits(bits) => Cow::Owned(bits.members()),
        }
    }

    fn to_bits(&self, size: u32) -> Bits {
        Bits::of(size, self.members().iter().copied())
    }

    pub fn count(&self) -> u32 {
        match self {
            Self::Bits(bits) => bits.count(),
            _ => self.members().len() as u32,
        }
    }

    #[inline]
    pub fn contains(&self, section: u32) -> bool {
        match self {
            Self::Term(postings) => postings.find(section).is_some(),
            Self::Listed(sections) => sections.binary_search(&section).is_ok(),
            Self::Bits(bits) => bits.contains(section),
        }
    }

    /// `size` is the number of sections in the segment.
    pub fn any(sets: &[Self], size: u32) -> Self {
        let few = |set: &Self| if set.bits().is_some() { size } else { set.count() };
        // Sorting a handful costs less than clearing and counting a bitmap.
        if sets.iter().map(few).fold(0, u32::saturating_add) <= size / 1024 {
            let mut sections = Vec::new();
            sets.iter().for_each(|set| sections.extend_from_slice(&set.members()));
            sections.sort_unstable();
            sections.dedup();
            return Self::Listed(sections);
        }
        let mut bitmaps = sets.iter().filter_map(Self::bits);
        let mut union = bitmaps.next().cloned().unwrap_or_else(|| Bits::of(size, []));
        bitmaps.for_each(|bits| union.combine(bits, |a, b| a | b));
        for set in sets.iter().filter(|set| set.bits().is_none()) {
            union.extend(set.members().iter().copied());
        }
        Self::Bits(union)
    }

    pub fn all(mut sets: Vec<Self>, size: u32) -> Self {
        // From the shortest list, so that every step has the least to test.
        sets.sort_by_key(|set| if set.bits().is_some() { u32::MAX } else { set.count() });
        let common = sets.into_iter().reduce(|common, set| match set.bits() {
            Some(bits) => common.narrow(bits, true),
            // Many searches in a list cost more than making a bitmap of it.
            None if common.count() * SEARCH_COST > set.count() + size / 512 => {
                common.narrow(&set.to_bits(size), true)
            }
            None => common.filter(|section| set.contains(section)),
        });
        common.unwrap_or(Self::EMPTY)
    }

    pub fn without(self, other: &Self, size: u32) -> Self {
        match other.bits() {
            Some(bits) => self.narrow(bits, false),
            None => self.narrow(&other.to_bits(size), false),
        }
    }

    /// Keeps the members that are in `other`, or those that are not.
    pub fn narrow(self, other: &Bits, inside: bool) -> Self {
        let mut bits = match self {
            Self::Bits(bits) => bits,
            _ => match self.bits() {
                Some(bits) => bits.clone(),
                None => return self.filter(|section| other.contains(section) == inside),
            },
        };
        let flip = if inside { 0 } else { u64::MAX };
        bits.combine(other, |a, b| a & (b ^ flip));
        Self::Bits(bits)
    }

    /// It has no branch on `keep`, whose answers a processor cannot predict.
    #[inline]
    pub fn filter(self, mut keep: impl FnMut(u32) -> bool) -> Self {
        let mut sections = match self {
            Self::Listed(sections) => sections,
            _ => self.members().into_owned(),
        };
        let mut kept = 0;
        for i in 0..sections.len() {
            let section = sections[i];
            sections[kept] = section;
            kept += usize::from(keep(section));
        }
        sections.truncate(kept);
        Self::Listed(sections)
    }
}
