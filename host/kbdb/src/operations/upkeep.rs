//! Inspecting and tidying a database.

use std::collections::BTreeSet;
use std::path::PathBuf;

use kbdb_runtime::wit::upkeep as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Context, Effect, Embed, Embedding, Followed, ListFollowed, Misplaced, Needs, Operation,
    Problem, Summary, convert,
};
use crate::repository::attributes;
use crate::{FORMAT, Result, Scope};

/// Says what the database holds, and what needs attention.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {}

/// What a database holds, and what needs attention.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Statistics {
    /// The `.kbdb` folder.
    pub path: PathBuf,
    /// The version of the database's [format](crate::FORMAT).
    pub format: i64,
    /// Learned and followed together.
    pub documents: u32,
    /// Documents that are stored.
    pub learned: u32,
    /// Documents that are searched where they are.
    pub followed: u32,
    /// Those of documents.
    pub sections: u32,
    /// How many skills there are, hidden ones too.
    pub skills: u32,
    /// How many agents there are.
    pub agents: u32,
    /// The pieces of the index, which are merged in the background.
    pub segments: u32,
    /// The size of the index in the cache.
    pub index_bytes: u64,
    /// Absent without a model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedding: Option<Embedding>,
    /// What is followed.
    pub following: Vec<Followed>,
    /// Followed files that are not searchable.
    pub skipped: Vec<Problem>,
    /// Each version of each document that is in conflict.
    pub conflicts: Vec<Summary>,
    /// Records that could not be indexed.
    pub damaged: Vec<Problem>,
}

impl Operation for Status {
    const METHOD: &str = "db.status";
    const EFFECT: Effect = Effect::Reads;
    type Output = Statistics;

    fn run(&self, context: &Context) -> Result<Statistics> {
        let status = context.workers.call(|api, store| api.upkeep.call_status(store))?;
        // Why a file cannot be read may tell of the machine.
        let skipped = if context.is_guest() { Vec::new() } else { context.session.skipped() };
        Ok(Statistics {
            path: context.shown(context.project.folder().to_owned()),
            format: FORMAT,
            documents: status.learned + status.followed,
            learned: status.learned,
            followed: status.followed,
            sections: status.sections,
            skills: status.skills,
            agents: status.agents,
            segments: status.segments,
            index_bytes: status.index_bytes,
            embedding: Embed {}.run(context)?,
            following: ListFollowed {}.run(context)?,
            skipped,
            conflicts: convert(status.conflicts),
            damaged: convert(status.damaged),
        })
    }
}

/// Verifies every record of both scopes against its id, and every reference between records.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {}

/// The outcome of a check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Checked {
    /// There are no problems.
    pub ok: bool,
    /// How many sections were verified.
    pub sections: u32,
    /// How many revisions were verified.
    pub revisions: u32,
    /// Each record that is damaged, missing or misplaced.
    pub problems: Vec<Problem>,
}

impl Operation for Check {
    const METHOD: &str = "db.check";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::StillRecords;
    type Output = Checked;

    fn run(&self, context: &Context) -> Result<Checked> {
        let mut checked = Checked { ok: true, sections: 0, revisions: 0, problems: Vec::new() };
        for scope in Scope::ALL {
            context.config(scope)?;
            let _no_other_project_writes = context.write_to(scope)?;
            let Checked { sections, revisions, problems, .. } = Checked::of(context, scope)?;
            checked.sections += sections;
            checked.revisions += revisions;
            let shown = |it: Problem| Problem { path: shown_path(context, scope, it.path), ..it };
            checked.problems.extend(problems.into_iter().map(shown));
        }
        checked.problems.extend(attributes::problem(context.project.folder()));
        Ok(Checked { ok: checked.problems.is_empty(), ..checked })
    }
}

