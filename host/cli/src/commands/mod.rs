//! One module for each group of commands: its arguments, its operation and its text.

mod agent;
mod component;
mod conformance;
mod db;
mod documents;
mod file;
mod follow;
mod git;
mod learn;
mod man;
mod mcp;
mod model;
mod plugin;
mod recall;
mod route;
mod search;
mod serve;
mod setup;
mod skill;
mod terms;
mod token;
mod uses;
mod worker;

use std::io;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Subcommand};
use kbdb::operations::Mode;
use kbdb::{Result, Scope};

use crate::app::App;
use crate::{Arguments, output};

// Building the arguments of every command would take longer than a search.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find the sections that best match some words
    Search(search::SearchArguments),
    /// Read sections and documents, with their surroundings
    Recall(recall::RecallArguments),
    /// List documents and skills, newest first
    Index(recall::IndexArguments),
    /// List what you and your agents have read most, or never
    Uses(uses::UsesArguments),
    /// Search files where they are, and keep up as they change
    Follow(follow::FollowArguments),
    /// Stop following a folder or file
    Unfollow(follow::UnfollowArguments),
    /// Store a note, files or folders in the database
    Learn(learn::LearnArguments),
    /// Change a learned document, and keep the old version in its history
    Revise(documents::ReviseArguments),
    /// List the revisions of a learned document
    History(documents::HistoryArguments),
    /// Save the original or an attachment of a learned document
    File(file::FileArguments),
    /// Delete a learned document
    Unlearn(documents::UnlearnArguments),
    /// Move a note, a followed path or a skill from your personal database to the project, or back
    Promote(skill::PromoteArguments),
    /// Keep, find and share skills
    #[command(subcommand)]
    Skill(skill::SkillCommand),
    /// Keep personas with the skills that they use
    #[command(subcommand)]
    Agent(agent::AgentCommand),
    /// Install an embedding model, to search by meaning as well as by words
    #[command(subcommand)]
    Model(model::ModelCommand),
    /// Serve an agent over MCP, on standard input and output
    Mcp(mcp::McpArguments),
    /// Serve the web library, the HTTP API, MCP and skill discovery
    Serve(serve::ServeArguments),
    /// Make, list and revoke the tokens that let others into `kbdb serve`
    #[command(subcommand)]
    Token(token::TokenCommand),
    /// Register kbdb with an agent's client or with git, in this project
    Setup(setup::SetupArguments),
    /// Print the newest notes for a client's start-up hook
    Hook(setup::HookArguments),
    /// Create, inspect, repair, export and import the database
    #[command(subcommand)]
    Db(db::DbCommand),
    /// Print what changed in the database since a git revision, as Markdown
    Diff(git::DiffArguments),
    /// Merge a file of the database. Git runs this after `kbdb setup git`
    #[command(hide = true)]
    MergeDriver(git::MergeArguments),
    /// Remove what nothing refers to
    Gc(db::GcArguments),
    /// Show the terms that a text is indexed under
    Analyze(search::AnalyzeArguments),
    /// Install skills, file formats and components from a folder or a git repository
    #[command(subcommand)]
    Plugin(plugin::PluginCommand),
    /// Swap the storage, the analyser or the worker for another component
    #[command(subcommand)]
    Component(component::ComponentCommand),
    /// Inspect or stop the daemon
    #[command(subcommand)]
    Worker(worker::WorkerCommand),
    /// Print the completion script for a shell
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command into a folder
    Man(man::ManArguments),
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Search(arguments) => arguments.run(app),
            Self::Recall(arguments) => arguments.run(app),
            Self::Index(arguments) => arguments.run(app),
            Self::Uses(arguments) => arguments.run(app),
            Self::Follow(arguments) => arguments.run(app),
            Self::Unfollow(arguments) => arguments.run(app),
            Self::Learn(arguments) => arguments.run(app),
            Self::Revise(arguments) => arguments.run(app),
            Self::History(arguments) => arguments.run(app),
            Self::File(arguments) => arguments.run(app),
            Self::Unlearn(arguments) => arguments.run(app),
            Self::Promote(arguments) => arguments.run(app),
            Self::Skill(command) => command.run(app),
            Self::Agent(command) => command.run(app),
            Self::Model(command) => command.run(app),
            Self::Mcp(arguments) => arguments.run(app),
            Self::Serve(arguments) => arguments.run(app),
            Self::Token(command) => command.run(app),
            Self::Setup(arguments) => arguments.run(app),
            Self::Hook(arguments) => arguments.run(app),
            Self::Db(command) => command.run(app),
            Self::Diff(arguments) => arguments.run(app),
            Self::MergeDriver(arguments) => arguments.run(app),
            Self::Gc(arguments) => arguments.run(app),
            Self::Analyze(arguments) => arguments.run(app),
            Self::Plugin(command) => command.run(app),
            Self::Component(command) => command.run(app),
            Self::Worker(command) => command.run(app),
            Self::Man(arguments) => arguments.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "kbdb", &mut script);
                output::write(io::stdout(), &script)
            }
        }
    }
}

/// Parses one of the library's enums, with its names in the help and the completions.
fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = kbdb::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

// The scope to write to.
#[derive(Args)]
pub struct InScope {
    /// `mine` is your personal database, seen from every project; `shared` is this project's
    #[arg(long, default_value = "shared", value_parser = one_of::<Scope>(Scope::NAMES))]
    scope: Scope,
}

// The scope to look in.
#[derive(Args)]
pub struct FromScope {
    /// Only your personal database, this project's, or the skills of plugins
    #[arg(long, value_parser = one_of::<Scope>(Scope::NAMES_WITH_PLUGINS))]
    scope: Option<Scope>,
}

// How to match.
#[derive(Args)]
pub struct InMode {
    /// `lexical` goes by words, and `hybrid` by meaning too [default: hybrid once a model is installed]
    #[arg(long, value_parser = one_of::<Mode>(Mode::NAMES))]
    mode: Option<Mode>,
}
