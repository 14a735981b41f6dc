//! Drives the web pages in headless Chromium, and checks their scripts and stylesheets.

use std::fs;

use anyhow::Result;

use super::languages::install_and_check_npm;
use super::scratch::{Scratch, kbdb};
use crate::{run, workspace};

pub fn check() -> Result<()> {
    let sources = workspace().join("tests/interop/browser");
    install_and_check_npm(&sources)?;
    let scratch = Scratch::new()?;
    let [second, commons] = ["second", "commons"].map(|it| scratch.project().with_file_name(it));
    [&second, &commons].into_iter().try_for_each(fs::create_dir)?;
    scratch.run_kbdb(&["db", "init"])?;
    run(scratch.command(kbdb()).args(["db", "init"]).current_dir(&second))?;
    let mut journeys = scratch.command("node");
    journeys.arg(sources.join("main.ts")).arg(kbdb());
    let outcome = run(journeys.arg("--vault").arg(&second).arg("--commons").arg(&commons));
    outcome.and(run(scratch.command(kbdb()).args(["worker", "stop"]).current_dir(&second)))
}
