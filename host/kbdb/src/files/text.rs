//! Reads text: UTF-8, or UTF-16 with a byte order mark.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use kbdb_runtime::wit::types::TextFormat;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::tree::document_format;
use crate::{Code, Error, Result};

/// Twice the worker's limit on a text, which UTF-16 may need.
pub(crate) const DOCUMENT_BYTES: u64 = 32 << 20;

/// The limit on an original, an upload or an attachment.
pub const FILE_BYTES: u64 = 64 << 20;

/// The text of a file, ready for the worker.
pub(crate) struct Text {
    pub text: String,
    pub format: TextFormat,
    /// The line on which each page starts.
    pub page_starts: Vec<u32>,
    /// An extractor made it, so it is not the file itself.
    pub is_extracted: bool,
}

impl Text {
    pub fn new(text: String, format: TextFormat) -> Self {
        Self { text, format, page_starts: Vec::new(), is_extracted: false }
    }

    pub fn extracted(markdown: String, page_starts: Vec<u32>) -> Self {
        Self { text: markdown, format: TextFormat::Markdown, page_starts, is_extracted: true }
    }

    /// A file that is no document counts as source code, or without an extension as plain text.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        let other = if path.extension().is_some() { TextFormat::Code } else { TextFormat::Plain };
        Ok(Self::new(decode(bytes)?, document_format(path).unwrap_or(other)))
    }
}

/// Reads a file that is to be stored as it is. It follows no link.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_bytes(path, FILE_BYTES).map_err(|error| error.at(path))
}

/// Reads a small file. It follows no link.
pub fn read_text(path: &Path) -> Result<String> {
    read_regular(path, DOCUMENT_BYTES).map_err(|error| error.at(path))
}

/// Reads standard input, or anything else, up to a limit in bytes.
pub fn read_stream(stream: impl Read, limit: u64) -> Result<String> {
    decode(&read_all(stream, 0, limit)?)
}

/// The error does not name the path.
pub(crate) fn read_regular(path: &Path, limit: u64) -> Result<String> {
    decode(&read_bytes(path, limit)?)
}

/// The error does not name the path.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    // Opening a pipe would block, and a link could have taken the place of a file since its listing.
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = match rustix::fs::open(path, flags, Mode::empty()) {
        Err(Errno::LOOP) => return Err(Error::invalid("it is a link")),
        opened => File::from(opened.map_err(io::Error::from)?),
    };
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(Error::invalid("it is not a regular file"));
    }
    read_all(file, metadata.len(), limit)
}

fn read_all(stream: impl Read, expected: u64, limit: u64) -> Result<Vec<u8>> {
    require_within(limit, expected)?;
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    require_within(limit, stream.take(limit + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

pub(crate) fn require_within(limit: u64, bytes: u64) -> Result<()> {
    if bytes > limit {
        let message = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(())
}

fn decode(bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let good = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let line = good.split('\n').count();
            Err(Error::invalid(format!("line {line} is not {} text", encoding.name()))
                .hint("save it as UTF-8"))
        }
    }
}
