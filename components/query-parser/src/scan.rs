//! Cuts text into chunks: the pieces whose tokens depend on nothing around them.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use wide::u8x16;

use crate::blocks::{self, between, equal};
use crate::fold::is_invisible;
use crate::letters::is_letter_or_digit;

/// Longer runs are cut, so that no input makes a chunk costly.
const MAX_CHUNK_BYTES: usize = 1024;
pub const ESCAPE: u8 = 0x1B;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Script {
    /// Words with spaces between them, and identifiers.
    Spaced,
    /// Chinese, Japanese and Korean, where two characters make a typical word.
    Syllabic,
    /// Thai and its neighbours: alphabets that are written without spaces.
    Unspaced,
}

pub struct Chunk {
    pub range: Range<usize>,
    pub script: Script,
}

pub fn chunks(text: &str) -> impl Iterator<Item = Chunk> {
    chunks_within(text, 0..text.len())
}

/// The range must start and end at white space, or where the text does.
pub fn chunks_within(text: &str, range: Range<usize>) -> impl Iterator<Item = Chunk> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let chunk = plain_word(text, at..range.end).or_else(|| next_chunk(text, at..range.end))?;
        at = chunk.range.end;
        Some(chunk)
    })
}

pub fn is_mark(c: char) -> bool {
    !c.is_ascii()
        && (is_combining_mark(c) || is_invisible(c) || matches!(c, '\u{FF9E}'..='\u{FF9F}'))
}

/// ASCII letters, digits and the underscore.
#[inline(always)]
fn in_word(block: u8x16) -> u8x16 {
    between(block | u8x16::splat(0x20), b'a', b'z')
        | between(block, b'0', b'9')
        | equal(block, b'_')
}

/// The next chunk, if it is a short ASCII word that nothing around it can join. Most are.
#[inline(always)]
fn plain_word(text: &str, Range { start: from, end: limit }: Range<usize>) -> Option<Chunk> {
    let block = u8x16::from_array(*text.as_bytes().get(from..)?.first_chunk()?);
    let word = in_word(block).to_bitmask();
    let apart = equal(block, b'\n')
        | between(block, b' ', b'"')
        | between(block, b'(', b'*')
        | equal(block, b',')
        | equal(block, b'`');
    let apart = apart.to_bitmask();
    let start = apart.trailing_ones();
    let end = start + (word >> start).trailing_ones();
    let range = from + start as usize..from + end as usize;
    let is_plain = (start < end) & (apart >> end & 1 == 1) & (range.start < limit);
    is_plain.then_some(Chunk { range, script: Script::Spaced })
}

#[inline(never)]
fn next_chunk(text: &str, Range { start: from, end }: Range<usize>) -> Option<Chunk> {
    let bytes = text.as_bytes();
    // The top bit of a lane is all that counts, and each byte outside ASCII has it.
    let matters = |block| in_word(block) | equal(block, ESCAPE) | block;
    let mut start = from;
    let script = loop {
        start = blocks::find(bytes, start, end, matters);
        match *bytes[..end].get(start)? {
            ESCAPE => start += control_sequence_length(&bytes[start..]),
            ..0x80 => break Script::Spaced,
            _ => {
                let c = text[start..].chars().next()?;
                match script_of(c) {
                    Some(script) => break script,
                    None => start += c.len_utf8(),
                }
            }
        }
    };
    if script != Script::Spaced {
        return Some(Chunk { range: start..run_end(text, start, script), script });
    }
    let end = compound_end(text, start);
    let sigil = match &bytes[from..start] {
        // The `@` of an address is no sigil.
        [b'@'] | [b'-', b'-'] if from > 0 => 0,
        [.., b'-', b'-', b'-'] => 0,
        [.., b'-', b'-'] => 2,
        [.., b'@'] => 1,
        _ => 0,
    };
    Some(Chunk { range: start - sigil..end, script })
}

/// A colour code in pasted output, such as `ESC[1;31m`, would else stick to the word after it.
#[cold]
fn control_sequence_length(bytes: &[u8]) -> usize {
    let [ESCAPE, b'[', rest @ ..] = bytes else { return 1 };
    let parameters = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    2 + parameters + usize::from(matches!(rest.get(parameters), Some(b'@'..=b'~')))
}

pub fn script_of(c: char) -> Option<Script> {
    if c.is_ascii() {
        return (c.is_ascii_alphanumeric() || c == '_').then_some(Script::Spaced);
    }
    match c {
        '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' => Some(Script::Syllabic),
        _ if !is_letter_or_digit(c) => None,
        '\u{1100}'..='\u{11FF}'
        | '\u{3005}'..='\u{31FF}'
        | '\u{3400}'..='\u{4DBF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FFDC}'
        | '\u{20000}'..='\u{3FFFF}' => Some(Script::Syllabic),
        '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' => {
            Some(Script::Unspaced)
        }
        _ => Some(Script::Spaced),
    }
}

fn run_end(text: &str, start: usize, script: Script) -> usize {
    text[start..]
        .char_indices()
        .find(|&(at, c)| at >= MAX_CHUNK_BYTES || (script_of(c) != Some(script) && !is_mark(c)))
        .map_or(text.len(), |(at, _)| start + at)
}

/// The end of words joined by `-`, `.`, `/` or `::`, where a word may be `C++` or `C#`.
#[inline(always)]
fn compound_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let limit = bytes.len().min(start + MAX_CHUNK_BYTES);
    let starts_word =
        |at: usize| text[at..].chars().next().and_then(script_of) == Some(Script::Spaced);
    let mut word = start;
    loop {
        let mut end = blocks::find(bytes, word, limit, |block| !in_word(block));
        match bytes.get(end) {
            None | Some(b' ') => return end,
            Some(0x80..) => end = run_end(text, end, Script::Spaced),
            Some(_) => {}
        }
        if end == word + 1 && bytes[word].is_ascii_alphabetic() {
            match bytes[end..] {
                [b'+', b'+', ..] => end += 2,
                [b'#', next, ..] if next.is_ascii_alphabetic() => {}
                [b'#', ..] => end += 1,
                _ => {}
            }
        }
        let joiner = match bytes[end..] {
            [b'-' | b'.' | b'/', ..] => 1,
            [b':', b':', ..] => 2,
            _ => return end,
        };
        if end + joiner >= limit || !starts_word(end + joiner) {
            return end;
        }
        word = end + joiner;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_finds_what_the_full_scan_does() {
        let pieces =
            "a|C|word|Sixteen_letters_| | | |\n|,|(|`|*|\"|-|--|.|/|::|@|#|++|\x1B[1m|é|数";
        let pieces = Vec::from_iter(pieces.split('|'));
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        let text = String::from_iter((0..20_000).map(|_| pieces[random.usize(..pieces.len())]));
        for from in (0..text.len()).filter(|&at| text.is_char_boundary(at)) {
            if let Some(quick) = plain_word(&text, from..text.len()) {
                assert_eq!(quick.range, next_chunk(&text, from..text.len()).unwrap().range);
                taken += 1;
            }
        }
        assert!(taken > 1_000);
    }
}
