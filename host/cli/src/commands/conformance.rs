//! `component check`.

use std::path::PathBuf;

use clap::Args;
use kbdb::components::Offer;
use kbdb::{Code, Environment, Error, Result};
use kbdb_conformance::{Report, Verdict};

use super::component::grant;
use super::skill::Yes;
use super::terms::TermsArguments;
use crate::app::App;
use crate::page::{ERROR, FAINT, Page, count};

#[derive(Args)]
pub struct CheckArguments {
    /// A .wasm file. It runs on the terms of a plugin.toml beside it, if there is one
    file: PathBuf,
    /// A file that an extractor must be able to read
    #[arg(long, value_name = "FILE")]
    sample: Vec<PathBuf>,
    #[command(flatten)]
    yes: Yes,
    #[command(flatten)]
    terms: TermsArguments,
}

impl CheckArguments {
    pub fn run(self, app: &App, environment: &Environment) -> Result<()> {
        let mut offer = Offer::of_any_role(&self.file, environment)?;
        grant(&mut offer, self.terms, &self.yes, environment)?;
        let report = kbdb_conformance::check(&offer.part(environment)?, &self.sample, environment)?;
        app.output.show(&report, verdicts)?;
        match report.rules.iter().filter(|it| it.failure.is_some()).count() {
            0 => Ok(()),
            broken => {
                let message = format!("{} breaks {}", offer.name, count(broken as u32, "rule"));
                let hint = "`kbdb component wit` prints the contract";
                Err(Error::new(Code::ComponentFailed, message).hint(hint))
            }
        }
    }
}

fn verdicts(page: &mut Page, report: &Report) {
    page.line(format_args!("The rules of the {} world:", report.world));
    for Verdict { rule, failure } in &report.rules {
        match failure {
            None => page.styled(FAINT, "ok      ").line(rule),
            Some(failure) => {
                page.styled(ERROR, "FAILED  ").line(rule);
                page.text("        ").line(failure);
            }
        }
    }
}
