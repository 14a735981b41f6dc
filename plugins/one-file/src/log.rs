//! The file: a header, then one frame for each commit. Numbers are little-endian `u64`s.
//!
//! ```text
//! header   MAGIC, where the last frame ends, that frame's checksum
//! frame    length of the table, checksum, the table, the bytes of each record in the table
//! ```
//!
//! A commit appends a frame, syncs it, and only then points the header past it. The header lies in one
//! sector, so a crash leaves the commit whole or absent. A commit that deletes writes a new file
//! instead, so that what was purged is really gone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::lock::Turn;

pub const FILE: &str = "records.kbdb";
const MAGIC: u64 = u64::from_le_bytes(*b"kbdb.one");
/// The state without a frame.
const START: Mark = Mark { end: 24, checksum: 0 };
/// How many records go into one frame of a new file.
const REWRITE_BATCH: usize = 256;

type Records = BTreeMap<String, Vec<u8>>;

/// What a frame's table says of a record.
#[derive(serde::Serialize, serde::Deserialize)]
struct Row {
    name: String,
    length: u64,
    hash: u64,
}

/// The state after a frame. Each checksum is seeded with the last, so it stands for all before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    end: u64,
    checksum: u64,
}

/// What this instance has read of the file.
pub struct Log {
    layer: u16,
    /// The file that `places` point into, even if another instance has replaced it since.
    file: Option<File>,
    marks: Vec<Mark>,
    /// The offset and length of each record.
    places: BTreeMap<String, (u64, u64)>,
    /// By collection and the first two characters of an id: where the last write to it begins.
    shards: BTreeMap<String, u64>,
}

impl Log {
    pub fn new(layer: u16) -> Self {
        let (file, places, shards) = Default::default();
        Self { layer, file, marks: vec![START], places, shards }
    }

    pub fn catch_up(&mut self) -> io::Result<()> {
        match self.open() {
            Ok((_, mark)) if mark == self.mark() => Ok(()),
            // A writer may be at the header right now.
            _ => self.take_turn().map(drop),
        }
    }

