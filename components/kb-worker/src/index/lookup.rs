//! Finds live documents and sections across segments, in an order that no merge changes.

use std::cmp::Reverse;

use super::Index;
use super::segment::{DocumentRow, Segment};
use crate::error::Result;
use crate::model::{Document, Section};
use crate::types::Error;

#[derive(Clone, Copy)]
pub struct DocumentRef<'a> {
    pub segment: &'a Segment,
    number: u32,
    pub row: &'a DocumentRow,
}

#[derive(Clone, Copy)]
pub struct SectionRef<'a> {
    pub document: DocumentRef<'a>,
    pub number: u32,
}

impl<'a> DocumentRef<'a> {
    pub fn read(self) -> Result<Document> {
        Ok(self.segment.documents([self.number].into_iter())?.remove(0))
    }

    /// Reads many with one call for each run of the same segment.
    pub fn read_all(documents: &[Self]) -> Result<Vec<Document>> {
        let mut all = Vec::with_capacity(documents.len());
        for run in documents.chunk_by(|a, b| std::ptr::eq(a.segment, b.segment)) {
            all.extend(run[0].segment.documents(run.iter().map(|document| document.number))?);
        }
        Ok(all)
    }

    pub fn read_sections(self) -> Result<Vec<Section>> {
        self.segment.sections(self.row.section_range())
    }

    pub fn sections(self) -> impl ExactSizeIterator<Item = SectionRef<'a>> {
        self.row.section_range().map(move |number| SectionRef { document: self, number })
    }

    /// Lower layers first, then the newest.
    pub fn precedence(&self) -> impl Ord + use<> {
        (self.row.layer, Reverse(self.row.time), self.row.order)
    }
}

impl PartialEq for DocumentRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.row, other.row)
    }
}

impl<'a> SectionRef<'a> {
    pub fn new(segment: &'a Segment, number: u32) -> Result<Self> {
        let unknown = || Error::invalid(format!("no section has the number {number}"));
        let document = segment.section_rows()?.get(number as usize).ok_or_else(unknown)?.document;
        let row = &segment.document_rows()?[document as usize];
        Ok(Self { document: DocumentRef { segment, number: document, row }, number })
    }

    pub fn read(self) -> Result<Section> {
        Ok(self.document.segment.sections([self.number].into_iter())?.remove(0))
    }

    /// Reads many, each with its document.
    pub fn read_all(sections: &[Self]) -> Result<Vec<(Document, Section)>> {
        let mut all = Vec::with_capacity(sections.len());
        for run in sections.chunk_by(|a, b| std::ptr::eq(a.document.segment, b.document.segment)) {
            all.extend(run[0].document.segment.placed_sections(run.iter().map(|it| it.number))?);
        }
        Ok(all)
    }

    pub fn precedence(&self) -> impl Ord + use<> {
        (self.document.precedence(), self.number)
    }
}

impl PartialEq for SectionRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.document == other.document && self.number == other.number
    }
}

impl Index {
    /// In the order of storage.
    pub fn all_documents(&self) -> Result<Vec<DocumentRef<'_>>> {
        self.documents_where("", |_| true)
    }

    /// The documents, skills and agents whose ids start with `prefix`, by precedence.
    pub fn documents_by_id(&self, prefix: &str) -> Result<Vec<DocumentRef<'_>>> {
        let mut all = self.documents_where(prefix, |_| true)?;
        all.sort_by_key(DocumentRef::precedence);
        Ok(all)
    }

    /// Those of them that are `wanted`, in no order.
    pub fn documents_where(
        &self,
        prefix: &str,
        wanted: impl Fn(&DocumentRow) -> bool,
    ) -> Result<Vec<DocumentRef<'_>>> {
        let mut all = Vec::new();
        for segment in &self.segments {
            let keep = |(number, row)| wanted(row).then_some(DocumentRef { segment, number, row });
            match prefix {
                // That spares sorting them by id.
                "" => all.extend(segment.live_documents()?.filter_map(keep)),
                _ => all.extend(segment.documents_by_id(prefix)?.filter_map(keep)),
            }
        }
        Ok(all)
    }

    pub fn sections_with(&self, key: &str) -> Result<Vec<SectionRef<'_>>> {
        let mut all = Vec::new();
        for segment in &self.segments {
            for number in segment.with_key(key)? {
                all.push(SectionRef::new(segment, number)?);
            }
        }
        all.sort_by_key(SectionRef::precedence);
        Ok(all)
    }

    pub fn documents_with(&self, key: &str) -> Result<Vec<DocumentRef<'_>>> {
        Ok(self.sections_with(key)?.iter().map(|section| section.document).collect())
    }

    /// Each key that starts with `prefix`, once for each section that has it, in no order.
    pub fn keys_from(&self, prefix: &str) -> Result<Vec<(&str, SectionRef<'_>)>> {
        let mut all = Vec::new();
        for segment in &self.segments {
            for (key, numbers) in segment.with_key_prefix(prefix)? {
                for number in numbers {
                    all.push((key, SectionRef::new(segment, number)?));
                }
            }
        }
        Ok(all)
    }
}
