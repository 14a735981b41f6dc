//! The index: a few immutable segments in the cache, and a manifest that lists them. It is derived
//! from the records and the followed files, and can always be thrown away.

pub mod bits;
pub mod bm25;
pub mod keys;
mod lookup;
pub mod merging;
pub mod postings;
pub mod segment;

pub use lookup::{DocumentRef, SectionRef};

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::cache;
use crate::error::Result;
use crate::id::Id;
use crate::model::Entry;
use crate::types::{Layer, Problem};
use bm25::Averages;
use segment::{Class, Header, Segment, Totals};

const MANIFEST: &str = "manifest";
/// Past this, loaded lists are forgotten and read again when needed.
const MAX_POSTINGS_BYTES: usize = 768 << 20;

thread_local! {
    static INDEX: RefCell<Index> = RefCell::default();
}

pub fn with<T>(read: impl FnOnce(&Index) -> T) -> T {
    INDEX.with_borrow(read)
}

pub fn with_mut<T>(change: impl FnOnce(&mut Index) -> T) -> T {
    INDEX.with_borrow_mut(change)
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub segments: Vec<Segment>,
    pub layers: BTreeMap<Layer, LayerState>,
    #[serde(skip)]
    signature: String,
    /// The averages that the loaded lists were scored with.
    #[serde(skip)]
    averages: Cell<Averages>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct LayerState {
    /// How far the index has followed the records.
    pub token: Vec<u8>,
    /// By docid: the path and reason of each record that could not be indexed.
    pub damaged: BTreeMap<Id, Vec<(String, String)>>,
}

/// New entries, and the ids of those that they replace.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    layer: Layer,
    replaces: Vec<Id>,
    segment: Option<Header>,
    damaged: Vec<(Id, String, String)>,
}

impl Parcel {
    pub fn new(
        layer: Layer,
        replaces: Vec<Id>,
        entries: &[Entry],
        damaged: Vec<(Id, Problem)>,
    ) -> Result<Self> {
        let segment = (!entries.is_empty()).then(|| segment::build(entries)).transpose()?;
        let damaged = damaged.into_iter().map(|(id, it)| (id, it.path, it.reason)).collect();
        Ok(Self { layer, replaces, segment, damaged })
    }
}

impl Index {
    /// Opens the index in the cache if it is whole and has this signature, or else an empty one.
    pub fn open(signature: String) -> Result<Self> {
        let blobs = cache::names()?;
        let stored = cache::get(MANIFEST)?.and_then(|bytes| {
            let (seal, manifest) = bytes.split_first_chunk()?;
            let index: Self = postcard::from_bytes(manifest)
                .ok()
                .filter(|_| *seal == Self::seal(&signature, manifest))?;
            index
                .segments
                .iter()
                .all(|segment| blobs.contains(&segment.header().blob))
                .then_some(index)
        });
        let index = Self { signature, ..stored.unwrap_or_default() };
        index.remove_strays(blobs)?;
        Ok(index)
    }

    pub fn clear(&mut self) -> Result<()> {
        self.segments.clear();
        self.layers.clear();
        self.save()?;
        self.remove_strays(cache::names()?)
    }

    /// Removes what a crash or another version left behind.
    fn remove_strays(&self, mut blobs: Vec<String>) -> Result<()> {
        let used = |name: &str| self.segments.iter().any(|segment| segment.header().blob == name);
        blobs.retain(|name| name != MANIFEST && !used(name));
        cache::remove(&blobs)
    }

    fn seal(signature: &str, manifest: &[u8]) -> [u8; 8] {
        (xxh3_64(signature.as_bytes()) ^ xxh3_64(manifest)).to_le_bytes()
    }

    /// Writes the manifest, and removes the segments that have nothing left.
    pub fn save(&mut self) -> Result<()> {
        let empty = self.segments.extract_if(.., |segment| segment.live().sections == 0);
        let empty: Vec<_> = empty.map(|segment| segment.header().blob.clone()).collect();
        let manifest = postcard::to_vec(self)?;
        cache::put(
            MANIFEST,
            &[&Self::seal(&self.signature, &manifest), manifest.as_slice()].concat(),
        )?;
        cache::remove(&empty)
    }

    pub fn adopt(&mut self, parcel: Parcel) -> Result<()> {
        self.drop_ids(parcel.layer, &parcel.replaces)?;
        let damaged = &mut self.layers.entry(parcel.layer).or_default().damaged;
        parcel.replaces.iter().for_each(|id| drop(damaged.remove(id)));
        for (id, path, reason) in parcel.damaged {
            damaged.entry(id).or_default().push((path, reason));
        }
        self.segments.extend(parcel.segment.map(Segment::new));
        Ok(())
    }

    pub fn drop_ids(&mut self, layer: Layer, ids: &[Id]) -> Result<()> {
        for segment in &mut self.segments {
            let mut numbers = Vec::new();
            for id in ids {
                let found = segment.documents_by_id(id.as_str())?;
                numbers
                    .extend(found.filter(|(_, row)| row.layer == layer).map(|(number, _)| number));
            }
            numbers.into_iter().try_for_each(|number| segment.drop_document(number))?;
        }
        Ok(())
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        self.segments.iter().for_each(|segment| totals += segment.live());
        totals
    }

    /// The averages to score with. Forgets loaded lists that are out of date or too many.
    pub fn prepare_to_score(&self) -> Averages {
        let averages = Averages::of(self.totals());
        let bytes: usize = self.segments.iter().map(Segment::postings_bytes).sum();
        if self.averages.replace(averages) != averages || bytes > MAX_POSTINGS_BYTES {
            self.segments.iter().for_each(Segment::forget_postings);
        }
        averages
    }

    /// The layers that hold records, in order of precedence.
    pub fn layer_numbers(&self) -> impl Iterator<Item = Layer> {
        self.layers.keys().copied()
    }

    /// The live documents of one class.
    pub fn all_of(&self, class: Class) -> Result<Vec<DocumentRef<'_>>> {
        self.documents_where("", |row| row.class == class)
    }
}
