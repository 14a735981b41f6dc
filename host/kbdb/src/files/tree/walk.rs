//! Lists a tree, one level after the other, with each level's folders spread over the cores.
//!
//! Every start of a daemon does this for what is followed. A file is inspected through its open
//! folder, which costs half as much as through its path.

use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use ignore::IncrementalIgnore;

use super::{ENDLESS_RULES, Listing, Tree, git_matcher, has_endless_rules, is_left_out};
use crate::files::join_source;
use crate::threads;

/// What one thread knows of git's rules, and what it has found.
#[derive(Clone)]
struct Walker {
    ignored: IncrementalIgnore,
    listing: Listing,
    folders: Vec<PathBuf>,
}

impl Tree {
    /// Calls `on_folder` for each folder before it is read.
    pub fn list(&mut self, on_folder: impl FnMut(&Path)) -> Listing {
        self.walk(true, on_folder)
    }

    /// The same, without a look at any file.
    pub fn visit_folders(&mut self, on_folder: impl FnMut(&Path)) {
        self.walk(false, on_folder);
    }

    fn walk(&mut self, with_files: bool, mut on_folder: impl FnMut(&Path)) -> Listing {
        let mut listing = Listing::default();
        self.ignored = None;
        if self.root.ancestors().any(has_endless_rules) {
            on_folder(&self.root);
            listing.skipped.push(self.problem(&self.root, ENDLESS_RULES.to_owned()));
            return listing;
        }
        if !self.root.is_dir() {
            self.add(&self.root, &mut listing);
            return listing;
        }
        let (mut level, ignored) = (vec![self.root.clone()], git_matcher(&self.root));
        let walker = Walker { ignored, listing: Listing::default(), folders: Vec::new() };
        while !level.is_empty() {
            level.iter().for_each(|folder| on_folder(folder));
            let Ok(walkers) =
                threads::share(&mem::take(&mut level), walker.clone(), |it, folder| {
                    if let Err(error) = self.read(folder, with_files, it) {
                        it.listing.skipped.push(self.problem(folder, error.to_string()));
                    }
                    Ok::<_, !>(())
                });
            for Walker { listing: mut found, folders, .. } in walkers {
                // The shorter list is the one to copy.
                if found.files.len() > listing.files.len() {
                    mem::swap(&mut found.files, &mut listing.files);
                }
                listing.files.extend(found.files);
                listing.skipped.extend(found.skipped);
                level.extend(folders);
            }
        }
        listing.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        listing
    }

    fn read(&self, folder: &Path, with_files: bool, walker: &mut Walker) -> io::Result<()> {
        if has_endless_rules(folder) {
            return Err(io::Error::other(ENDLESS_RULES));
        }
        let mut relative = folder.trim_prefix(&self.root).to_owned();
        let (source, below) = (self.source_of(folder), relative.clone());
        for entry in fs::read_dir(folder).map_err(|error| error.kind())? {
            let entry = entry?;
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if !(is_folder || with_files) {
                continue;
            }
            let (name, mut path) = (entry.file_name(), PathBuf::new());
            // Joining would grow the path, and so copy it.
            path.reserve_exact(folder.as_os_str().len() + 1 + name.len());
            path.extend([folder, name.as_ref()]);
            relative.clone_from(&below);
            relative.push(&name);
            if !(is_folder || self.wants(&path))
                || is_left_out(&self.exclude, &mut walker.ignored, &relative, is_folder)
            {
                continue;
            }
            if is_folder {
                walker.folders.push(path);
            } else {
                let source =
                    source.as_deref().zip(name.to_str()).map(|(it, name)| join_source(it, name));
                self.add_inspected(path, source, entry.metadata(), &mut walker.listing);
            }
        }
        Ok(())
    }
}
