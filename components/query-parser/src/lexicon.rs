//! Remembers the tokens of each chunk, since folding and stemming cost far more than a look-up.

use std::ops::Range;
use std::rc::Rc;

use kbdb_query::analysis::{Analysed, Occurrence};
use kbdb_query::{Prefix, Role, Tokeniser};
use rustc_hash::FxHashMap;

use crate::language::Language;
use crate::scan::{Chunk, chunks, chunks_within};
use crate::sieve::Sieve;
use crate::{prefix, terms};

/// Keeps the lexicon near 20 MB.
const MAX_TOKENS: usize = 500_000;

pub struct Lexicon {
    language: Language,
    /// Most chunks fit a number, which is far quicker to hash and compare than text.
    short_chunks: FxHashMap<(u64, u64), Range<u32>>,
    long_chunks: FxHashMap<Box<str>, Range<u32>>,
    tokens: Vec<Token>,
    numbers: FxHashMap<Rc<str>, u32>,
    terms: Vec<Rc<str>>,
    /// Scratch space, by term number: the term's index in the answer being built.
    places: Vec<u32>,
}

const UNPLACED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Token {
    /// The term's number in the lexicon.
    term: u32,
    role: Role,
    start: u16,
    end: u16,
}

impl Tokeniser for Lexicon {
    fn tokens(&mut self, text: &str) -> Vec<kbdb_query::Token> {
        self.forget_if_full();
        let mut tokens = Vec::new();
        for chunk in chunks(text) {
            let (base, range) = (chunk.range.start, self.token_range(text, &chunk));
            tokens.extend(self.tokens[range].iter().map(|token| kbdb_query::Token {
                term: self.terms[token.term as usize].clone(),
                role: token.role,
                range: base + usize::from(token.start)..base + usize::from(token.end),
            }));
        }
        tokens
    }

    fn prefix(&mut self, start: &str) -> Option<Prefix> {
        prefix::prefix(start, &self.language)
    }

    fn languages(&self) -> Vec<String> {
        Language::names().map(String::from).collect()
    }

    fn stop_words(&self) -> Vec<String> {
        self.language.stop_words()
    }

    fn analyse(&mut self, texts: &[String]) -> Analysed {
        self.forget_if_full();
        let mut used = Vec::new();
        let mut tokens = Vec::with_capacity(texts.iter().map(String::len).sum::<usize>() / 4);
        let mut ends = Vec::with_capacity(texts.len());
        for text in texts {
            for chunk in chunks(text) {
                let range = self.token_range(text, &chunk);
                for token in &self.tokens[range] {
                    let place = &mut self.places[token.term as usize];
                    if *place == UNPLACED {
                        *place = used.len() as u32;
                        used.push(token.term);
                    }
                    tokens.push(*place << 1 | u32::from(token.role != Role::Word));
                }
            }
            ends.push(tokens.len() as u32);
        }
        for &term in &used {
            self.places[term as usize] = UNPLACED;
        }
        let terms = used.iter().map(|&term| String::from(&*self.terms[term as usize])).collect();
        Analysed { terms, tokens, ends }
    }

    fn locate(&mut self, texts: &[String], terms: &[String]) -> Vec<Vec<Occurrence>> {
        self.forget_if_full();
        let wanted: Vec<u32> = terms.iter().map(|term| self.number(term)).collect();
        for (place, &term) in wanted.iter().enumerate() {
            self.places[term as usize] = place as u32;
        }
        let sieve = Sieve::new(terms);
        let found = texts.iter().map(|text| self.placed_terms_in(text, &sieve)).collect();
        for term in wanted {
            self.places[term as usize] = UNPLACED;
        }
        found
    }
}

impl Lexicon {
    pub fn new(language: Language) -> Self {
        let (short_chunks, long_chunks, tokens, numbers, terms, places) = Default::default();
        Self { language, short_chunks, long_chunks, tokens, numbers, terms, places }
    }

