//! The rules of `wit/analysis.wit`.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use kbdb_runtime::Analyser;
use kbdb_runtime::wit::analysis::{Analysed, Node, Occurrence, Query, QueryTerm};

use crate::{Rule, Subject, same};

pub const RULES: &[Rule] = &[
    ("`analyse` gives valid terms, and the tokens of each text", analyse),
    ("every function is pure", pure),
    ("`parse` takes any text, and gives a well-formed query", parse),
    ("a query for a text has a term of that text", agree),
    ("`locate` finds terms, in order and on character boundaries", locate),
    ("each of `languages` works, and `stop-words` are in lower case", languages),
];

/// Plain words, of which any analyser makes some terms.
const PROSE: [&str; 3] = [
    "The lighthouse keeper counted seventeen ships",
    "Größe café naïve lantern",
    "harbour 東京 кошка",
];

fn texts() -> Vec<String> {
    let odd = [
        "",
        " \t\r\n",
        "nul\0inside \u{feff}mark e\u{301} \u{202e}turned",
        "👩‍👩‍👧 İstanbul ǅ ß ﬁ 月がきれい ภาษาไทย",
        "getUserById std::mem::swap --no-verify C++ 3.14",
        "\"a phrase\" AND (this OR that) -excluded pre*",
        "\"unclosed (((( AND OR - * \\",
        "-only -exclusions",
    ];
    let long =
        ["x".repeat(1_000), "語".repeat(1_000), "(".repeat(5_000), "many words ".repeat(1_000)];
    PROSE.into_iter().chain(odd).map(String::from).chain(long).collect()
}

fn start(subject: &Subject) -> Result<Analyser> {
    Ok(Analyser::start(&subject.loader, subject.part)?)
}

fn about(text: &str) -> String {
    format!("for {:?}", String::from_iter(text.chars().take(50)))
}

fn require_term(term: &str) -> Result<()> {
    ensure!((1..=255).contains(&term.len()), "a term has {} bytes", term.len());
    ensure!(!term.contains('\0'), "the term {term:?} holds a NUL");
    Ok(())
}

/// The tokens of each text: a term, and whether it shares a position.
fn tokens(analyser: &mut Analyser, texts: &[String]) -> Result<Vec<Vec<(String, bool)>>> {
    let Analysed { terms, tokens, ends } = analyser.analyse(texts.to_vec())?;
    terms.iter().try_for_each(|term| require_term(term))?;
    same("the number of distinct terms", BTreeSet::from_iter(&terms).len(), terms.len())?;
    same("the number of ends", ends.len(), texts.len())?;
    same("the last end", ends.last().unwrap_or(&0), tokens.len())?;
    let token = |&token: &u32| {
        let term = terms.get(token as usize / 2).context("a token names no term")?;
        Ok((term.clone(), token % 2 == 1))
    };
    let of_text = |(start, &end): (&u32, &u32)| {
        let own = tokens.get(*start as usize..end as usize).context("the ends do not ascend")?;
        ensure!(own.first().is_none_or(|it| it % 2 == 0), "a text's first token shares a position");
        own.iter().map(token).collect()
    };
    [0].iter().chain(&ends).zip(&ends).map(of_text).collect()
}

fn terms(analyser: &mut Analyser, text: &str) -> Result<Vec<String>> {
    let tokens = tokens(analyser, &[text.into()])?.concat();
    Ok(BTreeSet::from_iter(tokens.into_iter().map(|(term, _)| term)).into_iter().collect())
}

fn analyse(subject: &Subject) -> Result<()> {
    let mut analyser = start(subject)?;
    tokens(&mut analyser, &[])?;
    tokens(&mut analyser, &texts()).map(drop)
}

fn pure(subject: &Subject) -> Result<()> {
    let (mut used, texts) = (start(subject)?, texts());
    for (text, together) in texts.iter().zip(tokens(&mut used, &texts)?) {
        let (mut fresh, about) = (start(subject)?, about(text));
        same(&format!("the query {about}"), used.parse(text.clone())?, fresh.parse(text.clone())?)?;
        let alone = tokens(&mut fresh, std::slice::from_ref(text))?.concat();
        same(&format!("the tokens in a batch {about}"), together, alone)?;
    }
    Ok(())
}

