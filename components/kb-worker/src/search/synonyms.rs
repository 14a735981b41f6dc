//! What a search makes of the synonyms that the analyser put into a query.

use super::lists::Lists;
use crate::analysis::{Node, Query};

/// Leaves the query as it was typed.
pub fn remove(query: &mut Query) {
    if query.terms.iter().all(|term| term.synonym_of.is_none()) {
        return;
    }
    let is_added = Vec::from_iter(query.nodes.iter().map(|node| is_synonym(query, node)));
    for node in &mut query.nodes {
        if let Node::Any(alternatives) = node {
            alternatives.retain(|&it| !is_added[it as usize]);
        }
    }
    query.terms.iter_mut().filter(|it| it.synonym_of.is_some()).for_each(|it| it.weight = 0.0);
}

/// Without those of synonyms. One of several words is a phrase, which nobody asked for.
pub fn typed_nodes(query: &Query) -> impl Iterator<Item = &Node> {
    query.nodes.iter().filter(|node| !is_synonym(query, node))
}

fn is_synonym(query: &Query, node: &Node) -> bool {
    terms_of(node).first().is_some_and(|&term| query.terms[term as usize].synonym_of.is_some())
}

fn terms_of(node: &Node) -> &[u32] {
    match node {
        Node::Term(term) => std::slice::from_ref(term),
        Node::Phrase(terms) => terms,
        _ => &[],
    }
}

/// The terms of each synonym of a typed term.
pub fn of(query: &Query, typed: usize) -> impl Iterator<Item = &[u32]> {
    let is_for_it = move |&term: &u32| {
        query.terms[term as usize]
            .synonym_of
            .as_ref()
            .is_some_and(|it| it.contains(&(typed as u32)))
    };
    query.nodes.iter().map(terms_of).filter(move |terms| terms.first().is_some_and(is_for_it))
}

/// Counts a rare synonym as no rarer than what was typed, which it would else outrank.
pub fn level(query: &Query, Lists { frequencies, .. }: &mut Lists) {
    for (place, term) in query.terms.iter().enumerate() {
        let typed = term.synonym_of.iter().flatten().map(|&typed| frequencies[typed as usize]);
        if let Some(rarest) = typed.min().filter(|_| frequencies[place] > 0) {
            frequencies[place] = frequencies[place].max(rarest);
        }
    }
}
