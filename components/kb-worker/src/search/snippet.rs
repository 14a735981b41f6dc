//! Picks the part of a section that best shows why it matched.

use std::ops::Range;

use crate::analysis::Occurrence;

const LENGTH: usize = 220;
/// How much may come before the first match.
const LEAD: usize = 60;

pub struct Snippet {
    pub text: String,
    /// In characters.
    pub highlights: Vec<(u32, u32)>,
    /// The offset in the section of the first match shown.
    pub first_match: Option<usize>,
}

/// `weights` says how much each term is worth showing.
pub fn snippet(text: &str, occurrences: &[Occurrence], weights: &[f32]) -> Snippet {
    let shown = &occurrences[richest_run(occurrences, weights)];
    let first_match = shown.first().map(|occurrence| occurrence.start as usize);
    let window =
        window(text, first_match.unwrap_or(0), shown.last().map_or(0, |it| it.end as usize));

    let mut line = Line { text: String::with_capacity(2 * LENGTH), characters: 0 };
    if !text[..window.start].trim().is_empty() {
        line.push("…");
    }
    let mut highlights: Vec<(u32, u32)> = Vec::new();
    let mut at = window.start;
    for occurrence in occurrences {
        let (start, end) = (occurrence.start as usize, occurrence.end as usize);
        if end <= at || start < window.start || end > window.end {
            continue;
        }
        line.push(&text[at..start.max(at)]);
        let from = line.characters;
        line.push(&text[start.max(at)..end]);
        match highlights.last_mut().filter(|last| last.1 == from) {
            Some(last) => last.1 = line.characters,
            None => highlights.push((from, line.characters)),
        }
        at = end;
    }
    line.push(text[at..window.end].trim_end());
    if !text[window.end..].trim().is_empty() {
        line.push("…");
    }
    Snippet { text: line.text, highlights, first_match }
}

/// The occurrences that fit one snippet and hold the most weight of distinct terms.
fn richest_run(occurrences: &[Occurrence], weights: &[f32]) -> Range<usize> {
    let mut counts = vec![0u32; weights.len()];
    let (mut best, mut best_worth) = (0..0, 0.0);
    let (mut start, mut worth) = (0, 0.0);
    for (last, occurrence) in occurrences.iter().enumerate() {
        let term = occurrence.term as usize;
        worth += if counts[term] == 0 { weights[term] } else { 0.0 };
        counts[term] += 1;
        // Drops what no longer fits, and what a later occurrence repeats.
        while start < last
            && ((occurrence.end - occurrences[start].start) as usize > LENGTH - LEAD / 2
                || counts[occurrences[start].term as usize] > 1)
        {
            let term = occurrences[start].term as usize;
            counts[term] -= 1;
            worth -= if counts[term] == 0 { weights[term] } else { 0.0 };
            start += 1;
        }
        if worth > best_worth + 1e-3 || best.is_empty() {
            (best, best_worth) = (start..last + 1, worth);
        }
    }
    best
}

/// A range around `first..last` that starts at a line or a word, and ends at a word.
fn window(text: &str, first: usize, last: usize) -> Range<usize> {
    let lead = LENGTH.saturating_sub(last - first).min(LEAD);
    let mut start = text.floor_char_boundary(first.saturating_sub(lead));
    let before = &text[start..first];
    if start > 0 {
        start += before.find('\n').or_else(|| before.find(' ')).map_or(0, |at| at + 1);
    }
    let mut end = text.floor_char_boundary(start + LENGTH).max(last);
    if end < text.len() {
        let tail = text.floor_char_boundary(end.saturating_sub(LEAD / 2)).max(last);
        end = text[tail..end].rfind([' ', '\n']).map_or(end, |at| tail + at);
    }
    start..end
}

/// Text with each run of white space made one space.
struct Line {
    text: String,
    characters: u32,
}

impl Line {
    fn push(&mut self, text: &str) {
        let mut takes_space = !(self.text.is_empty() || self.text.ends_with(' '));
        for c in text.chars() {
            let is_space = c.is_whitespace();
            if takes_space | !is_space {
                self.text.push(if is_space { ' ' } else { c });
                self.characters += 1;
            }
            takes_space = !is_space;
        }
    }
}
