//! Writing skills into a folder: once, or from now on for a client.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::operations::{Context, Effect, Operation, Problem, is_default};
use crate::skills::approvals::Approvals;
use crate::skills::catalogue::{self, Entry};
use crate::skills::export::{Destination, Outcome};
use crate::skills::{File, clients, stays_below};
use crate::{Code, Error, Result, Scope, files};

/// Writes each skill to `to/NAME/`, byte for byte. A template becomes a `SKILL.md`, and in a client's
/// folder a `skill.yaml` gets one too. A skill with a file there that kbdb did not write, or that was
/// edited since, is reported and left as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportSkills {
    /// An absolute path.
    pub to: PathBuf,
    /// If empty, all visible ones, but no personal one into the project.
    #[serde(default)]
    pub skills: Vec<String>,
    /// Only those of this scope.
    pub scope: Option<Scope>,
    /// Take the skills out again, instead.
    #[serde(default)]
    pub remove: bool,
    /// Overwrite or remove such files too.
    #[serde(default)]
    pub force: bool,
}

/// What an export did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exported {
    /// The skills that are there now.
    pub exported: Vec<ExportedSkill>,
    /// The names of those that were taken out.
    #[serde(skip_serializing_if = "is_default")]
    pub removed: Vec<String>,
    /// The files that are in the way.
    pub conflicts: Vec<Problem>,
    /// Skills that this user has not approved, and that stay out of a client's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub unapproved: Vec<String>,
    /// Skills that could not be read or written.
    pub skipped: Vec<Problem>,
    /// The kind of failure behind the first of those.
    #[serde(skip_serializing_if = "is_default")]
    pub code: Option<Code>,
}

/// A skill in a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportedSkill {
    /// What it answers to.
    pub name: String,
    /// Its folder.
    pub path: PathBuf,
    /// False if it was already like this.
    pub changed: bool,
}

impl Operation for ExportSkills {
    const METHOD: &str = "skill.export";
    const EFFECT: Effect = Effect::Writes;
    type Output = Exported;

    fn run(&self, context: &Context) -> Result<Exported> {
        let folder = files::resolve(&self.to).filter(|_| self.to.is_absolute());
        let folder =
            folder.ok_or_else(|| Error::invalid("the path is not absolute").at(&self.to))?;
        let is_gated = clients::is_client_folder(&self.to) || clients::is_client_folder(&folder);
        let skills = if self.remove {
            Vec::new()
        } else {
            self.skills(context, folder.starts_with(context.project.root()))?
        };
        let (mut destination, mut report) =
            (Destination::open(context, folder)?, Exported::default());
        let scopes = Scope::WITH_PLUGINS
            .into_iter()
            .filter(|&it| self.remove && self.scope.is_none_or(|scope| scope == it));
        for name in scopes.flat_map(|scope| destination.names(scope)).collect::<Vec<_>>() {
            if self.skills.is_empty() || self.skills.contains(&name) {
                report.remove(&mut destination, name, self.force);
            }
        }
        let approvals = Approvals::of(context)?;
        for skill in skills {
            let to = destination.path_of(&skill.name);
            if catalogue::location(context, &skill)
                .is_some_and(|own| to != own && to.starts_with(own))
            {
                report.skip(&skill.name, Error::invalid("it would be copied into its own folder"));
            } else if is_gated && !approvals.cover(catalogue::scope(&skill), &skill.kbid) {
                report.unapproved.push(skill.name);
            } else {
                let files = catalogue::files(context, &skill, is_gated);
                report.write(&mut destination, &skill, files, self.force);
            }
        }
        destination.save().map(|()| report)
    }
}

impl ExportSkills {
    fn skills(&self, context: &Context, into_project: bool) -> Result<Vec<Entry>> {
        let preferred = self.scope.or(into_project.then_some(Scope::Shared));
        let named = |name: &String| {
            catalogue::find(context, name, preferred)
                .or_else(|_| catalogue::find(context, name, self.scope))
        };
        match self.skills.is_empty() {
            true => catalogue::visible(context, preferred),
            false => self.skills.iter().map(named).collect(),
        }
    }
}

impl Exported {
    pub(crate) fn write(
        &mut self,
        to: &mut Destination,
        skill: &Entry,
        files: Result<Vec<File>>,
        force: bool,
    ) {
        let outcome = files.and_then(|files| to.write(skill, &files, force));
        if let Some(changed) = self.note(&skill.name, outcome) {
            self.exported.push(ExportedSkill {
                name: skill.name.clone(),
                path: to.path_of(&skill.name),
                changed,
            });
        }
    }

    pub(crate) fn remove(&mut self, from: &mut Destination, name: String, force: bool) {
        if self.note(&name, from.remove(&name, force)).is_some() {
            self.removed.push(name);
        }
    }

    /// Whether a success changed anything.
    fn note(&mut self, name: &str, outcome: Result<Outcome>) -> Option<bool> {
        match outcome {
            Ok(Outcome::Changed) => return Some(true),
            Ok(Outcome::Unchanged) => return Some(false),
            Ok(Outcome::Conflict(files)) => self.conflicts.extend(files),
            Err(error) => self.skip(name, error),
        }
        None
    }

    pub(crate) fn skip(&mut self, what: &str, error: Error) {
        self.code.get_or_insert(error.code);
        self.skipped.push(Problem { path: what.to_owned(), reason: error.message });
    }
}

/// Keeps a client's folder in step with the project's skills that this user approved, from now on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SyncSkills {
    /// Relative to the project.
    pub folder: String,
    /// Stop, and take out what kbdb put there.
    #[serde(default)]
    pub remove: bool,
}

impl Operation for SyncSkills {
    const METHOD: &str = "skill.sync";
    const EFFECT: Effect = Effect::Writes;
    type Output = Exported;

    fn run(&self, context: &Context) -> Result<Exported> {
        if !stays_below(&self.folder) {
            return Err(Error::invalid(format!(
                "{:?} is not a folder in the project",
                self.folder
            )));
        }
        crate::operations::seed::approve_defaults(context)?;
        let report = clients::sync(context, &self.folder, self.remove)?;
        context.prefer(|it| match self.remove {
            true => _ = it.clients.remove(&self.folder),
            false => _ = it.clients.insert(self.folder.clone()),
        })?;
        Ok(report)
    }
}
