//! Writing a skill that has no folder on disk.

use std::path::Path;

use kbdb_runtime::wit::{folders, skills};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::register::Draft;
use super::{Argument, Dependency, Proposal, Trigger};
use crate::operations::{Context, Effect, Operation, SectionType, Summary, convert};
use crate::skills::pending::Pending;
use crate::skills::{File, SKILL_MD, catalogue, folder};
use crate::{Code, Error, Result, Scope};

const MENTIONS: usize = 8;
const MAX_ARGUMENTS: usize = 256;

/// Makes a `SKILL.md` from its parts, and stores nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SketchSkill {
    /// Any words. They are put into kebab-case.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// Who decides that it is used.
    pub trigger: Option<Trigger>,
    /// Searches can filter by them.
    pub tags: Vec<String>,
    /// What is known of the placeholders. An argument without one is dropped.
    pub arguments: Vec<Argument>,
    /// Its instructions.
    pub body: String,
}

/// A skill as it would be, which is not stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sketch {
    /// What it answers to.
    pub name: String,
    /// The `SKILL.md`.
    pub text: String,
    /// One for each placeholder.
    pub arguments: Vec<Argument>,
    /// The numbered steps of its instructions.
    pub steps: Vec<String>,
    /// What its instructions mention.
    pub dependencies: Vec<Dependency>,
    /// Each departure from the specification.
    pub problems: Vec<String>,
}

impl Operation for SketchSkill {
    const METHOD: &str = "skill.sketch";
    const EFFECT: Effect = Effect::Reads;
    type Output = Sketch;

    fn run(&self, context: &Context) -> Result<Sketch> {
        let Self { name, description, trigger, tags, arguments, body } = self.clone();
        if arguments.len() > MAX_ARGUMENTS {
            let message = format!("the skill has more than {MAX_ARGUMENTS} parameters");
            return Err(Error::new(Code::LimitExceeded, message));
        }
        let skill = skills::Skill { name, description, arguments: convert(arguments), body };
        let trigger = trigger.unwrap_or(Trigger::Auto).into();
        let folders::Sketched { name, text, arguments, steps, dependencies } =
            context.workers.call(|api, it| api.folders.call_sketch(it, &skill, trigger, &tags))?;
        let draft =
            Draft { folder_name: name.clone(), files: vec![skill_md(&text)], ..Draft::default() };
        let folders::Review { verdict, findings } = super::register::inspect(context, &draft)?;
        let problems = verdict.err().into_iter().chain(findings).collect();
        let (arguments, dependencies) = (convert(arguments), convert(dependencies));
        Ok(Sketch { name, text, arguments, steps, dependencies, problems })
    }
}

/// Proposes to register a skill with this `SKILL.md`. It replaces no skill but its `base`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposeSkillText {
    /// The whole `SKILL.md`.
    pub text: String,
    /// The kbid of the skill that was edited or copied, whose other files come along. If it has been
    /// replaced since, that is a conflict.
    pub base: Option<String>,
    /// Another name than the text's.
    #[serde(rename = "as")]
    pub name: Option<String>,
    /// The database that it goes into.
    #[serde(default)]
    pub scope: Scope,
}

impl Operation for ProposeSkillText {
    const METHOD: &str = "skill.propose.text";
    const EFFECT: Effect = Effect::Writes;
    type Output = Proposal;

    fn run(&self, context: &Context) -> Result<Proposal> {
        let mut draft = Draft { files: self.files(context)?, ..Draft::default() };
        if let Some(name) = &self.name {
            draft = draft.renamed(context, name)?;
        }
        draft.folder_name = draft.name(context)?;
        let namesakes = catalogue::namesakes(context, &draft.folder_name)?;
        let holder = namesakes.iter().find(|it| catalogue::scope(it) == self.scope);
        if holder.is_some_and(|it| Some(&it.kbid) != self.base.as_ref() || self.name.is_some()) {
            let message = format!("another skill is named {}", draft.folder_name);
            return Err(Error::new(Code::Conflict, message).hint("choose another name"));
        }
        let (proposed, draft) = draft.propose(context, self.scope)?;
        let mut pending = Pending::default();
        pending.add(proposed, draft);
        pending.save(context)
    }
}

impl ProposeSkillText {
    fn files(&self, context: &Context) -> Result<Vec<File>> {
        let Some(base) = &self.base else { return Ok(vec![skill_md(&self.text)]) };
        let Some(base) = catalogue::namesakes(context, base)?.into_iter().next() else {
            let message = "the skill has been replaced or deleted since it was read";
            return Err(Error::new(Code::Conflict, message)
                .hint("read it again, and apply the change to what it says now"));
        };
        let mut files = catalogue::files(context, &base, false)?;
        main_file(&mut files).into_iter().for_each(|it| it.bytes = self.text.clone().into());
        Ok(files)
    }
}

fn skill_md(text: &str) -> File {
    File { path: SKILL_MD.into(), executable: false, bytes: text.into() }
}

/// Files come in the order of their paths, so a `SKILL.md` is found before a `skill.yaml`.
pub(super) fn main_file(files: &mut [File]) -> Option<&mut File> {
    files.iter_mut().find(|it| !it.path.contains('/') && folder::is_main_file(it.path.as_ref()))
}

/// Lists a few skills and documents that an `@mention` can name.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SuggestMentions {
    /// What follows the `@` so far. Names that start with it come first, then those that hold it.
    pub typed: String,
}

/// Something that an `@mention` can name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    /// Without the `@`.
    pub name: String,
    /// What kind of text it is.
    #[serde(rename = "type")]
    pub section_type: SectionType,
    /// The document's title.
    pub title: String,
    /// What it is about.
    pub description: String,
}

impl Operation for SuggestMentions {
    const METHOD: &str = "skill.mentions";
    const EFFECT: Effect = Effect::Reads;
    type Output = Vec<Mention>;

    fn run(&self, context: &Context) -> Result<Vec<Mention>> {
        let (typed, everything) = (self.typed.to_lowercase(), context.workers.listing(true)?);
        let named = everything.iter().filter_map(|it| Some((mention_of(it)?, it)));
        let mut named: Vec<_> = named.filter(|(name, _)| name.contains(&typed)).collect();
        named.sort_by_cached_key(|(name, it)| {
            (!name.starts_with(&typed), it.is_document(), name.clone())
        });
        named.dedup_by(|later, first| later.0 == first.0);
        let mention = |(name, it): (String, &Summary)| Mention {
            name,
            section_type: it.section_type,
            title: it.title.clone(),
            description: it.description.clone(),
        };
        Ok(named.into_iter().take(MENTIONS).map(mention).collect())
    }
}

/// Its title with hyphens for spaces, or else its file's name. Nothing if neither makes one word.
fn mention_of(item: &Summary) -> Option<String> {
    let is_made_of = |text: &&str, marks: &str| {
        text.starts_with(char::is_alphanumeric)
            && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
    };
    let title = Some(item.title.as_str()).filter(|it| is_made_of(it, " ") || is_made_of(it, "-_"));
    let stem = || Path::new(item.source.as_ref()?).file_stem()?.to_str();
    let name = title.or_else(|| stem().filter(|it| is_made_of(it, "-_")))?;
    (item.section_type != SectionType::Agent).then(|| name.to_lowercase().replace(' ', "-"))
}
