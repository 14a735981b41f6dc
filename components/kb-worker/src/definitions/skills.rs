//! Skills: the definition that templates and folders share, and what serves both.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::folder::contents;
use super::folder::manifest::{self, Listed};
use super::folder::metadata::Metadata;
use super::folder::provenance::Provenance;
use super::{Definition, Searchable, template};
use crate::api::folders::File;
use crate::api::skills::{Argument, ArgumentType, Guest, LearnedSkill, Skill, SkillSummary};
use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::model::{Document, Origin, Outline, SkillOutline};
use crate::records::section_file::SectionFile;
use crate::records::{Read, Store};
use crate::types::{Error, Layer, SectionType, Time};
use crate::{Worker, split};

/// The order of the fields decides the kbid.
#[derive(Default, Serialize, Deserialize)]
pub struct SkillDefinition {
    pub name: String,
    pub description: String,
    #[serde(default)]
    pub arguments: Vec<ArgumentDefinition>,
    pub body: String,
    /// A template has none of the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Listed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Provenance>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ArgumentDefinition {
    pub name: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub value_type: Option<ValueType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    String,
    Number,
    Boolean,
}

impl Guest for Worker {
    fn learn(layer: Layer, skill: Skill, now: Time) -> Result<LearnedSkill> {
        let body = split::normalise(&skill.body)?.into_owned();
        if body.trim().is_empty() {
            return Err(Error::invalid("the skill's body is empty"));
        }
        check_arguments(&skill.arguments)?;
        let arguments = skill.arguments.into_iter().map(Into::into).collect();
        let mut definition = SkillDefinition {
            name: skill.name,
            description: skill.description,
            arguments,
            body,
            ..SkillDefinition::default()
        };
        if definition.arguments.is_empty() {
            definition.arguments = definition.all_arguments();
        }
        let kbid = super::learn(Store(layer), &definition, now)?.to_string();
        Ok(LearnedSkill { kbid, placeholders: template::placeholder_names(&definition.body) })
    }

    fn all() -> Result<Vec<SkillSummary>> {
        Ok(super::all::<SkillDefinition>()?.into_iter().map(summary).collect())
    }

    fn find(target: String) -> Result<Vec<SkillSummary>> {
        Ok(super::namesakes::<SkillDefinition>(&target)?.into_iter().map(summary).collect())
    }

    fn get(target: String) -> Result<(String, Skill)> {
        let (document, SkillDefinition { name, description, arguments, body, .. }) = get(&target)?;
        let arguments = arguments.into_iter().map(Into::into).collect();
        Ok((document.id.to_string(), Skill { name, description, arguments, body }))
    }

    fn render(target: String, values: Vec<(String, String)>) -> Result<String> {
        let (_, skill) = get(&target)?;
        let value = |argument: ArgumentDefinition| {
            let given = values.iter().rfind(|(name, _)| *name == argument.name);
            Some((argument.name, given.map(|(_, value)| value.clone()).or(argument.default)?))
        };
        let values: Vec<_> = skill.all_arguments().into_iter().filter_map(value).collect();
        template::render(&skill.body, &values)
    }

    fn delete(layer: Layer, kbid: String) -> Result<bool> {
        super::delete::<SkillDefinition>(Store(layer), &kbid)
    }
}

pub fn get(target: &str) -> Result<(Document, SkillDefinition)> {
    super::get(target)
}

/// Nothing for a section that is no skill.
pub fn parse(store: Store, kbid: Id, file: &SectionFile) -> Read<Option<SkillDefinition>> {
    let label = file.label.as_ref().filter(|label| label.section_type == SectionType::Skill);
    label.map(|_| super::parse(store, kbid, file)).transpose()
}

fn summary(document: Document) -> SkillSummary {
    let outline = document.skill();
    let arguments =
        outline.and_then(|it| serde_json::from_str::<Vec<ArgumentDefinition>>(&it.arguments).ok());
    SkillSummary {
        kbid: document.id.to_string(),
        layer: document.layer,
        created_at: document.time,
        damaged: arguments.is_none(),
        arguments: arguments.into_iter().flatten().map(Into::into).collect(),
        is_folder: outline.is_some_and(|it| !it.files.is_empty()),
        incomplete: outline.is_some_and(|it| it.is_incomplete),
        is_manual: outline.is_some_and(|it| it.is_manual),
        source: outline.and_then(|it| it.source.clone()),
        name: document.about.title,
        description: document.about.description,
    }
}

