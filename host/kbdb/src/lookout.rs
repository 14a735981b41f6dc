//! Lets a long-lived client notice changes without asking the owner, which can then exit when idle.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::environment::private_folder;
use crate::files::{self, Change, Tree, Watcher};
use crate::operations::{Followed, ListFollowed, Refresh};
use crate::scope::ScopePaths;
use crate::skills::{approvals, folder};
use crate::stores::Store;
use crate::{Database, Result, Scope, usage};

/// How often a change is assumed where the kernel gives no events.
const BLIND_INTERVAL: Duration = Duration::from_secs(10);

/// Watches a database's records and the files that it follows. [`Changes`](crate::Changes) builds on
/// it to say what changed.
#[derive(Default)]
pub struct Lookout {
    watch: Option<Watch>,
    /// Answers may yet change without a further event.
    is_unsettled: bool,
}

struct Watch {
    watcher: Watcher,
    since: Instant,
    /// The project's records are in a store that no file event speaks for.
    is_swapped: bool,
    /// The `.kbdb` folder.
    database: PathBuf,
    /// Each scope's records, and the user's own settings for it.
    folders: Vec<(PathBuf, PathBuf)>,
    trees: Vec<Tree>,
    skill_folders: Vec<PathBuf>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    Nothing,
    Content,
    /// What has to be watched may have changed too.
    Layout,
}

impl Lookout {
    /// Whether answers may differ from when this was last asked. The first time, they may.
    pub fn has_seen_change(&mut self, database: &Database) -> Result<bool> {
        let watch = self.watch.as_mut().filter(|it| it.database == database.project().folder());
        let sighting = watch.map_or(Sighting::Layout, Watch::look);
        if sighting == Sighting::Layout {
            self.watch = None;
            self.watch = Some(Watch::new(database)?);
        }
        self.is_unsettled |= sighting != Sighting::Nothing;
        let has_changed = self.is_unsettled;
        self.is_unsettled = has_changed && database.run(&Refresh {})?.learning;
        Ok(has_changed)
    }
}

impl Watch {
    fn new(database: &Database) -> Result<Self> {
        let project = database.project();
        let (mut watcher, mut folders, mut trees) = (Watcher::new(), Vec::new(), Vec::new());
        watcher.watch(project.root());
        for scope in Scope::WITH_PLUGINS {
            let paths = ScopePaths::new(scope, project, database.environment());
            // Events name a folder by one path only.
            let state = private_folder(&paths.state)?.canonicalize()?;
            let records = paths.records.canonicalize()?;
            watcher.check_file_system(&records);
            watcher.watch(&state);
            watcher.watch(&state.join(approvals::FOLDER));
            watcher.watch_tree(&records, usize::MAX);
            folders.push((records, state));
        }
        let mut skill_folders = Vec::new();
        for Followed { setting, location, .. } in database.run(&ListFollowed {})? {
            if setting.skills {
                watch_skills(&location, &mut watcher);
                skill_folders.push(location);
                continue;
            }
            let mut tree = Tree::new(location, setting.path, &setting.selection)?;
            tree.watch_surroundings(project.root(), &mut watcher);
            if files::is_free_of_links(tree.root()) {
                tree.visit_folders(|folder| watcher.watch(folder));
            }
            trees.push(tree);
        }
        Ok(Self {
            watcher,
            since: Instant::now(),
            is_swapped: Store::of(project)?.is_some(),
            database: project.folder().to_owned(),
            folders,
            trees,
            skill_folders,
        })
    }

    fn look(&mut self) -> Sighting {
        match self.watcher.drain() {
            _ if self.is_swapped && self.since.elapsed() >= BLIND_INTERVAL => Sighting::Layout,
            Some(changes) => {
                changes.iter().map(|change| self.judge(change)).max().unwrap_or(Sighting::Nothing)
            }
            None if self.since.elapsed() >= BLIND_INTERVAL => Sighting::Layout,
            None => Sighting::Nothing,
        }
    }

    fn judge(&mut self, change @ Change { path, is_folder }: &Change) -> Sighting {
        for (records, state) in &self.folders {
            if let Ok(below) = path.strip_prefix(records) {
                if *is_folder {
                    self.watcher.watch_tree(path, usize::MAX);
                }
                return if below.iter().count() > 1 { Sighting::Content } else { Sighting::Layout };
            }
            if path.starts_with(state) {
                let is_log =
                    path.ends_with(usage::FILE) || path.extension() == Some("log".as_ref());
                return if is_log { Sighting::Nothing } else { Sighting::Layout };
            }
        }
        if self.skill_folders.iter().any(|folder| change.affects_skills_in(folder))
            || self.trees.iter_mut().any(|tree| tree.must_be_listed_after(change))
        {
            return Sighting::Layout;
        }
        let is_taken = !is_folder && self.trees.iter_mut().any(|tree| tree.takes(path));
        if is_taken { Sighting::Content } else { Sighting::Nothing }
    }
}

fn watch_skills(location: &Path, watcher: &mut Watcher) {
    watcher.watch_way_to(location);
    if files::is_free_of_links(location) {
        let watch = &mut |folder: &Path| watcher.watch(folder);
        for skill in folder::find(location, watch).skills {
            // The engine says why a skill is refused.
            let _ = folder::list(&skill, false, watch);
        }
    }
}
