//! Everything that the index is made from, behind one queue of file events.

use std::path::PathBuf;

use kbdb_runtime::wit::types::Layer;

use super::Context;
use super::followed_skills::FollowedSkills;
use super::following::Following;
use super::records::Records;
use crate::environment::private_folder;
use crate::files::Watcher;
use crate::operations::{Followed, Problem};
use crate::plugins::Installed;
use crate::{Result, Scope};

pub struct Sources {
    watcher: Watcher,
    /// The last catching up succeeded. If no event came since, the databases are still in place.
    is_settled: bool,
    scopes: [ScopeSources; Scope::ALL.len()],
    /// Absent until the plugins are first looked at. A change to them ends the session.
    plugins: Option<FollowedSkills>,
}

struct ScopeSources {
    scope: Scope,
    records: Records,
    following: Following,
    skills: FollowedSkills,
}

impl Sources {
    pub fn new(records: impl Fn(Scope) -> Records) -> Self {
        let scopes = Scope::ALL.map(|scope| ScopeSources {
            scope,
            records: records(scope),
            following: Following::new(scope),
            skills: FollowedSkills::new(scope),
        });
        let mut watcher = Watcher::new();
        scopes.iter().for_each(|sources| sources.records.watch_place(&mut watcher));
        Self { watcher, is_settled: false, scopes, plugins: None }
    }

    /// Brings the index up to date with the followed files, and with the records of every other layer
    /// than `passed_over`.
    pub fn catch_up(&mut self, context: &Context, passed_over: Option<Layer>) -> Result<()> {
        // Everybody takes note first, so that a failure below loses no event.
        let changes = self.watcher.drain();
        for ScopeSources { records, following, skills, .. } in &mut self.scopes {
            records.note(changes.as_ref(), &mut self.watcher);
            following.note(changes.as_ref());
            skills.note(changes.as_ref());
        }
        let plugins = match &mut self.plugins {
            Some(plugins) => plugins,
            none => none.insert(skills_of_plugins(context, &mut self.watcher)?),
        };
        plugins.note(changes.as_ref());
        // Looking at the folders takes longer than many a search.
        let is_quiet = changes.is_some_and(|changes| changes.is_empty());
        if !(std::mem::take(&mut self.is_settled) && is_quiet) {
            context.workers.require_in_place()?;
            context.workers.require_same_store(context.project)?;
        }
        if !is_quiet || self.scopes.iter().any(|it| it.records.is_polled) {
            context.session.note_change();
        }
        for sources in &mut self.scopes {
            let with_records = passed_over != Some(sources.scope.layer());
            if sources.records.is_polled || with_records && sources.records.are_behind() {
                if sources.records.watch_and_check_settings(&mut self.watcher) {
                    context.require_current_analyser()?;
                    sources.configure(context)?;
                }
                sources.records.refresh(context)?;
            }
            sources.following.catch_up(context, &mut self.watcher)?;
            sources.skills.catch_up(context, &mut self.watcher)?;
        }
        plugins.catch_up(context, &mut self.watcher)?;
        self.is_settled = true;
        Ok(())
    }

    pub(super) fn records(&mut self, scope: Scope) -> &mut Records {
        &mut self.scopes[scope as usize].records
    }

    /// Reads again what a scope follows. The next request indexes it.
    pub fn configure(&mut self, context: &Context, scope: Scope) -> Result<()> {
        self.scopes[scope as usize].configure(context)
    }

    /// Compares each followed file of a scope with the index. Answers with all their sources.
    pub fn compare_all(&mut self, context: &Context, scope: Scope) -> Result<Vec<String>> {
        self.scopes[scope as usize].following.compare_all(context, &mut self.watcher)
    }

    /// What a scope follows and cannot index.
    pub fn skipped(&self, scope: Scope) -> Vec<Problem> {
        let files =
            self.scopes.get(scope as usize).into_iter().flat_map(|it| it.following.skipped());
        files.chain(self.skills(scope).into_iter().flat_map(|it| it.skipped().to_vec())).collect()
    }

    /// Where the followed skill with this source lies.
    pub fn skill_folder(&self, scope: Scope, source: &str) -> Option<PathBuf> {
        self.skills(scope)?.folder(source)
    }

    fn skills(&self, scope: Scope) -> Option<&FollowedSkills> {
        self.scopes.get(scope as usize).map(|it| &it.skills).or(self.plugins.as_ref())
    }
}

fn skills_of_plugins(context: &Context, watcher: &mut Watcher) -> Result<FollowedSkills> {
    watcher.watch(&private_folder(&Installed::folder(context.environment))?);
    let mut skills = FollowedSkills::new(Scope::Plugin);
    skills.configure(Installed::read(context.environment)?.skill_folders());
    Ok(skills)
}

impl ScopeSources {
    fn configure(&mut self, context: &Context) -> Result<()> {
        let all = Followed::in_scope(context, self.scope)?;
        let (skills, documents) = all.into_iter().partition(|it| it.setting.skills);
        self.skills.configure(skills);
        self.following.configure(context, documents)
    }
}
