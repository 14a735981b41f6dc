//! Keeps the small words of a question from matching by themselves.

use crate::analysis::{self, Node, Query, QueryTerm};
use crate::routing::words::{is_spelt_as_stop_word, is_stop_word};

/// In "for loop" and "where clause", each word is meant.
const LEAST_WORDS: usize = 3;
/// They still tell a remembered sentence from its paraphrases.
const WEIGHT: f32 = 0.3;
const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Takes stop words out of the query's alternatives, and lowers their weight. It leaves those in
/// phrases, identifiers and `AND`, and a query that has nothing else.
pub fn demote(text: &str, query: &mut Query) {
    if text.split_whitespace().nth(LEAST_WORDS - 1).is_none() {
        return;
    }
    let wanted = match query.nodes.last() {
        Some(&Node::Without((kept, _))) => kept as usize,
        Some(_) => query.nodes.len() - 1,
        None => return,
    };
    let is_stop = stop_terms(text, query);
    if !matches!(query.nodes[wanted], Node::Any(_))
        || only_stops(query, wanted as u32, &is_stop)
        || !prune(query, wanted, &is_stop)
    {
        return;
    }
    for (term, _) in query.terms.iter_mut().zip(is_stop).filter(|(_, is_stop)| *is_stop) {
        term.weight = term.weight.min(1.0) * WEIGHT;
    }
}

/// Whether it took anything out. The "l" of "l'école" lies among inner alternatives.
fn prune(query: &mut Query, node: usize, is_stop: &[bool]) -> bool {
    let Node::Any(alternatives) = &query.nodes[node] else { return false };
    let telling = alternatives.iter().filter(|&&node| !only_stops(query, node, is_stop));
    let telling: Vec<_> = telling.copied().collect();
    let mut has_pruned = telling.len() < alternatives.len();
    for &inner in &telling {
        has_pruned |= prune(query, inner as usize, is_stop);
    }
    query.nodes[node] = Node::Any(telling);
    has_pruned
}

fn only_stops(query: &Query, node: u32, is_stop: &[bool]) -> bool {
    match &query.nodes[node as usize] {
        Node::Term(term) => is_stop[*term as usize],
        Node::Any(nodes) => nodes.iter().all(|&node| only_stops(query, node, is_stop)),
        _ => false,
    }
}

/// For each term: whether the text has it as a stop word, and as nothing else.
fn stop_terms(text: &str, query: &Query) -> Vec<bool> {
    let may_be = |it: &QueryTerm| it.within.is_none() && it.synonym_of.is_none();
    let mut is_stop: Vec<_> =
        query.terms.iter().map(|it| may_be(it) && is_stop_word(&it.text)).collect();
    if is_stop.contains(&true) {
        let others = Vec::from_iter(text.split_whitespace().flat_map(meant_parts));
        let meant = analysis::analyse(&[others.join(" ")]).terms;
        for (term, is_stop) in query.terms.iter().zip(&mut is_stop) {
            *is_stop = *is_stop && !meant.contains(&term.text);
        }
    }
    is_stop
}

/// None of "isn't". "IT" is an acronym, and a word in quotes or backticks is meant.
fn meant_parts(word: &str) -> impl Iterator<Item = &str> {
    let word = word.trim_start_matches(['¿', '¡']).trim_end_matches(['.', ',', ';', ':', '?', '!']);
    let is_acronym = word.chars().count() > 1 && word.chars().all(char::is_uppercase);
    let is_meant = is_acronym || word.starts_with(APOSTROPHES);
    word.split(APOSTROPHES).filter(move |it| is_meant || !is_spelt_as_stop_word(&it.to_lowercase()))
}
