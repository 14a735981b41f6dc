//! Finds the few words of a text that may hold some terms, at far less cost than cutting all of it
//! into chunks. It relies on stemming to keep the start of a word.

use std::iter;
use std::ops::Range;

use wide::u8x16;

use crate::blocks::{self, between, block, equal};
use crate::scan::{ESCAPE, Script, script_of};

/// Near these, or where little is left, a stemmer may change a word's second letter: `dying` gives
/// `die`, and the German `aerger` gives `arg`.
const VOWELS: &[u8] = b"aeiouy";

/// Two bytes may start a term if both are in one of eight buckets.
pub struct Sieve {
    first: Buckets,
    second: Buckets,
    /// No term starts outside ASCII, so most other alphabets can be passed over.
    is_ascii: bool,
}

/// A byte is in the buckets that both of its halves are in.
#[derive(Default)]
struct Buckets {
    low: [u8; 16],
    high: [u8; 16],
}

impl Sieve {
    pub fn new(terms: &[String]) -> Self {
        let (mut first, mut second) = (Buckets::default(), Buckets::default());
        for (term, bucket) in terms.iter().zip((0..8).cycle().map(|place| 1 << place)) {
            match *term.as_bytes() {
                [] | [0x80..=0xFF, ..] => {}
                [only] => {
                    first.add(&[only], bucket);
                    second.low.iter_mut().chain(&mut second.high).for_each(|it| *it |= bucket);
                }
                [one, two, ..] => {
                    first.add(&[one], bucket);
                    second.add(&[two], bucket);
                    if VOWELS.contains(&one) || (term.len() <= 3 && VOWELS.contains(&two)) {
                        second.add(&[one], bucket);
                        second.add(VOWELS, bucket);
                    }
                }
            }
        }
        let is_ascii = terms.iter().all(|term| term.starts_with(|c: char| c.is_ascii()));
        Self { first, second, is_ascii }
    }

    /// Runs of text between white space, which no chunk crosses. Each has the space before it.
    pub fn words<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let (bytes, mut end) = (text.as_bytes(), 0);
        let is_space = |block| equal(block, b' ') | equal(block, b'\n');
        iter::from_fn(move || {
            let found = self.next_start(text, end)?;
            let before = bytes[..found].iter().rposition(|byte| matches!(byte, b' ' | b'\n'));
            end = blocks::find(bytes, found + 1, bytes.len(), is_space);
            Some(before.unwrap_or(0)..end)
        })
    }

    fn next_start(&self, text: &str, from: usize) -> Option<usize> {
        let (bytes, mut small) = (text.as_bytes(), 0);
        for at in (from..bytes.len()).step_by(16) {
            let (own, next) = (block(bytes, at), block(bytes, at + 1));
            // Folding can turn a character outside ASCII into any letter, or into none.
            let shared = self.first.of(own) & (self.second.of(next) | between(next, 0x80, 0xFF));
            // A colour code hides where a word starts.
            let hits = !equal(shared, 0) | self.foreign(own, next) | equal(own, ESCAPE);
            let letters = between(own, b'a', b'z').to_bitmask();
            // By then each bit says that the byte before is a small letter.
            small = letters << 1 | small >> 16;
            let mut hits = hits.to_bitmask() & !(letters & small);
            while hits != 0 {
                let place = hits.trailing_zeros();
                let c = text.get(at + place as usize..)?.chars().next()?;
                let is_inside_word = small >> place & 1 == 1 && c.is_lowercase();
                let is_other_script = self.is_ascii && script_of(c) != Some(Script::Spaced);
                if c.is_ascii() || !(is_inside_word || is_other_script) {
                    return Some(at + place as usize);
                }
                hits &= hits - 1;
            }
        }
        None
    }

    /// The first bytes of the characters outside ASCII that may start a term.
    #[inline(always)]
    fn foreign(&self, own: u8x16, next: u8x16) -> u8x16 {
        if !self.is_ascii {
            return between(own, 0xC0, 0xFF);
        }
        // Latin letters, and the forms that fold to them. That leaves out kana and Hangul.
        between(own, 0xC2, 0xCB)
            | between(own, 0xE1, 0xE2)
            | (equal(own, 0xE3) & between(next, 0x88, 0xBF))
            | (equal(own, 0xEA) & between(next, 0x80, 0xAF))
            | between(own, 0xEF, 0xF0)
    }
}

impl Buckets {
    /// In either case.
    fn add(&mut self, bytes: &[u8], bucket: u8) {
        for byte in bytes.iter().flat_map(|byte| [*byte, byte.to_ascii_uppercase()]) {
            self.low[usize::from(byte & 15)] |= bucket;
            self.high[usize::from(byte >> 4)] |= bucket;
        }
    }

    #[inline(always)]
    fn of(&self, block: u8x16) -> u8x16 {
        u8x16::from_array(self.low).shuffle(block & u8x16::splat(15))
            & u8x16::from_array(self.high).shuffle(block >> 4)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fold::fold;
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
    fn any_character_passes_the_sieve_of_what_it_folds_to() {
        for word in ('\0'..=char::MAX).filter(|c| c.is_alphanumeric()).map(|c| format!("{c}x")) {
            let term = fold(&word);
            assert_eq!(Sieve::new(&[term]).words(&word).count(), 1, "{word}");
        }
    }

    #[test]
    fn other_words_do_not_pass() {
        let text = "Restore a backup with getBackups, or\tfall back; no feedback, café, файл, 备份";
        let sieve = Sieve::new(&["backup".to_owned()]);
        let passed: Vec<_> = sieve.words(text).map(|word| &text[word]).collect();
        assert_eq!(passed, [" backup", " getBackups,", " back;"]);
    }
}
