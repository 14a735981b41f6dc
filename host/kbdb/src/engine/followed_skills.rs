//! Keeps the index in step with the skills that are served where they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kbdb_runtime::wit::folders::{Folder, FollowedFolder};
use kbdb_runtime::wit::types::Layer;
use parking_lot::Mutex;

use super::{Context, ingest, stamp};
use crate::files::{self, Change, Stat, Watcher};
use crate::operations::{Followed, Problem};
use crate::project::Identity;
use crate::skills::folder::{self, Listing};
use crate::{Result, Scope};

pub struct FollowedSkills {
    layer: Layer,
    /// Each with the folder that was at its path when it was last read.
    roots: Vec<(Followed, Option<Identity>)>,
    is_current: bool,
    /// By source: where each skill lies.
    folders: BTreeMap<String, PathBuf>,
    skipped: Vec<Problem>,
}

struct Listed {
    source: String,
    listing: Listing,
}

impl FollowedSkills {
    pub fn new(scope: Scope) -> Self {
        let (roots, folders, skipped) = Default::default();
        Self { layer: scope.followed_skills_layer(), roots, is_current: false, folders, skipped }
    }

    pub fn folder(&self, source: &str) -> Option<PathBuf> {
        self.folders.get(source).cloned()
    }

    pub fn skipped(&self) -> &[Problem] {
        &self.skipped
    }

    pub fn configure(&mut self, wanted: Vec<Followed>) {
        if self.roots.iter().map(|(root, _)| root).ne(&wanted) {
            self.roots = wanted.into_iter().map(|root| (root, None)).collect();
            self.is_current = false;
        }
    }

    pub fn note(&mut self, changes: Option<&BTreeSet<Change>>) {
        if changes.is_some_and(BTreeSet::is_empty) {
            return;
        }
        self.is_current &= self.roots.iter().all(|(Followed { location, .. }, identity)| {
            let affects = |it: &Change| it.affects_skills_in(location);
            Identity::of_folder(location) == *identity
                && changes.is_some_and(|changes| !changes.iter().any(affects))
        });
    }

    pub fn catch_up(&mut self, context: &Context, watcher: &mut Watcher) -> Result<()> {
        if self.is_current {
            return Ok(());
        }
        let (all, layer, workers) = (self.list(watcher), self.layer, context.workers);
        let stamps: Vec<_> = all.iter().map(Listed::stamp).collect();
        let unknown =
            workers.change(|api, store| api.folders.call_retain(store, layer, &stamps))?;
        let unknown =
            Vec::from_iter(unknown.into_iter().filter_map(|place| all.get(place as usize)));
        let skipped = Mutex::new(&mut self.skipped);
        let take_in = |batch: &[&Listed]| {
            let read = batch
                .iter()
                .filter_map(|it| it.read().map_err(|why| skipped.lock().push(why)).ok());
            let folders: Vec<_> = read.collect();
            let job = workers.job(|api, store| api.folders.call_follow(store, layer, &folders));
            let (parcel, refused) = workers.judge(job)?;
            skipped.lock().extend(refused.into_iter().map(Problem::from));
            workers.change(|api, store| api.indexing.call_adopt(store, &parcel))
        };
        ingest::spread(context, &unknown, |it| it.listing.bytes(), take_in)?;
        self.folders = all.into_iter().map(|it| (it.source, it.listing.folder)).collect();
        self.is_current = true;
        Ok(())
    }

    fn list(&mut self, watcher: &mut Watcher) -> Vec<Listed> {
        self.skipped.clear();
        let mut all = BTreeMap::new();
        for (Followed { setting, location, .. }, identity) in &mut self.roots {
            watcher.watch_way_to(location);
            *identity = Identity::of_folder(location);
            let name = setting.source();
            let source =
                |path: &Path| files::source_below(location, name, path).unwrap_or(name.into());
            let mut skip =
                |path: &Path, reason| self.skipped.push(Problem { path: source(path), reason });
            // A clone could lead out of the project through a link.
            if location.exists() && !files::is_free_of_links(location) {
                skip(location, "its path goes through a link".into());
                continue;
            }
            let found = folder::find(location, &mut |folder| watcher.watch(folder));
            found.skipped.into_iter().for_each(|(path, reason)| skip(&path, reason));
            for skill in found.skills {
                match folder::list(&skill, false, &mut |folder| watcher.watch(folder)) {
                    Ok(listing) => drop(all.insert(source(&skill), listing)),
                    Err(reason) => skip(&skill, reason),
                }
            }
        }
        all.into_iter().map(|(source, listing)| Listed { source, listing }).collect()
    }
}

impl Listed {
    fn stamp(&self) -> u64 {
        let files = &self.listing.files;
        stamp::of(
            [&self.source].into_iter().chain(files.iter().map(|it| &it.0)),
            files.iter().map(|it| Stat::from(&it.1)),
        )
    }

    fn read(&self) -> Result<FollowedFolder, Problem> {
        let (source, stats) =
            (self.source.clone(), self.listing.files.iter().map(|(_, it)| Stat::from(it)));
        let stamp = stamp::to_keep(self.stamp(), stats.clone());
        let files =
            self.listing.read().map_err(|reason| Problem { path: source.clone(), reason })?;
        let folder =
            Folder { name: folder::own_name(&self.listing.folder), files, provenance: None };
        Ok(FollowedFolder {
            folder,
            source,
            time: stats.map(|it| it.modified.milliseconds()).max().unwrap_or(0),
            stamp,
        })
    }
}
