//! The lists of a query's terms in all segments.

use std::rc::Rc;

use super::{synonyms, unpack};
use crate::analysis::Query;
use crate::error::Result;
use crate::index::postings::Postings;
use crate::index::{Index, bm25};

type List = Option<Rc<Postings>>;

pub struct Lists {
    /// Each term's list in the first segment, then in the second, and so on.
    all: Vec<List>,
    /// The number of live sections that hold each term.
    pub frequencies: Vec<u32>,
    sections: u32,
}

impl Lists {
    pub fn of(index: &Index, query: &Query) -> Result<Self> {
        let terms = query.terms.iter().map(|term| (term.text.as_str(), term.prefix));
        let mut lists = Self::load(index, terms)?;
        synonyms::level(query, &mut lists);
        Ok(lists)
    }

    /// Each term comes with whether it is a prefix.
    pub fn load<'a>(
        index: &Index,
        terms: impl ExactSizeIterator<Item = (&'a str, bool)> + Clone,
    ) -> Result<Self> {
        let averages = index.prepare_to_score();
        let mut all = Vec::with_capacity(index.segments.len() * terms.len());
        let mut frequencies = vec![0; terms.len()];
        for segment in &index.segments {
            let (live, live_total) = (segment.live_sections()?, segment.live().sections);
            for ((term, prefix), frequency) in terms.clone().zip(&mut frequencies) {
                let list = match prefix {
                    true => Some(Rc::new(segment.postings_from(term, averages)?)),
                    false => segment.postings(term, averages)?,
                };
                *frequency += list.as_ref().map_or(0, |list| list.live_count(live, live_total));
                all.push(list);
            }
        }
        Ok(Self { all, frequencies, sections: index.totals().sections })
    }

    pub fn in_segment(&self, segment: usize) -> &[List] {
        &self.all[segment * self.frequencies.len()..][..self.frequencies.len()]
    }

    /// A term that no section holds counts as the rarest do.
    pub fn idf(&self, term: usize) -> f32 {
        bm25::idf(self.sections.max(1), self.frequencies[term].max(1)) as f32
    }

    /// A term's list, and a section's place in it.
    pub fn find(&self, term: usize, handle: u64) -> Option<(&Postings, usize)> {
        let (segment, section) = unpack(handle);
        let list = self.in_segment(segment)[term].as_deref()?;
        Some((list, list.find(section)?))
    }

    /// A term's saturated frequency in a section that holds it, between 0 and 1.
    pub fn saturation(&self, term: usize, handle: u64) -> Option<f32> {
        self.find(term, handle).map(|(list, place)| f32::from(list.impacts[place]) / 65_536.0)
    }
}

/// The lists of whole terms, laid out as in [`Lists`], and how many live sections hold each term.
pub fn load_lists<'a>(
    index: &Index,
    terms: impl ExactSizeIterator<Item = &'a String> + Clone,
) -> Result<(Vec<List>, Vec<u32>)> {
    let lists = Lists::load(index, terms.map(|term| (term.as_str(), false)))?;
    Ok((lists.all, lists.frequencies))
}
