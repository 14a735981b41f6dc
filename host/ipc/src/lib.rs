//! The socket between the owner of a database and its clients: JSON-RPC 2.0, a message per line.
//!
//! Whoever holds the [`Claim`] on a folder runs a [`Server`] at its [`Address`], and everybody else
//! opens a [`Connection`]. This crate knows nothing of what the methods mean.

mod address;
mod caller;
mod claim;
mod connection;
pub mod daemon;
mod message;
mod server;

pub use address::Address;
pub use caller::{Caller, Nobody};
pub use claim::Claim;
pub use connection::{CallError, Connection};
pub use message::{Greeting, MAX_MESSAGE_BYTES, Progress, RpcError, STOP};
pub use server::{Handler, Server};
