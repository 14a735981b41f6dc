//! Keeps the indexed skills and agents in step with their records.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::id::Id;
use crate::index::{Index, Parcel, keys};
use crate::records::Store;
use crate::storage::Listing;

/// Keeps the entries that are held at once to some tens of megabytes.
const AT_ONCE: usize = 250;

/// `loose` are the sections under the listings of `sections` that no document holds. Any of them may
/// be a skill or an agent.
pub fn refresh(
    index: &mut Index,
    store: Store,
    mut loose: BTreeSet<Id>,
    sections: &[Listing],
    files: &[Listing],
) -> Result<()> {
    let mut indexed = BTreeMap::new();
    for listing in sections {
        let found = index.documents_where(&listing.prefix, |row| {
            row.layer == store.0 && row.class.is_definition()
        })?;
        indexed.extend(found.iter().map(|it| (it.row.id, Some(it.row.stamp))));
    }
    for kbid in with_changed_files(index, store, files, sections.is_empty())? {
        indexed.insert(kbid, None);
        loose.insert(kbid);
    }
    for kbids in Vec::from_iter(loose).chunks(AT_ONCE) {
        let (mut entries, mut replaced) = (Vec::new(), Vec::new());
        for (&kbid, file) in kbids.iter().zip(store.section_files(kbids)?) {
            // One that cannot be read has no known type, and nothing refers to it. `check` names it.
            if let Ok(Some(file)) = file
                && indexed.remove(&kbid).flatten() != Some(file.stamp)
            {
                entries.extend(super::entry(store, kbid, &file)?);
                replaced.push(kbid);
            }
        }
        index.adopt(Parcel::new(store.0, replaced, &entries, Vec::new())?)?;
    }
    index.drop_ids(store.0, &Vec::from_iter(indexed.into_keys()))
}

/// The skills that have lost a file, or that lacked one and may have it back. If `only_files` changed,
/// no skill came or went, so any of the listed files may have been edited.
fn with_changed_files(
    index: &Index,
    store: Store,
    files: &[Listing],
    only_files: bool,
) -> Result<Vec<Id>> {
    let mut skills = Vec::new();
    for listing in files {
        let listed = index.keys_from(&keys::file(&listing.prefix))?.into_iter();
        let is_lost =
            |key| listing.ids.binary_search_by(|id| id.as_str().cmp(keys::value(key))).is_err();
        let changed = listed.filter(|(key, _)| only_files || is_lost(key));
        skills.extend(changed.map(|(_, section)| section.document));
    }
    if !files.is_empty() {
        skills.extend(index.documents_with(keys::INCOMPLETE)?);
    }
    Ok(skills.iter().filter(|it| it.row.layer == store.0).map(|it| it.row.id).collect())
}
