//! Cache blobs: one file each, never synced.

use std::cell::RefCell;
use std::fs;
use std::io::ErrorKind;

use crate::cache::{Guest, Range};
use crate::error::{self, Context, Result, found};
use crate::folder::{Folder, Reader};
use crate::{ErrorCode, FsDatabase, layout};

const FOLDER: &str = "/cache";
const MAX_OPEN_FILES: usize = 48;

thread_local! {
    /// A search reads a few small ranges, and opening would cost more than those.
    static OPEN: RefCell<Vec<(String, Reader)>> = RefCell::default();
}

impl Guest for FsDatabase {
    fn get(name: String) -> Result<Option<Vec<u8>>> {
        let path = path(&name)?;
        found(fs::read(&path)).doing("read", &path)
    }

    fn put(name: String, bytes: Vec<u8>) -> Result<()> {
        let (path, temporary) = (path(&name)?, format!("{name}-new-{}", crate::instance()));
        Folder::open(FOLDER)
            .and_then(|it| it.replace(&name, &temporary, &bytes))
            .doing("write", &path)
    }

    fn append(name: String, bytes: Vec<u8>) -> Result<()> {
        let path = path(&name)?;
        Folder::open(FOLDER).and_then(|folder| folder.append(&name, &bytes)).doing("write", &path)
    }

    fn read(name: String, ranges: Vec<Range>) -> Result<Vec<u8>> {
        OPEN.with_borrow_mut(|open| {
            let place = match open.iter().position(|(open_name, _)| *open_name == name) {
                Some(place) => place,
                None => {
                    let path = path(&name)?;
                    let file = Reader::open(&path);
                    let file = found(file).doing("open", &path)?;
                    open.truncate(MAX_OPEN_FILES - 1);
                    open.insert(0, (name.clone(), file.ok_or_else(|| damaged(&name, "missing"))?));
                    0
                }
            };
            read_ranges(&open[place].1, &ranges).or_else(|error| match error.kind() {
                ErrorKind::UnexpectedEof => Err(damaged(&name, "too short")),
                _ => Err(error).doing("read", &path(&name)?),
            })
        })
    }

    fn remove(names: Vec<String>) -> Result<()> {
        OPEN.with_borrow_mut(|open| open.retain(|(name, _)| !names.contains(name)));
        for name in names {
            let path = path(&name)?;
            found(fs::remove_file(&path)).doing("remove", &path)?;
        }
        Ok(())
    }

    fn names() -> Result<Vec<String>> {
        Ok(layout::names(FOLDER)?.into_iter().filter(|name| is_name(name)).collect())
    }
}

fn read_ranges(file: &Reader, ranges: &[Range]) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(ranges.iter().map(|range| range.length as usize).sum());
    for &Range { offset, length } in ranges {
        file.read(offset..offset.saturating_add(length.into()), &mut bytes)?;
    }
    Ok(bytes)
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn path(name: &str) -> Result<String> {
    if !is_name(name) {
        return Err(error::new(ErrorCode::InvalidParams, format!("{name:?} is not a blob name")));
    }
    Ok(format!("{FOLDER}/{name}"))
}

fn damaged(name: &str, how: &str) -> crate::Error {
    error::new(ErrorCode::CacheDamaged, format!("cache blob {name} is {how}"))
}
