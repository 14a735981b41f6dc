//! Decides which segments to merge, and swaps in the result.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Index;
use super::segment::{self, Header, Segment};
use crate::cache;
use crate::error::Result;

/// A segment stays as it is while it is this many times larger than all smaller ones together. That
/// keeps segments few, and rewrites a section only a few times in its life.
const GROWTH: u64 = 4;

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// As they were when the merge was planned.
    inputs: Vec<Segment>,
    merged: Header,
}

impl Outcome {
    pub fn of(plan: &[u8]) -> Result<Self> {
        let inputs: Vec<Segment> = postcard::from_bytes(plan)?;
        Ok(Self { merged: segment::merge(&inputs)?, inputs })
    }
}

impl Index {
    pub fn plan_merge(&self, thorough: bool) -> Option<Vec<u8>> {
        let mut segments: Vec<_> = self.segments.iter().collect();
        let live = |segment: &Segment| u64::from(segment.live().sections);
        segments.sort_by_key(|segment| Reverse(live(segment)));
        let mut smaller: u64 = segments.iter().map(|segment| live(segment)).sum();
        let first = segments.iter().position(|segment| {
            smaller -= live(segment);
            let dropped = u64::from(segment.size()) - live(segment);
            let wasteful = if thorough { dropped > 0 } else { dropped * GROWTH > live(segment) };
            wasteful || live(segment) <= smaller * GROWTH
        })?;
        postcard::to_vec(&segments[first..]).ok()
    }

    pub fn finish_merge(&mut self, Outcome { inputs, merged }: Outcome) -> Result<()> {
        let same = |a: &Segment, b: &Segment| a.header().blob == b.header().blob;
        let mut current = Vec::new();
        for input in &inputs {
            match self.segments.iter().find(|segment| same(segment, input)) {
                Some(segment) => current.push(segment),
                // It lost its last document meanwhile. The next plan will do better.
                None => return cache::remove(&[merged.blob]),
            }
        }
        // Documents that were dropped during the merge have to be dropped from its result too.
        let mut merged = Segment::new(merged);
        let mut next = 0;
        for (then, now) in inputs.iter().zip(current) {
            for old in (0..now.document_rows()?.len() as u32).filter(|&old| then.is_live(old)) {
                if !now.is_live(old) {
                    merged.drop_document(next)?;
                }
                next += 1;
            }
        }
        self.segments.retain(|segment| !inputs.iter().any(|input| same(segment, input)));
        self.segments.insert(0, merged);
        self.save()?;
        cache::remove(&inputs.iter().map(|input| input.header().blob.clone()).collect::<Vec<_>>())
    }
}
