//! Reads a query for hybrid search: what to embed of it, and what it lets in by meaning alone.

use super::answer::{self, Options};
use super::lists::Lists;
use super::parse;
use crate::analysis::{self, Node, Query};
use crate::api::meaning::Reading;
use crate::api::search::Request;
use crate::error::Result;
use crate::index::Index;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

pub fn interpret(index: &Index, request: Request, literal: bool) -> Result<Option<Reading>> {
    let query = parse(&request, literal)?;
    let lists = Lists::of(index, &query)?;
    let mut terms = query.terms.iter().zip(&lists.frequencies);
    // Whoever types an identifier that exists wants that, and nothing like it.
    if query.nodes.is_empty() || terms.any(|(term, &holders)| term.floor > 0.0 && holders > 0) {
        return Ok(None);
    }
    let (request, options) =
        (Request { offset: 0, limit: 0, ..request }, Options { literal, explain: false });
    let (text, corrections) = match answer::respelt(index, &query, &lists, &request, options)? {
        Some((text, answer)) => (text, answer.corrections),
        None => (request.query, Vec::new()),
    };
    Ok(Some(Reading { wording: wording(&text, &query), query: text, corrections }))
}

/// A model would take an excluded word for a wanted one.
fn wording(text: &str, query: &Query) -> String {
    let words = text.split_whitespace().filter(|word| !["AND", "OR"].contains(word));
    let words = words.map(|word| word.trim_matches(QUOTES).trim_end_matches('*').to_owned());
    let mut words: Vec<_> = words.collect();
    let terms = |scores: bool| query.terms.iter().filter(move |it| (it.weight > 0.0) == scores);
    let excluded = terms(false).filter(|term| terms(true).all(|it| it.text != term.text));
    let excluded: Vec<_> = excluded.map(|term| term.text.clone()).collect();
    if !excluded.is_empty() {
        let mut found = analysis::locate(&words, &excluded).into_iter();
        words.retain(|_| found.next().is_none_or(|places| places.is_empty()));
    }
    words.join(" ")
}

/// Which sections may be found by their meaning.
#[derive(Clone, Copy)]
pub enum Admission {
    /// Any, for a query of plain words.
    All,
    /// Any that does not match this node, for plain words and exclusions.
    AllBut(u32),
    /// Only those that match this node, for a query with quotes, `AND` or a prefix.
    Only(u32),
}

impl Admission {
    pub fn of(text: &str, query: &Query) -> Option<Self> {
        let root = query.nodes.len().checked_sub(1)? as u32;
        let (wanted, admission) = match query.nodes[root as usize] {
            Node::Without((kept, dropped)) => (kept, Self::AllBut(dropped)),
            _ => (root, Self::All),
        };
        // One word in quotes parses as any other.
        let is_quoted = |word: &str| word.trim_start_matches('(').starts_with(QUOTES);
        let is_plain = is_loose(query, wanted) && !text.split_whitespace().any(is_quoted);
        Some(if is_plain { admission } else { Self::Only(root) })
    }
}

fn is_loose(query: &Query, node: u32) -> bool {
    match &query.nodes[node as usize] {
        Node::Term(term) => !query.terms[*term as usize].prefix,
        Node::Any(nodes) => nodes.iter().all(|&node| is_loose(query, node)),
        // A synonym of several words is a phrase that nobody asked for.
        Node::Phrase(terms) => {
            terms.iter().all(|&it| query.terms[it as usize].synonym_of.is_some())
        }
        Node::All(_) | Node::Without(_) => false,
    }
}
