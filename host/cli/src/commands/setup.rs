//! `setup` and `hook`.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, io};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use kbdb::operations::{Exported, ListFollowed, Seed, SyncSkills};
use kbdb::{Code, Project, Result, Scope};
use kbdb_setup::{Action, Change, Client, PROGRAM, Plan, Request};
use serde::Serialize;

use crate::app::App;
use crate::output;
use crate::page::{PATH, Page, STRONG};

#[derive(Args)]
pub struct SetupArguments {
    /// An agent's client, or `git` for a merge driver
    #[arg(value_name = "CLIENT")]
    target: Target,
    /// Offer the agent no tool that writes. It stays so until --read-only=false
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    read_only: Option<bool>,
    /// Show the agent the newest notes when a session starts. It stays so until --hook=false
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    hook: Option<bool>,
    /// Take out again what this put in. The database stays
    #[arg(long, conflicts_with_all = ["read_only", "hook"])]
    remove: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy)]
enum Target {
    Client(Client),
    Git,
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Target>> = LazyLock::new(|| {
            Client::value_variants()
                .iter()
                .copied()
                .map(Target::Client)
                .chain([Target::Git])
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Client(client) => client.to_possible_value(),
            Self::Git => Some(PossibleValue::new("git")),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    client: Client,
    root: PathBuf,
    dry_run: bool,
    new_database: bool,
    changes: Vec<Change>,
    /// What became of the client's skills folder.
    skills: Exported,
    /// What is left for a person to do.
    next: Vec<&'static str>,
}

impl SetupArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { target, read_only, hook, remove, dry_run } = self;
        let client = match target {
            Target::Client(client) => client,
            Target::Git if read_only.or(hook).is_some() => {
                return Err(kbdb::Error::invalid(
                    "--read-only and --hook are for an agent's client",
                ));
            }
            Target::Git => return super::git::set_up(app, remove, dry_run),
        };
        let (root, new_database) = match app.project() {
            Err(error) if error.code == Code::NotFound => {
                (Project::root_for(app.new_place()), !remove)
            }
            project => (project?.root().to_owned(), false),
        };
        let request = if remove { Request::Remove } else { Request::Add { read_only, hook } };
        let mut plan = Plan::new(&root, client, request)?;
        let mut next = Vec::new();
        if !dry_run && !remove {
            if new_database {
                app.create()?;
                app.run(&Seed {})?;
            }
            next = next_steps(app, client)?;
            // A first start takes seconds, in which the client may have saved its config.
            plan = Plan::new(&root, client, request)?;
        }
        let mut skills = Exported::default();
        if !dry_run {
            plan.apply()?;
        }
        if !dry_run && app.project().is_ok() {
            let folder = client.skills_folder();
            let is_wanted = !remove || kbdb_setup::reads_skills(&root, folder);
            skills = app.run(&SyncSkills { folder: folder.into(), remove: !is_wanted })?;
        }
        let changes = plan.changes();
        app.output
            .show(&Report { client, root, dry_run, new_database, changes, skills, next }, report)
    }
}

fn next_steps(app: &App, client: Client) -> Result<Vec<&'static str>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut steps = Vec::new();
    if !env::split_paths(&path).any(|folder| folder.join(PROGRAM).is_file()) {
        steps.push("Put kbdb on your PATH, where the client looks for it.");
    }
    if app.run(&ListFollowed {})?.iter().all(|followed| followed.scope == Scope::Mine) {
        steps.push("Run `kbdb follow FOLDER` to make your documents searchable.");
    }
    steps.push(client.last_step());
    Ok(steps)
}

fn report(page: &mut Page, it: &Report) {
    let verb = |action| match (action, it.dry_run) {
        (Action::Create, false) => "Created ",
        (Action::Update, false) => "Updated ",
        (Action::Delete, false) => "Deleted ",
        (Action::Create, true) => "Would create ",
        (Action::Update, true) => "Would update ",
        (Action::Delete, true) => "Would delete ",
    };
    if it.new_database {
        page.text(verb(Action::Create))
            .text("a database in ")
            .styled(PATH, it.root.display())
            .end();
    }
    for Change { path, action, diff } in &it.changes {
        page.text(verb(*action)).styled(PATH, it.root.join(path).display()).end();
        if it.dry_run {
            page.block(diff);
        }
    }
    super::skill::report_export(page, &it.skills);
    if it.changes.is_empty() && it.skills == Exported::default() {
        page.line(format_args!("Nothing to change for {}", it.client.name()));
    }
    it.next.iter().for_each(|step| page.styled(STRONG, "Next: ").line(step));
}

#[derive(Args)]
pub struct HookArguments {
    /// The client whose hook this is
    client: Client,
    /// List only as many notes as fit into this many tokens
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_tokens: u32,
}

impl HookArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let briefing = kbdb_setup::briefing(self.client, app.database()?, self.max_tokens)?;
        output::write(io::stdout(), &format!("{briefing}\n"))
    }
}