    /// Keeps other instances from writing, and reads what they wrote.
    pub fn take_turn(&mut self) -> io::Result<Turn> {
        let turn = Turn::wait_for(self.layer)?;
        let (file, mark) = self.open()?;
        if self.replay(file.as_ref(), mark).is_err() {
            // It does not go on from what was read, so a deletion or git has replaced it.
            *self = Self::new(self.layer);
            self.replay(file.as_ref(), mark).inspect_err(|_| *self = Self::new(self.layer))?;
        }
        self.file = file;
        Ok(turn)
    }

    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let found = self.file.as_ref().zip(self.places.get(name));
        found.map(|(file, &(offset, length))| read_at(file, offset, length)).transpose()
    }

    pub fn names(&self, prefix: &str) -> impl Iterator<Item = &String> {
        let from = self.places.range(prefix.to_owned()..).map(|(name, _)| name);
        from.take_while(move |name| name.starts_with(prefix))
    }

    pub fn token(&self) -> Vec<u8> {
        encode(&[self.mark().end, self.mark().checksum])
    }

    /// The shards below `folder` that were written to. Nothing if the token is not of this file.
    pub fn changed_since(&self, token: &[u8], folder: &str) -> Option<Vec<&str>> {
        let [end, checksum] = decode(token)?;
        self.marks.binary_search(&Mark { end, checksum }).ok()?;
        if end == self.mark().end {
            return Some(Vec::new());
        }
        let changed = self.shards.iter().filter(|(_, written)| **written >= end);
        Some(changed.filter_map(|(shard, _)| shard.strip_prefix(folder)).collect())
    }

    pub fn commit(&self, _: &Turn, mut puts: Records, deletes: BTreeSet<String>) -> io::Result<()> {
        puts.retain(|name, bytes| {
            let is_there = matches!(self.read(name), Ok(Some(present)) if present == *bytes);
            !is_there && !deletes.contains(name)
        });
        let path = self.path(FILE);
        if self.file.is_some() && deletes.iter().all(|name| !self.places.contains_key(name)) {
            let file = File::options().write(true).open(path)?;
            seal(&file, append(&file, self.mark(), &puts)?)?;
        } else {
            let temporary = self.path(".records.tmp");
            let (file, mut mark) = (File::create(&temporary)?, START);
            let stays = |name: &&String| !deletes.contains(*name) && !puts.contains_key(*name);
            for names in Vec::from_iter(self.places.keys().filter(stays)).chunks(REWRITE_BATCH) {
                let record =
                    |&name: &&String| Ok((name.clone(), self.read(name)?.unwrap_or_default()));
                mark = append(&file, mark, &names.iter().map(record).collect::<io::Result<_>>()?)?;
            }
            seal(&file, append(&file, mark, &puts)?)?;
            fs::rename(temporary, path)?;
        }
        // After an append too: whoever renamed the file may have died before this step.
        File::open(self.path(""))?.sync_all()
    }

    fn mark(&self) -> Mark {
        self.marks[self.marks.len() - 1]
    }

    fn path(&self, name: &str) -> String {
        format!("/records/{}/{name}", self.layer)
    }

    /// The file, if there is one, and what its header says.
    fn open(&self) -> io::Result<(Option<File>, Mark)> {
        let file = match File::open(self.path(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((None, START)),
            opened => opened?,
        };
        match decode(&read_at(&file, 0, START.end)?) {
            Some([MAGIC, end, _]) if end > file.metadata()?.len() => {
                Err(damaged("it is cut short"))
            }
            Some([MAGIC, end, checksum]) => Ok((Some(file), Mark { end, checksum })),
            _ => Err(damaged("it is not a file of this storage")),
        }
    }

    /// Reads the tables of the frames up to `last`. The worker verifies the records themselves.
    fn replay(&mut self, file: Option<&File>, last: Mark) -> io::Result<()> {
        while self.mark() != last {
            let Mark { end: start, checksum: seed } = self.mark();
            let broken = || damaged(&format!("the commit at byte {start} is damaged"));
            let file = file.filter(|_| start < last.end).ok_or_else(broken)?;
            let [length, checksum] = decode(&read_at(file, start, 16)?).ok_or_else(broken)?;
            let table = read_at(file, start + 16, length)?;
            if xxh3_64_with_seed(&table, seed) != checksum {
                return Err(broken());
            }
            let mut end = start + 16 + length;
            let rows: Vec<Row> = postcard::from_bytes(&table).map_err(|_| broken())?;
            for Row { name, length, .. } in rows {
                let shard = name.find('/').and_then(|slash| name.get(..slash + 3));
                self.shards.insert(shard.ok_or_else(broken)?.to_owned(), start);
                self.places.insert(name, (end, length));
                end = end.checked_add(length).ok_or_else(broken)?;
            }
            self.marks.push(Mark { end, checksum });
        }
        Ok(())
    }
}

/// Writes a frame, over whatever a crash left after the last one.
fn append(mut file: &File, after: Mark, records: &Records) -> io::Result<Mark> {
    if records.is_empty() {
        return Ok(after);
    }
    let row = |(name, bytes): (&String, &Vec<u8>)| Row {
        name: name.clone(),
        length: bytes.len() as u64,
        hash: xxh3_64(bytes),
    };
    let table: Vec<Row> = records.iter().map(row).collect();
    let table = postcard::to_vec(&table).map_err(io::Error::other)?;
    let checksum = xxh3_64_with_seed(&table, after.checksum);
    let mut frame = [encode(&[table.len() as u64, checksum]), table].concat();
    records.values().for_each(|bytes| frame.extend_from_slice(bytes));
    file.seek(SeekFrom::Start(after.end))?;
    file.write_all(&frame)?;
    Ok(Mark { end: after.end + frame.len() as u64, checksum })
}

/// Makes the frames up to `last` durable, and then part of the file.
fn seal(mut file: &File, last: Mark) -> io::Result<()> {
    file.set_len(last.end)?;
    file.sync_all()?;
    file.rewind()?;
    file.write_all(&encode(&[MAGIC, last.end, last.checksum]))?;
    file.sync_all()
}

fn read_at(mut file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    // A damaged length must not decide how much memory is asked for.
    let mut bytes = Vec::with_capacity(length.min(16 << 20) as usize);
    file.seek(SeekFrom::Start(offset))?;
    match file.take(length).read_to_end(&mut bytes)? as u64 {
        read if read == length => Ok(bytes),
        _ => Err(damaged("it is cut short")),
    }
}

fn encode(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn decode<const N: usize>(bytes: &[u8]) -> Option<[u64; N]> {
    let (numbers, _) = bytes.as_chunks();
    Some(<[[u8; 8]; N]>::try_from(numbers).ok()?.map(u64::from_le_bytes))
}

fn damaged(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}
