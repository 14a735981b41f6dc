//! An open folder, for the calls that are made once for each record.
//!
//! It uses WASI itself. Through `std`, every read and write waits for another thread of the host, and
//! every name that is listed costs three more system calls.

use std::io;
use std::ops::Range;
use std::path::Path;

use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags,
};

thread_local! {
    static GRANTED: Vec<(Descriptor, String)> = preopens::get_directories();
}

pub struct Folder(Descriptor);

/// A file that is open for reading.
pub struct Reader(Descriptor);

fn open(path: &str, how: OpenFlags) -> io::Result<Descriptor> {
    GRANTED.with(|granted| {
        let mut roots = granted.iter();
        let root = roots.find(|(_, root)| Path::new(path).starts_with(root));
        let (descriptor, root) = root.ok_or(io::ErrorKind::NotFound)?;
        let (below, access) = (format!(".{}", &path[root.len()..]), DescriptorFlags::READ);
        descriptor.open_at(PathFlags::SYMLINK_FOLLOW, &below, how, access).map_err(failure)
    })
}

impl Folder {
    pub fn open(path: &str) -> io::Result<Self> {
        open(path, OpenFlags::DIRECTORY).map(Self)
    }

    /// Without links.
    pub fn names(&self) -> io::Result<Vec<String>> {
        let (entries, mut names) = (self.0.read_directory().map_err(failure)?, Vec::new());
        loop {
            match entries.read_directory_entry() {
                Ok(Some(entry)) if entry.type_ == DescriptorType::SymbolicLink => {}
                Ok(Some(entry)) => names.push(entry.name),
                Ok(None) => return Ok(names),
                // A file can vanish while its folder is being listed, and our names are ASCII.
                Err(ErrorCode::NoEntry | ErrorCode::IllegalByteSequence) => {}
                Err(code) => return Err(failure(code)),
            }
        }
    }

    /// Writes a file under the name `temporary`, and gives it its own once it is whole.
    pub fn replace(&self, name: &str, temporary: &str, bytes: &[u8]) -> io::Result<()> {
        let written = self.write(temporary, OpenFlags::TRUNCATE, bytes);
        let replaced = written.and_then(|()| self.0.rename_at(temporary, &self.0, name));
        if replaced.is_err() {
            // The first failure is the one to report.
            let _ = self.0.unlink_file_at(temporary);
        }
        replaced.map_err(failure)
    }

    /// For a file that has one writer. It is made if it is missing.
    pub fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.write(name, OpenFlags::empty(), bytes).map_err(failure)
    }

    fn write(&self, name: &str, how: OpenFlags, bytes: &[u8]) -> Result<(), ErrorCode> {
        let (how, access) = (OpenFlags::CREATE | how, DescriptorFlags::WRITE);
        let file = self.0.open_at(PathFlags::SYMLINK_FOLLOW, name, how, access)?;
        let start = if how.contains(OpenFlags::TRUNCATE) { 0 } else { file.stat()?.size };
        let mut written = 0;
        while written < bytes.len() {
            match file.write(&bytes[written..], start + written as u64)? {
                0 => return Err(ErrorCode::Io),
                count => written += count as usize,
            }
        }
        Ok(())
    }
}

impl Reader {
    pub fn open(path: &str) -> io::Result<Self> {
        open(path, OpenFlags::empty()).map(Self)
    }

    pub fn size(&self) -> io::Result<u64> {
        self.0.stat().map(|stat| stat.size).map_err(failure)
    }

    /// Adds the bytes of a range to `into`.
    pub fn read(&self, mut range: Range<u64>, into: &mut Vec<u8>) -> io::Result<()> {
        while !range.is_empty() {
            let (bytes, _) = self.0.read(range.end - range.start, range.start).map_err(failure)?;
            if bytes.is_empty() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            range.start += bytes.len() as u64;
            into.extend_from_slice(&bytes);
        }
        Ok(())
    }
}

fn failure(code: ErrorCode) -> io::Error {
    let kind = match code {
        ErrorCode::NoEntry => io::ErrorKind::NotFound,
        ErrorCode::NotDirectory => io::ErrorKind::NotADirectory,
        _ => io::ErrorKind::Other,
    };
    // The rest of the message names the POSIX constant.
    io::Error::new(kind, code.message().split(',').next().unwrap_or_default())
}
