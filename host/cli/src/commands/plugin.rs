//! `plugin`.

use clap::{Args, Subcommand};
use kbdb::components::Kind;
use kbdb::plugins::{self, Origin, Plugin, Staged};
use kbdb::{Environment, Error, Result};

use super::component;
use super::skill::Yes;
use super::terms::{self, SettingsArguments};
use crate::app::App;
use crate::page::{FAINT, PLAIN, Page, STRONG};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum PluginCommand {
    /// Install or replace a plugin, for all of your projects
    Install(InstallArguments),
    /// Show the installed plugins, with their components and skills
    List,
    /// Withdraw a plugin's skills and components, and forget its settings
    Remove {
        /// As `plugin list` shows it
        name: String,
        /// Has no effect: nothing is asked
        #[arg(long, short, hide = true)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct InstallArguments {
    /// A folder with a plugin.toml, or a git URL
    #[arg(value_name = "FOLDER|URL")]
    location: String,
    /// The plugin's folder within the repository
    #[arg(long, value_name = "PATH")]
    sub_path: Option<String>,
    /// A branch, a tag or a commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    yes: Yes,
    #[command(flatten)]
    settings: SettingsArguments,
}

impl PluginCommand {
    pub fn run(self, app: &App) -> Result<()> {
        let environment = Environment::of_process()?;
        match self {
            Self::Install(arguments) => arguments.run(app, &environment),
            Self::List => {
                app.output.show(&plugins::list(&environment)?, |page, all| match &all[..] {
                    [] => page.line("No plugins"),
                    all => all.iter().for_each(|plugin| describe(page, plugin)),
                })
            }
            Self::Remove { name, .. } => {
                app.output.show(&plugins::remove(&name, &environment)?, |page, it| {
                    page.text("Removed ").styled(STRONG, &it.name).column(PLAIN, &it.version).end();
                })
            }
        }
    }
}

impl InstallArguments {
    fn run(self, app: &App, environment: &Environment) -> Result<()> {
        let Self { location, sub_path, reference, yes, settings } = self;
        let mut staged = Staged::read(&Origin { location, sub_path, reference }, environment)?;
        for (name, value) in settings.read()? {
            let takers: Vec<_> = staged.extractors().filter(|it| it.takes(&name)).collect();
            if takers.is_empty() {
                return Err(Error::invalid(format!(
                    "none of its extractors has a setting {name:?}"
                ))
                .hint("a role's component takes its settings with `kbdb component use`"));
            }
            takers.into_iter().try_for_each(|offer| offer.set(&name, value.clone()))?;
        }
        for offer in staged.extractors() {
            terms::complete(offer)?;
            offer.grants(environment)?;
        }
        app.output.warn("warning:", &staged.warnings);
        yes.require(&staged.review(), &outline(&staged.plugin()))?;
        app.output.show(&staged.install()?, |page, plugin| {
            describe(page.text("Installed "), plugin);
            for role in
                plugin.components.iter().map(|it| it.role).filter(|it| *it != Kind::Extractor)
            {
                page.line(format_args!(
                    "To use it in a project: kbdb component use {role} {}",
                    plugin.name
                ));
            }
        })
    }
}

/// What a plugin brings and asks for, in one line.
fn outline(Plugin { name, version, components, skills, .. }: &Plugin) -> String {
    let skills = (!skills.is_empty()).then(|| format!("it has the skills {}", skills.join(", ")));
    let components =
        components.iter().map(|it| format!("its {} {}", it.role, it.terms().join(", ")));
    let parts = [format!("install {name} {version}")].into_iter().chain(skills).chain(components);
    parts.collect::<Vec<_>>().join("; ")
}

fn describe(page: &mut Page, plugin: &Plugin) {
    page.styled(STRONG, &plugin.name)
        .column(PLAIN, &plugin.version)
        .column(FAINT, &plugin.source)
        .end();
    plugin
        .description
        .iter()
        .for_each(|description| page.text("  ").text(description).end_paragraph());
    plugin.components.iter().for_each(|it| component::describe(page, it));
    for skill in &plugin.skills {
        page.text(format_args!("{:12}", "skill")).column(STRONG, skill).end();
    }
}
