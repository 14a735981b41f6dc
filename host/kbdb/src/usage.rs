//! Counts uses in a log of the user's own, so that reading changes no tracked file.
//!
//! A use is one appended line, which is not synced: a crash may lose a few. The log is summed up
//! each time it has grown by a step.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::engine::Context;
use crate::error::Doing;
use crate::operations::Use;
use crate::{Result, files};

pub(crate) const FILE: &str = "uses.jsonl";
const STEP_BYTES: u64 = 256 << 10;

/// Only the owner of a database writes its log.
static WRITING: Mutex<()> = Mutex::new(());

pub(crate) struct Tallies(HashMap<Use, Tally>);

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub uses: u64,
    pub last: Option<Timestamp>,
}

/// A full disk is no reason to withhold an answer, so a failure only loses the count.
pub(crate) fn record(context: &Context, uses: Vec<Use>) {
    if !uses.is_empty() {
        let once = Tally { uses: 1, last: Some(Timestamp::now()) };
        let _ = append(&path(context), &lines(uses.into_iter().map(|used| (used, once))));
    }
}

fn append(path: &Path, lines_to_add: &str) -> Result<()> {
    let _alone = WRITING.lock();
    let mut log = File::options().create(true).append(true).open(path)?;
    let before = log.metadata()?.len();
    log.write_all(lines_to_add.as_bytes())?;
    if before / STEP_BYTES < (before + lines_to_add.len() as u64) / STEP_BYTES {
        files::write_durably(path, &lines(Tallies::at(path)?.0))?;
    }
    Ok(())
}

/// The line break comes first, so that a line that was cut short spoils no other.
fn lines(tallies: impl IntoIterator<Item = (Use, Tally)>) -> String {
    let line =
        |(used, Tally { uses, last })| format!("\n{}", serde_json::json!([used, uses, last]));
    tallies.into_iter().map(line).collect()
}

fn path(context: &Context) -> PathBuf {
    context.project.state_folder(context.environment).join(FILE)
}

impl Tallies {
    pub fn read(context: &Context) -> Result<Self> {
        Self::at(&path(context))
    }

    fn at(path: &Path) -> Result<Self> {
        let log = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            log => log.doing("read", path)?,
        };
        let mut tallies = HashMap::<Use, Tally>::new();
        for (used, uses, last) in log.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice)
        {
            let tally = tallies.entry(used).or_default();
            *tally = tally.plus(Tally { uses, last });
        }
        Ok(Self(tallies))
    }

    pub fn get(&self, used: &Use) -> Tally {
        self.0.get(used).copied().unwrap_or_default()
    }

    pub fn take(&mut self, used: &Use) -> Tally {
        self.0.remove(used).unwrap_or_default()
    }
}

impl Tally {
    pub fn plus(self, other: Self) -> Self {
        Self { uses: self.uses.saturating_add(other.uses), last: self.last.max(other.last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operations::SectionType;

    #[test]
    fn the_log_stays_short_and_loses_no_count() {
        let folder = tempfile::tempdir().unwrap();
        let (path, used) = (folder.path().join(FILE), Use::of(SectionType::Skill, "review"));
        let once = Tally { uses: 1, last: Some(Timestamp::UNIX_EPOCH) };
        let hundred = lines(vec![(used.clone(), once); 100]);
        for _ in 0..200 {
            append(&path, &hundred).unwrap();
            append(&path, "\n[\"skill:review\",1,\"19").unwrap();
        }
        assert!(fs::metadata(&path).unwrap().len() < STEP_BYTES);
        assert_eq!(Tallies::at(&path).unwrap().take(&used).uses, 20_000);
    }
}
