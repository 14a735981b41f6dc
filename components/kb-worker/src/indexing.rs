//! Keeps the index in step with the records and the followed files.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::api::indexing::Guest;
use crate::documents::identity;
use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{self, Index, keys};
use crate::records::{self, Store};
use crate::storage::{self, Collection, Listing};
use crate::types::Layer;
use crate::{Worker, definitions};

/// What `begin-refresh` leaves for `finish-refresh`.
struct Refresh {
    token: Vec<u8>,
    sections: Vec<Listing>,
    files: Vec<Listing>,
}

thread_local! {
    static REFRESHES: RefCell<BTreeMap<Layer, Refresh>> = RefCell::default();
}

impl Guest for Worker {
    fn open(signature: String) -> Result<()> {
        let opened = Index::open(signature)?;
        index::with_mut(|index| *index = opened);
        Ok(())
    }

    fn clear() -> Result<()> {
        index::with_mut(Index::clear)
    }

    fn size() -> u32 {
        index::with(|index| index.totals().sections)
    }

    fn begin_refresh(layer: Layer, touched: Option<Vec<String>>) -> Result<Vec<String>> {
        index::with_mut(|index| {
            let state = index.layers.entry(layer).or_default();
            let changes = storage::changes_since(layer, &state.token, touched.as_deref())?;
            // The change may be the one that mends them.
            let retry = state.damaged.keys().filter(|_| !changes.listings.is_empty());
            let mut stale: BTreeSet<Id> = retry.copied().collect();
            let (mut sections, mut files) = (Vec::new(), Vec::new());
            for listing in changes.listings {
                match listing.collection {
                    Collection::Revisions => {
                        stale.extend(revised_documents(index, layer, &listing)?)
                    }
                    Collection::Sections => {
                        stale.extend(bereft_documents(index, layer, &listing)?);
                        sections.push(listing);
                    }
                    Collection::Files => files.push(listing),
                }
            }
            REFRESHES.with_borrow_mut(|all| {
                all.insert(layer, Refresh { token: changes.token, sections, files })
            });
            Ok(stale.iter().map(Id::to_string).collect())
        })
    }

    fn finish_refresh(layer: Layer) -> Result<()> {
        let Some(refresh) = REFRESHES.with_borrow_mut(|all| all.remove(&layer)) else {
            return Ok(());
        };
        index::with_mut(|index| {
            let is_quiet = refresh.sections.is_empty() && refresh.files.is_empty();
            if is_quiet && index.layers[&layer].token == refresh.token {
                return Ok(());
            }
            let loose = loose_sections(index, layer, &refresh.sections)?;
            definitions::refresh(index, Store(layer), loose, &refresh.sections, &refresh.files)?;
            index.layers.entry(layer).or_default().token = refresh.token;
            index.save()
        })
    }

    fn adopt(parcel: Vec<u8>) -> Result<()> {
        index::with_mut(|index| {
            index.adopt(postcard::from_bytes(&parcel)?)?;
            index.save()
        })
    }

    fn retain_followed(layer: Layer, stamps: Vec<u64>) -> Result<Vec<u32>> {
        retain(Class::FOLLOWED, layer, &stamps)
    }

    fn drop_followed(layer: Layer, paths: Vec<String>) -> Result<()> {
        let ids: Vec<_> = paths.iter().map(|path| identity::of_followed_file(path)).collect();
        index::with_mut(|index| drop_and_save(index, layer, &ids))
    }

    fn count_followed(layer: Layer, paths: Vec<String>) -> Result<(u32, u32)> {
        let wanted: FxHashSet<_> = paths.iter().map(|path| keys::source(path)).collect();
        let start = wanted.iter().map(String::as_str).reduce(common_start);
        index::with(|index| {
            let found = start.map_or(Ok(Vec::new()), |start| index.keys_from(start))?;
            let found =
                found.iter().filter(|(key, _)| wanted.contains(*key)).map(|it| it.1.document);
            let found = found.filter(|it| it.row.layer == layer && it.row.class == Class::FOLLOWED);
            Ok(found.fold((0, 0), |(all, sections), it| {
                (all + 1, sections + it.sections().len() as u32)
            }))
        })
    }

