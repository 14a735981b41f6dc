//! Makes a batch atomic and durable with a handful of syncs, whatever its size.
//!
//! 1. The plan goes into this instance's journal, behind its checksum, and is synced. That is the
//!    commit: a journal with a wrong checksum was never acknowledged.
//! 2. The plan is applied and made durable.
//! 3. The journal is emptied, durably, since a late replay could undo a `git checkout`.

use std::fs::{self, File};
use std::io::{self, Write};

use xxhash_rust::xxh3::xxh3_128;

use crate::error::{self, Context, Result, found};
use crate::write::{self, Plan};
use crate::{Error, ErrorCode, layout};

const FOLDER: &str = "/journal";

pub fn commit(plan: Plan) -> Result<()> {
    if plan.is_empty() {
        return Ok(());
    }
    plan.prepare()?;
    let path = format!("{FOLDER}/{}", crate::instance());
    match found(fs::metadata(&path)).doing("inspect", &path)? {
        Some(journal) if journal.len() > 0 => {
            return Err(error::new(ErrorCode::Io, "an earlier write is still unfinished"));
        }
        Some(_) => {}
        None => {
            File::create(&path).doing("create", &path)?;
            write::sync(FOLDER)?;
        }
    }
    let entry = postcard::to_vec(&plan).expect("paths and bytes serialise");
    overwrite(&path, &[&xxh3_128(&entry).to_le_bytes(), &entry])
        .and_then(|()| plan.apply())
        .and_then(|()| overwrite(&path, &[]))
        .map_err(outcome_unknown)
}

/// What it reads may not be on the disk yet, if a sync failed or the process died before one. So it
/// makes each journal durable before it acts on it.
pub fn replay() -> Result<()> {
    let names = layout::names(FOLDER)?;
    if !names.is_empty() {
        write::sync(FOLDER)?;
    }
    for name in names {
        let path = format!("{FOLDER}/{name}");
        let journal = fs::read(&path).doing("read", &path)?;
        if journal.is_empty() {
            write::sync(&path)?;
            continue;
        }
        if let Some((checksum, entry)) = journal.split_first_chunk()
            && u128::from_le_bytes(*checksum) == xxh3_128(entry)
        {
            let plan: Plan = postcard::from_bytes(entry).map_err(|cause| {
                error::new(ErrorCode::Damaged, format!("cannot parse journal {name}: {cause}"))
            })?;
            // In place, since a part of the plan may be applied already.
            write_durably(File::options().write(true).open(&path), &path, &[&journal])?;
            plan.prepare()?;
            plan.apply()?;
        }
        overwrite(&path, &[])?;
    }
    Ok(())
}

fn overwrite(path: &str, parts: &[&[u8]]) -> Result<()> {
    write_durably(File::create(path), path, parts)
}

fn write_durably(file: io::Result<File>, path: &str, parts: &[&[u8]]) -> Result<()> {
    let mut file = file.doing("write", path)?;
    parts.iter().try_for_each(|part| file.write_all(part)).doing("write", path)?;
    // A failed sync is never tried again: the kernel may have dropped the data, and would then
    // report success.
    file.sync_all().doing("sync", path)
}

fn outcome_unknown(error: Error) -> Error {
    let hint = "the write will land whole or not at all; fix the cause, then repeat it";
    Error { hint: Some(hint.into()), ..error }
}
