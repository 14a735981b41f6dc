//! Lets a long-lived client notice changes without asking the owner, which can then exit when idle.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::environment::private_folder;
use crate::files::{self, Change, Selection, Tree, Watcher};
use crate::operations::{Followed, ListFollowed};
use crate::scope::ScopePaths;
use crate::{Database, Result, Scope, usage};

/// How often a change is assumed where the kernel gives no events.
const BLIND_INTERVAL: Duration = Duration::from_secs(10);

/// Watches a database's records and the files that it follows.
#[derive(Default)]
pub struct Lookout(Option<Watch>);

struct Watch {
    watcher: Watcher,
    since: Instant,
    /// The `.kbdb` folder.
    database: PathBuf,
    /// Each scope's records, and the user's own settings for it.
    folders: Vec<(PathBuf, PathBuf)>,
    trees: Vec<Tree>,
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
        let watch = self.0.as_mut().filter(|it| it.database == database.project().folder());
        let sighting = watch.map_or(Sighting::Layout, Watch::look);
        if sighting == Sighting::Layout {
            self.0 = None;
            self.0 = Some(Watch::new(database)?);
        }
        Ok(sighting != Sighting::Nothing)
    }
}

impl Watch {
    fn new(database: &Database) -> Result<Self> {
        let project = database.project();
        let (mut watcher, mut folders, mut trees) = (Watcher::new(), Vec::new(), Vec::new());
        watcher.watch(project.root());
        for scope in Scope::ALL {
            let paths = ScopePaths::new(scope, project, database.environment());
            // Events name a folder by one path only.
            let state = private_folder(&paths.state)?.canonicalize()?;
            let records = paths.records.canonicalize()?;
            watcher.check_file_system(&records);
            watcher.watch(&state);
            watcher.watch(&state.join(crate::skills::approvals::FOLDER));
            watcher.watch_tree(&records, usize::MAX);
            folders.push((records, state));
        }
        for Followed { setting, location, .. } in database.run(&ListFollowed {})? {
            // A guest is told it relative to the project.
            let location = project.root().join(location).components().collect::<PathBuf>();
            watcher.check_file_system(&location);
            let is_free_of_links = files::is_free_of_links(&location);
            // Any file of a skill is part of it.
            let everything = Selection { include: vec!["*".into()], exclude: Vec::new() };
            let selection = if setting.skills { &everything } else { &setting.selection };
            let mut tree = Tree::new(location, setting.path, selection)?;
            tree.surroundings(project.root()).iter().for_each(|folder| watcher.watch(folder));
            if is_free_of_links {
                tree.list(|folder| watcher.watch(folder));
            }
            trees.push(tree);
        }
        Ok(Self {
            watcher,
            since: Instant::now(),
            database: project.folder().to_owned(),
            folders,
            trees,
        })
    }

    fn look(&mut self) -> Sighting {
        match self.watcher.drain() {
            Some(changes) => {
                changes.iter().map(|change| self.judge(change)).max().unwrap_or(Sighting::Nothing)
            }
            None if self.since.elapsed() >= BLIND_INTERVAL => Sighting::Layout,
            None => Sighting::Nothing,
        }
    }

    fn judge(&mut self, Change { path, is_folder }: &Change) -> Sighting {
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
        let is_rule = path.ends_with(".gitignore") || path.ends_with(".git/info/exclude");
        let sighting = |tree: &mut Tree| match () {
            () if tree.root().starts_with(path) || is_rule => Sighting::Layout,
            () if tree.omits(path, *is_folder) => Sighting::Nothing,
            () if *is_folder => Sighting::Layout,
            () if tree.wants(path) => Sighting::Content,
            () => Sighting::Nothing,
        };
        self.trees.iter_mut().map(sighting).max().unwrap_or(Sighting::Nothing)
    }
}
