//! Groups of words that stand for each other.

use std::collections::HashMap;
use std::rc::Rc;

use crate::{Role, Token, Tokeniser};

/// The synonyms that queries are widened by.
#[derive(Default)]
pub struct Synonyms {
    groups: Vec<Vec<Entry>>,
    /// By the first word of each entry: its group, and its place there.
    by_first_word: HashMap<Rc<str>, Vec<(usize, usize)>>,
}

struct Entry {
    words: Vec<Rc<str>>,
    tokens: Vec<Token>,
}

impl Synonyms {
    /// Reads a group from each line, with tabs between its entries. An entry may be several words.
    pub fn new(setting: &str, tokeniser: &mut dyn Tokeniser) -> Self {
        let mut all = Self::default();
        for line in setting.lines() {
            let mut group: Vec<Entry> = Vec::new();
            for tokens in line.split('\t').map(|entry| tokeniser.tokens(entry)) {
                let words = tokens.iter().filter(|it| it.role == Role::Word);
                let words = Vec::from_iter(words.map(|it| it.term.clone()));
                // "Log" and "logs" are one entry to a stemmer.
                if let Some(first) = words.first()
                    && group.iter().all(|other| other.words != words)
                {
                    let places = all.by_first_word.entry(first.clone()).or_default();
                    places.push((all.groups.len(), group.len()));
                    group.push(Entry { words, tokens });
                }
            }
            all.groups.push(group);
        }
        all
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// For each entry that these positions start with: how many it takes, and each synonym's tokens.
    pub(crate) fn at_start_of(
        &self,
        positions: &[&[Token]],
    ) -> impl Iterator<Item = (usize, &[Token])> {
        let first = positions.first().and_then(|first| self.by_first_word.get(&first[0].term));
        let is_there = |&&(group, place): &&(usize, usize)| {
            let words = &self.groups[group][place].words;
            words.iter().eq(positions.iter().take(words.len()).map(|it| &it[0].term))
        };
        first.into_iter().flatten().filter(is_there).flat_map(|&(group, place)| {
            let group = &self.groups[group];
            let others = group.iter().enumerate().filter(move |(other, _)| *other != place);
            others.map(move |(_, other)| (group[place].words.len(), &other.tokens[..]))
        })
    }
}
