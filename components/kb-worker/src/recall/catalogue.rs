//! The list of everything, short enough to put in a prompt.

use std::cmp::Reverse;

use super::budget::{self, Budget};
use crate::api::recall::Catalogue;
use crate::error::Result;
use crate::index::{DocumentRef, Index, keys};
use crate::types::{Summary, Time};

const ITEM_TOKENS: u32 = 95;
const TITLE_TOKENS: u32 = 20;
const FOLDER_TOKENS: u32 = 10;
const READ_AT_ONCE: usize = 256;

pub fn catalogue(
    index: &Index,
    since: Option<Time>,
    notes: bool,
    whole: bool,
    max_tokens: Option<u32>,
) -> Result<Catalogue> {
    let mut all = if notes { index.documents_with(keys::NOTE)? } else { index.all_documents()? };
    all.retain(|document| since.is_none_or(|since| document.row.time >= since));
    all.sort_unstable_by_key(|document| (Reverse(document.row.time), document.row.order));
    let mut catalogue = Catalogue { items: Vec::new(), total: all.len() as u32 };
    let mut budget = Budget::new(max_tokens);
    for found in all.chunks(READ_AT_ONCE) {
        for (document, found) in DocumentRef::read_all(found)?.iter().zip(found) {
            let item = document.summary(found.sections().len());
            let item = if whole { item } else { shortened(item) };
            if !budget.afford(&item.id, budget::of_summary(&item)) {
                return Ok(catalogue);
            }
            catalogue.items.push(item);
        }
    }
    Ok(catalogue)
}

/// The source stays whole, because it is an id.
fn shortened(mut item: Summary) -> Summary {
    let description = std::mem::take(&mut item.description);
    (item.title, item.folder) =
        (clip(&item.title, TITLE_TOKENS), clip(&item.folder, FOLDER_TOKENS));
    item.original = None;
    while budget::of_summary(&item) > ITEM_TOKENS && item.tags.pop().is_some() {}
    item.description = clip(&description, ITEM_TOKENS.saturating_sub(budget::of_summary(&item)));
    item
}

fn clip(text: &str, tokens: u32) -> String {
    match budget::prefix(text, tokens.saturating_sub(1)).trim_end() {
        _ if budget::tokens(text) <= tokens => text.to_owned(),
        "" => String::new(),
        start => format!("{start}…"),
    }
}
