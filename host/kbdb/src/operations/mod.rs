//! Everything that a database can do, each defined once.
//!
//! An operation is a struct of parameters. As JSON it is the `params` of a request on the socket, and
//! its output is the `result`, and what the CLI prints.

mod agents;
mod analyze;
mod browse;
mod components;
mod documents;
mod embedding;
mod follow;
mod learn;
mod promote;
mod prompts;
mod read;
mod recall;
mod refresh;
mod route;
mod search;
mod seed;
mod shapes;
mod similar;
mod skills;
mod transfer;
mod upkeep;
mod upload;
mod uses;

pub use agents::*;
pub use analyze::*;
pub use browse::*;
pub use components::*;
pub use documents::*;
pub use embedding::*;
pub use follow::*;
pub use learn::*;
pub use promote::*;
pub use prompts::*;
pub use read::*;
pub use recall::*;
pub use refresh::*;
pub use route::*;
pub use search::*;
pub use seed::*;
pub use shapes::*;
pub use similar::*;
pub use skills::*;
pub use transfer::*;
pub use upkeep::*;
pub use upload::*;
pub use uses::*;

pub use crate::stores::Moved;

use kbdb_ipc::Caller;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::access::Role;
use crate::engine::{Closed, Context, Engine};
use crate::{Code, Error, Result};

/// What [`Database::run`](crate::Database::run) takes. Only this module implements it.
pub trait Operation: Serialize + DeserializeOwned {
    /// Its name on the socket.
    const METHOD: &str;
    /// Whether it changes anything, and may be sent twice.
    const EFFECT: Effect;
    #[doc(hidden)]
    const NEEDS: Needs = Needs::CurrentIndex;
    /// Whether it can be cancelled after it has begun.
    #[doc(hidden)]
    const STOPS_MIDWAY: bool = matches!(Self::EFFECT, Effect::Reads);

    /// What it answers with.
    type Output: Serialize + DeserializeOwned;

    #[doc(hidden)]
    fn run(&self, context: &Context) -> Result<Self::Output>;

    /// Comes before `run`, while no component runs, if it needs [`Needs::OtherComponents`].
    #[doc(hidden)]
    fn swap(&self, _engine: Closed) -> Result<()> {
        Ok(())
    }

    /// What a caller has used by running it.
    #[doc(hidden)]
    fn uses(&self, _output: &Self::Output) -> Vec<Use> {
        Vec::new()
    }
}

/// What running an operation does to the database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It changes nothing that is stored.
    Reads,
    /// Running it twice leaves what running it once does, so it is sent again after a failure.
    Writes,
    /// A second run would change more, or fail. If its answer is lost, the caller has to look.
    WritesOnce,
}

/// What has to be ready before an operation runs.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// No index, and no write under way.
    StillRecords,
    CurrentIndex,
    NewIndex,
    /// A current index, made by the components that [`Operation::swap`] chooses.
    OtherComponents,
}

macro_rules! dispatch {
    ($($operation:ident),* $(,)?) => {
        /// Runs a request from the socket. Nothing if there is no such method.
        pub(crate) fn dispatch(
            engine: &Engine,
            role: Role,
            method: &str,
            params: &str,
            caller: &dyn Caller,
        ) -> Option<Result<Box<RawValue>>> {
            match method {
                $($operation::METHOD => Some(run::<$operation>(engine, role, params, caller)),)*
                _ => None,
            }
        }
    };
}

dispatch! {
    Search, Rank, RouteSkill, Analyze, Recall, Index,
    LearnNote, LearnFiles, LearnRows, Revise, History, Unlearn,
    PreviewUpload, LearnUpload, ReadDocument, ReadFile,
    Browse, InspectDocument, PreviewRecall, BrowsePending,
    BrowseSkills, InspectSkill, SketchSkill, ProposeSkillText, SuggestMentions,
    Follow, Unfollow, ListFollowed,
    LearnSkill, ListSkills, GetSkill, RenderSkill, DeleteSkill, Promote,
    ValidateSkills, ProposeSkills, ProposeDeletion, ProposePromotion, ProposeFetch, ProposeUpdate,
    SurveySkills, AdvertiseSkills,
    ListPending, Approve, Reject, ApproveVersions, TrustSkills,
    IndexSkills, ExportSkills, SyncSkills, EnableSkill, UnpackSkill, ReadSkill, RequireEnabled,
    RequireOffered, OutlineSkills,
    LearnAgent, ListAgents, GetAgent, DeleteAgent,
    ListPrompts, RenderPrompt, Uses,
    Seed, Status, Check, Migrate, Refresh, Rebuild, Compact, Gc, Embed, SwapComponent,
    Repair, Choose, Export, Import, Compare,
}

fn run<O: Operation>(
    engine: &Engine,
    role: Role,
    params: &str,
    caller: &dyn Caller,
) -> Result<Box<RawValue>> {
    let operation: O = serde_json::from_str(params).map_err(|it| Error::invalid(it.to_string()))?;
    to_raw_value(&engine.run(&operation, role, caller)?)
        .map_err(|error| Error::new(Code::Internal, error.to_string()))
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn convert<From, To: std::convert::From<From>>(items: Vec<From>) -> Vec<To> {
    items.into_iter().map(To::from).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
