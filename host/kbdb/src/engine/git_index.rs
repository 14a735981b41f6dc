//! Tells git's changes to the records from kbdb's own, which file events cannot.
//!
//! Whatever git does to a working tree, it writes its index last.

use std::path::{Path, PathBuf};

use super::stamp;
use crate::files;

pub struct GitIndex {
    /// Absent outside a repository.
    path: Option<PathBuf>,
    seen: u64,
}

impl GitIndex {
    pub fn of(project: &Path) -> Self {
        let path = project.ancestors().find(|top| top.join(".git").exists()).map(|top| {
            // In a worktree or a submodule, `.git` is a file that names the folder.
            let pointer = files::read_text(&top.join(".git")).unwrap_or_default();
            top.join(pointer.strip_prefix("gitdir: ").map_or(".git", str::trim_end)).join("index")
        });
        let mut index = Self { path, seen: 0 };
        index.has_changed();
        index
    }

    /// Since this was last asked.
    pub fn has_changed(&mut self) -> bool {
        let now = stamp::of(
            [],
            self.path.as_ref().and_then(|path| Some((&path.metadata().ok()?).into())),
        );
        std::mem::replace(&mut self.seen, now) != now
    }
}
