//! The source of truth: sections and revisions, verified against their ids whenever they are read.
//! `docs/format.md` gives the bytes.

mod history;
mod revision;
pub mod section_file;

pub use history::{History, stamp};
pub use revision::{Content, Revision};

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::id::Id;
use crate::limits;
use crate::model::{Place, Section};
use crate::storage::{self, Batch, Collection, Key, Listing, Lookup};
use crate::types::{Layer, Problem};
use section_file::SectionFile;

/// Keeps one answer from storage to a few megabytes.
pub const READ_BATCH: usize = 1_000;

/// The records of one layer.
#[derive(Clone, Copy)]
pub struct Store(pub Layer);

/// One record that was read. Damage fails only what needs that record.
pub type Read<T> = std::result::Result<T, Problem>;

impl Store {
    pub fn problem(self, collection: Collection, id: &str, reason: impl Into<String>) -> Problem {
        let path = storage::locate(self.0, &Key { collection, id: id.to_owned() });
        Problem { path, reason: reason.into() }
    }

    pub fn all_ids(self, collection: Collection) -> Result<Vec<String>> {
        let listings = storage::scan(self.0, collection, &[String::new()])?;
        Ok(listings.into_iter().flat_map(|listing| listing.ids).collect())
    }

    fn read<T>(
        self,
        collection: Collection,
        ids: &[String],
        parse: impl Fn(&str, Vec<u8>) -> std::result::Result<T, String>,
    ) -> Result<Vec<Read<Option<T>>>> {
        let mut all = Vec::with_capacity(ids.len());
        for ids in ids.chunks(READ_BATCH) {
            for (id, lookup) in ids.iter().zip(storage::get(self.0, collection, ids)?) {
                let read = match lookup {
                    Lookup::Found(bytes) => parse(id, bytes).map(Some),
                    Lookup::Missing => Ok(None),
                    Lookup::Unreadable(reason) => Err(reason),
                };
                all.push(read.map_err(|reason| self.problem(collection, id, reason)));
            }
        }
        Ok(all)
    }

    /// The files of sections. Their bodies are not yet verified.
    pub fn section_files(self, kbids: &[Id]) -> Result<Vec<Read<Option<SectionFile>>>> {
        let ids: Vec<_> = kbids.iter().map(Id::to_string).collect();
        self.read(Collection::Sections, &ids, section_file::parse)
    }

    pub fn section_file(self, kbid: Id) -> Result<Read<Option<SectionFile>>> {
        Ok(self.section_files(&[kbid])?.pop().unwrap_or(Ok(None)))
    }

    pub fn verify(self, kbid: Id, file: &SectionFile) -> Read<()> {
        if Id::of(&file.body) != kbid {
            let reason = "the body does not match its kbid";
            return Err(self.problem(Collection::Sections, kbid.as_str(), reason));
        }
        Ok(())
    }

    /// A revision in a clone can name one section any number of times. So each is read once, and
    /// what goes past the size of the largest document counts as damaged.
    pub fn sections(self, places: &[Place]) -> Result<Vec<Read<Section>>> {
        let problem = |kbid: Id, why| self.problem(Collection::Sections, kbid.as_str(), why);
        let kbids = Vec::from_iter(FxHashSet::from_iter(places.iter().map(|place| place.kbid)));
        let body = |kbid, file: Read<Option<SectionFile>>| {
            let file = file?.ok_or_else(|| problem(kbid, "missing"))?;
            self.verify(kbid, &file).map(|()| file.body)
        };
        let files = kbids.iter().zip(self.section_files(&kbids)?);
        let bodies = FxHashMap::from_iter(files.map(|(&kbid, file)| (kbid, body(kbid, file))));
        // A section of code has one byte more than its text.
        let mut room = limits::DOCUMENT_BYTES + places.len();
        let sections = places.iter().map(|place| {
            let body = bodies[&place.kbid].as_ref().map_err(Problem::clone)?;
            let too_large = || problem(place.kbid, "it takes its document past the limit of size");
            room = room.checked_sub(body.len()).ok_or_else(too_large)?;
            Ok(Section { place: place.clone(), body: body.clone() })
        });
        Ok(sections.collect())
    }

