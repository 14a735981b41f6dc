//! What a segment holds, and the writer that lays it out.
//!
//! In the blob comes each document with its sections, so that one read often gives all of a hit.
//! Then come the terms with their lists, and last three tables of fixed-width rows. A document's
//! sections have consecutive numbers.

use std::ops::{AddAssign, Range, SubAssign};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::blob::{BlobWriter, Piece};
use super::codec::ListWriter;
use super::dictionary::DictionaryWriter;
use crate::error::Result;
use crate::id::Id;
use crate::model::Origin;
use crate::types::{Layer, Time};

/// Enough to open a segment. It lives in the manifest.
#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub blob: String,
    pub bytes: u64,
    pub totals: Totals,
    pub dictionary: Piece,
    pub document_rows: Piece,
    pub section_rows: Piece,
    pub lengths: Piece,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub sections: u32,
    pub heading_length: u64,
    pub body_length: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DocumentRow {
    pub id: Id,
    pub layer: Layer,
    pub class: Class,
    pub stamp: u64,
    pub time: Time,
    /// Orders documents whose sections score alike. It depends on no segment, so pages agree.
    pub order: u64,
    pub sections: [u32; 2],
    pub offset: u64,
    pub length: u64,
}

/// An [`Origin`] without its details.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Class(u32);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SectionRow {
    pub offset: u64,
    pub length: u32,
    pub document: u32,
}

/// The number of positions in each field of a section.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lengths {
    pub heading: u16,
    pub body: u16,
}

impl Class {
    pub const LEARNED: Self = Self(0);
    pub const FOLLOWED: Self = Self(1);
    pub const SKILL: Self = Self(2);
    pub const AGENT: Self = Self(3);

    pub fn of(origin: &Origin) -> Self {
        match origin {
            Origin::Learned { .. } => Self::LEARNED,
            Origin::Followed { .. } => Self::FOLLOWED,
            Origin::Skill(_) => Self::SKILL,
            Origin::Agent(_) => Self::AGENT,
        }
    }

    pub fn is_definition(self) -> bool {
        self == Self::SKILL || self == Self::AGENT
    }
}

impl DocumentRow {
    pub fn section_range(&self) -> Range<u32> {
        self.sections[0]..self.sections[1]
    }

    pub fn piece(&self) -> Piece {
        Piece { offset: self.offset, length: self.length as u32 }
    }
}

impl SectionRow {
    pub fn piece(&self) -> Piece {
        Piece { offset: self.offset, length: self.length }
    }
}

impl From<Lengths> for Totals {
    fn from(Lengths { heading, body }: Lengths) -> Self {
        Self { sections: 1, heading_length: heading.into(), body_length: body.into() }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.sections += other.sections;
        self.heading_length += other.heading_length;
        self.body_length += other.body_length;
    }
}

impl SubAssign for Totals {
    fn sub_assign(&mut self, other: Self) {
        self.sections -= other.sections;
        self.heading_length -= other.heading_length;
        self.body_length -= other.body_length;
    }
}

/// Takes each document followed by its sections, and then the terms.
pub struct SegmentWriter {
    blob: BlobWriter,
    dictionary: DictionaryWriter,
    documents: Vec<DocumentRow>,
    sections: Vec<SectionRow>,
    lengths: Vec<Lengths>,
}

impl SegmentWriter {
    pub fn new() -> Self {
        Self {
            blob: BlobWriter::new(),
            dictionary: DictionaryWriter::default(),
            documents: Vec::new(),
            sections: Vec::new(),
            lengths: Vec::new(),
        }
    }

    /// Moves the row's sections to start at the next number, which it returns.
    pub fn add_document(&mut self, row: DocumentRow, stored: &[u8]) -> Result<u32> {
        let first = self.sections.len() as u32;
        let sections = [first, first + row.section_range().len() as u32];
        let Piece { offset, length } = self.blob.write(stored)?;
        self.documents.push(DocumentRow { sections, offset, length: length.into(), ..row });
        Ok(first)
    }

    pub fn add_section(&mut self, stored: &[u8], lengths: Lengths) -> Result<()> {
        let Piece { offset, length } = self.blob.write(stored)?;
        self.sections.push(SectionRow {
            offset,
            length,
            document: self.documents.len() as u32 - 1,
        });
        self.lengths.push(lengths);
        Ok(())
    }

    pub fn add_term(&mut self, text: &[u8], list: &ListWriter) -> Result<()> {
        self.dictionary.add(&mut self.blob, text, list)
    }

    pub fn finish(mut self) -> Result<Header> {
        let dictionary = self.dictionary.finish(&mut self.blob)?;
        let document_rows = self.blob.write(bytemuck::cast_slice(&self.documents))?;
        let section_rows = self.blob.write(bytemuck::cast_slice(&self.sections))?;
        let lengths = self.blob.write(bytemuck::cast_slice(&self.lengths))?;
        let mut totals = Totals::default();
        self.lengths.iter().for_each(|&lengths| totals += lengths.into());
        let (blob, bytes) = self.blob.finish()?;
        Ok(Header { blob, bytes, totals, dictionary, document_rows, section_rows, lengths })
    }
}
