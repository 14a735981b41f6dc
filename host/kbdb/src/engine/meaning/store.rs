//! A database's vectors for one model: a file in the cache that grows at its end.
//!
//! Each window is one record of a fixed size, so damage costs only the passages that it touches. It
//! holds the passage's key, the window's number, the number of windows, the vector, and a checksum.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use kbdb_runtime::wit::meaning::Embedding;
use xxhash_rust::xxh3::xxh3_64;

use crate::environment::private_folder;
use crate::error::Doing;
use crate::{Result, files};

const HEAD_BYTES: usize = 10;
const CHECKSUM_BYTES: usize = 4;

pub struct Store {
    path: PathBuf,
    dimensions: usize,
    end: Mark,
}

/// A place in a store.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mark {
    /// Changes when records are taken out. No two stores have the same.
    pub edition: u64,
    pub records: u64,
}

impl Store {
    pub fn open(path: PathBuf, dimensions: usize) -> Self {
        static EDITIONS: AtomicU64 = AtomicU64::new(1);
        let bytes = path.metadata().map_or(0, |it| it.len());
        let end = Mark {
            edition: EDITIONS.fetch_add(1, Ordering::Relaxed),
            records: bytes / (HEAD_BYTES + dimensions + CHECKSUM_BYTES) as u64,
        };
        Self { path, dimensions, end }
    }

    pub fn end(&self) -> Mark {
        self.end
    }

    /// The whole passages after so many records. What cannot be read is embedded again.
    pub fn read_from(&self, records: u64) -> Vec<Embedding> {
        let bytes = self.bytes_from(records).unwrap_or_default();
        let (mut passages, mut open) = (Vec::new(), None);
        for (key, [number, count], vector) in bytes.chunks_exact(self.size()).filter_map(parse) {
            let continues = |it: &Embedding| {
                it.key == key && it.vectors.len() == usize::from(number) * self.dimensions
            };
            let first = || (number == 0).then(|| Embedding { key, vectors: Vec::new() });
            let Some(mut passage) = open.take().filter(continues).or_else(first) else { continue };
            passage.vectors.extend(vector.iter().map(|it| it.cast_signed()));
            match count.checked_sub(number) {
                Some(1) => passages.push(passage),
                _ => open = Some(passage),
            }
        }
        passages
    }

    /// Each passage is a key with the vectors of its windows.
    pub fn append(&mut self, passages: impl Iterator<Item = (u64, Vec<Vec<f32>>)>) -> Result<()> {
        let mut bytes = Vec::new();
        for (key, windows) in passages {
            for (number, vector) in (0..u8::MAX).zip(&windows) {
                let start = bytes.len();
                bytes.extend(key.to_le_bytes());
                bytes.extend([number, windows.len().min(u8::MAX.into()) as u8]);
                bytes.extend(quantised(vector));
                bytes.extend(checksum(&bytes[start..]));
            }
        }
        private_folder(self.path.parent().unwrap_or(&self.path))?;
        self.write(&bytes).doing("write", &self.path)?;
        self.end.records += (bytes.len() / self.size()) as u64;
        Ok(())
    }

    /// Leaves no trace of any other passage.
    pub fn retain(&mut self, keys: &HashSet<u64>) -> Result<()> {
        let bytes = self.bytes_from(0).unwrap_or_default();
        let is_kept = |record: &&[u8]| parse(record).is_some_and(|(key, ..)| keys.contains(&key));
        let kept = Vec::from_iter(bytes.chunks_exact(self.size()).filter(is_kept)).concat();
        let replaced = match kept.is_empty() || files::write_durably(&self.path, &kept).is_err() {
            // On a full disk, all must go for some to go.
            true if self.path.exists() => fs::remove_file(&self.path).doing("remove", &self.path),
            _ => Ok(()),
        };
        self.reopen();
        replaced
    }

    fn reopen(&mut self) {
        *self = Self::open(self.path.clone(), self.dimensions);
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(&self.path)?;
        // A write was cut short, or somebody changed the file.
        if file.metadata()?.len() != self.end.records * self.size() as u64 {
            self.reopen();
            file.set_len(self.end.records * self.size() as u64)?;
        }
        file.write_all(bytes)
    }

    fn bytes_from(&self, records: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (File::open(&self.path)?, Vec::new());
        file.seek(SeekFrom::Start(records * self.size() as u64))?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    }

    fn size(&self) -> usize {
        HEAD_BYTES + self.dimensions + CHECKSUM_BYTES
    }
}

/// The key, the window's number and the number of windows, and the vector.
fn parse(record: &[u8]) -> Option<(u64, [u8; 2], &[u8])> {
    let (record, expected) = record.split_last_chunk()?;
    let (key, rest) = record.split_first_chunk()?;
    let (place, vector) = rest.split_first_chunk()?;
    (checksum(record) == *expected).then_some((u64::from_le_bytes(*key), *place, vector))
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

/// A byte for each dimension. Only the direction matters, so the largest gets the whole range.
fn quantised(vector: &[f32]) -> impl Iterator<Item = u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, it| largest.max(it.abs()));
    vector.iter().map(move |it| ((it / largest * 127.0).round() as i8).cast_unsigned())
}
