//! Joins segments into one, without their dropped documents. It streams, so its memory does not
//! grow with the text.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Segment;
use super::blob::{self, Piece, ReadAhead};
use super::codec::{self, ListWriter, Posting};
use super::dictionary::{List, next_term};
use super::layout::{Header, SegmentWriter};
use crate::error::Result;

const DROPPED: u32 = u32::MAX;

/// Live documents keep their order, which lets the caller find them again.
pub fn merge(segments: &[Segment]) -> Result<Header> {
    let mut writer = SegmentWriter::new();
    let mut sources = Vec::with_capacity(segments.len());
    for segment in segments {
        let renumbered = copy_documents(segment, &mut writer)?;
        sources.push(Source::new(segment, renumbered)?);
    }

    let mut queue = BinaryHeap::new();
    for (number, source) in sources.iter_mut().enumerate() {
        let mut text = Vec::new();
        if source.peek(&mut text)? {
            queue.push(Reverse((text, number)));
        }
    }
    let (mut current, mut list) = (Vec::new(), ListWriter::default());
    while let Some(Reverse((mut text, number))) = queue.pop() {
        current.clone_from(&text);
        sources[number].move_list(&mut list)?;
        if sources[number].peek(&mut text)? {
            queue.push(Reverse((text, number)));
        }
        let complete = queue.peek().is_none_or(|Reverse((next, _))| *next != current);
        if complete && !list.postings.is_empty() {
            writer.add_term(&current, &list)?;
            list.clear();
        }
    }
    writer.finish()
}

/// Answers with each section's new number.
fn copy_documents(segment: &Segment, writer: &mut SegmentWriter) -> Result<Vec<u32>> {
    let (rows, lengths) = (segment.section_rows()?, segment.lengths()?);
    let mut renumbered = vec![DROPPED; rows.len()];
    let mut stored = read_ahead(segment);
    for (_, row) in segment.live_documents()? {
        let first = writer.add_document(*row, stored.read(row.piece())?)?;
        for (new, old) in (first..).zip(row.section_range().map(|old| old as usize)) {
            writer.add_section(stored.read(rows[old].piece())?, lengths[old])?;
            renumbered[old] = new;
        }
    }
    Ok(renumbered)
}

fn read_ahead(segment: &Segment) -> ReadAhead<'_> {
    ReadAhead::new(&segment.header().blob, segment.header().bytes)
}

/// One segment's terms, in order.
struct Source<'a> {
    blob: &'a str,
    renumbered: Vec<u32>,
    blocks: std::vec::IntoIter<Piece>,
    block: Vec<u8>,
    at: usize,
    lists: ReadAhead<'a>,
    postings: Vec<u8>,
}

impl<'a> Source<'a> {
    fn new(segment: &'a Segment, renumbered: Vec<u32>) -> Result<Self> {
        Ok(Self {
            blob: &segment.header().blob,
            renumbered,
            blocks: segment.dictionary()?.block_pieces().collect::<Vec<_>>().into_iter(),
            block: Vec::new(),
            at: 0,
            lists: read_ahead(segment),
            postings: Vec::new(),
        })
    }

    /// Puts the next term into `text`, if there is one.
    fn peek(&mut self, text: &mut Vec<u8>) -> Result<bool> {
        if self.at == self.block.len() {
            let Some(piece) = self.blocks.next() else { return Ok(false) };
            (self.block, self.at) = (blob::read(self.blob, piece)?, 0);
        }
        let Some((term, _)) = next_term(&self.block[self.at..]) else { return Ok(false) };
        text.clear();
        text.extend_from_slice(term.text);
        Ok(true)
    }

    /// Appends the next term's live postings to `list`, and moves past the term.
    fn move_list(&mut self, list: &mut ListWriter) -> Result<()> {
        let Some((term, rest)) = next_term(&self.block[self.at..]) else { return Ok(()) };
        self.at = self.block.len() - rest.len();
        let (postings, mut positions) = match term.list {
            List::Inline { postings, positions } => (postings, positions),
            List::Apart { postings, positions } => {
                self.postings.clear();
                self.postings.extend_from_slice(self.lists.read(postings)?);
                (self.postings.as_slice(), self.lists.read(positions)?)
            }
        };
        // Positions are copied in runs, up to each dropped section.
        let mut run = 0;
        for posting in codec::postings(postings) {
            match self.renumbered[posting.section as usize] {
                DROPPED => {
                    list.positions.extend_from_slice(&positions[..run]);
                    (positions, run) = (&positions[run + 2 * posting.count()..], 0);
                }
                section => {
                    list.push(Posting { section, ..posting });
                    run += 2 * posting.count();
                }
            }
        }
        list.positions.extend_from_slice(&positions[..run]);
        Ok(())
    }
}
