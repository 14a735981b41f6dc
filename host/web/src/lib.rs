//! kbdb's server: the web pages, the HTTP API, MCP over HTTP, and skill discovery. It translates
//! requests into operations of a [`kbdb::Database`], and holds no logic of the engine.
//!
//! Every request passes the `gate`, which checks where it comes from, who sent it and how large it
//! is. A handler then gets a `Caller`, whose handle on the database carries its role.

mod api;
mod caller;
mod discovery;
mod download;
mod failure;
mod gate;
mod listener;
mod mcp;
mod pages;
mod server;
mod site;

pub use server::{Opening, Server, Settings};

use caller::Caller;
use download::download;
use failure::{Failure, Result};
use site::Site;
