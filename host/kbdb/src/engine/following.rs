//! Keeps the index in step with the followed folders.
//!
//! A changed file is read again by itself. A changed folder or `.gitignore`, or a gap in the events,
//! has every file's stats compared with the stamps in the index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kbdb_runtime::wit::jobs::{Identity, Input};

use super::extracts::Extracts;
use super::ingest::{self, Verb};
use super::{Context, stamp};
use crate::files::{Change, Extractor, Listing, SourceFile, Text, Tree, Watcher, is_free_of_links};
use crate::operations::{Followed, Problem};
use crate::{FollowedPath, Result, Scope, project};

pub struct Following {
    folders: Vec<Folder>,
    scope: Scope,
    /// The files that changed since the index was current. Absent if all must be compared.
    changed: Option<BTreeSet<PathBuf>>,
    /// By source: why a file is not searchable.
    skipped: BTreeMap<String, String>,
}

struct Folder {
    setting: FollowedPath,
    tree: Tree,
    /// Tells when an outside folder, or one above it, is moved or replaced.
    identity: Option<project::Identity>,
}

/// Each file with the tags of the folders that hold it.
type Files = Vec<(SourceFile, Arc<[String]>)>;

/// A file that has to be read.
struct Unread<'a> {
    file: &'a SourceFile,
    tags: &'a [String],
    extractor: Option<&'a Extractor>,
    /// Changes whenever the file, its source, its tags or its extractor do.
    stamp: u64,
}

impl Following {
    pub fn new(scope: Scope) -> Self {
        let (folders, skipped) = Default::default();
        Self { folders, scope, changed: None, skipped }
    }

    pub fn skipped(&self) -> impl Iterator<Item = Problem> {
        self.skipped.clone().into_iter().map(|(path, reason)| Problem { path, reason })
    }

    pub fn configure(&mut self, context: &Context, wanted: Vec<Followed>) -> Result<()> {
        let present = self.folders.iter().map(|folder| (folder.tree.root(), &folder.setting));
        if present.eq(wanted.iter().map(|it| (it.location.as_path(), &it.setting))) {
            return Ok(());
        }
        let folder = |Followed { setting, location, .. }| {
            let source = setting.source().to_owned();
            let tree =
                Tree::new(location, source, &setting.selection)?.read_by(context.extractors()?);
            Ok(Folder { setting, tree, identity: None })
        };
        self.folders = wanted.into_iter().map(folder).collect::<Result<_>>()?;
        self.changed = None;
        Ok(())
    }

    pub fn note(&mut self, changes: Option<&BTreeSet<Change>>) {
        // A folder that exists cannot go without an event.
        let is_quiet = changes.is_some_and(BTreeSet::is_empty);
        let is_in_place = |it: &Folder| {
            (is_quiet && it.identity.is_some()) || it.present_identity() == it.identity
        };
        let is_known = self.folders.iter().all(is_in_place);
        match changes.filter(|changes| is_known && !changes.iter().any(|it| self.is_wide(it))) {
            Some(changes) => {
                let is_below = |path: &&PathBuf| {
                    self.folders.iter().any(|it| path.starts_with(it.tree.root()))
                };
                let files = changes.iter().filter(|it| !it.is_folder).map(|it| &it.path);
                if let Some(changed) = &mut self.changed {
                    changed.extend(files.filter(is_below).cloned());
                }
            }
            None if self.folders.is_empty() => {}
            None => self.changed = None,
        }
    }

    pub fn catch_up(&mut self, context: &Context, watcher: &mut Watcher) -> Result<()> {
        match self.changed.take() {
            Some(changed) if changed.is_empty() => {}
            Some(changed) => self.read_changed(context, &changed)?,
            None => drop(self.compare_all(context, watcher)?),
        }
        self.changed = Some(BTreeSet::new());
        Ok(())
    }

    /// Compares every file with the index. Answers with the sources of all of them.
    pub fn compare_all(&mut self, context: &Context, watcher: &mut Watcher) -> Result<Vec<String>> {
        self.changed = None;
        self.skipped.clear();
        let mut files = Files::new();
        for folder in &mut self.folders {
            let listing = folder.list(context.project.root(), watcher);
            folder.gather(listing, &mut files, &mut self.skipped);
        }
        if self.folders.len() > 1 {
            join_repeats(&mut files);
        }
        let all = unread(context, &files)?;
        let extracted = all.iter().filter(|it| it.extractor.is_some()).map(|it| &it.file.source);
        Extracts::of(context, self.scope).retain(extracted);
        let stamps = Vec::from_iter(all.iter().map(|it| it.stamp));
        let unknown = context.workers.change(|api, store| {
            api.indexing.call_retain_followed(store, self.scope.layer(), &stamps)
        })?;
        let mut unknown: Vec<_> =
            unknown.into_iter().filter_map(|it| all.get(it as usize)).collect();
        // Neighbours share their words, which makes for smaller segments.
        unknown.sort_unstable_by_key(|it| &it.file.source);
        self.read(context, &unknown)?;
        self.changed = Some(BTreeSet::new());
        Ok(files.into_iter().map(|(file, _)| file.source).collect())
    }

