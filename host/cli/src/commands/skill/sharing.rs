//! `skill add`, `fetch`, `update`, `share`, `browse` and `adopt`.

use std::path::{self, PathBuf};

use clap::Args;
use kbdb::operations::{Fetch, Resolution, SkillUpdate, UpdateStatus};
use kbdb::sharing::{self, Add, Commons, Offer, Share, Update};
use kbdb::{Code, Environment, Error, Result};
use serde_json::json;

use super::consent::{Yes, report};
use super::reading;
use crate::app::App;
use crate::commands::{FromScope, InScope};
use crate::page::{FAINT, PATH, PLAIN, Page, STRONG, WARNING, count, day};

#[derive(Args)]
struct Repository {
    /// Any git URL or path, or the address of a folder's page on GitHub or GitLab
    url: String,
    /// A folder in the repository [default: its top]
    #[arg(long, value_name = "PATH")]
    sub_path: Option<String>,
    /// A branch, a tag or a commit. Updates follow it [default: the main branch]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
}

// How a skill from elsewhere is taken in.
#[derive(Args)]
struct Arrival {
    /// Another name for a single skill [default: its own]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    #[command(flatten)]
    place: InScope,
    #[command(flatten)]
    yes: Yes,
}

#[derive(Args)]
pub struct AddArguments {
    #[command(flatten)]
    repository: Repository,
    #[command(flatten)]
    arrival: Arrival,
}

impl AddArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Repository { url, sub_path, reference } = self.repository;
        let Arrival { name, place: InScope { scope }, yes } = self.arrival;
        let proposal =
            sharing::add(app.database()?, &Add { url, sub_path, reference, name, scope })?;
        let mut approved = yes.decide(app, &proposal)?;
        approved.skipped = proposal.skipped;
        report(app, &approved)
    }
}

#[derive(Args)]
pub struct FetchArguments {
    #[command(flatten)]
    repository: Repository,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
}

impl FetchArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Repository { url, sub_path, reference } = self.repository;
        let fetch = Fetch { url, sub_path, reference, to: path::absolute(self.to)? };
        let fetched = sharing::fetch(&fetch, &Environment::of_process()?)?;
        app.output.warn("skipped", &fetched.skipped);
        app.output.show(&fetched, |page, it| {
            page.text(format_args!("Fetched {} into ", count(it.files as u32, "file")));
            page.styled(PATH, it.path.display()).end();
            page.line("Read them, and then `kbdb skill register` that folder.");
        })
    }
}

#[derive(Args)]
pub struct UpdateArguments {
    /// [default: every skill that has a source]
    #[arg(value_name = "NAME")]
    skill: Option<String>,
    /// Only show what would change
    #[arg(long)]
    check: bool,
    /// Where both sides changed the same lines, keep yours
    #[arg(long, conflicts_with = "force")]
    keep_local: bool,
    /// Where both sides changed the same lines, take the source's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    place: FromScope,
    #[command(flatten)]
    yes: Yes,
}

impl UpdateArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { skill, check, keep_local, force, place: FromScope { scope }, yes } = self;
        let resolution = keep_local
            .then_some(Resolution::KeepLocal)
            .or(force.then_some(Resolution::TakeUpstream));
        let request = Update { skill, scope, check, resolution };
        let updates = sharing::update(app.database()?, &request, &|it| yes.consent(it))?;
        app.output.show(&json!({ "skills": updates }), |page, _| match updates.is_empty() {
            true => page.line("No skill was fetched or adopted"),
            false => updates.iter().for_each(|it| update(page, it)),
        })?;
        let with = |status| updates.iter().find(|it| it.status == status);
        match (with(UpdateStatus::Failed), with(UpdateStatus::Conflict).filter(|_| !check)) {
            (Some(SkillUpdate { error: Some(error), name, .. }), _) => {
                Err(error.clone().at(name.as_ref()))
            }
            (_, Some(SkillUpdate { name, conflicts, .. })) => {
                let message =
                    format!("{name}: both you and its source changed {}", conflicts.join(", "));
                Err(Error::new(Code::Conflict, message).hint("choose with --keep-local or --force"))
            }
            _ => Ok(()),
        }
    }
}

fn update(page: &mut Page, it: &SkillUpdate) {
    let (style, status) = match it.status {
        UpdateStatus::Current => (FAINT, "is up to date"),
        UpdateStatus::Available => (PLAIN, "has an update"),
        UpdateStatus::Updated => (PLAIN, "was updated"),
        UpdateStatus::Conflict => (WARNING, "is in conflict"),
        UpdateStatus::Failed => (WARNING, "was not updated"),
    };
    page.styled(STRONG, &it.name).text(" ").styled(style, status);
    page.column(PLAIN, it.error.as_ref().map_or("", |error| &error.message)).end();
    it.kept.iter().for_each(|path| page.text("  your change stays in ").line(path));
    it.merged.iter().for_each(|path| page.text("  your change is merged in ").line(path));
    it.conflicts.iter().for_each(|path| page.text("  both sides changed ").line(path));
    page.block(&it.diff);
}

#[derive(Args)]
pub struct ShareArguments {
    /// The skill's name
    #[arg(value_name = "NAME")]
    skill: String,
    /// The Commons: a folder or a git URL
    #[arg(long, value_name = "COMMONS")]
    to: String,
    /// Another name in the Commons [default: its own]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// Replace a skill of that name that somebody else put there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    place: FromScope,
    #[command(flatten)]
    yes: Yes,
}

impl ShareArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { skill, to, name, force, place: FromScope { scope }, yes } = self;
        let (database, share) = (app.database()?, Share { skill, scope, name, force });
        let commons = Commons::open(&to, database.environment())?;
        let shared = commons.share(database, &share, &|it| yes.consent(it))?;
        app.output.show(&shared, |page, it| {
            page.text("Shared ").styled(STRONG, &it.name).column(FAINT, &it.kbid).end();
        })
    }
}

#[derive(Args)]
pub struct BrowseArguments {
    /// A folder or a git URL
    commons: String,
    /// The skill to preview
    #[arg(value_name = "NAME")]
    skill: Option<String>,
}

impl BrowseArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let commons = Commons::open(&self.commons, &Environment::of_process()?)?;
        match self.skill {
            Some(skill) => app.output.show(&commons.preview(&skill)?, reading::whole),
            None => app.output.show(&commons.offers()?, |page, offers| match offers.is_empty() {
                true => page.line("It has no skills"),
                false => offers.iter().for_each(|it| offer(page, it)),
            }),
        }
    }
}

fn offer(page: &mut Page, it: &Offer) {
    page.styled(STRONG, &it.name);
    page.column(PLAIN, it.author.as_ref().map_or_default(|it| format!("by {it}")));
    page.column(FAINT, format_args!("updated {}", day(it.updated_at)));
    page.column(FAINT, count(it.adopters as u32, "adopter")).end();
    it.description.lines().take(1).for_each(|line| page.text("  ").line(line));
}

#[derive(Args)]
pub struct AdoptArguments {
    /// The skill's name in the Commons
    #[arg(value_name = "NAME")]
    skill: String,
    /// The Commons: a folder or a git URL
    #[arg(long, value_name = "COMMONS")]
    from: String,
    #[command(flatten)]
    arrival: Arrival,
}

impl AdoptArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let (database, Arrival { name, place, yes }) = (app.database()?, self.arrival);
        let commons = Commons::open(&self.from, database.environment())?;
        report(app, &yes.decide(app, &commons.adopt(database, &self.skill, name, place.scope)?)?)
    }
}
