//! `man`: the manual, from the definitions that `--help` has too.

use std::fs;
use std::path::PathBuf;

use clap::{Args, CommandFactory, ValueHint};
use kbdb::{Error, Result};

use crate::Arguments;

#[derive(Args)]
pub struct ManArguments {
    /// Such as ~/.local/share/man/man1. It is created if need be
    #[arg(value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

impl ManArguments {
    pub fn run(self) -> Result<()> {
        let written = fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &self.folder));
        written.map_err(|cause| Error::from(cause).at(&self.folder))
    }
}
