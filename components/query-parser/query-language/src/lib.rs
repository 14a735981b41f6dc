//! kbdb's query language: phrases, `AND`, `OR`, exclusions, prefixes and synonyms, over any
//! [`Tokeniser`]. With [`export!`], a tokeniser is a whole analyser component.
//!
//! ```
//! use kbdb_query::analysis::Node;
//! use kbdb_query::{Synonyms, Token, Tokeniser};
//!
//! /// Each letter is a word.
//! struct Letters;
//!
//! impl Tokeniser for Letters {
//!     fn tokens(&mut self, text: &str) -> Vec<Token> {
//!         let letters = text.match_indices(char::is_alphabetic);
//!         letters.map(|(at, letter)| Token::word(letter, at..at + letter.len())).collect()
//!     }
//! }
//!
//! kbdb_query::export!(Letters);
//!
//! let query = kbdb_query::parse("\"ab\" -c", &mut Letters, &Synonyms::default());
//! assert!(matches!(query.nodes[..], [Node::Phrase(_), Node::Term(_), Node::Without(_)]));
//! ```

#![warn(missing_docs)]

mod component;
mod query;
mod synonyms;
mod syntax;
mod tokeniser;

#[doc(inline)]
pub use bindings::exports::kbdb::engine::analysis;
pub use component::setting;
#[doc(hidden)]
pub use component::{Analyser, bindings};
pub use query::parse;
pub use synonyms::Synonyms;
pub use tokeniser::{Prefix, Role, Token, Tokeniser};
