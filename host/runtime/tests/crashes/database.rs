//! A real database: the batches that kbdb's operations commit, and `db check` on what a crash leaves.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use kbdb::operations::{Check, Gc, LearnNote, LearnRows, Operation, Revise, Unlearn};
use kbdb::{Environment, Project};
use tempfile::TempDir;

use crate::disk::{self, Image};
use crate::simulation::{Changes, Outcome, Records};

/// The folder of each collection, with the extension of its files.
const FOLDERS: [(&str, &str); 3] = [("sections", ".sec"), ("documents", ".toml"), ("files", "")];
pub const DAMAGED: &str = "db check fails";

pub struct Database {
    database: kbdb::Database,
    /// Many crashes leave the same once they are recovered from.
    pub passed: BTreeSet<Image>,
    _scratch: TempDir,
}

impl Database {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let [project, home, cache] = ["project", "home", "cache"].map(|it| scratch.path().join(it));
        // All tests share the compiled components, which take seconds to make.
        let compiled = Path::new(env!("CARGO_TARGET_TMPDIR")).join("components");
        [&compiled, &cache].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        symlink(compiled, cache.join("components")).unwrap();
        let mut environment = Environment::new(home, cache);
        environment.sockets = scratch.path().join("run");
        let project = Project::create(&project, &environment).unwrap();
        let database = kbdb::Database::in_process(project, environment);
        Self { database, passed: BTreeSet::new(), _scratch: scratch }
    }

    /// Learns, revises and collects. With `bulk`, it also learns enough to flush the whole file
    /// system, and purges.
    pub fn batches(&self, bulk: bool) -> Vec<Changes> {
        let mut batches = Vec::new();
        let note = LearnNote { text: "one\n\n# Two".into(), ..LearnNote::default() };
        let id = self.record(&note, &mut batches).docid.unwrap();
        let text = Some("one\n\n# Three".into());
        self.record(&Revise { id: id.clone(), text, ..Revise::default() }, &mut batches);
        self.record(&Gc { history: true, ..Gc::default() }, &mut batches);
        if bulk {
            let text = String::from_iter((0..7).map(|row| format!("{{\"text\":\"row {row}\"}}\n")));
            self.record(&LearnRows { text, ..LearnRows::default() }, &mut batches);
            self.record(&Unlearn { id, purge: true, scope: None }, &mut batches);
        }
        batches
    }

    fn record<O: Operation>(&self, operation: &O, batches: &mut Vec<Changes>) -> O::Output {
        let before = self.records();
        let output = self.database.run(operation).unwrap();
        let after = self.records();
        let gone = before.keys().filter(|key| !after.contains_key(key));
        let mut changes = Changes::from_iter(gone.map(|key| (key.clone(), None)));
        let new = after.into_iter().filter(|(key, _)| !before.contains_key(key));
        changes.extend(new.map(|(key, bytes)| (key, Some(bytes))));
        batches.push(changes);
        output
    }

    fn records(&self) -> Records {
        let record = |(path, bytes): (std::path::PathBuf, Option<Vec<u8>>)| {
            let number = FOLDERS.iter().position(|(folder, _)| path.starts_with(folder))?;
            let id = path.file_name()?.to_str()?.strip_suffix(FOLDERS[number].1)?;
            Some(((number, id.to_owned()), bytes?))
        };
        disk::image_of(self.database.project().folder()).into_iter().filter_map(record).collect()
    }

    /// Runs `db check` on a copy of these records, with whatever else lies among them.
    pub fn check(&mut self, records: &Path) -> Outcome<()> {
        let (image, folder) = (disk::image_of(records), self.database.project().folder());
        if self.passed.contains(&image) {
            return Ok(());
        }
        FOLDERS.iter().for_each(|(name, _)| drop(fs::remove_dir_all(folder.join(name))));
        disk::restore(&image, folder);
        match self.database.run(&Check {}).unwrap().problems.as_slice() {
            [] => self.passed.insert(image),
            problems => return Err(format!("{DAMAGED}: {problems:?}")),
        };
        Ok(())
    }
}
