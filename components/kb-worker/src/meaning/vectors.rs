//! The vectors that the host has provided, and which section has which.

use rustc_hash::{FxHashMap, FxHashSet};

use super::passage;
use crate::api::meaning::{Embedding, Passage};
use crate::error::Result;
use crate::index::segment::Segment;
use crate::index::{DocumentRef, Index, SectionRef};

/// How many documents are read at once.
const DOCUMENTS: usize = 128;

#[derive(Default)]
pub struct Vectors {
    pub dimensions: usize,
    slots: Vec<Slot>,
    by_key: FxHashMap<u64, u32>,
    /// By the blob of each segment: the slot of each section that was live when it was first seen.
    by_section: FxHashMap<String, Vec<u32>>,
}

/// The place of a passage's vectors, whether or not they have come.
pub struct Slot {
    pub key: u64,
    /// A vector for each window, end to end.
    pub values: Box<[i8]>,
    /// What brings each of those to length 1.
    pub scales: Box<[f32]>,
}

impl Slot {
    pub fn is_embedded(&self) -> bool {
        !self.scales.is_empty()
    }
}

impl Vectors {
    pub fn new(dimensions: usize) -> Self {
        Self { dimensions, ..Self::default() }
    }

    pub fn insert(&mut self, Embedding { key, vectors }: Embedding) {
        let scale = |vector: &[i8]| {
            let squares: i32 = vector.iter().map(|&it| i32::from(it) * i32::from(it)).sum();
            (squares.max(1) as f32).sqrt().recip()
        };
        let scales = vectors.chunks_exact(self.dimensions).map(scale).collect();
        let number = self.number_of(key) as usize;
        self.slots[number] = Slot { key, values: vectors.into(), scales };
    }

    /// Takes in the segments that are new, and forgets those that are gone.
    pub fn follow(&mut self, index: &Index) -> Result<()> {
        let blobs = || index.segments.iter().map(|segment| &segment.header().blob);
        self.by_section.retain(|known, _| blobs().any(|blob| blob == known));
        for (segment, blob) in index.segments.iter().zip(blobs()) {
            if !self.by_section.contains_key(blob) {
                let numbers = self.number_sections(segment)?;
                self.by_section.insert(blob.clone(), numbers);
            }
        }
        Ok(())
    }

    /// Gives the slot of each of a segment's live sections.
    pub fn in_segment<'a>(&'a self, segment: &Segment) -> impl Fn(u32) -> &'a Slot + use<'a> {
        let numbers = &self.by_section[&segment.header().blob];
        |section| &self.slots[numbers[section as usize] as usize]
    }

    pub fn of_live_sections(&self, index: &Index) -> Result<Vec<&Slot>> {
        let mut all = Vec::new();
        for segment in &index.segments {
            let sections = segment.live_documents()?.flat_map(|(_, row)| row.section_range());
            all.extend(sections.map(self.in_segment(segment)));
        }
        Ok(all)
    }

    /// Skills come first, since routing needs them all. Then the newest documents, so that a note
    /// does not wait for a large folder.
    pub fn missing(&self, index: &Index, bytes: usize) -> Result<Vec<Passage>> {
        let mut lacking = Vec::new();
        for documents in index.all_documents()?.chunk_by(|a, b| std::ptr::eq(a.segment, b.segment))
        {
            let slot = self.in_segment(documents[0].segment);
            let sections = documents.iter().flat_map(|document| document.sections());
            lacking.extend(sections.filter(|section| !slot(section.number).is_embedded()));
        }
        lacking.sort_by_key(|SectionRef { document: DocumentRef { row, .. }, number }| {
            let is_card = row.class.is_definition() && *number == row.sections[0];
            std::cmp::Reverse((is_card, row.time))
        });
        let (mut passages, mut seen, mut size) = (Vec::new(), FxHashSet::default(), 0);
        for section in lacking {
            if size >= bytes {
                break;
            }
            if seen.insert(self.in_segment(section.document.segment)(section.number).key) {
                let passage = passage::of(&section.document.read()?, &section.read()?);
                size +=
                    passage.heading.len() + passage.texts.iter().map(String::len).sum::<usize>();
                passages.push(passage);
            }
        }
        Ok(passages)
    }

    fn number_of(&mut self, key: u64) -> u32 {
        *self.by_key.entry(key).or_insert_with(|| {
            self.slots.push(Slot { key, values: Box::default(), scales: Box::default() });
            self.slots.len() as u32 - 1
        })
    }

    /// Reads the whole segment, so that an index without a model needs to keep nothing for one.
    fn number_sections(&mut self, segment: &Segment) -> Result<Vec<u32>> {
        let mut numbers = vec![0; segment.size() as usize];
        for rows in Vec::from_iter(segment.live_documents()?).chunks(DOCUMENTS) {
            let documents = segment.documents(rows.iter().map(|(number, _)| *number))?;
            let places = rows.iter().flat_map(|(_, row)| row.section_range());
            let mut sections = segment.sections(places)?.into_iter();
            for ((_, row), document) in rows.iter().zip(&documents) {
                for (place, section) in row.section_range().zip(&mut sections) {
                    numbers[place as usize] = self.number_of(passage::of(document, &section).key);
                }
            }
        }
        Ok(numbers)
    }
}
