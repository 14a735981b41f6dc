//! Cuts text into chunks: the pieces whose tokens depend on nothing around them.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::fold::is_invisible;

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
    let (text, mut at) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        let chunk = next_chunk(text, at)?;
        at = chunk.range.end;
        Some(chunk)
    })
}

pub fn is_mark(c: char) -> bool {
    !c.is_ascii()
        && (is_combining_mark(c) || is_invisible(c) || matches!(c, '\u{FF9E}'..='\u{FF9F}'))
}

static ASCII_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

fn next_chunk(text: &str, from: usize) -> Option<Chunk> {
    let bytes = text.as_bytes();
    let mut start = from;
    let script = loop {
        let byte = *bytes.get(start)?;
        if ASCII_WORD[byte as usize] {
            break Script::Spaced;
        } else if byte.is_ascii() {
            start += if byte == ESCAPE { control_sequence_length(&bytes[start..]) } else { 1 };
            continue;
        }
        let c = text[start..].chars().next()?;
        match script_of(c) {
            Some(script) => break script,
            None => start += c.len_utf8(),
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

fn script_of(c: char) -> Option<Script> {
    if c.is_ascii() {
        return ASCII_WORD[c as usize].then_some(Script::Spaced);
    }
    match c {
        '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' => Some(Script::Syllabic),
        _ if !c.is_alphanumeric() => None,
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
fn compound_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let limit = bytes.len().min(start + MAX_CHUNK_BYTES);
    let starts_word =
        |at: usize| text[at..].chars().next().and_then(script_of) == Some(Script::Spaced);
    let mut word = start;
    loop {
        let mut end = word;
        while end < limit && ASCII_WORD[bytes[end] as usize] {
            end += 1;
        }
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
            end = run_end(text, end, Script::Spaced);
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
