//! Remembers the tokens of each chunk, since folding and stemming cost far more than a look-up.

use std::ops::Range;
use std::rc::Rc;

use kbdb_query::analysis::{Analysed, Occurrence};
use kbdb_query::{Prefix, Role, Tokeniser};
use rustc_hash::FxHashMap;

use crate::language::Language;
use crate::scan::{Chunk, chunks, chunks_within};
use crate::sieve::Sieve;
use crate::{blocks, prefix, terms};

/// Keeps the lexicon near 20 MB.
const MAX_TOKENS: usize = 500_000;

pub struct Lexicon {
    language: Language,
    /// Most chunks fit a number, which is far quicker to hash and compare than text.
    short_chunks: FxHashMap<(u64, u64), Known>,
    long_chunks: FxHashMap<Box<str>, Known>,
    tokens: Vec<Token>,
    numbers: FxHashMap<Rc<str>, u32>,
    terms: Vec<Rc<str>>,
    /// Scratch space, by term number: the term's index in the answer being built.
    places: Vec<u32>,
}

const UNPLACED: u32 = u32::MAX;

/// The tokens of a chunk. Most have one, which lies here to spare a look-up.
#[derive(Clone, Copy)]
struct Known {
    /// The term of the first.
    term: u32,
    first: u32,
    count: u32,
}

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
            let (base, range) = (chunk.range.start, self.known(text, &chunk).range());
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
        let mut place = |places: &mut [u32], term: u32| {
            if places[term as usize] == UNPLACED {
                places[term as usize] = used.len() as u32;
                used.push(term);
            }
            places[term as usize] << 1
        };
        for text in texts {
            for chunk in chunks(text) {
                match self.known(text, &chunk) {
                    Known { term, count: 1, .. } => tokens.push(place(&mut self.places, term)),
                    known => {
                        for Token { term, role, .. } in &self.tokens[known.range()] {
                            tokens.push(
                                place(&mut self.places, *term) | u32::from(*role != Role::Word),
                            );
                        }
                    }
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
        let mut found = Vec::with_capacity(text.len() / 32);
        for word in sieve.words(text) {
            for chunk in chunks_within(text, word) {
                let (base, range) = (chunk.range.start as u32, self.known(text, &chunk).range());
                found.extend(self.tokens[range].iter().filter_map(|token| {
                    let term = self.places[token.term as usize];
                    let (start, end) = (base + u32::from(token.start), base + u32::from(token.end));
                    (term != UNPLACED).then_some(Occurrence { term, start, end })
                }));
            }
        }
        found.sort_by_key(|occurrence| occurrence.start);
        found
    }

    #[inline(always)]
    fn known(&mut self, text: &str, chunk: &Chunk) -> Known {
        let known = match packed(text, chunk) {
            Some(short) => self.short_chunks.get(&short),
            None => self.long_chunks.get(&text[chunk.range.clone()]),
        };
        match known {
            Some(known) => *known,
            None => self.learn(text, chunk),
        }
    }

    #[cold]
    fn learn(&mut self, text: &str, chunk: &Chunk) -> Known {
        let (short, whole) = (packed(text, chunk), &text[chunk.range.clone()]);
        let tokens = terms::tokens(whole, chunk.script, &self.language);
        let mut own = Vec::with_capacity(tokens.len());
        for token in tokens {
            let term = self.term_of(text, chunk, &token);
            if let Some(term) = term.filter(|_| token.role == Role::Word || !own.is_empty()) {
                let Range { start, end } = token.range;
                own.push(Token { term, role: token.role, start: start as u16, end: end as u16 });
            }
        }
        let term = own.first().map_or(0, |token| token.term);
        let known = Known { term, first: self.tokens.len() as u32, count: own.len() as u32 };
        self.tokens.extend(own);
        match short {
            Some(short) => self.short_chunks.insert(short, known),
            None => self.long_chunks.insert(whole.into(), known),
        };
        known
    }

    fn term_of(&mut self, text: &str, chunk: &Chunk, token: &terms::Token) -> Option<u32> {
        let range = chunk.range.start + token.range.start..chunk.range.start + token.range.end;
        // Paths and identifiers are mostly new, and their words are not. So each is looked up as a
        // chunk of its own, whose first token is its stem.
        if token.is_stemmed
            && range != chunk.range
            && text.as_bytes()[range.start].is_ascii_alphanumeric()
        {
            return Some(self.known(text, &Chunk { range, script: chunk.script }).term);
        }
        let term = token.term(&text[chunk.range.clone()], &self.language);
        (!term.is_empty()).then(|| self.number(&term))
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

impl Known {
    fn range(self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// A chunk of up to 16 bytes, filled up with NULs, of which no chunk has any.
#[inline(always)]
fn packed(text: &str, Chunk { range, .. }: &Chunk) -> Option<(u64, u64)> {
    let spare = 16usize.checked_sub(range.len())?;
    let bytes = blocks::block(text.as_bytes(), range.start).to_array();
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
