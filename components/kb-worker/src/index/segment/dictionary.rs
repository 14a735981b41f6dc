//! A segment's terms, sorted, in blocks. Only the first term of each block is kept in memory.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize, Serializer};

use super::blob::{self, BlobWriter, Piece};
use super::codec::ListWriter;
use super::get_or_load;
use crate::error::Result;

const BLOCK_BYTES: usize = 2_048;
/// A shorter list lies in the block itself, which saves a read for most terms.
const INLINE_BYTES: usize = 40;

#[derive(Serialize, Deserialize)]
pub struct Term<'a> {
    #[serde(serialize_with = "at_once")]
    pub text: &'a [u8],
    #[serde(borrow)]
    pub list: List<'a>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum List<'a> {
    Inline {
        #[serde(serialize_with = "at_once")]
        postings: &'a [u8],
        #[serde(serialize_with = "at_once")]
        positions: &'a [u8],
    },
    Apart {
        postings: Piece,
        positions: Piece,
    },
}

/// Serde would write a slice byte by byte.
fn at_once<S: Serializer>(bytes: &&[u8], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// Each block's first term and place.
type Blocks = Vec<(Vec<u8>, Piece)>;

pub struct Dictionary {
    blocks: Blocks,
    loaded: Vec<OnceCell<Vec<u8>>>,
}

impl Dictionary {
    pub fn open(blob: &str, piece: Piece) -> Result<Self> {
        let blocks: Blocks = postcard::from_bytes(&blob::read(blob, piece)?)?;
        Ok(Self { loaded: vec![OnceCell::new(); blocks.len()], blocks })
    }

    pub fn block_pieces(&self) -> impl Iterator<Item = Piece> {
        self.blocks.iter().map(|(_, piece)| *piece)
    }

    pub fn find(&self, blob: &str, text: &[u8]) -> Result<Option<List<'_>>> {
        let Some(block) = self.block_of(text) else { return Ok(None) };
        let mut terms = terms(self.block(blob, block)?);
        Ok(terms
            .find(|term| term.text >= text)
            .filter(|term| term.text == text)
            .map(|term| term.list))
    }

    pub fn starting_with(&self, blob: &str, prefix: &[u8]) -> Result<Vec<Term<'_>>> {
        let mut found = Vec::new();
        for block in self.block_of(prefix).unwrap_or(0)..self.blocks.len() {
            for term in terms(self.block(blob, block)?) {
                if term.text.starts_with(prefix) {
                    found.push(term);
                } else if term.text > prefix {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    fn block_of(&self, text: &[u8]) -> Option<usize> {
        self.blocks.partition_point(|(first, _)| first.as_slice() <= text).checked_sub(1)
    }

    fn block(&self, blob: &str, block: usize) -> Result<&[u8]> {
        Ok(get_or_load(&self.loaded[block], || blob::read(blob, self.blocks[block].1))?)
    }
}

/// The first term of a block's remaining bytes, and the bytes after it.
pub fn next_term(bytes: &[u8]) -> Option<(Term<'_>, &[u8])> {
    postcard::take_from_bytes(bytes).ok()
}

fn terms(mut block: &[u8]) -> impl Iterator<Item = Term<'_>> {
    std::iter::from_fn(move || {
        let term;
        (term, block) = next_term(block)?;
        Some(term)
    })
}

#[derive(Default)]
pub struct DictionaryWriter {
    blocks: Blocks,
    first: Vec<u8>,
    block: Vec<u8>,
}

impl DictionaryWriter {
    /// Terms must come in ascending order.
    pub fn add(&mut self, blob: &mut BlobWriter, text: &[u8], list: &ListWriter) -> Result<()> {
        let ListWriter { postings, positions, .. } = list;
        let list = match postings.len() + positions.len() <= INLINE_BYTES {
            true => List::Inline { postings, positions },
            false => {
                List::Apart { postings: blob.write(postings)?, positions: blob.write(positions)? }
            }
        };
        if self.block.is_empty() {
            self.first = text.to_vec();
        }
        postcard::to_extend(&Term { text, list }, &mut self.block)?;
        if self.block.len() >= BLOCK_BYTES {
            self.end_block(blob)?;
        }
        Ok(())
    }

    pub fn finish(mut self, blob: &mut BlobWriter) -> Result<Piece> {
        if !self.block.is_empty() {
            self.end_block(blob)?;
        }
        blob.write(&postcard::to_vec(&self.blocks)?)
    }

    fn end_block(&mut self, blob: &mut BlobWriter) -> Result<()> {
        self.blocks.push((std::mem::take(&mut self.first), blob.write(&self.block)?));
        self.block.clear();
        Ok(())
    }
}
