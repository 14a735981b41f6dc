//! A task as weighted terms. It is prose, so quotes and hyphens in it are no query syntax.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::library::Library;
use super::words::{Texts, is_stop_word};
use crate::analysis::{self, Node, Query, QueryTerm};
use crate::error::Result;
use crate::index::{Index, bm25};
use crate::search;

pub struct Task<'a> {
    pub text: &'a str,
    /// One term for each position.
    pub words: Vec<String>,
    /// Each once, in order of appearance, without stop words.
    pub terms: Vec<Term>,
    numbers: FxHashMap<String, usize>,
}

pub struct Term {
    pub text: String,
    /// How often the task has it, times its idf among skills.
    pub weight: f32,
    /// Its idf among all sections, which the search engine applies. Nothing if no skill has it.
    engine_idf: Option<f32>,
}

impl<'a> Task<'a> {
    pub fn new(text: &'a str, index: &Index, library: &Library) -> Result<Self> {
        let analysed = Texts::new(&[text.to_owned()]);
        let words = analysed.get(0).words().map(str::to_owned).collect();
        let (mut terms, mut numbers) = (Vec::new(), FxHashMap::default());
        for term in analysed.get(0).terms().filter(|it| !is_stop_word(it)) {
            let number = *numbers.entry(term.to_owned()).or_insert_with(|| {
                terms.push(Term { text: term.to_owned(), weight: 0.0, engine_idf: None });
                terms.len() - 1
            });
            terms[number].weight += 1.0;
        }

        let (lists, frequencies) = search::load_lists(index, terms.iter().map(|it| &it.text))?;
        let (skills, sections, stride) = (library.count(), index.totals().sections, terms.len());
        for (number, (term, frequency)) in terms.iter_mut().zip(frequencies).enumerate() {
            let lists = index.segments.iter().zip(lists.iter().skip(number).step_by(stride));
            let counts = lists.filter_map(|(segment, list)| {
                Some(list.as_deref()?.count_among(library.sections(segment)))
            });
            let holders: u32 = counts.sum();
            // A word that no skill has weighs as the rarest do: it is a sign that none fits.
            term.weight *= bm25::idf(skills.max(1), holders.max(1)) as f32;
            term.engine_idf = (holders > 0).then(|| bm25::idf(sections, frequency) as f32);
        }
        Ok(Self { text, words, terms, numbers })
    }

    /// The place of a term in `terms`.
    pub fn number_of(&self, term: &str) -> Option<usize> {
        self.numbers.get(term).copied()
    }

    /// Matches any of the terms, and makes the engine score with their weights in place of its idf.
    pub fn query(&self) -> Query {
        let terms = self.terms.iter().filter_map(|term| {
            let weight = term.weight / term.engine_idf?;
            Some(QueryTerm {
                text: term.text.clone(),
                prefix: false,
                weight,
                floor: 0.0,
                within: None,
                synonym_of: None,
            })
        });
        let terms: Vec<_> = terms.collect();
        let numbers = 0..terms.len() as u32;
        let any = (!terms.is_empty()).then(|| Node::Any(numbers.clone().collect()));
        Query { terms, nodes: numbers.map(Node::Term).chain(any).collect() }
    }

    /// Where each term first stands in the text.
    pub fn spellings(&self) -> Vec<Range<usize>> {
        let terms: Vec<_> = self.terms.iter().map(|term| term.text.clone()).collect();
        let mut spellings = vec![0..0; terms.len()];
        for found in analysis::locate(&[self.text.to_owned()], &terms).concat().iter().rev() {
            spellings[found.term as usize] = found.start as usize..found.end as usize;
        }
        spellings
    }
}
