//! Turns query syntax into conditions and weighted terms.

use std::rc::Rc;

use crate::analysis::{Node, Query, QueryTerm};
use crate::syntax::{self, Expr};
use crate::{Prefix, Role, Synonyms, Token, Tokeniser};

/// A shorter prefix would match much of the index.
const LEAST_PREFIX_CHARACTERS: usize = 3;
/// Beside the word that was typed, which so comes first.
const SYNONYM_WEIGHT: f32 = 0.8;
/// A query stops gaining synonyms at this many.
const MOST_SYNONYMS: usize = 200;

/// Parses a query. No text is a syntax error.
pub fn parse(text: &str, tokeniser: &mut dyn Tokeniser, synonyms: &Synonyms) -> Query {
    let expr = syntax::parse(text);
    let (terms, nodes) = Default::default();
    let mut builder = Builder { tokeniser, synonyms, synonyms_left: MOST_SYNONYMS, terms, nodes };
    let root = builder.expr(&expr, Demand::Loose).or_else(|| {
        // Exclusions alone, such as `-Wall`, can only be meant as text.
        builder.terms.clear();
        builder.nodes.clear();
        builder.word(text, Demand::Loose)
    });
    if let Expr::Any(operands) = &expr
        && let [Expr::Word(word)] = operands[..]
        && builder.prefix_of(word).is_none()
    {
        builder.put_whole_first(word);
    }
    builder.finish(root)
}

/// How much of a compound word a section must hold.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    /// Any part.
    Loose,
    /// Every part, as an operand of `AND`.
    Required,
    /// The word itself, which then adds nothing to the score.
    Excluded,
}

impl Demand {
    fn weight(self) -> f32 {
        if self == Self::Excluded { 0.0 } else { 1.0 }
    }
}

/// What makes two terms of a query the same.
#[derive(PartialEq)]
struct Key {
    text: Rc<str>,
    prefix: bool,
    within: Option<u32>,
    synonym_of: Option<Vec<u32>>,
}

impl Key {
    fn plain(text: &Rc<str>) -> Self {
        Self { text: text.clone(), prefix: false, within: None, synonym_of: None }
    }
}

struct Term {
    key: Key,
    weight: f32,
    floor: f32,
}

struct Builder<'a> {
    tokeniser: &'a mut dyn Tokeniser,
    synonyms: &'a Synonyms,
    synonyms_left: usize,
    terms: Vec<Term>,
    nodes: Vec<Node>,
}

