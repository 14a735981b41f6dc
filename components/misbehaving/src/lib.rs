//! A component for the sandbox's tests. It is bundled, and no part of kbdb.
//!
//! As an analyser it splits at white space, and as an extractor it takes `.orders` files as they
//! are. Either way, it first replaces each line that starts with `!` by what that [`orders`] gives.

mod orders;

use exports::kbdb::engine::analysis::{self, Analysed, Node, Occurrence, Query, QueryTerm};
use exports::kbdb::engine::extraction::{self, Error, Extracted, File};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "
        package kbdb:tests;

        world misbehaving {
            import kbdb:engine/settings@0.1.0;
            export kbdb:engine/analysis@0.1.0;
            export kbdb:engine/extraction@0.1.0;
        }
    ",
    generate_all,
});

pub struct Misbehaving;

#[cfg(target_family = "wasm")]
export!(Misbehaving);

fn words(text: &str) -> Vec<String> {
    orders::obey(text).split_whitespace().map(str::to_lowercase).collect()
}

impl analysis::Guest for Misbehaving {
    fn analyse(texts: Vec<String>) -> Analysed {
        let (mut terms, mut tokens, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            for word in words(&text) {
                let known = terms.iter().position(|term| *term == word);
                tokens.push(2 * known.unwrap_or(terms.len()) as u32);
                terms.extend(known.is_none().then_some(word));
            }
            ends.push(tokens.len() as u32);
        }
        Analysed { terms, tokens, ends }
    }

    fn parse(text: String) -> Query {
        let term = |text| QueryTerm {
            text,
            prefix: false,
            weight: 1.0,
            floor: 0.0,
            within: None,
            synonym_of: None,
        };
        let terms: Vec<_> = words(&text).into_iter().map(term).collect();
        let places = 0..terms.len() as u32;
        let nodes = places.clone().map(Node::Term).chain([Node::Any(places.collect())]).collect();
        Query { terms, nodes }
    }

    fn locate(texts: Vec<String>, _: Vec<String>) -> Vec<Vec<Occurrence>> {
        texts.iter().map(|_| Vec::new()).collect()
    }

    fn languages() -> Vec<String> {
        Vec::new()
    }

    fn stop_words() -> Vec<String> {
        Vec::new()
    }
}

impl extraction::Guest for Misbehaving {
    fn extensions() -> Vec<String> {
        vec!["orders".into()]
    }

    fn extract(files: Vec<File>) -> Vec<Result<Extracted, Error>> {
        let markdown = files.iter().map(|file| orders::obey(&String::from_utf8_lossy(&file.bytes)));
        markdown.map(|markdown| Ok(Extracted { markdown, page_starts: Vec::new() })).collect()
    }
}