fn check_arguments(arguments: &[Argument]) -> Result<()> {
    let mut seen = FxHashSet::default();
    for Argument { name, .. } in arguments {
        if !template::is_argument_name(name) {
            return Err(Error::invalid(format!("{name:?} cannot be the name of an argument"))
                .hint("start with a letter or `_`, and go on with letters, digits, `_` and `-`"));
        }
        if !seen.insert(name) {
            return Err(Error::invalid(format!("the argument {name:?} is declared twice")));
        }
    }
    Ok(())
}

impl SkillDefinition {
    pub(super) fn stored(&self, store: Store) -> Result<Searchable> {
        let files: Vec<_> = contents::read(store, &self.files)?.into_iter().flatten().collect();
        let source = self.source.as_ref().map(|source| source.url.clone());
        Ok(self.searchable(&files, source, None))
    }

    pub(super) fn followed(mut self, files: &[File], source: String) -> Searchable {
        // The first section holds the body, and every list and route reads the outline.
        let text = std::mem::take(&mut self.body);
        Searchable { text, ..self.searchable(files, Some(source), Some(super::json(&self))) }
    }

    fn searchable(
        &self,
        files: &[File],
        source: Option<String>,
        followed: Option<String>,
    ) -> Searchable {
        let profile = self.metadata.as_ref().map_or_default(|it| it.profile.clone());
        let tags = profile.tags.clone();
        let outline = SkillOutline {
            arguments: serde_json::to_string(&self.all_arguments()).expect("strings serialise"),
            profile,
            files: self.files.iter().filter_map(Listed::id).collect(),
            is_incomplete: files.len() < self.files.len(),
            is_manual: self.metadata.as_ref().is_some_and(Metadata::is_manual),
            source,
            followed,
        };
        let mut searchable = Searchable::of(self, Origin::Skill(Outline::Skill(Box::new(outline))));
        searchable.about.tags = tags;
        Searchable { further: contents::sections(files), ..searchable }
    }

    /// The declared arguments, then a template's other placeholders. What looks like one in a
    /// folder's instructions is as likely part of a code sample.
    pub(super) fn all_arguments(&self) -> Vec<ArgumentDefinition> {
        if !self.files.is_empty() {
            return self.arguments.clone();
        }
        let declared: FxHashSet<_> = self.arguments.iter().map(|argument| &argument.name).collect();
        let others = template::placeholder_names(&self.body)
            .into_iter()
            .filter(|name| !declared.contains(name));
        let others =
            others.map(|name| ArgumentDefinition { name, ..ArgumentDefinition::default() });
        self.arguments.iter().cloned().chain(others).collect()
    }
}

impl Definition for SkillDefinition {
    const TYPE: SectionType = SectionType::Skill;
    const CLASS: Class = Class::SKILL;

    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn text(&self) -> &str {
        &self.body
    }

    fn text_mut(&mut self) -> &mut String {
        &mut self.body
    }

    fn check(&self) -> std::result::Result<(), String> {
        let is_word = self.name.chars().all(|c| c.is_alphanumeric() || c == '-');
        match is_word && self.name.to_lowercase() == self.name && manifest::is_safe_name(&self.name)
        {
            true => manifest::check(&self.files),
            false => Err(format!("the name {:?} is not safe", self.name)),
        }
    }
}

impl From<Argument> for ArgumentDefinition {
    fn from(Argument { name, argument_type, description, required, default }: Argument) -> Self {
        let value_type = argument_type.map(|argument_type| match argument_type {
            ArgumentType::String => ValueType::String,
            ArgumentType::Number => ValueType::Number,
            ArgumentType::Boolean => ValueType::Boolean,
        });
        Self { name, value_type, description, required, default }
    }
}

impl From<ArgumentDefinition> for Argument {
    fn from(
        ArgumentDefinition { name, value_type, description, required, default }: ArgumentDefinition,
    ) -> Self {
        let argument_type = value_type.map(|value_type| match value_type {
            ValueType::String => ArgumentType::String,
            ValueType::Number => ArgumentType::Number,
            ValueType::Boolean => ArgumentType::Boolean,
        });
        Self { name, argument_type, description, required, default }
    }
}
