//! What an analyser has to bring.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::analysis::{Analysed, Occurrence};

/// The longest term that the index takes.
const MAX_TERM_BYTES: usize = 255;

/// Cuts texts and queries into terms. Only [`tokens`](Self::tokens) has to be written.
pub trait Tokeniser {
    /// The tokens of a text in order of position. At each position the [`Role::Word`] comes first.
    fn tokens(&mut self, text: &str) -> Vec<Token>;

    /// What `start*` stands for. Nothing if the star is just text.
    fn prefix(&mut self, start: &str) -> Option<Prefix> {
        let [Token { term, range, .. }] = &self.tokens(start)[..] else { return None };
        (*range == (0..start.len()))
            .then(|| Prefix { start: term.clone(), terms: vec![term.clone()] })
    }

    /// The values that the [`setting`](crate::setting) `language` may have. None if it is ignored.
    fn languages(&self) -> Vec<String> {
        Vec::new()
    }

    /// Words that say nothing of a subject, as they are written, in lower case.
    fn stop_words(&self) -> Vec<String> {
        Vec::new()
    }

    /// The tokens of several texts, for the index. Write it only to be faster.
    fn analyse(&mut self, texts: &[String]) -> Analysed {
        let (mut terms, mut tokens, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        let mut places = HashMap::new();
        for text in texts {
            for Token { term, role, .. } in self.tokens(text) {
                let place = *places.entry(term).or_insert_with_key(|term| {
                    terms.push(term.to_string());
                    terms.len() as u32 - 1
                });
                tokens.push(place << 1 | u32::from(role != Role::Word));
            }
            ends.push(tokens.len() as u32);
        }
        Analysed { terms, tokens, ends }
    }

    /// Where terms stand in each text, for snippets. Write it only to be faster.
    fn locate(&mut self, texts: &[String], terms: &[String]) -> Vec<Vec<Occurrence>> {
        let places: HashMap<_, _> = terms.iter().map(String::as_str).zip(0..).collect();
        let occurrence = |Token { term, range, .. }| {
            let (start, end) = (range.start as u32, range.end as u32);
            Some(Occurrence { term: *places.get(&*term)?, start, end })
        };
        let in_text = |text: &String| {
            let mut found = Vec::from_iter(self.tokens(text).into_iter().filter_map(occurrence));
            found.sort_by_key(|it| it.start);
            found
        };
        texts.iter().map(in_text).collect()
    }
}

/// A term at its place in a text.
#[derive(Clone, Debug)]
pub struct Token {
    /// What is indexed: 1 to 255 bytes, without NUL.
    pub term: Rc<str>,
    /// What it is to the words around it.
    pub role: Role,
    /// The bytes of the text that it stands for.
    pub range: Range<usize>,
}

impl Token {
    /// A token that takes the next position. A term that is too long is cut.
    pub fn word(term: &str, range: Range<usize>) -> Self {
        let term = term[..term.floor_char_boundary(MAX_TERM_BYTES)].into();
        Self { term, role: Role::Word, range }
    }
}

/// Only a word takes a position. The others share that of the word before them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// A word, or a character of a script without spaces.
    Word,
    /// A part of the word, as in camelCase. It matches by itself, except in a phrase.
    Hump,
    /// An identifier or a path that starts with the word. It scores, and decides no match.
    Whole,
    /// Neighbouring characters, which a query then matches in place of each single one.
    Gram,
}

/// The terms that a prefix matches.
#[derive(Clone, Debug)]
pub struct Prefix {
    /// Every term that starts so.
    pub start: Rc<str>,
    /// These too. The start's own term is among them, and so ranks first.
    pub terms: Vec<Rc<str>>,
}
