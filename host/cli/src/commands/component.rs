//! `component`.

use std::path::PathBuf;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kbdb::components::{self, Description, Kind, Offer, Role};
use kbdb::operations::{SwapComponent, Swapped};
use kbdb::{Code, Environment, Error, Result, plugins};
use serde_json::json;

use super::conformance::CheckArguments;
use super::skill::Yes;
use super::terms::TermsArguments;
use crate::app::App;
use crate::page::{FAINT, PLAIN, Page, STRONG, flag};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ComponentCommand {
    /// Show what plays each role and reads each format, and what it may reach
    List,
    /// Run the contract of its role against a component, and fail if it breaks a rule
    Check(CheckArguments),
    /// Give a role to another component, for you and this database
    Use {
        /// The role to swap
        #[arg(value_parser = role())]
        role: Role,
        /// A .wasm file, a plugin's folder, or the name of an installed plugin
        #[arg(value_name = "FILE|PLUGIN")]
        given: PathBuf,
        #[command(flatten)]
        yes: Yes,
        #[command(flatten)]
        terms: TermsArguments,
    },
    /// Change the settings of a component, or grant it more
    Set {
        /// A role that was swapped, or the name of a plugin's extractor
        name: String,
        #[command(flatten)]
        terms: TermsArguments,
    },
    /// Give a role back to the built-in component
    Reset {
        /// The role to give back to the built-in component
        #[arg(value_parser = role())]
        role: Role,
        /// Has no effect: nothing is asked
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    /// Print the WIT package that components are built against
    Wit,
}

impl ComponentCommand {
    pub fn run(self, app: &App) -> Result<()> {
        let environment = Environment::of_process()?;
        match self {
            Self::List => {
                let all = components::list(app.project().ok().as_ref(), &environment)?;
                app.output.show(&all, |page, all| all.iter().for_each(|it| describe(page, it)))
            }
            Self::Check(arguments) => arguments.run(app, &environment),
            Self::Use { role, given, terms, yes } => {
                let project = app.database()?.project();
                let mut offer = Offer::find(&given, Kind::Role(role), &environment)?;
                let earlier = components::chosen(role, project, &environment)?;
                let is_upgrade = |it: &Offer| it.plugin.is_some() && it.plugin == offer.plugin;
                earlier.filter(is_upgrade).inspect(|earlier| offer.inherit(earlier));
                grant(&mut offer, terms, &yes, &environment)?;
                app.show(&SwapComponent::to(role, offer), swapped)
            }
            Self::Set { name, terms } => set(app, &name, terms, &environment),
            Self::Reset { role, .. } => app.show(&SwapComponent::reset(role), swapped),
            Self::Wit => app.output.show_text(&json!({ "wit": components::WIT }), components::WIT),
        }
    }
}

/// Adds the terms that were typed, and asks about those of the manifest.
pub fn grant(
    offer: &mut Offer,
    terms: TermsArguments,
    yes: &Yes,
    environment: &Environment,
) -> Result<()> {
    // What the user types is granted by typing it.
    let has_requests = offer.terms.asks_for_anything();
    terms.apply(offer)?;
    offer.grants(environment)?;
    if has_requests {
        let asked = offer.describe(environment);
        let outline = format!("{} {}", asked.name, asked.terms().join(", "));
        yes.require(&asked.to_string(), &outline)?;
    }
    Ok(())
}

fn set(app: &App, name: &str, terms: TermsArguments, environment: &Environment) -> Result<()> {
    let Ok(Kind::Role(role)) = name.parse() else {
        let mut offer = plugins::extractor(name, environment)?;
        terms.apply(&mut offer)?;
        let description = offer.describe(environment);
        plugins::amend(offer, environment)?;
        return app.output.show(&description, describe);
    };
    let mut offer = components::chosen(role, &app.project()?, environment)?.ok_or_else(|| {
        Error::new(Code::NotFound, format!("{role} is the built-in component, which has no terms"))
            .hint("`kbdb component use` swaps it")
    })?;
    terms.apply(&mut offer)?;
    app.show(&SwapComponent::to(role, offer), swapped)
}

fn role() -> impl TypedValueParser<Value = Role> {
    let named = |name: String| Role::ALL.into_iter().find(|role| role.name() == name);
    PossibleValuesParser::new(Role::ALL.map(Role::name))
        .try_map(move |it| named(it).ok_or("no role"))
}

fn swapped(page: &mut Page, Swapped { component, records }: &Swapped) {
    describe(page, component);
    records.iter().for_each(|moved| page.line(moved));
}

pub fn describe(page: &mut Page, it: &Description) {
    page.text(format_args!("{:12}", it.role)).column(STRONG, &it.name);
    page.column(PLAIN, flag(it.built_in, "built in"));
    page.column(FAINT, it.sha256.get(..12).unwrap_or_default()).end();
    if !it.built_in {
        it.terms().iter().for_each(|line| page.text("  ").line(line));
    }
}
