//! The operations that take no local path, each under its name on the socket, with the same JSON.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::handler::Handler;
use axum::http::Method;
use kbdb::Error;
use kbdb::access::Role;
use kbdb::operations::*;
use schemars::{JsonSchema, schema_for};

use super::Endpoint;
use crate::{Caller, Result, Site};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        plain::<Search>(),
        plain::<Rank>(),
        plain::<Analyze>(),
        plain::<Recall>(),
        plain::<Index>(),
        plain::<ReadDocument>(),
        plain::<ReadFile>(),
        plain::<Browse>(),
        plain::<InspectDocument>(),
        plain::<PreviewRecall>(),
        plain::<Uses>(),
        plain::<LearnNote>(),
        plain::<LearnRows>(),
        plain::<PreviewUpload>(),
        plain::<LearnUpload>(),
        checked(require_expectation),
        plain::<History>(),
        plain::<Unlearn>(),
        plain::<Promote>(),
        plain::<ListFollowed>(),
        plain::<RouteSkill>(),
        plain::<LearnSkill>(),
        plain::<ListSkills>(),
        plain::<SurveySkills>(),
        plain::<AdvertiseSkills>(),
        plain::<IndexSkills>(),
        plain::<BrowseSkills>(),
        plain::<InspectSkill>(),
        plain::<SketchSkill>(),
        plain::<SuggestMentions>(),
        plain::<GetSkill>(),
        plain::<ReadSkill>(),
        plain::<OutlineSkills>(),
        plain::<RequireEnabled>(),
        plain::<RequireOffered>(),
        plain::<RenderSkill>(),
        plain::<DeleteSkill>(),
        plain::<EnableSkill>(),
        plain::<ProposeSkillText>(),
        plain::<ProposeDeletion>(),
        plain::<ProposePromotion>(),
        plain::<ListPending>(),
        plain::<BrowsePending>(),
        endpoint::<Approve, _>(approve),
        plain::<Reject>(),
        plain::<ApproveVersions>(),
        plain::<TrustSkills>(),
        plain::<LearnAgent>(),
        plain::<ListAgents>(),
        plain::<GetAgent>(),
        plain::<DeleteAgent>(),
        plain::<ListPrompts>(),
        plain::<RenderPrompt>(),
        plain::<Seed>(),
        plain::<Status>(),
        plain::<Refresh>(),
        plain::<Check>(),
        plain::<Migrate>(),
        plain::<Rebuild>(),
        plain::<Compact>(),
        plain::<Embed>(),
        plain::<Gc>(),
    ]
}

trait Served: Operation<Output: JsonSchema + Send> + JsonSchema + Send + 'static {}

impl<O: Operation<Output: JsonSchema + Send> + JsonSchema + Send + 'static> Served for O {}

fn plain<O: Served>() -> Endpoint {
    checked::<O>(|_| Ok(()))
}

fn checked<O: Served>(check: fn(&O) -> kbdb::Result<()>) -> Endpoint {
    endpoint::<O, _>(move |caller: Caller, operation: Result<Json<O>, JsonRejection>| async move {
        let Json(operation) = operation?;
        check(&operation)?;
        caller.run(operation).await.map(Json)
    })
}

fn endpoint<O: Served, T: 'static>(handler: impl Handler<T, Arc<Site>>) -> Endpoint {
    let path = format!("/api/v1/vaults/{{vault}}/operations/{}", O::METHOD);
    let schema = schema_for!(O);
    let about = schema.get("description").and_then(|it| it.as_str()).unwrap_or_default();
    let sentence = about.split_inclusive(". ").next().unwrap_or_default();
    Endpoint::new(O::METHOD, Method::POST, path, handler)
        .summary(sentence.trim().replace('\n', " "))
        .needs(Role::needed_for::<O>())
        .takes::<O>()
        .gives::<O::Output>()
}

/// Several people use a server, and none may overwrite what they have not seen.
fn require_expectation(revise: &Revise) -> kbdb::Result<()> {
    match revise.expect.is_some() || revise.only_appends() {
        true => Ok(()),
        false => Err(Error::invalid("missing field `expect`, which guards others' changes")
            .hint("pass the `revision` that you read; only an append needs none")),
    }
}

/// What the owner approves may include a download, which is not the engine's to make.
async fn approve(
    caller: Caller,
    operation: Result<Json<Approve>, JsonRejection>,
) -> Result<Json<Approved>> {
    let Json(Approve { id }) = operation?;
    caller.work(move |database| kbdb::sharing::approve(database, &id)).await.map(Json)
}
