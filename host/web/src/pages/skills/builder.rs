//! Builds a skill in three steps. The form carries all that was typed, so the server keeps nothing.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use axum::response::Response;
use axum::{Form, Json};
use kbdb::operations::{
    Argument, ArgumentType, Document, Mention, ProposeSkillText, ReadDocument, Sketch, SketchSkill,
    SuggestMentions, Trigger, Unlearn,
};
use kbdb::{Error, Scope};
use serde::Deserialize;

use super::starters::{self, STARTERS};
use super::{Material, register};
use crate::pages::{Done, Submitted, Visit, show, show_again, words};
use crate::{Failure, Result};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Step {
    Purpose,
    Instructions,
    #[default]
    Review,
    Save,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    /// The one to go to.
    step: Step,
    description: String,
    template: String,
    text: String,
    name: String,
    trigger: Option<Trigger>,
    tags: String,
    scope: Scope,
    /// The docid of the document that this skill takes the place of.
    document: String,
    /// By keys such as `default.NAME`.
    #[serde(flatten)]
    parameters: BTreeMap<String, String>,
}

#[derive(Template)]
#[template(path = "skills/builder.html")]
struct Builder {
    visit: Visit,
    draft: Draft,
    /// Only the review has one.
    sketch: Option<Sketch>,
    error: Option<Error>,
}

pub async fn start(visit: Visit) -> Result<Response> {
    visit.require_curator()?;
    let id = visit.address.get("document").to_owned();
    if id.is_empty() {
        return Builder::show(visit, Draft { step: Step::Purpose, ..Draft::default() });
    }
    let Document { summary, text, .. } =
        visit.caller.run(ReadDocument { id, ..ReadDocument::default() }).await?;
    let document = if summary.followed { String::new() } else { summary.id };
    let (title, description) = (summary.title, summary.description);
    let material = Material { title, description, tags: summary.tags, scope: summary.scope, text };
    review(visit, Draft { document, ..material.into() }, None).await
}

pub async fn go_on(visit: Visit, form: Submitted<Draft>) -> Result<Response> {
    visit.require_curator()?;
    let Form(mut draft) = form?;
    (draft.text, draft.description) = (words::lines(&draft.text), words::lines(&draft.description));
    match draft.step {
        Step::Purpose => Builder::show(visit, draft),
        Step::Instructions => {
            if draft.text.is_empty() || STARTERS.iter().any(|it| it.text == draft.text) {
                draft.text = starters::choose(&draft.template, &draft.description).text.into();
            }
            Builder::show(visit, draft)
        }
        Step::Review => review(visit, draft, None).await,
        Step::Save => match save(&visit, &draft).await {
            Ok(address) => Done::ADDED.at(&address),
            Err(failure) => review(visit, draft, Some(failure)).await,
        },
    }
}

pub async fn review(visit: Visit, draft: Draft, failure: Option<Failure>) -> Result<Response> {
    let (step, sketch, failure) = match visit.caller.run(draft.sketch()).await {
        Ok(sketch) => (Step::Review, Some(sketch), failure),
        Err(failure) => (Step::Instructions, None, Some(failure)),
    };
    let error = failure.as_ref().map(|it| it.error.clone());
    show_again(Builder { visit, draft: Draft { step, ..draft }, sketch, error }, failure.as_ref())
}

/// Answers with the skill's address.
async fn save(visit: &Visit, draft: &Draft) -> Result<String> {
    let Sketch { text, problems, .. } = visit.caller.run(draft.sketch()).await?;
    if let Some(problem) = problems.first() {
        return Err(Error::invalid(problem).into());
    }
    let skill =
        register(visit, ProposeSkillText { text, scope: draft.scope, ..Default::default() });
    let address = visit.registered(&skill.await?);
    if !draft.document.is_empty() {
        visit.caller.run(Unlearn { id: draft.document.clone(), ..Unlearn::default() }).await?;
    }
    Ok(address)
}

pub async fn mentions(visit: Visit) -> Result<Json<Vec<Mention>>> {
    visit.caller.run(SuggestMentions { typed: visit.address.get("typed").into() }).await.map(Json)
}

impl Draft {
    fn sketch(&self) -> SketchSkill {
        let names = self.parameters.keys().filter_map(|key| Some(key.split_once('.')?.1));
        let argument = |name: &str| Argument {
            name: name.to_owned(),
            argument_type: self.argument_type(name).filter(|it| *it != ArgumentType::String),
            description: self.parameter("about", name).cloned(),
            required: self.parameter("required", name).map(|_| true),
            default: self.parameter("default", name).cloned(),
        };
        let name = Some(self.name.clone()).filter(|it| !it.trim().is_empty());
        SketchSkill {
            name: name.unwrap_or_else(|| starters::name(&self.description)),
            description: self.description.clone(),
            trigger: self.trigger,
            tags: words::tags(&self.tags),
            arguments: BTreeSet::from_iter(names).into_iter().map(argument).collect(),
            body: self.text.clone(),
        }
    }

    fn parameter(&self, field: &str, name: &str) -> Option<&String> {
        self.parameters.get(&format!("{field}.{name}")).filter(|it| !it.is_empty())
    }

    fn argument_type(&self, name: &str) -> Option<ArgumentType> {
        self.parameter("type", name)?.parse().ok()
    }

    fn has_type(&self, name: &str, wanted: &str) -> bool {
        self.argument_type(name).is_some_and(|it| it.name() == wanted)
    }

    fn has_trigger(&self, wanted: &str) -> bool {
        self.trigger.is_some_and(|it| it.name() == wanted)
    }
}

impl From<Material> for Draft {
    fn from(Material { title, description, tags, scope, text }: Material) -> Self {
        let name = starters::name(if title.is_empty() { &description } else { &title });
        Self { name, description, tags: tags.join(", "), scope, text, ..Self::default() }
    }
}

impl Builder {
    fn show(visit: Visit, draft: Draft) -> Result<Response> {
        show(Self { visit, draft, sketch: None, error: None })
    }

    fn step_number(&self) -> usize {
        self.draft.step as usize
    }

    /// The fields of the other steps.
    fn carried(&self) -> Vec<(&str, &str)> {
        let Draft { step, description, template, text, name, tags, document, .. } = &self.draft;
        let mut fields = vec![("document", document.as_str())];
        match step {
            Step::Purpose => fields.push(("text", text)),
            Step::Instructions => {
                fields.extend([("description", description.as_str()), ("template", template)]);
            }
            Step::Review | Step::Save => {
                return vec![fields[0], ("text", text), ("template", template)];
            }
        }
        fields.extend([
            ("name", name.as_str()),
            ("tags", tags),
            ("scope", self.draft.scope.name()),
        ]);
        fields.extend(self.draft.trigger.map(|trigger| ("trigger", trigger.name())));
        fields.extend(self.draft.parameters.iter().map(|(key, it)| (key.as_str(), it.as_str())));
        fields
    }
}
