//! Lets other agents find the default vault's skills, and ask which one suits a task.

mod a2a;
mod card;
mod negotiation;
mod skills;

use kbdb::operations::{AdvertiseSkills, Advertised, RouteSkill, Suggestion};
use kbdb::{Database, Error, Result};

use crate::api::Endpoint;

const TASK_CHARACTERS: usize = 10_000;

pub fn endpoints() -> Vec<Endpoint> {
    let groups = [card::endpoints, a2a::endpoints, skills::endpoints, negotiation::endpoints];
    groups.into_iter().flat_map(|endpoints| endpoints()).collect()
}

/// The one in its `skill.yaml`, or else its name.
fn id_of(skill: &Advertised) -> &str {
    skill.metadata.id.as_deref().unwrap_or(&skill.name)
}

fn title_of(skill: &Advertised) -> &str {
    skill.metadata.title.as_deref().unwrap_or(&skill.name)
}

/// The skills that suit a task, best first. None if it is declined.
fn route(database: &Database, task: String) -> Result<Vec<(Suggestion, Advertised)>> {
    if task.chars().count() > TASK_CHARACTERS {
        return Err(Error::invalid(format!("the task has more than {TASK_CHARACTERS} characters")));
    }
    let suggestions = database.run(&RouteSkill::new(task))?.results;
    let only = Some(suggestions.iter().map(|it| it.kbid.clone()).collect());
    let skills = database.run(&AdvertiseSkills { only, ..AdvertiseSkills::default() })?;
    let described = |suggestion: Suggestion| {
        let skill = skills.iter().find(|skill| skill.kbid == suggestion.kbid)?;
        Some((suggestion, skill.clone()))
    };
    Ok(suggestions.into_iter().filter_map(described).collect())
}
