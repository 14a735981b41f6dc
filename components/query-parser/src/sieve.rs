//! Finds the few words of a text that may hold some terms, at far less cost than cutting all of it
//! into chunks. It relies on stemming to keep the start of a word.

use std::iter;
use std::ops::Range;

use crate::scan::ESCAPE;

/// The bit of a first byte that may start a term whatever follows it.
const ALONE: u32 = 1 << 31;
/// Near these, or where little is left, a stemmer may change a word's second letter: `dying` gives
/// `die`, and the German `aerger` gives `arg`.
const VOWELS: &[u8] = b"aeiouy";

/// Two bytes may start a term if their entries share a bit.
pub struct Sieve {
    first: [u32; 256],
    second: [u32; 256],
}

impl Sieve {
    pub fn new(terms: &[String]) -> Self {
        let mut sieve = Self { first: [0; 256], second: [ALONE; 256] };
        // Folding can turn these into any letter, and a colour code hides where a word starts.
        sieve.first[0x80..].fill(ALONE);
        sieve.first[usize::from(ESCAPE)] = ALONE;
        for (term, bit) in terms.iter().zip((0..31).cycle().map(|place| 1 << place)) {
            match *term.as_bytes() {
                [] => {}
                [only] => allow(&mut sieve.first, &[only], ALONE),
                [first, second, ..] => {
                    allow(&mut sieve.first, &[first], bit);
                    allow(&mut sieve.second, &[second], bit);
                    if VOWELS.contains(&first) || (term.len() <= 3 && VOWELS.contains(&second)) {
                        allow(&mut sieve.second, &[first], bit);
                        allow(&mut sieve.second, VOWELS, bit);
                    }
                }
            }
        }
        sieve
    }

    /// Runs of text between white space, which no chunk crosses. Each has the space before it.
    pub fn words<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let (bytes, mut end) = (text.as_bytes(), 0);
        iter::from_fn(move || {
            let found = self.next_start(bytes, end)?;
            let start = bytes[..found].iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
            let length = bytes[found + 1..].iter().position(u8::is_ascii_whitespace);
            end = length.map_or(bytes.len(), |length| found + 1 + length);
            Some(start..end)
        })
    }

    fn next_start(&self, bytes: &[u8], mut at: usize) -> Option<usize> {
        let shared = |a: u8, b: u8| self.first[usize::from(a)] & self.second[usize::from(b)];
        loop {
            let mut hits = 0_u32;
            // A block of a fixed size needs no branch.
            let block = bytes.get(at..)?.first_chunk().copied().unwrap_or_else(|| {
                let mut last = [b' '; 17];
                last[..bytes.len() - at].copy_from_slice(&bytes[at..]);
                last
            });
            for place in 0..16 {
                hits |= u32::from(shared(block[place], block[place + 1]) != 0) << place;
            }
            while hits != 0 {
                let found = at + hits.trailing_zeros() as usize;
                let is_small = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
                let is_inside_word = is_small(found) && is_small(found.wrapping_sub(1));
                if found < bytes.len() && !is_inside_word {
                    return Some(found);
                }
                hits &= hits - 1;
            }
            at += 16;
        }
    }
}

fn allow(table: &mut [u32; 256], bytes: &[u8], bit: u32) {
    for byte in bytes {
        table[usize::from(*byte)] |= bit;
        table[usize::from(byte.to_ascii_uppercase())] |= bit;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;

    #[test]
    fn a_word_passes_the_sieve_of_its_stem_in_every_language() {
        let letters = || 'a'..='z';
        let starts = letters().flat_map(|a| letters().map(move |b| format!("{a}{b}")));
        let starts: Vec<_> = starts.collect();
        for name in Language::names() {
            let language = Language::named(name).unwrap();
            for start in &starts {
                for end in ["", "e", "s", "en", "es", "ing", "rger", "endo"] {
                    let word = format!("{start}{end}");
                    let stem = language.stem(&word);
                    let passes = Sieve::new(std::slice::from_ref(&stem)).words(&word).count();
                    assert_eq!(passes, 1, "{name}: {word} gives {stem}");
                }
            }
        }
    }

    #[test]
    fn other_words_do_not_pass() {
        let text = "Restore a backup with getBackups, or\tfall back; no feedback";
        let sieve = Sieve::new(&["backup".to_owned()]);
        let passed: Vec<_> = sieve.words(text).map(|word| &text[word]).collect();
        assert_eq!(passed, [" backup", " getBackups,", " back;"]);
    }
}