impl Checked {
    /// Its paths are relative to the scope's database.
    pub(super) fn of(context: &Context, scope: Scope) -> Result<Self> {
        let wit::Checked { sections, revisions, problems, unheld } = check_records(context, scope)?;
        let mut problems: Vec<Problem> = convert(problems);
        let misplaced = Misplaced::all(context, scope)?;
        // A revision that is only misplaced is not missing.
        problems.extend(convert::<_, Problem>(if misplaced.is_empty() {
            unheld
        } else {
            Vec::new()
        }));
        problems.extend(misplaced.into_iter().map(Problem::from));
        Ok(Self { ok: problems.is_empty(), sections, revisions, problems })
    }
}

/// On an instance of the pool, so that searches go on.
pub(super) fn check_records(context: &Context, scope: Scope) -> Result<wit::Checked> {
    let workers = context.workers;
    let check = || workers.judge(workers.job(|api, it| api.upkeep.call_check(it, scope.layer())));
    let mut checked = check()?;
    // What another machine writes meanwhile is seen in part, but the same record is not so twice.
    if workers.is_swapped(scope) && !(checked.problems.is_empty() && checked.unheld.is_empty()) {
        let wit::Checked { problems, unheld, .. } = std::mem::replace(&mut checked, check()?);
        let earlier = BTreeSet::from_iter(problems.into_iter().chain(unheld).map(|it| it.path));
        checked.problems.retain(|problem| earlier.contains(&problem.path));
        checked.unheld.retain(|problem| earlier.contains(&problem.path));
    }
    Ok(checked)
}

/// A path in the personal database is given whole.
pub(super) fn shown_path(context: &Context, scope: Scope, path: String) -> String {
    match scope {
        Scope::Mine | Scope::Plugin => {
            context.paths(scope).records.join(path).display().to_string()
        }
        Scope::Shared => path,
    }
}

/// Brings both scopes to the format that this kbdb writes. Format 1 is the first, so it changes
/// nothing, and fails for any other.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Migrate {}

/// What [`Migrate`] did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Migrated {
    /// The format that the database has now.
    pub format: i64,
    /// Whether a file changed.
    pub migrated: bool,
}

impl Operation for Migrate {
    const METHOD: &str = "db.migrate";
    const EFFECT: Effect = Effect::Writes;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Migrated;

    fn run(&self, context: &Context) -> Result<Migrated> {
        Scope::ALL.into_iter().try_for_each(|scope| context.config(scope).map(drop))?;
        Ok(Migrated { format: FORMAT, migrated: false })
    }
}

/// Throws the index away, and makes it again from the records and the followed files.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rebuild {}

impl Operation for Rebuild {
    const METHOD: &str = "db.rebuild";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::NewIndex;
    type Output = Statistics;

    fn run(&self, context: &Context) -> Result<Statistics> {
        Compact {}.run(context)
    }
}

/// Waits for the merging that otherwise goes on in the background. Results stay the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compact {}

impl Operation for Compact {
    const METHOD: &str = "db.compact";
    const EFFECT: Effect = Effect::Reads;
    type Output = Statistics;

    fn run(&self, context: &Context) -> Result<Statistics> {
        context.session.merge(false)?;
        Status {}.run(context)
    }
}

/// Removes the sections and files that nothing refers to. Skills and agents stay.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Gc {
    /// First remove superseded revisions and deleted documents.
    pub history: bool,
    /// Only count.
    pub dry_run: bool,
    /// The database to tidy.
    pub scope: Scope,
}

/// What was removed, or would be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Collected {
    /// Those that nothing refers to.
    pub sections: u32,
    /// Those that were superseded or deleted.
    pub revisions: u32,
    /// Those of skills that were replaced or deleted.
    pub files: u32,
    /// Nothing was changed.
    pub dry_run: bool,
}

impl Operation for Gc {
    const METHOD: &str = "gc";
    const EFFECT: Effect = Effect::Writes;
    type Output = Collected;

    fn run(&self, context: &Context) -> Result<Collected> {
        let Self { history, dry_run, scope } = *self;
        let writing = context.write_to(scope)?;
        let wit::Collected { sections, revisions, files } = context
            .workers
            .call(|api, it| api.upkeep.call_collect(it, writing.layer, history, dry_run))?;
        if history && !dry_run {
            context.session.scrub(context);
        }
        Ok(Collected { sections, revisions, files, dry_run })
    }
}
