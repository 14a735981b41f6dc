//! Follows `changes-since` as an index does.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use kbdb_runtime::wit::records::Collection::{Files, Revisions, Sections};
use kbdb_runtime::wit::records::{Batch, Listing};

use super::bench::{Bench, COLLECTIONS, Instance, batch, key};
use crate::{Subject, same};

const DOCID_LENGTH: usize = 26;

/// The ids of each collection, as far as `changes-since` has told them.
#[derive(Default)]
pub struct Mirror {
    ids: [BTreeSet<String>; COLLECTIONS.len()],
    token: Vec<u8>,
}

impl Mirror {
    pub fn catch_up(&mut self, instance: &mut Instance) -> Result<Vec<Listing>> {
        let changes = instance.changes_since(&self.token)?;
        for Listing { collection, prefix, ids } in &changes.listings {
            let is_short = *collection != Revisions || prefix.len() <= DOCID_LENGTH;
            ensure!(is_short, "the prefix {prefix} is longer than a docid");
            let is_sound =
                ids.is_sorted_by(|a, b| a < b) && ids.iter().all(|id| id.starts_with(prefix));
            ensure!(is_sound, "the listing of {prefix:?} has {ids:?}");
            let known = &mut self.ids[*collection as usize];
            known.retain(|id| !id.starts_with(prefix));
            known.extend(ids.iter().cloned());
        }
        self.token = changes.token;
        Ok(changes.listings)
    }

    pub fn require_exact(&self, instance: &mut Instance) -> Result<()> {
        for (collection, told) in COLLECTIONS.into_iter().zip(&self.ids) {
            let stored = BTreeSet::from_iter(instance.scan(collection, "")?);
            let wrong = Vec::from_iter(told.symmetric_difference(&stored));
            same(&format!("unreported changes of {collection:?}"), wrong, [(); 0])?;
        }
        Ok(())
    }
}

pub fn cover(subject: &Subject) -> Result<()> {
    let bench = Bench::new(subject)?;
    let revision = format!("{0}-{0}", "r".repeat(DOCID_LENGTH));
    let deleting = |deletes| Batch { deletes, ..batch([]) };
    let steps = [
        batch([(Sections, "aa", &[1][..]), (Sections, "aab", &[1]), (Files, "bb", &[1])]),
        batch([(Revisions, revision.as_str(), &[1][..])]),
        batch([(Sections, "aa", &[2][..])]),
        deleting(vec![key(Sections, "aab")]),
        deleting(vec![key(Files, "bb"), key(Revisions, &revision)]),
        batch([(Files, "bb", &[1][..])]),
    ];
    let (mut writer, mut reader) = (bench.start()?, bench.start()?);
    // Of the writer itself, of another instance, of a new one each time, and one that looks late.
    let mut mirrors: [Mirror; 4] = Default::default();
    for mirror in &mut mirrors {
        mirror.catch_up(&mut reader)?;
    }
    for (place, step) in steps.into_iter().enumerate() {
        let changed =
            Vec::from_iter(step.puts.iter().map(|(key, _)| key).chain(&step.deletes).cloned());
        writer.commit(step)?;
        for (mirror, instance) in
            mirrors.iter_mut().zip([&mut writer, &mut reader, &mut bench.restart()?])
        {
            let listings = mirror.catch_up(instance)?;
            for key in &changed {
                let covers = |it: &Listing| {
                    it.collection == key.collection && key.id.starts_with(&it.prefix)
                };
                ensure!(listings.iter().any(covers), "no listing covers the change of {}", key.id);
            }
            mirror.require_exact(instance)?;
        }
        if place == 0 {
            mirrors[3].catch_up(&mut reader)?;
        }
    }
    for mirror in [&mut mirrors[3], &mut Mirror::default()] {
        mirror.catch_up(&mut reader)?;
        mirror.require_exact(&mut reader)?;
    }
    Ok(())
}