    fn is_wide(&mut self, change: &Change) -> bool {
        self.folders.iter_mut().any(|folder| folder.tree.must_be_listed_after(change))
    }

    fn read_changed(&mut self, context: &Context, changed: &BTreeSet<PathBuf>) -> Result<()> {
        let (mut files, mut touched) = (Files::new(), Vec::new());
        for path in changed {
            for folder in &mut self.folders {
                if folder.tree.takes(path) {
                    let Some(source) = folder.tree.source_of(path) else { continue };
                    self.skipped.remove(&source);
                    touched.push(source);
                    let mut listing = Listing::default();
                    // A folder that was moved away goes on reporting under its old path.
                    if path.parent().is_some_and(is_free_of_links) {
                        folder.tree.add(path, &mut listing);
                    }
                    folder.gather(listing, &mut files, &mut self.skipped);
                }
            }
        }
        join_repeats(&mut files);
        self.read(context, &Vec::from_iter(&unread(context, &files)?))?;
        let is_listed =
            |it: &String| files.binary_search_by(|(file, _)| file.source.cmp(it)).is_ok();
        let extracts = Extracts::of(context, self.scope);
        touched.iter().filter(|it| !is_listed(it)).for_each(|it| extracts.remove(it));
        // The others were replaced in one step, so that no search finds them missing.
        touched.retain(|source| !is_listed(source) || self.skipped.contains_key(source));
        context.workers.change(|api, store| {
            api.indexing.call_drop_followed(store, self.scope.layer(), &touched)
        })
    }

    fn read(&mut self, context: &Context, files: &[&Unread]) -> Result<()> {
        let bytes = |it: &&Unread| it.file.stat.size;
        let extracts = Extracts::of(context, self.scope);
        let taken = ingest::take_in(
            context,
            Verb::Follow(self.scope.layer()),
            files,
            bytes,
            |&&Unread { file, tags, extractor, stamp }| {
                let refusal = |error| (file.source.clone(), error);
                let stamp = stamp::to_keep(stamp, [file.stat]);
                let text = extractor.map_or_else(|| file.text(), |it| extracts.read(file, it));
                let Text { text, format, page_starts, .. } = text.map_err(refusal)?;
                Ok(Input {
                    identity: Identity::Path(file.source.clone()),
                    format,
                    text,
                    page_starts,
                    original: None,
                    title: None,
                    tags: Some(tags.to_vec()),
                    kind: None,
                    folder: None,
                    time: file.stat.modified.milliseconds(),
                    stamp,
                })
            },
        )?;
        self.skipped.extend(taken.refused.into_iter().map(|(path, error)| (path, error.message)));
        Ok(())
    }
}

impl Folder {
    /// That of the root, or of the folder that holds a single file.
    fn present_identity(&self) -> Option<project::Identity> {
        self.tree.root().ancestors().take(2).find_map(project::Identity::of_folder)
    }

    fn list(&mut self, project: &Path, watcher: &mut Watcher) -> Listing {
        let root = self.tree.root().to_owned();
        let before = self.present_identity();
        self.tree.watch_surroundings(project, watcher);
        // One that came or went meanwhile may have no watch, so the next request looks again.
        self.identity = before.filter(|_| self.present_identity() == before);
        let reason = match root.symlink_metadata() {
            Ok(_) if is_free_of_links(&root) => return self.tree.list(|it| watcher.watch(it)),
            // A clone could lead out of the project that way.
            Ok(_) => "its path goes through a link".to_owned(),
            Err(error) => error.to_string(),
        };
        let skipped = vec![Problem { path: self.setting.path.clone(), reason }];
        Listing { files: Vec::new(), skipped }
    }

    fn gather(&self, listing: Listing, files: &mut Files, skipped: &mut BTreeMap<String, String>) {
        skipped.extend(listing.skipped.into_iter().map(|it| (it.path, it.reason)));
        let tags = Arc::<[_]>::from(&*self.setting.tags);
        files.extend(listing.files.into_iter().map(|file| (file, tags.clone())));
    }
}

/// Sorts files by source. One that several folders hold stays once, with the tags of them all.
fn join_repeats(files: &mut Files) {
    files.sort_by(|(a, _), (b, _)| a.source.cmp(&b.source));
    files.dedup_by(|(file, tags), (kept, kept_tags)| {
        let is_repeat = file.source == kept.source;
        if is_repeat {
            *kept_tags = [&**kept_tags, &**tags].concat().into();
        }
        is_repeat
    });
}

fn unread<'a>(context: &'a Context, files: &'a Files) -> Result<Vec<Unread<'a>>> {
    let each = files.iter().map(|(file, tags)| {
        let extractor = context.extractors()?.of(&file.path);
        let stamp = stamp::of([&file.source].into_iter().chain(&**tags), [file.stat])
            ^ extractor.map_or(0, Extractor::signature);
        Ok(Unread { file, tags, extractor, stamp })
    });
    each.collect()
}
