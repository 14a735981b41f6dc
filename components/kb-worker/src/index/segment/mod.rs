//! A segment: an immutable blob of documents with its own dictionary, read on demand. Only the set
//! of its dropped documents ever changes.

mod blob;
mod build;
pub mod codec;
mod dictionary;
mod layout;
mod merge;
mod order;

pub use build::build;
pub use layout::{Class, DocumentRow, Header, Lengths, Totals};
pub use merge::merge;

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use bytemuck::Pod;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bits::Bits;
use super::bm25::Averages;
use super::postings::{Positions, Postings};
use crate::error::Result;
use crate::model::{Document, Section};
use blob::{Piece, Pieces};
use dictionary::{Dictionary, List};
use layout::SectionRow;

#[derive(Serialize, Deserialize)]
pub struct Segment {
    header: Header,
    dropped: BTreeSet<u32>,
    live: Totals,
    #[serde(skip)]
    loaded: Loaded,
}

/// What has been read so far.
#[derive(Default)]
struct Loaded {
    dictionary: OnceCell<Dictionary>,
    document_rows: OnceCell<Vec<DocumentRow>>,
    section_rows: OnceCell<Vec<SectionRow>>,
    lengths: OnceCell<Vec<Lengths>>,
    /// The numbers of the documents, in the order of their ids.
    by_id: OnceCell<Vec<u32>>,
    live_sections: OnceCell<Bits>,
    postings: RefCell<FxHashMap<Box<str>, Option<Rc<Postings>>>>,
    postings_bytes: Cell<usize>,
}

fn get_or_load<T>(cell: &OnceCell<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => load().map(|value| cell.get_or_init(|| value)),
    }
}

