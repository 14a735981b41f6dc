//! Reads ranked sections, and shows where they match.

use std::borrow::Cow;
use std::ops::Range;

use super::lists::Lists;
use super::rerank::Ranked;
use super::{section_of, snippet};
use crate::analysis::{self, Occurrence, Query};
use crate::api::search::Hit;
use crate::error::Result;
use crate::index::{Index, SectionRef};
use crate::model::{Document, Section};
use crate::split::count_lines;

pub fn present(index: &Index, query: &Query, lists: &Lists, page: Vec<Ranked>) -> Result<Vec<Hit>> {
    let found = read(index, page.iter().map(|ranked| ranked.handle))?;
    // One text costs the analyser's sandbox far less to take in than many.
    let mut joined = String::with_capacity(found.iter().map(|(_, it)| it.body.len() + 1).sum());
    let places = found.iter().map(|(document, section)| {
        let start = joined.len();
        joined.extend([&shown_text(document, section), "\n"]);
        start..joined.len() - 1
    });
    let (places, joined) = (Vec::from_iter(places), [joined]);
    let (terms, weights) = terms_to_show(query, lists, &joined);
    let mut all = analysis::locate(&joined, &terms).pop().unwrap_or_default();
    let mut rest = &mut all[..];
    let hits = found.iter().zip(page).zip(places).map(|(((document, section), ranked), place)| {
        let (text, own) = (&joined[0][place.clone()], take_within(&mut rest, place));
        let snippet = snippet::snippet(text, own, &weights);
        let (first, last) = section.place.lines;
        let line = match snippet.first_match.filter(|&at| at < section.prose().len()) {
            Some(at) => {
                first.saturating_add(section.place.heading_lines) + count_lines(&text[..at])
            }
            None => first,
        };
        let mut described = document.describe(section);
        described.page = section.place.page_of(line.min(last));
        Hit {
            section: described,
            snippet: snippet.text,
            highlights: snippet.highlights,
            line: line.min(last),
            score: ranked.score,
            explanation: ranked.parts.unwrap_or_default(),
        }
    });
    Ok(hits.collect())
}

/// Takes those that start in a place off the front, and counts their offsets from there.
fn take_within<'a>(rest: &mut &'a mut [Occurrence], place: Range<usize>) -> &'a [Occurrence] {
    let (start, end) = (place.start as u32, place.end as u32);
    let own = rest.split_off_mut(..rest.partition_point(|it| it.start <= end)).unwrap_or_default();
    own.iter_mut().for_each(|it| (it.start, it.end) = (it.start - start, it.end.min(end) - start));
    own
}

fn read(index: &Index, handles: impl Iterator<Item = u64>) -> Result<Vec<(Document, Section)>> {
    let sections = handles.map(|handle| section_of(index, handle));
    SectionRef::read_all(&sections.collect::<Result<Vec<_>>>()?)
}

/// Each section's heading and text.
pub fn texts(index: &Index, handles: impl Iterator<Item = u64>) -> Result<Vec<String>> {
    let text = |(document, section): &(Document, Section)| {
        let heading = section.place.headings.last().unwrap_or(&document.about.title);
        format!("{heading}\n{}", shown_text(document, section))
    };
    Ok(read(index, handles)?.iter().map(text).collect())
}

/// The terms that score, each once, with their idf. A snippet should show the rare ones.
fn terms_to_show(query: &Query, lists: &Lists, texts: &[String]) -> (Vec<String>, Vec<f32>) {
    let has_prefix = query.terms.iter().any(|term| term.prefix);
    let of_texts = if has_prefix { analysis::analyse(texts).terms } else { Vec::new() };
    let mut terms = Vec::with_capacity(query.terms.len());
    for (term, number) in query.terms.iter().zip(0..).filter(|(term, _)| term.weight > 0.0) {
        let longer = of_texts.iter().filter(|text| term.prefix && text.starts_with(&term.text));
        terms.extend(longer.chain([&term.text]).map(|text| (text.clone(), lists.idf(number))));
    }
    terms.sort_by(|a, b| a.0.cmp(&b.0));
    terms.dedup_by(|a, b| a.0 == b.0);
    terms.into_iter().unzip()
}

/// A skill's description may be what matched, and a bare heading has no prose to show.
fn shown_text<'a>(document: &'a Document, section: &'a Section) -> Cow<'a, str> {
    let description = &document.about.description;
    match section.prose() {
        prose if document.id == section.place.kbid => format!("{description}\n{prose}").into(),
        "" if !description.is_empty() => description.into(),
        "" => section.body.as_str().into(),
        prose => prose.into(),
    }
}