    fn plan_merge(thorough: bool) -> Option<Vec<u8>> {
        index::with(|index| index.plan_merge(thorough))
    }

    fn finish_merge(outcome: Vec<u8>) -> Result<()> {
        index::with_mut(|index| index.finish_merge(postcard::from_bytes(&outcome)?))
    }
}

fn common_start<'a>(a: &'a str, b: &'a str) -> &'a str {
    &a[..a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count())]
}

/// Drops the entries of a class whose stamp is not listed. Answers with the places of the stamps that
/// no entry has.
pub fn retain(class: Class, layer: Layer, stamps: &[u64]) -> Result<Vec<u32>> {
    index::with_mut(|index| {
        let mut unknown: FxHashSet<u64> = stamps.iter().copied().collect();
        let mut kept = index.documents_where("", |row| row.class == class && row.layer == layer)?;
        let gone = kept.extract_if(.., |it| !unknown.remove(&it.row.stamp));
        let gone: FxHashSet<_> = gone.map(|it| it.row.id).collect();
        // Two copies of a skill have one id, so the one that stays is read again.
        unknown.extend(kept.iter().filter(|it| gone.contains(&it.row.id)).map(|it| it.row.stamp));
        drop_and_save(index, layer, &Vec::from_iter(gone))?;
        Ok((0..).zip(stamps).filter(|(_, stamp)| unknown.contains(stamp)).map(|(i, _)| i).collect())
    })
}

fn drop_and_save(index: &mut Index, layer: Layer, ids: &[Id]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    index.drop_ids(layer, ids)?;
    index.save()
}

/// The documents under a listing's prefix whose revisions are not the ones that were indexed.
fn revised_documents(index: &Index, layer: Layer, listing: &Listing) -> Result<Vec<Id>> {
    let indexed = index.documents_where(&listing.prefix, |row| {
        row.layer == layer && row.class == Class::LEARNED
    })?;
    let indexed: BTreeSet<_> = indexed.iter().map(|it| (it.row.id, it.row.stamp)).collect();
    let stored =
        records::by_document(&listing.ids).map(|(docid, keys)| (docid, records::stamp(keys)));
    Ok(indexed.symmetric_difference(&stored.collect()).map(|(docid, _)| *docid).collect())
}

/// The learned documents that have lost a section under a listing's prefix.
fn bereft_documents(index: &Index, layer: Layer, listing: &Listing) -> Result<Vec<Id>> {
    let sections = learned_sections(index, layer, &listing.prefix)?;
    let lost = sections
        .filter(|(kbid, _)| listing.ids.binary_search_by(|id| id.as_str().cmp(kbid)).is_err());
    Ok(lost.map(|(_, docid)| docid).collect())
}

/// The kbid and docid of each indexed section of a learned document, for kbids with a prefix.
fn learned_sections<'a>(
    index: &'a Index,
    layer: Layer,
    prefix: &str,
) -> Result<impl Iterator<Item = (&'a str, Id)> + use<'a>> {
    let rows =
        index.keys_from(&keys::kbid(prefix))?.into_iter().map(|(key, it)| (key, it.document.row));
    let learned = rows.filter(move |(_, row)| row.layer == layer && row.class == Class::LEARNED);
    Ok(learned.map(|(key, row)| (keys::value(key), row.id)))
}

/// The sections in some listings that no document holds.
fn loose_sections(index: &Index, layer: Layer, listings: &[Listing]) -> Result<BTreeSet<Id>> {
    let mut loose = BTreeSet::new();
    for listing in listings {
        let held: FxHashSet<_> =
            learned_sections(index, layer, &listing.prefix)?.map(|(kbid, _)| kbid).collect();
        let ids = listing.ids.iter().filter(|id| !held.contains(id.as_str()));
        loose.extend(ids.filter_map(|id| Id::parse(id)));
    }
    Ok(loose)
}
