//! Tells an orchestrator whether a skill here fits a task.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{id_of, route, title_of};
use crate::api::Endpoint;
use crate::{Caller, Result};

/// Fields on cost, latency and tools are passed over, since whoever asks carries the skill out.
#[derive(Deserialize, JsonSchema)]
struct Offer {
    task_summary: String,
    task_details: Option<String>,
    /// Decline the task if the best skill scores less.
    #[serde(default)]
    min_score: f32,
}

#[derive(Serialize, JsonSchema)]
struct Assessment {
    accepted: bool,
    /// That of the best skill, between 0 and 1.
    score: f32,
    /// The best skill's share of all the matches' scores.
    confidence: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    rejection_reason: Option<Rejection>,
    /// Best first.
    skill_matches: Vec<SkillMatch>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Rejection {
    NoMatchingSkill,
    ScoreBelowThreshold,
}

#[derive(Serialize, JsonSchema)]
struct SkillMatch {
    skill_id: String,
    skill_name: String,
    score: f32,
    reasons: Vec<String>,
}

pub fn endpoints() -> Vec<Endpoint> {
    let endpoint = Endpoint::new("agent.negotiation", Method::POST, "/agent/negotiation", assess);
    let summary = "Accepts a task that a skill fits, and declines any other.";
    vec![endpoint.summary(summary).takes::<Offer>().gives::<Assessment>()]
}

async fn assess(
    caller: Caller,
    offer: Result<Json<Offer>, JsonRejection>,
) -> Result<Json<Assessment>> {
    let Json(Offer { task_summary, task_details, min_score }) = offer?;
    let task = Vec::from_iter([task_summary].into_iter().chain(task_details)).join("\n");
    let matches = caller.work(move |database| route(database, task)).await?;
    let skill_matches = Vec::from_iter(matches.into_iter().map(|(suggestion, skill)| SkillMatch {
        skill_id: id_of(&skill).to_owned(),
        skill_name: title_of(&skill).to_owned(),
        score: suggestion.score,
        reasons: suggestion.reasons,
    }));
    let best = skill_matches.first().map(|it| it.score);
    let rejection_reason = match best {
        None => Some(Rejection::NoMatchingSkill),
        Some(best) => (best < min_score).then_some(Rejection::ScoreBelowThreshold),
    };
    let (score, all) = (best.unwrap_or(0.0), skill_matches.iter().map(|it| it.score).sum::<f32>());
    Ok(Json(Assessment {
        accepted: rejection_reason.is_none(),
        score,
        confidence: if all > 0.0 { score / all } else { 0.0 },
        rejection_reason,
        skill_matches,
    }))
}
