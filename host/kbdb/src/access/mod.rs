//! Who may do what. A [`Database`](crate::Database) acts for the owner, or for a guest with a role.
//!
//! Guests are served from an index of their own, which is made from the project alone. So the
//! personal database and outside folders are in none of their answers, scores or corrections.

mod tokens;

pub use tokens::{Secret, Token, Tokens};

use std::path::{self, Path};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operations::*;
use crate::{Code, Environment, Error, Project, Result};

/// Each may do all that the ones before it may.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Searches and reads.
    Reader,
    /// Changes documents.
    Member,
    /// Changes skills and agents, and erases history.
    Admin,
    /// The user whose machine it is.
    Owner,
}

impl Role {
    /// From the least to the greatest.
    pub const ALL: [Self; 4] = [Self::Reader, Self::Member, Self::Admin, Self::Owner];
    /// The names of the roles that a guest can have.
    pub const GUESTS: &[&str] = &["reader", "member", "admin"];

    /// The least role that may run an operation. One that is not listed is the owner's alone.
    ///
    /// No operation that takes a local path or an address belongs here. One that answers with a
    /// path has to pass it through `Context::shown`.
    pub fn needed_for<O: Operation>() -> Self {
        match O::METHOD {
            Search::METHOD
            | Rank::METHOD
            | Analyze::METHOD
            | Recall::METHOD
            | Index::METHOD
            | History::METHOD
            | ReadDocument::METHOD
            | ReadFile::METHOD
            | Browse::METHOD
            | InspectDocument::METHOD
            | PreviewRecall::METHOD
            | BrowseSkills::METHOD
            | InspectSkill::METHOD
            | SketchSkill::METHOD
            | SuggestMentions::METHOD
            | Uses::METHOD
            | Status::METHOD
            | Refresh::METHOD
            | ListFollowed::METHOD
            | RouteSkill::METHOD
            | ListSkills::METHOD
            | SurveySkills::METHOD
            | AdvertiseSkills::METHOD
            | GetSkill::METHOD
            | ReadSkill::METHOD
            | RenderSkill::METHOD
            | RequireEnabled::METHOD
            | RequireOffered::METHOD
            | OutlineSkills::METHOD
            | ListAgents::METHOD
            | GetAgent::METHOD
            | ListPrompts::METHOD
            | RenderPrompt::METHOD => Self::Reader,
            LearnNote::METHOD
            | LearnRows::METHOD
            | PreviewUpload::METHOD
            | LearnUpload::METHOD
            | Revise::METHOD
            | Unlearn::METHOD => Self::Member,
            LearnSkill::METHOD
            | DeleteSkill::METHOD
            | ProposeSkillText::METHOD
            | ProposeDeletion::METHOD
            | ListPending::METHOD
            | BrowsePending::METHOD
            | Approve::METHOD
            | Reject::METHOD
            | LearnAgent::METHOD
            | DeleteAgent::METHOD
            | Gc::METHOD => Self::Admin,
            _ => Self::Owner,
        }
    }

    /// As in JSON.
    pub fn name(self) -> &'static str {
        Self::GUESTS.get(self as usize).unwrap_or(&"owner")
    }

    /// Fails with [`Code::Forbidden`] unless this role is at least `needed`.
    pub fn require(self, needed: Self) -> Result<()> {
        let message = match needed {
            _ if self >= needed => return Ok(()),
            Self::Owner => "only the server's owner may do this".to_owned(),
            _ => format!("this needs the role {}, and yours is {}", needed.name(), self.name()),
        };
        Err(Error::new(Code::Forbidden, message).hint("ask the server's owner"))
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|role| role.name() == text);
        found.ok_or_else(|| Error::invalid(format!("{text:?} is not a role")))
    }
}

/// An error as a guest gets it. What went wrong with the machine is for its owner to know.
pub(crate) fn for_guest(error: Error, project: &Project, environment: &Environment) -> Error {
    match error.code {
        Code::Io | Code::Unavailable | Code::VersionMismatch | Code::Internal => {
            Error::new(error.code, "the server cannot use this database now")
                .hint("try again; its owner sees the cause with `kbdb db status`")
        }
        code => {
            let conceal = |text: String| without_paths(text, project, environment);
            Error { code, message: conceal(error.message), hint: error.hint.map(conceal) }
        }
    }
}

/// Makes the project's paths relative, and leaves out where kbdb's own folders lie.
fn without_paths(text: String, project: &Project, environment: &Environment) -> String {
    let own = [&environment.home, &environment.cache].map(|it| (it.as_path(), "…"));
    let replace = |text: String, (folder, stand_in): (&Path, &str)| match path::absolute(folder) {
        Ok(folder) if folder.parent().is_some() => {
            text.replace(&*folder.to_string_lossy(), stand_in)
        }
        _ => text,
    };
    own.into_iter().chain([(project.root(), ".")]).fold(text, replace)
}
