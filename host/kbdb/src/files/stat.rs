//! What is kept of a file's metadata. A listing holds one for each file, and all of it is four times
//! as large.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

#[derive(Clone, Copy)]
pub(crate) struct Stat {
    pub size: u64,
    pub inode: u64,
    /// When its content last changed.
    pub modified: Moment,
    /// When anything of it last did. Nobody can set that.
    pub changed: Moment,
}

/// Since the epoch.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub seconds: i64,
    pub nanoseconds: i64,
}

impl From<&Metadata> for Stat {
    fn from(file: &Metadata) -> Self {
        Self {
            size: file.len(),
            inode: file.ino(),
            modified: Moment { seconds: file.mtime(), nanoseconds: file.mtime_nsec() },
            changed: Moment { seconds: file.ctime(), nanoseconds: file.ctime_nsec() },
        }
    }
}

impl Moment {
    pub fn milliseconds(self) -> i64 {
        self.seconds.saturating_mul(1000).saturating_add(self.nanoseconds / 1_000_000)
    }
}
