//! Lets instances take turns. WASI has no file locks, but only one of them can make a folder.

use std::time::{Duration, Instant};
use std::{fs, io, thread};

/// The user's own, so that no lock is ever committed to git.
const FOLDER: &str = "/journal";
/// After this the holder is taken for dead. The error makes the host call `recover`.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Turn(String);

impl Turn {
    pub fn wait_for(layer: u16) -> io::Result<Self> {
        let (path, started) = (format!("{FOLDER}/lock-{layer}"), Instant::now());
        loop {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    if started.elapsed() > PATIENCE {
                        return Err(io::Error::other("another instance keeps it locked"));
                    }
                    thread::sleep(Duration::from_millis(1));
                }
                made => return made.map(|()| Self(path)),
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // A lock that stays is broken as that of a dead holder is.
        let _ = fs::remove_dir(&self.0);
    }
}

pub fn break_all() -> io::Result<()> {
    fs::read_dir(FOLDER)?.try_for_each(|lock| fs::remove_dir(lock?.path()))
}
