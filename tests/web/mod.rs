//! `kbdb serve`.

mod discovery;
mod entry;
mod knowledge;
mod limits;
mod mcp;
mod pages;
mod privacy;
mod roles;
pub mod served;
