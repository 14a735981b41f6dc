//! `skill`, and `promote`.

mod consent;
mod folders;
mod reading;
mod sharing;
mod templates;

pub use consent::Yes;
pub use folders::report_export;
pub use reading::definition;
pub use templates::{PromoteArguments, removal};

use clap::Subcommand;
use kbdb::Result;

use super::route::RouteArguments;
use crate::app::App;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SkillCommand {
    /// List all skills, with their scope, source and health
    List(reading::ListArguments),
    /// Show a skill's definition
    Get(reading::GetArguments),
    /// Print a skill with its placeholders filled in
    Render(reading::RenderArguments),
    /// Find the skills that suit a task
    Route(RouteArguments),
    /// Print the name, description and path of each skill, for a system prompt
    Index(reading::IndexArguments),
    /// Store a template with {{placeholders}}. The newest skill of a name answers to it
    Learn(templates::LearnArguments),
    /// Store skill folders, with a SKILL.md or a skill.yaml. Each replaces the one of its name
    Register(folders::RegisterArguments),
    /// List every way in which skill folders depart from their specification
    Validate(folders::ValidateArguments),
    /// Serve skill folders where they are, and keep up as they change
    Follow(folders::FollowArguments),
    /// Write skills to a folder, each as DIR/NAME/
    Export(folders::ExportArguments),
    /// Fetch, review and register the skills of a git repository
    Add(sharing::AddArguments),
    /// Copy a folder of a git repository. It installs and runs nothing
    Fetch(sharing::FetchArguments),
    /// Bring fetched and adopted skills up to date. Local changes stay
    Update(sharing::UpdateArguments),
    /// Put a skill into a Commons: another database, at a path or a git URL
    Share(sharing::ShareArguments),
    /// List the skills of a Commons, or preview one
    Browse(sharing::BrowseArguments),
    /// Take a skill from a Commons
    Adopt(sharing::AdoptArguments),
    /// Review what agents asked for, and skills that came by git
    Approve(consent::ApproveArguments),
    /// Stop offering a skill to your agents in this project
    Disable {
        /// The skill's name
        name: String,
    },
    /// Offer a disabled skill again
    Enable {
        /// The skill's name
        name: String,
    },
    /// Delete a skill. It takes the kbid, since names can repeat
    Delete(templates::DeleteArguments),
}

impl SkillCommand {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::List(arguments) => arguments.run(app),
            Self::Get(arguments) => arguments.run(app),
            Self::Render(arguments) => arguments.run(app),
            Self::Route(arguments) => arguments.run(app),
            Self::Index(arguments) => arguments.run(app),
            Self::Learn(arguments) => arguments.run(app),
            Self::Register(arguments) => arguments.run(app),
            Self::Validate(arguments) => arguments.run(app),
            Self::Follow(arguments) => arguments.run(app),
            Self::Export(arguments) => arguments.run(app),
            Self::Add(arguments) => arguments.run(app),
            Self::Fetch(arguments) => arguments.run(app),
            Self::Update(arguments) => arguments.run(app),
            Self::Share(arguments) => arguments.run(app),
            Self::Browse(arguments) => arguments.run(app),
            Self::Adopt(arguments) => arguments.run(app),
            Self::Approve(arguments) => arguments.run(app),
            Self::Disable { name } => consent::enable(app, name, false),
            Self::Enable { name } => consent::enable(app, name, true),
            Self::Delete(arguments) => arguments.run(app),
        }
    }
}
