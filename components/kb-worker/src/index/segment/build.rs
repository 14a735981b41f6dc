//! Inverts entries into a new segment.

use xxhash_rust::xxh3::Xxh3;

use super::codec::{ListWriter, Posting};
use super::layout::{Class, DocumentRow, Header, Lengths, SegmentWriter};
use super::order;
use crate::analysis::{self, Analysed};
use crate::definitions;
use crate::error::Result;
use crate::index::keys;
use crate::model::{Entry, Origin, Outline};
use crate::split::links::{canonical_name, stem};

pub fn build(entries: &[Entry]) -> Result<Header> {
    let (texts, fields) = searchable_texts(entries);
    let analysed = analysis::analyse(&texts);
    drop(texts);
    let sections = entries.iter().map(|entry| entry.sections.len()).sum();
    let inverted = Inverted::new(&analysed, &fields, sections);

    let mut writer = SegmentWriter::new();
    let mut keys = Vec::new();
    let mut stored = Vec::new();
    for entry in entries {
        stored.clear();
        postcard::to_extend(&entry.document, &mut stored)?;
        let first = writer.add_document(row(entry), &stored)?;
        keys.extend(keys::of_document(&entry.document).into_iter().map(|key| (key, first)));
        for (number, section) in (first..).zip(&entry.sections) {
            stored.clear();
            postcard::to_extend(section, &mut stored)?;
            writer.add_section(&stored, inverted.lengths[number as usize])?;
            keys.extend(keys::of_section(&entry.document, section).map(|key| (key, number)));
        }
    }
    // Keys start with NUL, so they sort before all terms.
    write_keys(&keys, &mut writer)?;
    inverted.write(&analysed.terms, &mut writer)?;
    writer.finish()
}

/// Each key comes with a section that has it, in the order of the sections.
fn write_keys(keys: &[(String, u32)], writer: &mut SegmentWriter) -> Result<()> {
    let order = order::sorted(keys.iter().map(|(key, _)| key.as_bytes()));
    let sorted = Vec::from_iter(order.into_iter().map(|place| &keys[place as usize]));
    let mut list = ListWriter::default();
    for same_key in sorted.chunk_by(|a, b| order::are_equal(a.0.as_bytes(), b.0.as_bytes())) {
        list.clear();
        for repeats in same_key.chunk_by(|a, b| a.1 == b.1) {
            list.push(Posting { section: repeats[0].1, in_heading: 0, in_body: 0 });
        }
        writer.add_term(same_key[0].0.as_bytes(), &list)?;
    }
    Ok(())
}

fn row(Entry { document, sections, stamp }: &Entry) -> DocumentRow {
    let mut order = Xxh3::with_seed(document.layer.into());
    order.update(document.id.as_str().as_bytes());
    if let Some(revision) = document.revision().filter(|_| document.in_conflict()) {
        order.update(revision.as_str().as_bytes());
    }
    DocumentRow {
        id: document.id,
        layer: document.layer,
        class: Class::of(&document.origin),
        stamp: *stamp,
        time: document.time,
        order: order.digest(),
        sections: [0, sections.len() as u32],
        offset: 0,
        length: 0,
    }
}

/// Where a text is indexed.
struct Field {
    section: u32,
    is_heading: bool,
}

/// A section is found by its heading and its prose. A document's first section is also found by the
/// title, description, tags and file name, so that those match once for each document.
fn searchable_texts(entries: &[Entry]) -> (Vec<String>, Vec<Field>) {
    let (mut texts, mut fields) = (Vec::new(), Vec::new());
    let mut number = 0;
    for Entry { document, sections, .. } in entries {
        let about = &document.about;
        let damaged = matches!(
            document.origin,
            Origin::Skill(Outline::Damaged) | Origin::Agent(Outline::Damaged)
        );
        for (i, section) in sections.iter().enumerate() {
            let mut add = |text: &str, is_heading| {
                if !text.is_empty() && !damaged {
                    texts.push(text.to_owned());
                    fields.push(Field { section: number, is_heading });
                }
            };
            let heading = section.place.headings.last().unwrap_or(&about.title);
            add(heading, true);
            add(section.prose(), false);
            if i == 0 {
                let title = canonical_name(&about.title);
                if title != canonical_name(heading) {
                    add(&about.title, true);
                }
                add(&about.description, false);
                add(&about.tags.join(" "), false);
                add(&definitions::profile(document).words(), false);
                let name = about.source.as_deref().filter(|_| about.is_file).map(stem);
                add(name.filter(|name| canonical_name(name) != title).unwrap_or_default(), false);
            }
            number += 1;
        }
    }
    (texts, fields)
}

#[derive(Clone, Copy, Default)]
struct Hit {
    section: u32,
    position: u16,
    in_heading: bool,
}

/// Tokens regrouped by term, with a counting sort.
struct Inverted {
    hits: Vec<Hit>,
    /// Where each term's hits start, and where the last ones end.
    starts: Vec<usize>,
    lengths: Vec<Lengths>,
}

impl Inverted {
    fn new(analysed: &Analysed, fields: &[Field], sections: usize) -> Self {
        let mut starts = vec![0; analysed.terms.len() + 1];
        for token in &analysed.tokens {
            starts[(token >> 1) as usize + 1] += 1;
        }
        for term in 1..starts.len() {
            starts[term] += starts[term - 1];
        }
        let mut next = starts.clone();
        let mut hits = vec![Hit::default(); analysed.tokens.len()];
        let mut lengths = vec![Lengths::default(); sections];
        let (mut start, mut previous, mut position) = (0, u32::MAX, 0u16);
        for (&Field { section, is_heading }, &end) in fields.iter().zip(&analysed.ends) {
            // A gap between texts, so that no phrase spans two.
            position = if section == previous { position.saturating_add(1) } else { 0 };
            let before = position;
            for token in &analysed.tokens[start..end as usize] {
                position = position.saturating_add(!token as u16 & 1);
                let slot = &mut next[(token >> 1) as usize];
                hits[*slot] = Hit { section, position, in_heading: is_heading };
                *slot += 1;
            }
            let Lengths { heading, body } = &mut lengths[section as usize];
            *(if is_heading { heading } else { body }) += position - before;
            (start, previous) = (end as usize, section);
        }
        Self { hits, starts, lengths }
    }

    fn write(&self, terms: &[String], writer: &mut SegmentWriter) -> Result<()> {
        let mut list = ListWriter::default();
        for term in order::sorted(terms.iter().map(String::as_bytes)) {
            let hits = &self.hits[self.starts[term as usize]..self.starts[term as usize + 1]];
            let Some(&Hit { section, .. }) = hits.first() else { continue };
            list.clear();
            list.positions.resize(2 * hits.len(), 0);
            let mut posting = Posting { section, in_heading: 0, in_body: 0 };
            for (place, hit) in hits.iter().enumerate() {
                if hit.section != posting.section {
                    list.push(posting);
                    posting = Posting { section: hit.section, in_heading: 0, in_body: 0 };
                }
                posting.in_heading += u32::from(hit.in_heading);
                posting.in_body += u32::from(!hit.in_heading);
                list.positions.as_chunks_mut().0[place] = hit.position.to_le_bytes();
            }
            list.push(posting);
            writer.add_term(terms[term as usize].as_bytes(), &list)?;
        }
        Ok(())
    }
}
