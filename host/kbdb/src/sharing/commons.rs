//! A Commons: another kbdb database that people share skills through, at a path or a git URL.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use tempfile::TempDir;

use super::checkout::Checkout;
use super::git;
use super::people::{self, Sharer};
use crate::access::Role;
use crate::operations::{
    GetSkill, Proposal, Registered, Skill, Source, SurveySkills, Surveyed, Ticket, UnpackSkill,
    Unpacked,
};
use crate::skills::remotes::{Remotes, is_same_repository, public_name, without_credentials};
use crate::{Code, Database, Environment, Error, Project, Result, Scope};

const SHARED: Option<Scope> = Some(Scope::Shared);

/// Another database that people share skills through, at a path or a git URL.
pub struct Commons {
    pub(super) location: String,
    pub(super) environment: Environment,
    /// The Commons itself, or its clone.
    pub(super) root: PathBuf,
    checkout: Option<Checkout>,
}

/// A skill in a Commons.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// What it does, and when to use it.
    pub description: String,
    /// The one that the skill names, or else who shared it.
    pub author: Option<String>,
    /// When this version was stored.
    pub updated_at: Timestamp,
    /// How many have adopted it.
    pub adopters: usize,
}

impl Commons {
    /// A folder is used as it is. A git URL or a bare repository is cloned afresh.
    pub fn open(location: &str, environment: &Environment) -> Result<Self> {
        let (location, environment) = (
            git::location(location)?,
            Environment { components: Default::default(), ..environment.clone() },
        );
        let path = Path::new(&location);
        let is_bare = path.join("HEAD").is_file() && path.join("objects").is_dir();
        if path.is_absolute() && path.is_dir() && !is_bare {
            let root = Project::root_for(path);
            return Ok(Self {
                location: root.display().to_string(),
                root,
                environment,
                checkout: None,
            });
        }
        let checkout = Checkout::of(&location, &environment)?;
        Ok(Self { root: checkout.root(), location, environment, checkout: Some(checkout) })
    }

    /// The skill that answers to each name.
    pub fn offers(&self) -> Result<Vec<Offer>> {
        let (project, mut skills) = (self.project()?, self.survey(None)?);
        skills.dedup_by(|later, first| later.name == first.name);
        let offer = |Surveyed { name, kbid, description, author, updated_at, .. }| Offer {
            author: author.or_else(|| Sharer::of(&project, &name, &kbid)?.name),
            adopters: people::adopters(&project, &name),
            name,
            kbid,
            description,
            updated_at,
        };
        Ok(skills.into_iter().map(offer).collect())
    }

    /// Whether a skill with this source was adopted from here.
    pub fn is_source(&self, source: &Source) -> bool {
        source.commons && is_same_repository(&source.url, &self.location)
    }

    /// The kbids of the skills that `database` adopted from here, and that have another version now.
    pub fn outdated(&self, database: &Database) -> Result<Vec<String>> {
        let offers = self.survey(None)?;
        let is_outdated = |source: &Source| {
            let offer = offers.iter().find(|it| Some(&it.name) == source.sub_path.as_ref());
            self.is_source(source)
                && offer.is_some_and(|it| Some(&it.kbid) != source.commit.as_ref())
        };
        let mut adopted =
            database.run(&SurveySkills { sourced: true, ..SurveySkills::default() })?;
        adopted.retain(|skill| skill.source.as_ref().is_some_and(is_outdated));
        Ok(adopted.into_iter().map(|skill| skill.kbid).collect())
    }

    /// A skill's definition, without adopting it.
    pub fn preview(&self, skill: &str) -> Result<Skill> {
        let get = GetSkill { skill: skill.into(), scope: SHARED };
        let mut skill = self.database()?.run(&get).map_err(|error| self.lacking(skill, error))?;
        skill.folder.iter_mut().for_each(|folder| folder.path = None);
        Ok(skill)
    }

    /// Proposes to copy a skill into a scope of `database`. Approving that counts the adoption.
    pub fn adopt(
        self,
        database: &Database,
        skill: &str,
        name: Option<String>,
        scope: Scope,
    ) -> Result<Proposal> {
        database.role().require(Role::Owner)?;
        self.check_is_apart(database, scope)?;
        let (_scratch, Unpacked { name: there, kbid, path }) = self.unpack(skill)?;
        Remotes::remember(&self.environment, &self.location)?;
        let source = Source {
            url: without_credentials(&self.location),
            commons: true,
            sub_path: Some(there),
            commit: Some(kbid),
            ..Source::default()
        };
        super::propose(database, &path, Ticket { source, ..Ticket::default() }, name, scope)
    }

    pub(super) fn check_is_apart(&self, database: &Database, scope: Scope) -> Result<()> {
        if scope == Scope::Shared && self.root == database.project().root() {
            return Err(Error::invalid("the Commons is this project's own database"));
        }
        Ok(())
    }

    pub(super) fn survey(&self, skill: Option<&str>) -> Result<Vec<Surveyed>> {
        let skill = skill.map(String::from);
        self.database()?.run(&SurveySkills { skill, scope: SHARED, sourced: false })
    }

    pub(super) fn unpack(&self, skill: &str) -> Result<(TempDir, Unpacked)> {
        unpack(&self.database()?, skill, SHARED).map_err(|error| self.lacking(skill, error))
    }

    /// Nobody else can open a Commons at a path meanwhile, so it is never kept for long.
    pub(super) fn database(&self) -> Result<Database> {
        Ok(Database::in_process(self.project()?, self.environment.for_others()))
    }

    pub(super) fn project(&self) -> Result<Project> {
        Project::at(&self.root).map_err(|error| match error.code {
            Code::NotFound => {
                let message = format!("{} holds no database", without_credentials(&self.location));
                Error::new(Code::NotFound, message)
                    .hint("the first `kbdb skill share` to it makes one")
            }
            _ => error,
        })
    }

    /// Also pushes the change, if this is a git repository.
    pub(super) fn change<T>(
        &self,
        message: &str,
        mut change: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        match &self.checkout {
            Some(checkout) => checkout.change(message, change),
            None => change(),
        }
    }

    fn lacking(&self, skill: &str, error: Error) -> Error {
        if error.code != Code::NotFound {
            return error;
        }
        let commons = without_credentials(&self.location);
        Error::new(Code::NotFound, format!("{commons} has no skill {skill:?}"))
            .hint("`kbdb skill browse COMMONS` lists what it has")
    }
}

/// Leaves a marker in the Commons that a skill came from, if it came from one.
pub fn count_adopter(database: &Database, skill: &Registered) -> Result<()> {
    let Some(Source { url, commons: true, sub_path: Some(name), .. }) = &skill.source else {
        return Ok(());
    };
    let remotes = Remotes::read(database.environment())?;
    let Some(location) = remotes.location(&public_name(url)) else { return Ok(()) };
    let commons = Commons::open(location, database.environment())?;
    commons.change(&format!("Count an adopter of {name}"), || {
        people::add_adopter(&commons.project()?, name, database, skill.scope)
    })
}

pub fn unpack(
    database: &Database,
    skill: &str,
    scope: Option<Scope>,
) -> Result<(TempDir, Unpacked)> {
    let scratch = tempfile::tempdir()?;
    let unpack = UnpackSkill { skill: skill.into(), scope, into: scratch.path().canonicalize()? };
    Ok((scratch, database.run(&unpack)?))
}
