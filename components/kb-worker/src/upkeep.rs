//! Status, checking and garbage collection.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::api::upkeep::{Checked, Collected, Guest, Statistics};
use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{self, keys};
use crate::records::{History, READ_BATCH, Revision, Store, Writes};
use crate::storage::Collection;
use crate::sweep::Sweep;
use crate::types::{Error, Layer, Problem};
use crate::{Worker, check, definitions};

impl Guest for Worker {
    fn status() -> Result<Statistics> {
        index::with(|index| {
            let all = index.all_documents()?;
            let count = |class| {
                let rows = all.iter().map(|document| document.row).filter(|row| row.class == class);
                // Two versions in conflict are one document.
                rows.map(|row| (row.layer, row.id)).collect::<FxHashSet<_>>().len() as u32
            };
            let documents = all.iter().filter(|document| !document.row.class.is_definition());
            let sections: usize = documents.map(|document| document.sections().len()).sum();
            let (skills, agents) = (count(Class::SKILL), count(Class::AGENT));
            let conflicts = index.documents_with(keys::CONFLICT)?.into_iter();
            let conflicts = conflicts.map(|it| Ok(it.read()?.summary(it.sections().len())));
            let damaged = index.layers.values().flat_map(|layer| layer.damaged.values().flatten());
            let damaged = damaged.cloned().collect::<BTreeSet<_>>().into_iter();
            Ok(Statistics {
                learned: count(Class::LEARNED),
                followed: count(Class::FOLLOWED),
                sections: sections as u32,
                skills,
                agents,
                segments: index.segments.len() as u32,
                index_bytes: index.segments.iter().map(|segment| segment.header().bytes).sum(),
                conflicts: conflicts.collect::<Result<_>>()?,
                damaged: damaged.map(|(path, reason)| Problem { path, reason }).collect(),
            })
        })
    }

    fn check(layer: Layer) -> Result<Checked> {
        check::all(Store(layer))
    }

    fn collect(layer: Layer, prune_history: bool, dry_run: bool) -> Result<Collected> {
        let store = Store(layer);
        let sweep = Sweep::begin(store)?;
        // Listed first: a section that lands later belongs to a revision that may be missed below.
        let files = store.all_ids(Collection::Files)?;
        let stored = stored_kbids(store)?;
        let mut writes = Writes::new();
        let (mut needed, mut needed_files) = (FxHashSet::default(), FxHashSet::default());
        store.each_history(|history| {
            require_whole(&history)?;
            let heads = if history.live().is_empty() { Vec::new() } else { history.heads() };
            for revision in &history.revisions {
                if prune_history && heads.iter().all(|head| head.id != revision.id) {
                    writes.delete(Collection::Revisions, revision.key(history.docid));
                } else {
                    needed.extend(kbids(revision));
                    needed_files.extend(file_ids(revision));
                }
            }
            Ok(())
        })?;
        let unheld: Vec<_> = stored.iter().copied().filter(|kbid| !needed.contains(kbid)).collect();
        for kbid in loose_content(store, stored, &needed)? {
            writes.delete(Collection::Sections, kbid.to_string());
        }
        for id in definitions::folder::loose_files(store, files, needed_files, &unheld)? {
            writes.delete(Collection::Files, id);
        }
        let removed = if dry_run { writes.deletes().to_vec() } else { sweep.commit(writes)? };
        let count = |of| removed.iter().filter(|key| key.collection == of).count() as u32;
        Ok(Collected {
            sections: count(Collection::Sections),
            revisions: count(Collection::Revisions),
            files: count(Collection::Files),
        })
    }
}

pub fn kbids(revision: &Revision) -> impl Iterator<Item = Id> {
    revision.content.sections.iter().map(|place| place.kbid)
}

pub fn file_ids(revision: &Revision) -> impl Iterator<Item = Id> {
    revision.content.about.files().map(|file| file.id)
}

/// Nothing may be removed while it is unknown what a damaged revision refers to.
pub fn require_whole(history: &History) -> Result<()> {
    match history.problems.first() {
        Some(problem) => Err(Error::from(problem.clone())
            .hint("nothing was removed; restore that file from git, or delete it")),
        None => Ok(()),
    }
}

/// Those of the `stored` sections that hold text or code, and are not `needed`.
pub fn loose_content(store: Store, mut stored: Vec<Id>, needed: &FxHashSet<Id>) -> Result<Vec<Id>> {
    stored.retain(|kbid| !needed.contains(kbid));
    let mut loose = Vec::new();
    for kbids in stored.chunks(READ_BATCH) {
        for (&kbid, file) in kbids.iter().zip(store.section_files(kbids)?) {
            // A file that cannot be parsed may be a skill, so it stays.
            loose.extend(matches!(file, Ok(Some(file)) if file.label.is_none()).then_some(kbid));
        }
    }
    Ok(loose)
}

pub fn stored_kbids(store: Store) -> Result<Vec<Id>> {
    Ok(store.all_ids(Collection::Sections)?.iter().filter_map(|id| Id::parse(id)).collect())
}
