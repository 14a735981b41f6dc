//! A segment's blob is a run of pieces. Each ends in a checksum, so that any one can be read alone
//! and trusted, although the cache is never synced.

use std::hash::{BuildHasher, RandomState};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::{self, Range};
use crate::error::Result;
use crate::types::Error;

const CHECKSUM_BYTES: usize = 4;
const BUFFER_BYTES: usize = 1 << 20;
/// Reading through this many costs less than a second read.
const GAP_BYTES: u64 = 2_048;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Piece {
    pub offset: u64,
    /// With the checksum.
    pub length: u32,
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

fn verified(framed: &[u8]) -> Result<&[u8]> {
    match framed.split_last_chunk() {
        Some((bytes, expected)) if checksum(bytes) == *expected => Ok(bytes),
        _ => Err(Error::cache_damaged("a checksum does not match")),
    }
}

pub fn read(blob: &str, piece: Piece) -> Result<Vec<u8>> {
    let mut bytes = cache::read(blob, &[Range { offset: piece.offset, length: piece.length }])?;
    bytes.truncate(verified(&bytes)?.len());
    Ok(bytes)
}

/// Reads pieces in one call, and each that closely follows the one before in the same range.
pub struct Pieces {
    bytes: Vec<u8>,
    places: Vec<std::ops::Range<usize>>,
}

impl Pieces {
    pub fn read(blob: &str, pieces: impl Iterator<Item = Piece>) -> Result<Self> {
        let (mut ranges, mut places, mut end) = (Vec::<Range>::new(), Vec::new(), 0);
        for Piece { offset, length } in pieces {
            let gap = |last: &Range| offset.checked_sub(last.offset + u64::from(last.length));
            match ranges.last().and_then(gap).filter(|&gap| gap <= GAP_BYTES).zip(ranges.last_mut())
            {
                Some((gap, last)) => {
                    last.length += gap as u32 + length;
                    end += gap as usize;
                }
                None => ranges.push(Range { offset, length }),
            }
            places.push(end..end + length as usize);
            end += length as usize;
        }
        Ok(Self { bytes: cache::read(blob, &ranges)?, places })
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn decode<T: DeserializeOwned>(&self, place: usize) -> Result<T> {
        let framed = self.bytes.get(self.places[place].clone()).unwrap_or_default();
        Ok(postcard::from_bytes(verified(framed)?)?)
    }
}

/// Reads pieces in ascending order with few calls.
pub struct ReadAhead<'a> {
    blob: &'a str,
    size: u64,
    start: u64,
    buffer: Vec<u8>,
}

impl<'a> ReadAhead<'a> {
    pub fn new(blob: &'a str, size: u64) -> Self {
        Self { blob, size, start: 0, buffer: Vec::new() }
    }

    pub fn read(&mut self, Piece { offset, length }: Piece) -> Result<&[u8]> {
        let buffered = self.start..=self.start + self.buffer.len() as u64;
        if !buffered.contains(&offset) || !buffered.contains(&(offset + u64::from(length))) {
            let ahead = self.size.saturating_sub(offset).min(BUFFER_BYTES as u64 / 4) as u32;
            self.buffer = cache::read(self.blob, &[Range { offset, length: length.max(ahead) }])?;
            self.start = offset;
        }
        let at = (offset - self.start) as usize;
        verified(self.buffer.get(at..at + length as usize).unwrap_or_default())
    }
}

pub struct BlobWriter {
    name: String,
    written: u64,
    buffer: Vec<u8>,
}

impl BlobWriter {
    /// The name is random, because several instances write at once.
    pub fn new() -> Self {
        let name = format!("segment-{:016x}", RandomState::new().hash_one(()));
        Self { name, written: 0, buffer: Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<Piece> {
        let offset = self.written + self.buffer.len() as u64;
        self.buffer.extend_from_slice(bytes);
        self.buffer.extend_from_slice(&checksum(bytes));
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush()?;
        }
        Ok(Piece { offset, length: (bytes.len() + CHECKSUM_BYTES) as u32 })
    }

    /// The blob's name and size.
    pub fn finish(mut self) -> Result<(String, u64)> {
        self.flush()?;
        Ok((self.name, self.written))
    }

    fn flush(&mut self) -> Result<()> {
        cache::append(&self.name, &self.buffer)?;
        self.written += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}
