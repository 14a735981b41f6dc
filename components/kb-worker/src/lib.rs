//! The worker component. It reaches the world only through storage and the analyser.
//!
//! Text goes through [`split`] into a [`model::Entry`]. [`records`] keeps learned entries as the
//! source of truth, and [`index`] is derived from them and from followed files. Each other module
//! implements one exported interface.

mod check;
mod definitions;
mod documents;
mod error;
mod id;
mod index;
mod indexing;
mod jobs;
mod limits;
mod meaning;
mod model;
mod recall;
mod records;
mod routing;
mod search;
mod split;
mod sweep;
mod transfer;
mod upkeep;

use exports::kbdb::engine as api;
use kbdb::engine::{analysis, cache, records as storage, types};

wit_bindgen::generate!({ path: "../../wit", world: "worker" });

pub struct Worker;

/// Small allocations are many, and cost more with the allocator of wasi-libc.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[cfg(target_family = "wasm")]
export!(Worker);