    /// It changes the numbers of terms.
    fn forget_if_full(&mut self) {
        if self.tokens.len() + self.short_chunks.len() + self.long_chunks.len() > MAX_TOKENS {
            *self = Self::new(self.language.clone());
        }
    }

    fn placed_terms_in(&mut self, text: &str, sieve: &Sieve) -> Vec<Occurrence> {
        let mut found = Vec::new();
        for chunk in sieve.words(text).flat_map(|word| chunks_within(text, word)) {
            let base = chunk.range.start as u32;
            let range = self.token_range(text, &chunk);
            for token in &self.tokens[range] {
                let term = self.places[token.term as usize];
                if term != UNPLACED {
                    let (start, end) = (base + u32::from(token.start), base + u32::from(token.end));
                    found.push(Occurrence { term, start, end });
                }
            }
        }
        found.sort_by_key(|occurrence| occurrence.start);
        found
    }

    #[inline(always)]
    fn token_range(&mut self, text: &str, chunk: &Chunk) -> Range<usize> {
        let known = match packed(text, chunk) {
            Some(short) => self.short_chunks.get(&short),
            None => self.long_chunks.get(&text[chunk.range.clone()]),
        };
        let range = match known {
            Some(range) => range.clone(),
            None => self.learn(text, chunk),
        };
        range.start as usize..range.end as usize
    }

    #[cold]
    fn learn(&mut self, text: &str, chunk: &Chunk) -> Range<u32> {
        let (short, text) = (packed(text, chunk), &text[chunk.range.clone()]);
        let first = self.tokens.len() as u32;
        for terms::Token { term, role, range } in terms::tokens(text, chunk.script, &self.language)
        {
            let term = self.number(&term);
            self.tokens.push(Token {
                term,
                role,
                start: range.start as u16,
                end: range.end as u16,
            });
        }
        let range = first..self.tokens.len() as u32;
        match short {
            Some(short) => self.short_chunks.insert(short, range.clone()),
            None => self.long_chunks.insert(text.into(), range.clone()),
        };
        range
    }

    fn number(&mut self, term: &str) -> u32 {
        if let Some(&number) = self.numbers.get(term) {
            return number;
        }
        let (term, number) = (Rc::<str>::from(term), self.terms.len() as u32);
        self.numbers.insert(term.clone(), number);
        self.terms.push(term);
        self.places.push(UNPLACED);
        number
    }
}

/// A chunk of up to 16 bytes, filled up with NULs, of which no chunk has any.
#[inline(always)]
fn packed(text: &str, Chunk { range, .. }: &Chunk) -> Option<(u64, u64)> {
    let spare = 16usize.checked_sub(range.len())?;
    let rest = &text.as_bytes()[range.start..];
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut bytes = [0; 16];
        bytes[..rest.len()].copy_from_slice(rest);
        bytes
    });
    let mask = |spare: usize| u64::MAX.unbounded_shr(8 * spare as u32);
    let both = u128::from_le_bytes(bytes);
    Some((both as u64 & mask(spare.saturating_sub(8)), (both >> 64) as u64 & mask(spare)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_term_is_located_as_often_as_it_was_indexed() {
        let texts = ["Dying yearly, getUser --force Élan C++ abcdefghijklmnopq abcdefghijklmnop \
                      abcdefghi abcdefgh Users user\n@acme/ui a@b \x1B[1merror __init__ 用rust x"
            .to_owned()];
        let mut lexicon = Lexicon::new(Language::english());
        let Analysed { terms, tokens, .. } = lexicon.analyse(&texts);
        assert_eq!(terms.iter().filter(|term| term.starts_with("abc")).count(), 4);
        for (number, term) in (0..).zip(&terms) {
            let indexed = tokens.iter().filter(|&&token| token >> 1 == number).count();
            let located = lexicon.locate(&texts, std::slice::from_ref(term));
            assert_eq!(located[0].len(), indexed, "{term}");
        }
    }
}
