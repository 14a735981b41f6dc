//! Brings fetched and adopted skills up to date with their sources.

use std::collections::HashMap;

use tempfile::TempDir;

use super::download::{Download, Omitted};
use super::{Commons, Consent, decide, declined, git};
use crate::access::Role;
use crate::operations::{
    Fetch, Proposal, ProposeUpdate, Resolution, SkillUpdate, Source, SurveySkills, Surveyed,
    UpdateStatus,
};
use crate::skills::remotes::{Remotes, is_local_name, public_name};
use crate::{Code, Database, Error, Result, Scope};

/// Which skills to update, and how.
#[derive(Clone, Debug, Default)]
pub struct Update {
    /// A name or a kbid. If absent, every skill that has a source.
    pub skill: Option<String>,
    /// Only those of this scope.
    pub scope: Option<Scope>,
    /// Only compare.
    pub check: bool,
    /// If absent, a conflict changes nothing.
    pub resolution: Option<Resolution>,
}

/// A source as it is now. Only one is open at a time, since a Commons holds a lock.
enum Place {
    Commons(Box<Commons>),
    Repository(Repository),
}

struct Repository {
    url: String,
    now: Download,
    /// By commit. Nothing for one that the repository no longer has.
    earlier: HashMap<String, Option<Download>>,
}

/// A skill that fails is reported, and the others go on.
pub fn update(database: &Database, request: &Update, consent: Consent) -> Result<Vec<SkillUpdate>> {
    database.role().require(Role::Owner)?;
    let survey = SurveySkills { skill: request.skill.clone(), scope: request.scope, sourced: true };
    let sourced = |mut skill: Surveyed| Some((skill.source.take()?, skill));
    let mut skills: Vec<_> = database.run(&survey)?.into_iter().filter_map(sourced).collect();
    if let Some(wanted) = request.skill.as_ref().filter(|_| skills.is_empty()) {
        let message = format!("no fetched or adopted skill is named {wanted:?}");
        return Err(
            Error::new(Code::NotFound, message).hint("`kbdb skill list` shows each skill's source")
        );
    }
    let place_of =
        |(it, _): &(Source, Surveyed)| (it.url.clone(), it.commons, it.reference.clone());
    skills.sort_by_key(place_of);
    let mut reports = Vec::new();
    for of_place in skills.chunk_by(|a, b| place_of(a) == place_of(b)) {
        let mut place = Place::open(database, &of_place[0].0, consent);
        for (source, Surveyed { name, kbid, scope, .. }) in of_place {
            let Update { check, resolution, .. } = *request;
            let (skill, scope) = (kbid.clone(), *scope);
            let propose = ProposeUpdate { skill, scope, resolution, check, ..Default::default() };
            let mut report = SkillUpdate { name: name.clone(), scope, ..SkillUpdate::default() };
            let outcome = place.as_mut().map_err(|error| error.clone()).and_then(|place| {
                report = place.propose(database, source, propose)?;
                if let Some(proposal) = report.proposal.take() {
                    decide(database, &proposal, consent)?;
                    report.status = UpdateStatus::Updated;
                }
                Ok(())
            });
            if let Err(error) = outcome {
                (report.status, report.error) = (UpdateStatus::Failed, Some(error));
            }
            reports.push(report);
        }
    }
    reports.sort_by(|a, b| (&a.name, a.scope).cmp(&(&b.name, b.scope)));
    Ok(reports)
}

impl Place {
    fn open(database: &Database, source: &Source, consent: Consent) -> Result<Self> {
        let url = callable(database, source, consent)?;
        if source.commons {
            return Commons::open(&url, database.environment()).map(Box::new).map(Self::Commons);
        }
        let now = Download::of(&Source { url: url.clone(), ..source.clone() })?;
        Ok(Self::Repository(Repository { url, now, earlier: HashMap::new() }))
    }

    fn propose(
        &mut self,
        database: &Database,
        source: &Source,
        propose: ProposeUpdate,
    ) -> Result<SkillUpdate> {
        match self {
            Self::Repository(repository) => repository.propose(database, source, propose),
            Self::Commons(commons) => {
                let (_scratch, it) =
                    commons.unpack(source.sub_path.as_deref().unwrap_or_default())?;
                database.run(&ProposeUpdate { upstream: it.path, commit: Some(it.kbid), ..propose })
            }
        }
    }
}

impl Repository {
    fn propose(
        &mut self,
        database: &Database,
        source: &Source,
        mut propose: ProposeUpdate,
    ) -> Result<SkillUpdate> {
        let (now, omitted) = unpack(&self.now, source)?;
        if !omitted.is_empty() {
            // A skill that was fetched and registered without them can go on without them.
            let before = self.earlier(source).map_or_default(|(_, omitted)| omitted);
            if let Some(Omitted { path, what }) = omitted.iter().find(|it| !before.contains(it)) {
                return Err(Error::invalid(format!("at its source, {path} is now {what}")));
            }
        }
        (propose.upstream, propose.commit) = (now.path().into(), Some(self.now.commit.clone()));
        let compared = database.run(&ProposeUpdate { check: true, ..propose.clone() })?;
        let earlier = (!compared.conflicts.is_empty()).then(|| self.earlier(source)).flatten();
        propose.earlier = earlier.as_ref().map(|(folder, _)| folder.path().into());
        let is_all =
            compared.status == UpdateStatus::Current || (propose.check && earlier.is_none());
        if is_all { Ok(compared) } else { database.run(&propose) }
    }

    /// The version that a skill was made from.
    fn earlier(&mut self, source: &Source) -> Option<(TempDir, Vec<Omitted>)> {
        let commit = source.commit.clone()?;
        if commit == self.now.commit {
            return unpack(&self.now, source).ok();
        }
        let pinned =
            Source { url: self.url.clone(), reference: Some(commit.clone()), ..source.clone() };
        let download = self.earlier.entry(commit).or_insert_with(|| Download::of(&pinned).ok());
        unpack(download.as_ref()?, source).ok()
    }
}

fn unpack(download: &Download, source: &Source) -> Result<(TempDir, Vec<Omitted>)> {
    let scratch = tempfile::tempdir()?;
    download.unpack(source, scratch.path()).map(|(_, omitted)| (scratch, omitted))
}

/// A URL that only came with a clone is called once a person has agreed to it.
fn callable(database: &Database, source: &Source, consent: Consent) -> Result<String> {
    let (name, environment) = (public_name(&source.url), database.environment());
    if let Some(location) = Remotes::read(environment)?.location(&name) {
        return Ok(location.to_owned());
    }
    if is_local_name(&name) || !git::is_url(&name) {
        let message = "its source is a folder that you never took a skill from";
        return Err(Error::new(Code::NotFound, message).hint("add or adopt it from there once"));
    }
    let Source { sub_path, reference, .. } = source.clone();
    let fetch = Fetch { url: name.clone(), sub_path, reference, to: std::env::temp_dir() };
    if !consent(&Proposal { fetch: Some(fetch), ..Proposal::default() })? {
        return Err(declined());
    }
    Remotes::remember(environment, &name).map(|()| name)
}
