//! An analyser that stems nothing. Phrases, `AND`, exclusions, prefixes and synonyms come from
//! `kbdb-query`.

use kbdb_query::{Token, Tokeniser};

struct ExactWords;

impl Tokeniser for ExactWords {
    fn tokens(&mut self, text: &str) -> Vec<Token> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let token = |word: &str| {
            let place = text.substr_range(word)?;
            Some(Token::word(&word.to_lowercase(), place.into()))
        };
        words.filter_map(token).collect()
    }
}

kbdb_query::export!(ExactWords);
