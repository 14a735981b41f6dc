//! Removes records that nothing refers to, while other machines write to the same store.
//!
//! A write may come to need a record after it was found loose. So the removal lands only if the store
//! holds no newcomer that was not looked at.

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::records::{Store, Writes};
use crate::storage::{Collection, Key, Listing};
use crate::transfer;
use crate::types::ErrorCode;

/// Each further attempt reads only what came during the last.
const ATTEMPTS: u32 = 20;

pub struct Sweep {
    store: Store,
    /// The records that can refer to others: revisions, and the sections of skills.
    seen: [Listing; 2],
}

impl Sweep {
    /// Comes before anything is read to decide what is loose.
    pub fn begin(store: Store) -> Result<Self> {
        let all = |collection| -> Result<Listing> {
            Ok(Listing { collection, prefix: String::new(), ids: store.all_ids(collection)? })
        };
        Ok(Self { store, seen: [all(Collection::Revisions)?, all(Collection::Sections)?] })
    }

    /// Answers with the records that were removed.
    pub fn commit(mut self, mut writes: Writes) -> Result<Vec<Key>> {
        let mut attempts = 1;
        while !writes.deletes().is_empty() {
            let mut guarded = writes.clone();
            self.seen.iter().for_each(|listing| guarded.expect_listing(listing.clone()));
            match self.store.commit(guarded) {
                Err(error) if error.code == ErrorCode::Conflict && attempts < ATTEMPTS => {
                    let now = Self::begin(self.store)?;
                    // Then it is what the caller expects that has changed.
                    if now.seen.iter().zip(&self.seen).all(|(now, then)| now.ids == then.ids) {
                        return Err(error);
                    }
                    let newcomers = now.newcomers_since(&self, writes.deletes());
                    writes.spare(&transfer::needs(self.store, &newcomers)?);
                    (self, attempts) = (now, attempts + 1);
                }
                outcome => return outcome.map(|()| writes.deletes().to_vec()),
            }
        }
        Ok(Vec::new())
    }

    /// Without those that the caller came across, and deletes.
    fn newcomers_since(&self, earlier: &Self, deletes: &[Key]) -> Vec<Key> {
        let deleted = FxHashSet::from_iter(deletes.iter().map(|key| &key.id));
        let mut newcomers = Vec::new();
        for (Listing { collection, ids, .. }, then) in self.seen.iter().zip(&earlier.seen) {
            let new = ids
                .iter()
                .filter(|id| then.ids.binary_search(id).is_err() && !deleted.contains(id));
            newcomers.extend(new.map(|id| Key { collection: *collection, id: id.clone() }));
        }
        newcomers
    }
}