impl Builder<'_> {
    /// The node for an expression, if it holds anything to search for.
    fn expr(&mut self, expr: &Expr, demand: Demand) -> Option<u32> {
        match expr {
            Expr::Word(word) => self.word(word, demand),
            Expr::Phrase(phrase) => {
                let tokens = self.tokeniser.tokens(phrase);
                self.phrase(&tokens, demand.weight(), None)
            }
            Expr::Any(operands) => self.group(operands, demand, Node::Any),
            Expr::All(operands) if demand == Demand::Excluded => {
                self.group(operands, demand, Node::All)
            }
            Expr::All(operands) => self.group(operands, Demand::Required, Node::All),
            Expr::Not(_) => None,
        }
    }

    fn group(&mut self, operands: &[Expr], demand: Demand, join: Join) -> Option<u32> {
        let mut wanted = Vec::from_iter(operands.iter().filter_map(|it| self.expr(it, demand)));
        if demand == Demand::Loose && !self.synonyms.is_empty() {
            wanted.extend(self.synonyms_among(operands));
        }
        let wanted = self.join(wanted, join)?;
        let mut excluded = Vec::new();
        exclusions(operands, &mut excluded);
        let excluded = excluded.iter().filter_map(|e| self.expr(e, Demand::Excluded)).collect();
        Some(match self.join(excluded, Node::Any) {
            Some(excluded) => self.node(Node::Without((wanted, excluded))),
            None => wanted,
        })
    }

    fn word(&mut self, word: &str, demand: Demand) -> Option<u32> {
        if let Some(prefix) = self.prefix_of(word) {
            return self.prefix(&prefix, demand);
        }
        let tokens = self.tokeniser.tokens(word);
        if demand == Demand::Excluded {
            return self.phrase(&tokens, demand.weight(), None);
        }
        let (mut nodes, mut grams_end) = (Vec::new(), 0);
        for position in positions(&tokens) {
            let grams = position.iter().filter(|token| token.role == Role::Gram);
            grams_end = grams.fold(grams_end, |end, gram| end.max(gram.range.end));
            // A single character of such a script matches too much.
            let is_in_gram = position[0].range.start < grams_end;
            self.position(&position[usize::from(is_in_gram)..], demand, &mut nodes);
        }
        if demand == Demand::Loose {
            return self.join(nodes, Node::Any);
        }
        let mut ways = vec![self.join(nodes, Node::All)?];
        let all = Vec::from_iter(positions(&tokens));
        for (_, synonym) in self.synonyms.at_start_of(&all).filter(|it| it.0 == all.len()) {
            ways.extend(self.synonym(synonym, &all));
        }
        self.join(ways, Node::Any)
    }

    /// What stands before the star, if that is one word. `**bold**` and `a*b` are text.
    fn prefix_of(&mut self, word: &str) -> Option<Prefix> {
        let prefix = self.tokeniser.prefix(word.strip_suffix('*')?)?;
        (prefix.start.chars().count() >= LEAST_PREFIX_CHARACTERS).then_some(prefix)
    }

    fn prefix(&mut self, Prefix { start, terms }: &Prefix, demand: Demand) -> Option<u32> {
        let keys = terms.iter().map(Key::plain).chain([Key { prefix: true, ..Key::plain(start) }]);
        let mut nodes = Vec::new();
        for key in keys {
            let term = self.term(key, demand.weight());
            nodes.push(self.node(Node::Term(term)));
        }
        self.join(nodes, Node::Any)
    }

    /// Scores each token of one position, and adds what a section must hold of them.
    fn position(&mut self, tokens: &[Token], demand: Demand, nodes: &mut Vec<u32>) {
        let mut humps = Vec::new();
        for token in tokens {
            let term = self.term(Key::plain(&token.term), 1.0);
            match token.role {
                Role::Word | Role::Gram => nodes.push(self.node(Node::Term(term))),
                Role::Hump => humps.push(self.node(Node::Term(term))),
                // A section with the whole has its words too.
                Role::Whole => {}
            }
        }
        if demand == Demand::Loose {
            nodes.append(&mut humps);
        } else if let Some(humps) = self.join(humps, Node::All) {
            let word = nodes.pop().into_iter().chain([humps]).collect();
            nodes.extend(self.join(word, Node::Any));
        }
    }

    fn phrase(&mut self, tokens: &[Token], weight: f32, meant: Option<Vec<u32>>) -> Option<u32> {
        let within = (positions(tokens).count() > 1).then_some(self.nodes.len() as u32);
        let mut words = Vec::new();
        for token in tokens.iter().filter(|token| token.role != Role::Hump) {
            let key = Key { within, synonym_of: meant.clone(), ..Key::plain(&token.term) };
            let term = self.term(key, weight);
            words.extend((token.role == Role::Word).then_some(term));
        }
        match words[..] {
            [] => None,
            [word] => Some(self.node(Node::Term(word))),
            _ => Some(self.node(Node::Phrase(words))),
        }
    }

    /// The synonyms of alternatives. An entry of several words may span those that stand in a row.
    fn synonyms_among(&mut self, operands: &[Expr]) -> Vec<u32> {
        let mut runs = vec![String::new()];
        for operand in operands {
            match (operand, runs.last_mut()) {
                (Expr::Word(word), Some(run)) if self.prefix_of(word).is_none() => {
                    run.extend([word, " "]);
                }
                _ => runs.push(String::new()),
            }
        }
        let mut nodes = Vec::new();
        for run in runs {
            let tokens = self.tokeniser.tokens(&run);
            let all = Vec::from_iter(positions(&tokens));
            for rest in (0..all.len()).map(|start| &all[start..]) {
                for (length, synonym) in self.synonyms.at_start_of(rest) {
                    nodes.extend(self.synonym(synonym, &rest[..length]));
                }
            }
        }
        nodes
    }

    /// A synonym matches as a phrase, whose terms share the weight of one.
    fn synonym(&mut self, synonym: &[Token], typed: &[&[Token]]) -> Option<u32> {
        self.synonyms_left = self.synonyms_left.checked_sub(1)?;
        let end = typed.last()?[0].range.end;
        let inside = typed.iter().copied().flatten().filter(|token| token.range.end <= end);
        let meant = inside.filter_map(|token| self.place_of(&Key::plain(&token.term))).collect();
        let terms = synonym.iter().filter(|token| token.role != Role::Hump).count();
        self.phrase(synonym, SYNONYM_WEIGHT / terms as f32, Some(meant))
    }

    /// For a query that is one identifier. No part is rarer than the whole, so with this floor a
    /// section that holds the whole outranks every section that holds only parts.
    fn put_whole_first(&mut self, word: &str) {
        let tokens = self.tokeniser.tokens(word);
        let has = |role| tokens.iter().find(|token| token.role == role);
        let holds_all = |whole: &&Token| {
            let Token { range, .. } = whole;
            tokens.iter().all(|it| range.start <= it.range.start && it.range.end <= range.end)
        };
        let whole = has(Role::Whole).or(has(Role::Hump).and(tokens.first())).filter(holds_all);
        let total: f32 = self.terms.iter().map(|term| term.weight).sum();
        if let Some(place) = whole.and_then(|whole| self.place_of(&Key::plain(&whole.term))) {
            let term = &mut self.terms[place as usize];
            term.floor = total - term.weight;
        }
    }

    /// A term that the query has already gains the weight, unless it is a synonym.
    fn term(&mut self, key: Key, weight: f32) -> u32 {
        let Some(place) = self.place_of(&key) else {
            self.terms.push(Term { key, weight, floor: 0.0 });
            return self.terms.len() as u32 - 1;
        };
        if key.synonym_of.is_none() {
            self.terms[place as usize].weight += weight;
        }
        place
    }

    fn place_of(&self, key: &Key) -> Option<u32> {
        self.terms.iter().position(|known| known.key == *key).map(|place| place as u32)
    }

    fn node(&mut self, node: Node) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn join(&mut self, nodes: Vec<u32>, join: Join) -> Option<u32> {
        match nodes[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.node(join(nodes))),
        }
    }

    fn finish(self, root: Option<u32>) -> Query {
        let terms = self.terms.into_iter().map(|Term { key, weight, floor }| QueryTerm {
            text: key.text.as_ref().to_owned(),
            prefix: key.prefix,
            weight,
            floor,
            // Every match satisfies the root.
            within: key.within.filter(|&node| Some(node) != root),
            synonym_of: key.synonym_of,
        });
        Query { terms: terms.collect(), nodes: self.nodes }
    }
}

fn positions(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| next.role != Role::Word)
}

type Join = fn(Vec<u32>) -> Node;

/// What a group excludes. An inner group of nothing but exclusions passes them on.
fn exclusions<'e, 'a>(operands: &'e [Expr<'a>], found: &mut Vec<&'e Expr<'a>>) {
    fn only_excludes(expr: &Expr) -> bool {
        match expr {
            Expr::Not(_) => true,
            Expr::Any(operands) | Expr::All(operands) => operands.iter().all(only_excludes),
            Expr::Word(_) | Expr::Phrase(_) => false,
        }
    }
    for operand in operands.iter().filter(|operand| only_excludes(operand)) {
        match operand {
            Expr::Not(excluded) => found.push(excluded),
            Expr::Any(inner) | Expr::All(inner) => exclusions(inner, found),
            Expr::Word(_) | Expr::Phrase(_) => {}
        }
    }
}