impl Segment {
    pub fn new(header: Header) -> Self {
        Self { live: header.totals, header, dropped: BTreeSet::new(), loaded: Loaded::default() }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The number of sections, dropped ones included.
    pub fn size(&self) -> u32 {
        self.header.totals.sections
    }

    pub fn live(&self) -> Totals {
        self.live
    }

    pub fn is_live(&self, document: u32) -> bool {
        !self.dropped.contains(&document)
    }

    pub fn drop_document(&mut self, document: u32) -> Result<()> {
        let sections = self.document_rows()?[document as usize].section_range();
        let mut gone = Totals::default();
        let lengths = self.lengths()?;
        sections.clone().for_each(|section| gone += lengths[section as usize].into());
        if self.dropped.insert(document) {
            self.live -= gone;
            if let Some(live) = self.loaded.live_sections.get_mut() {
                sections.for_each(|section| live.remove(section));
            }
        }
        Ok(())
    }

    /// Nothing if all sections are live.
    pub fn live_sections(&self) -> Result<Option<&Bits>> {
        if self.dropped.is_empty() {
            return Ok(None);
        }
        let load = || {
            let live = self.live_documents()?.flat_map(|(_, row)| row.section_range());
            Ok(Bits::of(self.size(), live))
        };
        get_or_load(&self.loaded.live_sections, load).map(Some)
    }

    pub fn live_documents(&self) -> Result<impl Iterator<Item = (u32, &DocumentRow)>> {
        Ok((0..).zip(self.document_rows()?).filter(|(number, _)| self.is_live(*number)))
    }

    /// The live documents whose ids start with `prefix`.
    pub fn documents_by_id(
        &self,
        prefix: &str,
    ) -> Result<impl Iterator<Item = (u32, &DocumentRow)>> {
        let rows = self.document_rows()?;
        let id = move |number: u32| bytemuck::bytes_of(&rows[number as usize].id);
        let by_id = self.loaded.by_id.get_or_init(|| order::sorted((0..rows.len() as u32).map(id)));
        let first = by_id.partition_point(|&number| order::is_less(id(number), prefix.as_bytes()));
        let found =
            by_id[first..].iter().take_while(move |&&n| id(n).starts_with(prefix.as_bytes()));
        Ok(found.filter(|&&number| self.is_live(number)).map(|&n| (n, &rows[n as usize])))
    }

    pub fn document_rows(&self) -> Result<&[DocumentRow]> {
        self.table(&self.loaded.document_rows, self.header.document_rows)
    }

    pub fn section_rows(&self) -> Result<&[SectionRow]> {
        self.table(&self.loaded.section_rows, self.header.section_rows)
    }

    pub fn lengths(&self) -> Result<&[Lengths]> {
        self.table(&self.loaded.lengths, self.header.lengths)
    }

    fn table<'a, T: Pod>(&self, cell: &'a OnceCell<Vec<T>>, piece: Piece) -> Result<&'a [T]> {
        let load = || Ok(bytemuck::pod_collect_to_vec(&blob::read(&self.header.blob, piece)?));
        Ok(get_or_load(cell, load)?)
    }

    pub fn documents(&self, numbers: impl Iterator<Item = u32>) -> Result<Vec<Document>> {
        let rows = self.document_rows()?;
        self.stored(numbers.map(|number| rows[number as usize].piece()))
    }

    pub fn sections(&self, numbers: impl Iterator<Item = u32>) -> Result<Vec<Section>> {
        let rows = self.section_rows()?;
        self.stored(numbers.map(|number| rows[number as usize].piece()))
    }

    /// Each section with its document.
    pub fn placed_sections(
        &self,
        numbers: impl Iterator<Item = u32>,
    ) -> Result<Vec<(Document, Section)>> {
        let (sections, documents) = (self.section_rows()?, self.document_rows()?);
        let rows = numbers.map(|number| sections[number as usize]);
        let pieces = rows.flat_map(|row| [documents[row.document as usize].piece(), row.piece()]);
        let read = Pieces::read(&self.header.blob, pieces)?;
        (0..read.count())
            .step_by(2)
            .map(|at| Ok((read.decode(at)?, read.decode(at + 1)?)))
            .collect()
    }

    fn stored<T: DeserializeOwned>(&self, pieces: impl Iterator<Item = Piece>) -> Result<Vec<T>> {
        let read = Pieces::read(&self.header.blob, pieces)?;
        (0..read.count()).map(|place| read.decode(place)).collect()
    }

    fn dictionary(&self) -> Result<&Dictionary> {
        let open = || Dictionary::open(&self.header.blob, self.header.dictionary);
        get_or_load(&self.loaded.dictionary, open)
    }

    fn list(&self, term: &str) -> Result<Option<List<'_>>> {
        self.dictionary()?.find(&self.header.blob, term.as_bytes())
    }

    fn posting_bytes<'a>(&self, list: List<'a>) -> Result<Cow<'a, [u8]>> {
        Ok(match list {
            List::Inline { postings, .. } => postings.into(),
            List::Apart { postings, .. } => blob::read(&self.header.blob, postings)?.into(),
        })
    }

    fn live_members(&self, list: List) -> Result<Vec<u32>> {
        let live = self.live_sections()?;
        let bytes = self.posting_bytes(list)?;
        let sections = codec::postings(&bytes).map(|posting| posting.section);
        Ok(sections.filter(|&section| live.is_none_or(|live| live.contains(section))).collect())
    }

    /// The live sections that have a key.
    pub fn with_key(&self, key: &str) -> Result<Vec<u32>> {
        self.list(key)?.map_or(Ok(Vec::new()), |list| self.live_members(list))
    }

    /// Each key that starts with `prefix`, with its live sections.
    pub fn with_key_prefix(&self, prefix: &str) -> Result<Vec<(&str, Vec<u32>)>> {
        let terms = self.dictionary()?.starting_with(&self.header.blob, prefix.as_bytes())?;
        let keys = terms.into_iter().map(|term| {
            Ok((str::from_utf8(term.text).unwrap_or_default(), self.live_members(term.list)?))
        });
        keys.collect()
    }

    /// A term's list, ready to score. It stays in memory until [`Self::forget_postings`].
    pub fn postings(&self, term: &str, averages: Averages) -> Result<Option<Rc<Postings>>> {
        if let Some(known) = self.loaded.postings.borrow().get(term) {
            return Ok(known.clone());
        }
        let postings = match self.list(term)? {
            Some(list) => {
                let (bytes, lengths) = (self.posting_bytes(list)?, self.lengths()?);
                Some(Rc::new(Postings::decode(&bytes, lengths, averages)))
            }
            None => None,
        };
        self.count_bytes(64 + term.len() + postings.as_ref().map_or(0, |list| list.bytes()));
        self.loaded.postings.borrow_mut().insert(term.into(), postings.clone());
        Ok(postings)
    }

    /// One list for all terms that start with `prefix`. A section has the highest of its impacts.
    pub fn postings_from(&self, prefix: &str, averages: Averages) -> Result<Postings> {
        let lengths = self.lengths()?;
        let mut found = Vec::new();
        for term in self.dictionary()?.starting_with(&self.header.blob, prefix.as_bytes())? {
            for posting in codec::postings(&self.posting_bytes(term.list)?) {
                let impact = averages.impact(posting, lengths[posting.section as usize]);
                found.push((posting.section, impact));
            }
        }
        found.sort_unstable_by_key(|&(section, impact)| (section, Reverse(impact)));
        found.dedup_by_key(|(section, _)| *section);
        let (sections, impacts) = found.into_iter().unzip();
        Ok(Postings::new(sections, impacts, self.size()))
    }

    pub fn positions<'a>(&self, term: &str, postings: &'a Postings) -> Result<&'a Positions> {
        get_or_load(&postings.positions, || {
            let list = self.list(term)?.unwrap_or(List::Inline { postings: &[], positions: &[] });
            let values: Cow<[u8]> = match list {
                List::Inline { positions, .. } => positions.into(),
                List::Apart { positions, .. } => blob::read(&self.header.blob, positions)?.into(),
            };
            let positions =
                Positions::decode(&self.posting_bytes(list)?, postings.sections.len(), &values);
            self.count_bytes(positions.bytes());
            Ok(positions)
        })
    }

    /// The memory that loaded lists take.
    pub fn postings_bytes(&self) -> usize {
        self.loaded.postings_bytes.get()
    }

    pub fn forget_postings(&self) {
        self.loaded.postings.take();
        self.loaded.postings_bytes.take();
    }

    fn count_bytes(&self, bytes: usize) {
        self.loaded.postings_bytes.update(|before| before + bytes);
    }
}
