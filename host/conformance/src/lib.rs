//! Checks a component against the contract of its role, as `wit/` states it.
//!
//! Each rule gets new instances and scratch folders, so one failure or trap hides no other, and no
//! database is touched.

mod analyser;
mod extractor;
mod storage;
mod worker;

use std::path::PathBuf;

use kbdb::Environment;
use kbdb_runtime::{Loader, Part, World};
use serde::Serialize;

/// How a component did.
#[derive(Debug, Serialize)]
pub struct Report {
    /// `storage`, `analyser`, `worker` or `extractor`.
    pub world: String,
    /// It broke no rule.
    pub ok: bool,
    /// In the order in which they were checked.
    pub rules: Vec<Verdict>,
}

/// How it did on one rule.
#[derive(Debug, Serialize)]
pub struct Verdict {
    /// What the contract asks.
    pub rule: &'static str,
    /// What the component did instead.
    pub failure: Option<String>,
}

/// What a rule is checked on.
struct Subject<'a> {
    part: &'a Part,
    loader: Loader,
    environment: &'a Environment,
    samples: &'a [PathBuf],
}

type Rule = (&'static str, fn(&Subject) -> anyhow::Result<()>);

/// Finds the component's world and checks each of its rules. An extractor must read the `samples`. Of
/// the environment's folders, only the cache of compiled components is used.
pub fn check(part: &Part, samples: &[PathBuf], environment: &Environment) -> kbdb::Result<Report> {
    let loader = environment.loader()?;
    let world = loader.world_of(part)?;
    loader.require(part, world)?;
    if world != World::Extractor && !samples.is_empty() {
        return Err(kbdb::Error::invalid(format!("samples are for an extractor, not a {world}")));
    }
    let rules = match world {
        World::Storage => storage::rules(part),
        World::Analyser => analyser::RULES.to_vec(),
        World::Worker => worker::RULES.to_vec(),
        World::Extractor => extractor::rules(samples),
    };
    let subject = Subject { part, loader, environment, samples };
    let judge = |(rule, check): Rule| Verdict {
        rule,
        failure: check(&subject).err().map(|it| shortened(format!("{it:#}"))),
    };
    let rules: Vec<_> = rules.into_iter().map(judge).collect();
    Ok(Report { world: world.to_string(), ok: rules.iter().all(|it| it.failure.is_none()), rules })
}

fn shortened(mut text: String) -> String {
    const BYTES: usize = 600;
    if text.len() > BYTES {
        text.replace_range(text.floor_char_boundary(BYTES).., "…");
    }
    text
}

/// Compares as it would print, since the types of the WIT package have no equality.
fn same(
    what: &str,
    found: impl std::fmt::Debug,
    expected: impl std::fmt::Debug,
) -> anyhow::Result<()> {
    let (found, expected) = (format!("{found:?}"), format!("{expected:?}"));
    anyhow::ensure!(found == expected, "{what}: expected {expected:.250}, found {found:.250}");
    Ok(())
}

/// Turns the answer of a component, and its trap, into one result.
fn answered<T>(
    outcome: Result<Result<T, kbdb_runtime::wit::types::Error>, kbdb_runtime::Fault>,
) -> anyhow::Result<T> {
    Ok(outcome?.map_err(kbdb::Error::from)?)
}
