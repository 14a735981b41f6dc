//! Picks the part of a section that best shows why it matched.

use std::ops::Range;

use wide::u8x16;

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

    let mut line = Line { bytes: Vec::with_capacity(2 * LENGTH), characters: 0 };
    if !text[..window.start].trim().is_empty() {
        line.push_ellipsis();
    }
    let mut highlights: Vec<(u32, u32)> = Vec::new();
    let mut at = window.start;
    for occurrence in occurrences {
        let (start, end) = (occurrence.start as usize, occurrence.end as usize);
        if end <= at || start < window.start || end > window.end {
            continue;
        }
        line.push(text, at..start.max(at));
        let from = line.characters;
        line.push(text, start.max(at)..end);
        match highlights.last_mut().filter(|last| last.1 == from) {
            Some(last) => last.1 = line.characters,
            None => highlights.push((from, line.characters)),
        }
        at = end;
    }
    line.push(text, at..at + text[at..window.end].trim_end().len());
    if !text[window.end..].trim().is_empty() {
        line.push_ellipsis();
    }
    let text = simdutf8::basic::from_utf8(&line.bytes).expect("it holds whole characters").into();
    Snippet { text, highlights, first_match }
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
    bytes: Vec<u8>,
    characters: u32,
}

impl Line {
    /// Takes up to 16 bytes in a step, and a character at a time only where it may be white space.
    fn push(&mut self, text: &str, Range { start: mut at, end }: Range<usize>) {
        while at < end {
            let after_space = self.bytes.last().is_none_or(|last| *last == b' ');
            if let Some(&bytes) = text.as_bytes()[at..].first_chunk::<16>() {
                let block = u8x16::from_array(bytes);
                let among = |low: u8, high: u8| {
                    (block - u8x16::splat(low)).simd_le(u8x16::splat(high - low)).to_bitmask()
                };
                let spaces = among(b' ', b' ');
                let repeats = spaces & (spaces << 1 | u32::from(after_space));
                // All other white space starts with one of these.
                let others = among(b'\t', b'\r') | among(0xC2, 0xC2) | among(0xE1, 0xE3);
                let plain = (repeats | others | 1 << (end - at).min(16)).trailing_zeros();
                self.bytes.extend_from_slice(&bytes);
                self.bytes.truncate(self.bytes.len() - 16 + plain as usize);
                self.characters += (!among(0x80, 0xBF) & ((1 << plain) - 1)).count_ones();
                at += plain as usize;
                if plain > 0 {
                    continue;
                }
            }
            let space =
                text.get(at..).and_then(|it| it.chars().next()).filter(|c| c.is_whitespace());
            let byte = space.map_or(text.as_bytes()[at], |_| b' ');
            if space.is_none() || !after_space {
                self.bytes.push(byte);
                self.characters += u32::from(text.is_char_boundary(at));
            }
            at += space.map_or(1, char::len_utf8);
        }
    }

    fn push_ellipsis(&mut self) {
        self.bytes.extend_from_slice("…".as_bytes());
        self.characters += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_one_space_for_each_run_of_any_white_space() {
        let spaces = ('\0'..=char::MAX).filter(|c| c.is_whitespace()).map(String::from);
        let words = [" ", "a", "a longer run of words", "é", "«", "数据", "か", "—", "🌵"];
        let (spaces, mut random) = (Vec::from_iter(spaces), fastrand::Rng::with_seed(1));
        for _ in 0..2_000 {
            let mut piece = || match random.u8(..4) {
                0 => spaces[random.usize(..spaces.len())].as_str(),
                _ => words[random.usize(..words.len())],
            };
            let text = String::from_iter((0..12).map(|_| piece())) + ".";
            let middle = text.floor_char_boundary(random.usize(..text.len()));
            let mut line = Line { bytes: Vec::new(), characters: 0 };
            line.push(&text, 0..middle);
            line.push(&text, middle..text.len());
            let expected = Vec::from_iter(text.split_whitespace()).join(" ");
            assert_eq!(line.characters as usize, expected.chars().count(), "{text:?}");
            assert_eq!(String::from_utf8(line.bytes).unwrap(), expected);
        }
    }
}