fn parse(subject: &Subject) -> Result<()> {
    let mut analyser = start(subject)?;
    texts().into_iter().try_for_each(|text| {
        let query = analyser.parse(text.clone()).map_err(anyhow::Error::from);
        query.and_then(|query| require_well_formed(&query)).with_context(|| about(&text))
    })
}

fn require_well_formed(Query { terms, nodes }: &Query) -> Result<()> {
    for QueryTerm { text, weight, floor, within, synonym_of, .. } in terms {
        let are_terms = synonym_of.iter().flatten().all(|it| (*it as usize) < terms.len());
        ensure!(are_terms, "{text:?} is a synonym of no term");
        require_term(text)?;
        ensure!(weight.is_finite() && floor.is_finite(), "{text:?} has no finite score");
        ensure!(within.is_none_or(|it| (it as usize) < nodes.len()), "{text:?} is within no node");
    }
    // For each node: whether all that matches it holds a term that scores.
    let mut scoring = Vec::new();
    for node in nodes {
        let term = |place: &u32| terms.get(*place as usize).context("a node names no term");
        let scores = |term: &QueryTerm| term.weight > 0.0 || term.floor > 0.0;
        let earlier = |places: &[u32]| {
            let found = places.iter().map(|&place| scoring.get(place as usize).copied());
            found.collect::<Option<Vec<bool>>>().context("a node names one that is not before it")
        };
        let is_scoring = match node {
            Node::Term(place) => scores(term(place)?),
            Node::Phrase(places) => {
                let words = places.iter().map(term).collect::<Result<Vec<_>>>()?;
                ensure!(words.iter().all(|it| !it.prefix), "a phrase has a prefix");
                words.into_iter().any(scores)
            }
            Node::Any(places) => !earlier(places)?.contains(&false),
            Node::All(places) => earlier(places)?.contains(&true),
            Node::Without((kept, dropped)) => earlier(&[*kept, *dropped])?[0],
        };
        scoring.push(is_scoring);
    }
    ensure!(scoring.last() != Some(&false), "a section could match without a term that scores");
    Ok(())
}

fn agree(subject: &Subject) -> Result<()> {
    let mut analyser = start(subject)?;
    for text in PROSE {
        let (indexed, query) = (terms(&mut analyser, text)?, analyser.parse(text.into())?);
        let asked = Vec::from_iter(query.terms.into_iter().map(|term| term.text));
        let finds = !query.nodes.is_empty() && asked.iter().any(|term| indexed.contains(term));
        ensure!(finds, "{text:?} is indexed under {indexed:?}, and searched by {asked:?}");
    }
    Ok(())
}

fn locate(subject: &Subject) -> Result<()> {
    let (mut analyser, texts) = (start(subject)?, texts());
    let terms = terms(&mut analyser, &texts.join("\n"))?;
    let located = analyser.locate(texts.clone(), terms.clone())?;
    same("the number of answers", located.len(), texts.len())?;
    for (text, occurrences) in texts.iter().zip(located) {
        let about = about(text);
        ensure!(occurrences.is_sorted_by_key(|it| it.start), "{about}, the starts do not ascend");
        for &Occurrence { term, start, end } in &occurrences {
            ensure!((term as usize) < terms.len(), "{about}, an occurrence names no term");
            let is_inside = text.get(start as usize..end as usize).is_some();
            ensure!(is_inside, "{about}, {start}..{end} is no range of characters");
        }
        ensure!(!occurrences.is_empty() || !PROSE.contains(&&**text), "{about}, it finds no term");
    }
    Ok(())
}

fn languages(subject: &Subject) -> Result<()> {
    let languages = start(subject)?.languages()?;
    for language in [None].into_iter().chain(languages.into_iter().map(Some)) {
        let mut part = subject.part.clone();
        part.settings.extend(language.map(|name| ("language".into(), name)));
        let mut analyser = Analyser::start(&subject.loader, &part)?;
        terms(&mut analyser, PROSE[0])?;
        let upper = analyser.stop_words()?.into_iter().find(|word| *word != word.to_lowercase());
        same("a stop word in upper case", upper, None::<()>)?;
    }
    Ok(())
}
