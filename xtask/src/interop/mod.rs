//! The tests that need another language, a server, a browser or the wasm target.

mod browser;
mod examples;
mod format;
mod http;
mod languages;
mod library;
mod mcp;
mod models;
mod scratch;
mod storage;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::{cargo, run};

type Suite = (&'static str, fn() -> Result<()>);

#[rustfmt::skip]
const SUITES: &[Suite] = &[
    ("format", format::check),
    ("mcp", mcp::check),
    ("library", library::check),
    ("tokeniser", examples::check_tokeniser),
    ("python", examples::check_python),
    ("http", http::check),
    ("browser", browser::check),
    ("storage", storage::check),
    ("models", models::check),
];

pub fn suite_names() -> PossibleValuesParser {
    PossibleValuesParser::new(SUITES.iter().map(|(name, _)| name))
}

/// Runs the suites named, or all if none is.
pub fn check(names: &[String]) -> Result<()> {
    // `cargo build` would choose other features than the tests, and compile wasmtime again.
    run(cargo().args(["test", "--workspace", "--test", "end-to-end", "--no-run"]))?;
    for (name, suite) in SUITES {
        if names.is_empty() || names.iter().any(|chosen| chosen == name) {
            println!("==> interop suite {name}");
            suite().with_context(|| format!("the suite {name} failed"))?;
        }
    }
    Ok(())
}
