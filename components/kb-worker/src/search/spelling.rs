//! Corrects a word that no section holds to one that is a single slip away.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::lists::Lists;
use super::{present, rank, synonyms};
use crate::analysis::{self, Node, Query, QueryTerm};
use crate::api::search::{Correction, Request};
use crate::error::Result;
use crate::index::Index;
use crate::routing::words::is_spelt_as_stop_word;

/// A shorter word is one slip away from too many others.
const LETTERS: RangeInclusive<usize> = 5..=24;
/// A query with more unknown words is about something else, or in another language.
const MOST_WORDS: usize = 3;
/// How many of a term's sections are read to see how it is spelt.
const WITNESSES: u32 = 20;

/// The corrected text of a query, if it has anything to correct. Phrases and exclusions stay as they are.
pub fn correct(
    index: &Index,
    text: &str,
    query: &Query,
    lists: &Lists,
) -> Result<Option<(String, Vec<Correction>)>> {
    // A word that has synonyms is spelt as somebody meant it.
    let is_unknown =
        |term: usize| lists.frequencies[term] == 0 && synonyms::of(query, term).next().is_none();
    let unknown = synonyms::typed_nodes(query).filter_map(|node| match *node {
        Node::Term(term) if is_unknown(term as usize) => Some(&query.terms[term as usize]),
        _ => None,
    });
    let unknown: BTreeSet<_> =
        unknown.filter(|term| term.weight > 0.0).map(|it| it.text.clone()).collect();
    if unknown.is_empty() {
        return Ok(None);
    }
    let mut places = analysis::locate(&[text.to_owned()], &Vec::from_iter(unknown)).concat();
    places.retain(|it| is_plain_word(text, it.start as usize, it.end as usize));
    if places.len() > MOST_WORDS {
        return Ok(None);
    }
    let (mut text, mut corrections) = (text.to_owned(), Vec::new());
    // From the end, so that the other places stay where they are.
    for place in places.iter().rev().map(|it| it.start as usize..it.end as usize) {
        let typed = text[place.clone()].to_owned();
        if let Some(searched) = nearest_word(index, &typed.to_ascii_lowercase())? {
            text.replace_range(place, &searched);
            corrections.retain(|it: &Correction| it.typed != typed);
            corrections.insert(0, Correction { typed, searched });
        }
    }
    Ok((!corrections.is_empty()).then_some((text, corrections)))
}

/// Not an identifier, an acronym or a prefix, nor in quotes or backticks: those are meant.
fn is_plain_word(text: &str, start: usize, end: usize) -> bool {
    let (before, word, after) = (&text[..start], &text[start..end], &text[end..]);
    let is_gap = |c: Option<char>| c.is_none_or(char::is_whitespace);
    LETTERS.contains(&word.len())
        && word.is_ascii()
        && word.starts_with(char::is_alphabetic)
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        && is_gap(before.trim_end_matches('(').chars().next_back())
        && is_gap(after.trim_start_matches(['.', ',', ';', ':', '?', '!', ')']).chars().next())
        && before.matches(['"', '“', '”']).count() % 2 == 0
        && !is_spelt_as_stop_word(&word.to_ascii_lowercase())
}

/// Of the stored words one slip away, the one whose stem most sections hold.
fn nearest_word(index: &Index, typed: &str) -> Result<Option<String>> {
    let mut slips = slips(typed);
    // A stop word would match everywhere, and "otter" is no slip for "other".
    slips.retain(|word| !is_spelt_as_stop_word(word));
    let mut known = Vec::new();
    for term in analysis::analyse(&[Vec::from_iter(slips.iter().cloned()).join(" ")]).terms {
        let mut holders = 0;
        for segment in &index.segments {
            holders += segment.with_key(&term)?.len();
        }
        known.extend((holders > 0).then_some((Reverse(holders), term)));
    }
    known.sort_unstable();
    // Many a slip is no word, and yet has the stem of one.
    for (_, term) in known {
        let texts = witnesses(index, &term)?;
        for (text, places) in texts.iter().zip(analysis::locate(&texts, &[term])) {
            let spelt = places.iter().map(|it| &text[it.start as usize..it.end as usize]);
            if let Some(word) = spelt.map(str::to_ascii_lowercase).find(|it| slips.contains(it)) {
                return Ok(Some(word));
            }
        }
    }
    Ok(None)
}

fn witnesses(index: &Index, term: &str) -> Result<Vec<String>> {
    let term = QueryTerm {
        text: term.to_owned(),
        prefix: false,
        weight: 1.0,
        floor: 0.0,
        within: None,
        synonym_of: None,
    };
    let query = Query { terms: vec![term], nodes: vec![Node::Term(0)] };
    let request = Request { query: String::new(), filter: None, offset: 0, limit: WITNESSES };
    present::texts(index, rank::rank(index, &query, &request)?.page.iter().map(|it| it.handle))
}

/// An ASCII word with one letter added, dropped or changed, or two swapped. The first letter stays:
/// people rarely miss it, and "mouse" is no slip for "house".
fn slips(word: &str) -> BTreeSet<String> {
    let mut slips = BTreeSet::new();
    for (head, tail) in (1..=word.len()).map(|at| word.split_at(at)) {
        let rest = tail.get(1..).unwrap_or_default();
        slips.insert(format!("{head}{rest}"));
        for letter in 'a'..='z' {
            slips.extend([tail, rest].map(|end| format!("{head}{letter}{end}")));
        }
        if let Some((next, end)) = rest.split_at_checked(1) {
            slips.insert(format!("{head}{next}{}{end}", &tail[..1]));
        }
    }
    slips
}