    /// The verified content of records of the `files` collection.
    pub fn files(self, ids: &[Id]) -> Result<Vec<Read<Vec<u8>>>> {
        let ids: Vec<_> = ids.iter().map(Id::to_string).collect();
        let verified = |id: &str, bytes: Vec<u8>| match Id::of(&bytes).as_str() == id {
            true => Ok(bytes),
            false => Err("the content does not match its name".to_owned()),
        };
        let present = |(id, read): (&String, Read<Option<_>>)| {
            read?.ok_or_else(|| self.problem(Collection::Files, id, "missing"))
        };
        Ok(ids.iter().zip(self.read(Collection::Files, &ids, verified)?).map(present).collect())
    }

    pub fn file(self, id: Id) -> Result<Read<Vec<u8>>> {
        Ok(self.files(&[id])?.remove(0))
    }

    pub fn histories(self, docids: &[Id]) -> Result<Vec<History>> {
        let prefixes: Vec<_> = docids.iter().map(Id::to_string).collect();
        let listings = storage::scan(self.0, Collection::Revisions, &prefixes)?;
        docids
            .iter()
            .zip(listings)
            .map(|(&docid, listing)| self.history_of(docid, listing.ids))
            .collect()
    }

    pub fn history(self, docid: Id) -> Result<History> {
        Ok(self.histories(&[docid])?.pop().unwrap_or_else(|| History::empty(docid)))
    }

    /// Reads the histories one at a time, since together they may not fit in memory.
    pub fn each_history(self, mut visit: impl FnMut(History) -> Result<()>) -> Result<()> {
        for (docid, keys) in by_document(&self.all_ids(Collection::Revisions)?) {
            visit(self.history_of(docid, keys.to_vec())?)?;
        }
        Ok(())
    }

    fn history_of(self, docid: Id, keys: Vec<String>) -> Result<History> {
        let mut history = History::empty(docid);
        for read in self.read(Collection::Revisions, &keys, Revision::parse)? {
            match read {
                Ok(revision) => history.revisions.extend(revision),
                Err(problem) => history.problems.push(problem),
            }
        }
        history.sort();
        history.keys = keys;
        Ok(history)
    }

    pub fn commit(self, writes: Writes) -> Result<()> {
        storage::commit(self.0, &writes.0)
    }
}

/// Groups the sorted keys of revisions by their document.
pub fn by_document(keys: &[String]) -> impl Iterator<Item = (Id, &[String])> {
    let docid = |key: &String| key.get(..26).and_then(Id::parse);
    let groups = keys.chunk_by(|a, b| a.get(..26) == b.get(..26));
    groups.filter_map(move |keys| Some((docid(&keys[0])?, keys)))
}

/// Writes that land together.
#[derive(Clone)]
pub struct Writes(Batch);

impl Writes {
    pub fn new() -> Self {
        Self(Batch { expect: Vec::new(), puts: Vec::new(), deletes: Vec::new() })
    }

    /// Makes the commit fail if the document has gained or lost a revision.
    pub fn expect(&mut self, history: &History) {
        self.expect_listing(Listing {
            collection: Collection::Revisions,
            prefix: history.docid.to_string(),
            ids: history.keys.clone(),
        });
    }

    pub fn expect_listing(&mut self, listing: Listing) {
        self.0.expect.push(listing);
    }

    pub fn put(&mut self, collection: Collection, id: String, text: String) {
        self.0.puts.push((Key { collection, id }, text.into_bytes()));
    }

    pub fn put_bytes(&mut self, key: Key, bytes: Vec<u8>) {
        self.0.puts.push((key, bytes));
    }

    pub fn put_file(&mut self, bytes: Vec<u8>) {
        let key = Key { collection: Collection::Files, id: Id::of(&bytes).to_string() };
        self.0.puts.push((key, bytes));
    }

    pub fn put_sections(&mut self, sections: &[Section]) {
        for Section { place, body } in sections {
            let file = section_file::of_content(place.kbid, body);
            self.put(Collection::Sections, place.kbid.to_string(), file);
        }
    }

    pub fn delete(&mut self, collection: Collection, id: String) {
        self.0.deletes.push(Key { collection, id });
    }

    pub fn deletes(&self) -> &[Key] {
        &self.0.deletes
    }

    /// Takes back the deletion of these records.
    pub fn spare(&mut self, keys: &[Key]) {
        let spared = BTreeSet::from_iter(keys.iter().map(|key| (key.collection, &key.id)));
        self.0.deletes.retain(|key| !spared.contains(&(key.collection, &key.id)));
    }
}
