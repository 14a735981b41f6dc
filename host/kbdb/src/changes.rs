//! Tells an application what was added, changed and removed.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use crate::operations::{Index, Summary};
use crate::{Database, Lookout, Result, Scope};

/// How often a wait looks for file events, and whether it was cancelled.
const TICK: Duration = Duration::from_millis(50);
/// A wait rests this many times as long as a comparison took, so that requests come first.
const REST_FACTOR: u32 = 4;

/// What happened to a document, a skill or an agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// It is new. A new version of a skill or an agent is too, since it has another id.
    Added(Summary),
    /// It has another revision, or its followed file was saved.
    Changed(Summary),
    /// It is gone, and this is what it last was.
    Removed(Summary),
}

/// The changes to a database, whoever makes them: this program, another one, an editor or git.
///
/// It compares the catalogue whenever files change, so several changes to one document may come as
/// one. While nothing changes it sends no request, and a daemon can exit.
///
#[doc = include_str!("example_start.md")]
/// use kbdb::Change;
/// use kbdb::operations::Follow;
///
/// let docs = folder.join("docs");
/// std::fs::create_dir(&docs)?;
/// database.run(&Follow { paths: vec![docs.clone()], ..Default::default() })?;
///
/// let mut changes = database.changes()?;
/// std::fs::write(docs.join("deploy.md"), "# Deploys")?;
/// assert!(matches!(&changes.wait()?[..], [Change::Added(it)] if it.title == "Deploys"));
/// # Ok(())
/// # }
/// ```
pub struct Changes {
    database: Database,
    lookout: Lookout,
    /// A document in conflict has a summary for each version.
    known: BTreeMap<(Scope, String), Vec<Summary>>,
    /// Files have changed, and no comparison has succeeded since.
    is_behind: bool,
}

impl Database {
    /// The changes from now on.
    pub fn changes(&self) -> Result<Changes> {
        let (lookout, known) = Default::default();
        let mut changes = Changes { database: self.clone(), lookout, known, is_behind: false };
        changes.pending().map(|_| changes)
    }
}

impl Changes {
    /// Those since the last call, which may be none.
    pub fn pending(&mut self) -> Result<Vec<Change>> {
        self.is_behind |= self.lookout.has_seen_change(&self.database)?;
        if !self.is_behind {
            return Ok(Vec::new());
        }
        let mut present = BTreeMap::<_, Vec<_>>::new();
        for summary in self.database.run(&Index::default())?.items {
            present.entry((summary.scope, summary.id.clone())).or_default().push(summary);
        }
        let mut changes = Vec::new();
        for (key, versions) in &present {
            let newest = || versions[0].clone();
            match self.known.remove(key) {
                None => changes.push(Change::Added(newest())),
                Some(before) if before != *versions => changes.push(Change::Changed(newest())),
                Some(_) => {}
            }
        }
        let gone = std::mem::replace(&mut self.known, present).into_values();
        changes.extend(gone.map(|mut versions| Change::Removed(versions.swap_remove(0))));
        self.is_behind = false;
        Ok(changes)
    }

    /// Blocks until there are some, or until its handle is
    /// [cancelled](Database::cancelled_by).
    pub fn wait(&mut self) -> Result<Vec<Change>> {
        loop {
            self.database.check_cancelled()?;
            let started = Instant::now();
            let changes = self.pending()?;
            if !changes.is_empty() {
                return Ok(changes);
            }
            thread::sleep((started.elapsed() * REST_FACTOR).clamp(TICK, 20 * TICK));
        }
    }
}
