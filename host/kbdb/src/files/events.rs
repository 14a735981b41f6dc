//! What has to be watched for a followed path, and which of the events then matter. The engine and
//! a client's lookout have to agree on both.

use std::path::Path;

use super::{Change, Tree, Watcher};

impl Change {
    /// Whether it can change what git ignores.
    fn alters_rules(&self) -> bool {
        [".gitignore", ".git", ".git/info/exclude"].iter().any(|it| self.path.ends_with(it))
    }

    /// Any file of a skill is part of it.
    pub fn affects_skills_in(&self, folder: &Path) -> bool {
        self.path.starts_with(folder) || folder.starts_with(&self.path) || self.alters_rules()
    }
}

impl Tree {
    /// Watches what holds the tree and its rules. Its own folders are watched as they are listed.
    pub fn watch_surroundings(&self, project: &Path, watcher: &mut Watcher) {
        watcher.check_file_system(self.root());
        watcher.watch_place(self.root());
        self.surroundings(project).iter().for_each(|folder| watcher.watch(folder));
    }

    /// Whether a change can affect more than the file that it names.
    pub fn must_be_listed_after(&mut self, change @ Change { path, is_folder }: &Change) -> bool {
        let holds_root = self.root().starts_with(path) && (self.root() != path || *is_folder);
        change.alters_rules() || holds_root || (*is_folder && !self.omits(path, true))
    }

    /// Whether a file at this path would be taken in.
    pub fn takes(&mut self, path: &Path) -> bool {
        !self.omits(path, false) && self.wants(path)
    }
}

impl Watcher {
    /// Watches the way to a folder of skills. Its own folders are watched as they are listed.
    pub fn watch_way_to(&mut self, folder: &Path) {
        self.check_file_system(folder);
        self.watch_place(folder);
        // The nearest folder above tells when this one, or the way to it, is made.
        if let Some(above) = folder.ancestors().skip(1).find(|it| it.is_dir()) {
            self.watch(above);
        }
    }
}
