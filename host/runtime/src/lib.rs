//! Loads, links and sandboxes kbdb's WebAssembly components. No other crate depends on wasmtime.
//!
//! A [`Part`] is a component with its grants, settings and limits, and a [`Loader`] compiles it. A
//! [`Runtime`] holds those of one engine. Each [`Worker`] that it makes is an instance of each, in a
//! store of its own: the worker's imports are forwarded to the storage and the analyser.

mod analyser;
mod compile;
mod extractor;
mod fault;
mod forward;
mod grants;
mod loader;
mod part;
mod role;
mod sandbox;
mod storage;
mod worker;
mod world;

pub use analyser::Analyser;
pub use extractor::{BUILT_IN_EXTRACTORS, BuiltInExtractor, Extracted, Extractor};
pub use fault::Fault;
pub use grants::{Endpoint, FolderGrant, Grants};
pub use loader::Loader;
pub use part::{Embedded, Limits, Part, Wasm};
pub use role::Role;
pub use storage::{Folders, Storage};
pub use worker::{Exports, Parts, Runtime, Worker, WorkerStore};
pub use world::{WIT, WIT_VERSION, World};

/// The types of the WIT package.
pub mod wit {
    pub use crate::worker::bindings::exports::kbdb::engine::*;
    pub use crate::worker::bindings::kbdb::engine::{analysis, records, types};
}

/// What a call into a component gives, before [`Worker::call`] names who failed.
pub type CallResult<T> = wasmtime::Result<T>;
