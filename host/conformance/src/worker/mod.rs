//! The rules of the worker's interfaces. The real engine makes the calls, in the order that it always
//! does. How a worker splits, ranks and lays out its records is its own affair.

mod definitions;
mod documents;
mod scratch;
mod upkeep;

use crate::Rule;

pub const RULES: &[Rule] = &[
    ("`documents` learns a note once, and `recall` gives it back", documents::notes),
    ("`documents` revises, keeps a history, and refuses a stale revision", documents::revisions),
    ("`search` follows the query and the filter, and pages agree", documents::search),
    ("`jobs` and `indexing` keep up with learned and followed files", documents::files),
    ("`indexing` answers the same after a restart and a rebuild", upkeep::rebuild),
    ("`upkeep` finds damage, and collects only what nothing refers to", upkeep::collect),
    ("`transfer` carries a database into another", upkeep::transfer),
    ("`skills` stores, renders and deletes, and `routing` finds", definitions::skills),
    ("`agents` stores and deletes", definitions::agents),
    ("`folders` reads a skill's folder", definitions::folders),
];
