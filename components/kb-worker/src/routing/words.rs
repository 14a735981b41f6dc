//! Short texts as terms. All go through the analyser, so they agree with the index.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::analysis::{self, Analysed};

/// What may stand between a verb and its object, as in "merge these two files".
const DETERMINERS: &str = "a all an another any both each every few her his its many multiple my \
    our several some that the their these this those three two your";

/// Stop words are rare in terse descriptions, so their frequency would not show what they are.
static STOP_SPELLINGS: LazyLock<FxHashSet<String>> =
    LazyLock::new(|| analysis::stop_words().into_iter().collect());

thread_local! {
    static DETERMINER_TERMS: FxHashSet<String> = terms_of(DETERMINERS);
    static STOP_TERMS: FxHashSet<String> = terms_of(&analysis::stop_words().join(" "));
}

pub fn is_stop_word(term: &str) -> bool {
    STOP_TERMS.with(|terms| terms.contains(term))
}

/// By its spelling, in lower case: "owned" has the stem of a stop word, and is none.
pub fn is_spelt_as_stop_word(word: &str) -> bool {
    STOP_SPELLINGS.contains(word)
}

pub fn is_determiner(term: &str) -> bool {
    term.bytes().all(|byte| byte.is_ascii_digit()) || DETERMINER_TERMS.with(|it| it.contains(term))
}

fn terms_of(text: &str) -> FxHashSet<String> {
    analysis::analyse(&[text.to_owned()]).terms.into_iter().collect()
}

/// Several texts, analysed in one call.
pub struct Texts(Analysed);

#[derive(Clone, Copy)]
pub struct Text<'a> {
    terms: &'a [String],
    tokens: &'a [u32],
}

impl Texts {
    pub fn new(texts: &[String]) -> Self {
        Self(analysis::analyse(texts))
    }

    pub fn get(&self, number: usize) -> Text<'_> {
        let Analysed { terms, tokens, ends } = &self.0;
        let start = number.checked_sub(1).map_or(0, |before| ends[before]);
        Text { terms, tokens: &tokens[start as usize..ends[number] as usize] }
    }
}

impl<'a> Text<'a> {
    /// With repeats, and with the wholes and parts of identifiers.
    pub fn terms(self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().map(move |&token| self.term(token))
    }

    /// One term for each position.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().filter(|&token| token & 1 == 0).map(move |&token| self.term(token))
    }

    fn term(self, token: u32) -> &'a str {
        &self.terms[(token >> 1) as usize]
    }
}
