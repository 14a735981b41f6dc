//! Measures how close sections are to a query. Every candidate is compared, so no answer is
//! approximate.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dot::dot;
use super::vectors::{Slot, Vectors};
use crate::api::meaning::{Coverage, Sense};
use crate::error::Result;
use crate::index::segment::Segment;
use crate::index::{Index, SectionRef};
use crate::types::Error;

/// The length of the query, whose components are integers.
const UNIT: f32 = i16::MAX as f32;

pub struct Probe<'a> {
    index: &'a Index,
    vectors: &'a Vectors,
    query: Vec<i16>,
    unrelated: f32,
}

/// Which of a section's windows speak for it.
#[derive(Clone, Copy)]
pub enum Span {
    /// The closest.
    Best,
    /// The first two alike. For a skill those are its card, and the start of its body.
    Opening,
}

#[derive(Clone, Copy)]
pub struct Near<'a> {
    /// The place of its segment in the index.
    pub segment: u32,
    pub section: SectionRef<'a>,
    pub closeness: f32,
}

impl<'a> Probe<'a> {
    pub fn new(index: &'a Index, vectors: &'a Vectors, sense: &Sense) -> Result<Self> {
        if sense.vector.len() != vectors.dimensions {
            return Err(Error::invalid("the query was embedded by another model"));
        }
        Ok(Self { index, vectors, query: direction(&sense.vector), unrelated: sense.unrelated })
    }

    /// A probe for what some sections have in common: the weighted mean of their closest windows.
    pub fn like(&self, sections: &[(SectionRef, f32)]) -> Self {
        let mut sum = vec![0.0; self.query.len()];
        for &(section, weight) in sections {
            let closest = self.windows(self.slot(section)).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, values, scale)) = closest {
                let scaled = values.iter().map(|&value| f32::from(value) * scale * weight);
                sum.iter_mut().zip(scaled).for_each(|(sum, value)| *sum += value);
            }
        }
        Self { query: direction(&sum), ..*self }
    }

    /// From 0 for unrelated texts to 1 for the same, whatever the model. Nothing until the section
    /// is embedded.
    pub fn closeness(&self, section: SectionRef, span: Span) -> Option<f32> {
        self.measure(self.slot(section), span)
    }

    /// The closest `count` of the sections that `among` gives for each segment and its place, if
    /// they are as close as `least`. The closest comes first.
    pub fn nearest(
        &self,
        span: Span,
        (count, mut least): (usize, f32),
        among: impl Fn(usize, &Segment) -> Result<Vec<u32>>,
    ) -> Result<(Vec<Near<'a>>, Coverage)> {
        let mut coverage = Coverage { sections: 0, embedded: 0 };
        // The bits of positive floats order as the floats do.
        let mut best = BinaryHeap::new();
        for (place, segment) in self.index.segments.iter().enumerate() {
            let slot = self.vectors.in_segment(segment);
            for section in among(place, segment)? {
                coverage.sections += 1;
                let Some(closeness) = self.measure(slot(section), span) else { continue };
                coverage.embedded += 1;
                if closeness >= least {
                    let order = SectionRef::new(segment, section)?.document.row.order;
                    best.push((Reverse(closeness.to_bits()), order, section, place));
                    if best.len() > count {
                        least = best.pop().map_or(least, |worst| f32::from_bits(worst.0.0));
                    }
                }
            }
        }
        let near = best.into_sorted_vec().into_iter().map(|(Reverse(bits), _, section, place)| {
            let section = SectionRef::new(&self.index.segments[place], section)?;
            Ok(Near { segment: place as u32, section, closeness: f32::from_bits(bits) })
        });
        Ok((near.collect::<Result<_>>()?, coverage))
    }

    #[inline]
    fn measure(&self, slot: &Slot, span: Span) -> Option<f32> {
        let mut cosines = self.windows(slot).map(|(cosine, ..)| cosine);
        let first = cosines.next()?;
        let cosine = match span {
            Span::Best => cosines.fold(first, f32::max),
            Span::Opening => cosines.next().map_or(first, |second| first.midpoint(second)),
        };
        Some(((cosine - self.unrelated) / (1.0 - self.unrelated)).clamp(0.0, 1.0))
    }

    /// Each window's cosine with the query, its values and their scale.
    #[inline]
    fn windows<'s>(&'s self, slot: &'s Slot) -> impl Iterator<Item = (f32, &'s [i8], f32)> {
        let windows = slot.values.chunks_exact(self.query.len()).zip(&slot.scales);
        windows.map(|(it, &scale)| (dot(&self.query, it) as f32 * scale / UNIT, it, scale))
    }

    fn slot(&self, section: SectionRef) -> &'a Slot {
        self.vectors.in_segment(section.document.segment)(section.number)
    }
}

/// Scaled to the length [`UNIT`].
fn direction(vector: &[f32]) -> Vec<i16> {
    let length = vector.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter().map(|value| (value / length * UNIT).round() as i16).collect()
}
