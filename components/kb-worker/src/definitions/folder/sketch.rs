//! Turns what a person has typed so far into a `SKILL.md`.

use super::{dependencies, instructions, main_file, review};
use crate::api::folders::{Sketched, Trigger};
use crate::api::skills::Skill;
use crate::definitions::skills::SkillDefinition;
use crate::definitions::template;
use crate::error::Result;
use crate::limits::{self, at_most};
use crate::split::{self, frontmatter};

pub fn sketch(skill: Skill, trigger: Trigger, tags: &[String]) -> Result<Sketched> {
    let Skill { name, description, mut arguments, body } = skill;
    at_most(limits::DEFINITION_BYTES, "the skill", body.len(), "bytes")?;
    let body = split::normalise(&body)?;
    let body = format!("{}\n", body[frontmatter::read(&body).0.len()..].trim_matches('\n'));
    let placeholders = template::placeholder_names(&body);
    arguments.retain(|it| placeholders.contains(&it.name));
    arguments.sort_by_cached_key(|it| placeholders.iter().position(|name| *name == it.name));
    let definition = SkillDefinition {
        name: review::name_of(&name.replace(['/', '\\'], " ")).unwrap_or(name),
        description,
        arguments: arguments.into_iter().map(Into::into).collect(),
        body,
        ..SkillDefinition::default()
    };
    let trigger = match trigger {
        Trigger::Auto => "",
        Trigger::Manual => "manual",
        Trigger::Scheduled => "scheduled",
    };
    let mut metadata = vec![("trigger-type", trigger.to_owned()), ("tags", tags.join(", "))];
    metadata.retain(|(_, value)| !value.is_empty());
    Ok(Sketched {
        text: main_file::generate(&definition, metadata),
        arguments: definition.all_arguments().into_iter().map(Into::into).collect(),
        steps: instructions::steps(&definition.body),
        dependencies: dependencies(&definition.name, &definition.body)?,
        name: definition.name,
    })
}
