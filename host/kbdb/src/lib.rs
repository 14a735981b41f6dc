//! The memory and skill library of a project's AI agents.
//!
//! A [`Project`] is a folder with a `.kbdb` in it. A [`Database`] runs [`operations`] on it, in this
//! process or through whichever process owns it, with the same results.
//!
//! ```no_run
#![doc = include_str!("example.rs")]
//! ```
//!
//! | To | See |
//! |---|---|
//! | Share a database between threads | [`Database`] |
//! | Choose components in code | [`Database::in_process`] |
//! | Show progress, and stop a request | [`Database::run_with_progress`], [`Cancellation`] |
//! | Hear what was added, changed or removed | [`Changes`] |
//!
//! The library never prints, and reads the environment only in [`Environment::of_process`].

#![warn(missing_docs)]

pub mod access;
mod cancellation;
mod changes;
pub mod components;
mod config;
mod database;
mod engine;
mod environment;
mod error;
pub mod files;
mod heap;
mod lookout;
pub mod models;
pub mod operations;
mod outside;
mod owner;
pub mod plugins;
mod project;
pub mod repository;
mod reveal;
mod scope;
pub mod sharing;
mod since;
mod skills;
mod stores;
mod threads;
mod usage;
mod version;

pub use cancellation::Cancellation;
pub use changes::{Change, Changes};
pub use components::Components;
pub use config::{FORMAT, FollowedPath};
pub use database::Database;
pub use environment::Environment;
pub use error::{Code, Error, Result};
pub use kbdb_ipc::{Greeting, Progress};
pub use lookout::Lookout;
pub use owner::run_daemon;
pub use project::Project;
pub use reveal::reveal;
pub use scope::Scope;
pub use since::parse_since;
pub use stores::{Moved, is_storage_format};
