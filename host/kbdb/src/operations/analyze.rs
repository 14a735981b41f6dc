//! Showing what the analyser makes of a text.

use kbdb_runtime::wit::analysis::{Node, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Needs, Operation, is_default};
use crate::{Code, Error, Result};

const TEXT_BYTES: usize = 1 << 20;
/// A longer text is no query, and so has no synonyms.
const QUERY_BYTES: usize = 32 << 10;

/// Shows the terms that a text is indexed under, and the synonyms that it gains as a query.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Analyze {
    /// Any text, or a query.
    pub text: String,
}

/// What the analyser makes of a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Analysis {
    /// Each term once, in order of appearance.
    pub terms: Vec<String>,
    /// The terms at each position. An identifier shares one with its first part.
    pub positions: Vec<Vec<String>>,
    /// What a search for the text also looks for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub synonyms: Vec<Synonym>,
}

/// Terms that a search looks for in the place of others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Synonym {
    /// The terms of the text.
    pub typed: Vec<String>,
    /// The terms that stand for them, in a row.
    pub searched: Vec<String>,
}

impl Operation for Analyze {
    const METHOD: &str = "analyze";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Analysis;

    fn run(&self, context: &Context) -> Result<Analysis> {
        if self.text.len() > TEXT_BYTES {
            let message = format!("the text is longer than the limit of {TEXT_BYTES} bytes");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        context.require_current_analyser()?;
        let analysed = context.workers.analyser(|it| it.analyse(vec![self.text.clone()]))?;
        let mut positions: Vec<Vec<String>> = Vec::new();
        for token in analysed.tokens {
            let term = analysed.terms.get(token as usize / 2).cloned().unwrap_or_default();
            match positions.last_mut().filter(|_| token % 2 == 1) {
                Some(shared) => shared.push(term),
                None => positions.push(vec![term]),
            }
        }
        let synonyms = match self.text.len() <= QUERY_BYTES {
            true => synonyms_in(&context.workers.analyser(|it| it.parse(self.text.clone()))?),
            false => Vec::new(),
        };
        Ok(Analysis { terms: analysed.terms, positions, synonyms })
    }
}

fn synonyms_in(Query { terms, nodes }: &Query) -> Vec<Synonym> {
    let term = |place: &u32| terms.get(*place as usize);
    let texts = |places: &[u32]| places.iter().filter_map(term).map(|it| it.text.clone()).collect();
    let synonym = |node: &Node| {
        let places = match node {
            Node::Term(place) => std::slice::from_ref(place),
            Node::Phrase(places) => places,
            _ => return None,
        };
        let typed = term(places.first()?)?.synonym_of.as_ref()?;
        Some(Synonym { typed: texts(typed), searched: texts(places) })
    };
    nodes.iter().filter_map(synonym).collect()
}
