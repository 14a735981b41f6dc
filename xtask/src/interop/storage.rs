//! Lints and builds the plugins, and runs the tests that need them or a PostgreSQL server.

use anyhow::Result;

use crate::{cargo, plugins, run};

pub fn check() -> Result<()> {
    plugins::lint()?;
    plugins::build()?;
    let tests = "test --workspace --test end-to-end storage:: -- --ignored";
    run(cargo().args(tests.split(' ')))
}
