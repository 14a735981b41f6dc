//! Downloads the default model, compares its vectors with onnxruntime's, and searches with it.

use anyhow::Result;

use super::languages::Python;
use super::scratch::{Scratch, kbdb};
use crate::{run, workspace};

pub fn check() -> Result<()> {
    let sources = workspace().join("tests/interop/models");
    let python = Python::install("models", &sources)?;
    python.lint(&["check.py"])?;
    let scratch = Scratch::new()?;
    scratch.run_kbdb(&["db", "init"])?;
    scratch.run_kbdb(&["model", "install"])?;
    run(scratch.command(python.program("python")).arg(sources.join("check.py")).arg(kbdb()))
}
