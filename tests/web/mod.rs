//! `kbdb serve`.

mod discovery;
mod entry;
mod limits;
mod mcp;
mod privacy;
mod roles;
mod served;
