//! The analysis component: text and queries in, terms out. It does no I/O.
//!
//! [`scan`] cuts text into chunks, [`terms`] gives each chunk its tokens in a [`language`], and
//! [`lexicon`] remembers the answer. The query language is the crate [`kbdb_query`], which builds on
//! the same tokens, so a query always agrees with the index.

mod blocks;
mod fold;
mod language;
mod letters;
mod lexicon;
mod prefix;
#[cfg(test)]
mod queries;
mod scan;
mod sieve;
mod terms;

use language::Language;
use lexicon::Lexicon;

/// Small allocations are many, and cost more with the allocator of wasi-libc.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

kbdb_query::export!({
    let chosen = kbdb_query::setting("language").and_then(|name| Language::named(&name));
    Lexicon::new(chosen.unwrap_or_else(Language::english))
});
