//! Takes a corpus into new databases. The last of each kind serves the other rows.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::contenders::{Kbdb, Qmd, index_with_fts5, new_folder};
use crate::race::{median, time_on_idle_disk};
use crate::sections::{self, Section};
use crate::table;

pub struct Ingested {
    pub followed: Kbdb,
    pub qmd: Option<Qmd>,
    pub sections: Vec<Section>,
    times: Times,
}

/// One for each round.
#[derive(Default)]
struct Times {
    follow: Vec<Duration>,
    learn: Vec<Duration>,
    qmd: Vec<Duration>,
    fts5: Vec<Duration>,
}

impl Ingested {
    pub fn new(folder: &Path, qmd: Option<&Path>, rounds: usize, scratch: &Path) -> Result<Self> {
        let (mut times, mut sections) = (Times::default(), Vec::new());
        loop {
            let (followed, took) = Kbdb::holding("follow", folder, scratch)?;
            times.follow.push(took);
            let (learned, took) = Kbdb::holding("learn", folder, scratch)?;
            times.learn.push(took);
            let qmd = qmd.map(|program| Qmd::new(program, scratch)).transpose()?;
            if let Some(qmd) = &qmd {
                times.qmd.push(time_on_idle_disk(|| qmd.add(folder))?);
            }
            if sections.is_empty() {
                sections = sections::read(learned.database.project().folder())?;
            }
            let place = new_folder(scratch)?;
            times.fts5.push(time_on_idle_disk(|| index_with_fts5(folder, &sections, &place))?);
            if times.follow.len() == rounds {
                return Ok(Self { followed, qmd, sections, times });
            }
        }
    }

    pub fn print(&self) {
        let Times { follow, learn, qmd, fts5 } = &self.times;
        let qmd = (!qmd.is_empty()).then(|| median(qmd));
        table::compare("`follow`, until searchable", median(follow), qmd);
        table::compare("The same, beside SQLite FTS5", median(follow), Some(median(fts5)));
        table::compare("`learn`, until durable and searchable", median(learn), qmd);
    }
}
