//! How documents get their docids, and how a caller's word for one is resolved.

use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{self, keys};
use crate::records::{History, Store};
use crate::types::Error;

pub fn of_learned_file(path: &str) -> Id {
    Id::of_parts(&["file", path])
}

/// Differs from the docid of the same file learned, since both can exist.
pub fn of_followed_file(path: &str) -> Id {
    Id::of_parts(&["followed", path])
}

pub fn of_row(collection: &str, key: &str) -> Id {
    Id::of_parts(&["row", collection, key])
}

/// `attempt` counts up while the docid belongs to a note that has since been revised.
pub fn of_note(title: &str, text: &str, attempt: u32) -> Id {
    Id::of_parts(&["note", title, text, &attempt.to_string()])
}

/// The history of the learned document that `target` names. It may be deleted.
pub fn resolve(store: Store, target: &str) -> Result<History> {
    for docid in Id::parse(target).into_iter().chain([of_learned_file(target)]) {
        let history = store.history(docid)?;
        if !history.keys.is_empty() {
            return Ok(history);
        }
    }
    store.history(index::with(|index| {
        let mut found = index.documents_by_id(Id::parse(target).map_or("-", |_| target))?;
        found.extend(index.documents_with(&keys::source(target))?);
        let holders = index.documents_with(&keys::kbid(target))?;
        let is_section = found.is_empty() && !holders.is_empty();
        found.extend(holders);
        let Some(&first) = found.first() else {
            return Err(unknown(target));
        };
        found.retain(|document| {
            document.row.class == Class::LEARNED && document.row.layer == store.0
        });
        let mut docids: Vec<_> = found.iter().map(|document| document.row.id).collect();
        docids.dedup();
        match docids[..] {
            [docid] if !is_section || found[0].sections().len() == 1 => Ok(docid),
            [docid] => Err(Error::invalid(format!("{target} is one section of a longer document"))
                .hint(format!("name the whole document by its docid, {docid}"))),
            [a, b, ..] => Err(Error::invalid(format!("{target:?} names several documents"))
                .hint(format!("use a docid, such as {a} or {b}"))),
            [] => Err(not_learned(target, first.row.class)),
        }
    })?)
}

pub fn unknown(target: &str) -> Error {
    Error::not_found(format!("no document has the id or source {target:?}"))
        .hint("`kbdb index` lists the documents")
}

fn not_learned(target: &str, class: Class) -> Error {
    let (what, hint) = match class {
        Class::FOLLOWED => {
            ("a followed file", "change the file itself, or `kbdb unfollow` its folder")
        }
        Class::SKILL => ("a skill", "use `kbdb skill learn` and `kbdb skill delete`"),
        Class::AGENT => ("an agent", "use `kbdb agent learn` and `kbdb agent delete`"),
        _ => ("in another scope", "name that scope"),
    };
    Error::invalid(format!("{target} is {what}, not a document learned here")).hint(hint)
}
