//! The default skills.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, GetSkill, LearnSkill, Operation};
use crate::config::Config;
use crate::skills::approvals::Approvals;
use crate::{FORMAT, Result, Scope};

/// The name, description and body of each default skill.
const DEFAULT_SKILLS: [(&str, &str, &str); 2] = [
    (
        "query-guidance",
        "How to search this knowledge base well. Read it before your first search.",
        include_str!("../defaults/query-guidance.md"),
    ),
    (
        "memory-protocol",
        "What is worth storing in this knowledge base, and how. Read it before you learn or revise.",
        include_str!("../defaults/memory-protocol.md"),
    ),
];
/// The same in every database, so that two branches that both seed write the same files.
const SEEDED_AT: i64 = 1_767_225_600_000;

/// Installs each default skill that this database never had. A deleted one stays deleted.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Seed {}

/// A database with its default skills.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Seeded {
    /// The `.kbdb` folder.
    pub path: PathBuf,
    /// The version of the database's [format](crate::FORMAT).
    pub format: i64,
    /// The skills that were installed just now.
    pub seeded: Vec<String>,
}

impl Operation for Seed {
    const METHOD: &str = "db.seed";
    const EFFECT: Effect = Effect::Writes;
    type Output = Seeded;

    fn run(&self, context: &Context) -> Result<Seeded> {
        let (mut config, mut seeded) = (Config::read(context.project)?, Vec::new());
        for (name, description, body) in DEFAULT_SKILLS {
            if config.seeded.iter().all(|earlier| earlier != name) {
                let (name, description, body) = (name.into(), description.into(), body.into());
                let skill = LearnSkill { name, description, body, ..LearnSkill::default() };
                seeded.push(skill.run_at(context, SEEDED_AT)?.name);
            }
        }
        context.session.catch_up(context)?;
        approve_defaults(context)?;
        config.seeded.extend_from_slice(&seeded);
        config.save()?;
        Ok(Seeded { path: context.project.folder().to_owned(), format: FORMAT, seeded })
    }
}

/// They are kbdb's own words, whoever installed them, so they need nobody's review.
pub(super) fn approve_defaults(context: &Context) -> Result<()> {
    for (name, description, body) in DEFAULT_SKILLS {
        let get = GetSkill { skill: name.into(), scope: Some(Scope::Shared) };
        if let Ok(it) = get.run(context)
            && (&*it.description, &*it.body) == (description, body)
            && it.folder.is_none()
            && it.arguments.is_empty()
        {
            Approvals::of(context)?.add(Scope::Shared, [&it.kbid])?;
        }
    }
    Ok(())
}
