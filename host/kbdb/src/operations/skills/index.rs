//! The list of skills for a system prompt.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operations::{Context, Effect, Operation, Problem, is_default};
use crate::skills::approvals::Approvals;
use crate::skills::{catalogue, trees};
use crate::{Code, Result, Scope};

const BYTES_PER_TOKEN: usize = 4;
/// What the tags around the list, and the line about the rest, may cost.
const FRAME_BYTES: usize = 160;

/// The name, description and path of each skill that a model may choose, for a system prompt. The
/// text stays the same, byte for byte, while the skills do.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct IndexSkills {
    /// The most that the answer may cost. A token is about four characters.
    pub max_tokens: u32,
}

impl Default for IndexSkills {
    fn default() -> Self {
        Self { max_tokens: 10_000 }
    }
}

/// The skills for a system prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkillIndex {
    /// Empty if there are no skills.
    pub text: String,
    /// Those in the text.
    pub skills: Vec<IndexedSkill>,
    /// How many did not fit.
    pub omitted: usize,
    /// Those that cannot be served.
    pub skipped: Vec<Problem>,
    /// The folder skills that are left out until this user approves them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unapproved: Vec<String>,
}

/// One line of the index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IndexedSkill {
    /// What it answers to.
    pub name: String,
    /// What it does, and when to use it.
    pub description: String,
    /// The database that holds it.
    pub scope: Scope,
    /// Its `SKILL.md`, in a read-only folder.
    pub path: PathBuf,
}

impl Operation for IndexSkills {
    const METHOD: &str = "skill.index";
    const EFFECT: Effect = Effect::Reads;
    type Output = SkillIndex;

    fn run(&self, context: &Context) -> Result<SkillIndex> {
        let (mut visible, mut index) = (catalogue::visible(context, None)?, SkillIndex::default());
        trees::keep_only(context, &visible);
        let approvals = Approvals::of_all(context)?;
        index
            .unapproved
            .extend(visible.extract_if(.., |it| approvals.withhold(it)).map(|it| it.name));
        visible.retain(|skill| !skill.is_manual);
        let budget = (self.max_tokens as usize * BYTES_PER_TOKEN).checked_sub(FRAME_BYTES);
        for (place, skill) in visible.iter().enumerate() {
            let path = match trees::skill_md(context, skill) {
                Err(error)
                    if matches!(
                        error.code,
                        Code::Damaged | Code::InvalidParams | Code::Conflict
                    ) =>
                {
                    index.skipped.push(Problem { path: skill.name.clone(), reason: error.message });
                    continue;
                }
                path => path?,
            };
            let (name, description) = (skill.name.clone(), skill.description.clone());
            let entry = IndexedSkill { name, description, scope: catalogue::scope(skill), path };
            let line = entry.line();
            if Some(index.text.len() + line.len()) > budget {
                index.omitted = visible.len() - place;
                let more =
                    format!("{} more: find them with `kbdb skill route TASK`", index.omitted);
                index.text += &format!("<omitted>{more}</omitted>\n");
                break;
            }
            index.text += &line;
            index.skills.push(entry);
        }
        index.text = match index.text.is_empty() || budget.is_none() {
            true => String::new(),
            false => format!("<available_skills>\n{}</available_skills>\n", index.text),
        };
        Ok(index)
    }
}

impl IndexedSkill {
    fn line(&self) -> String {
        let escaped =
            |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let description = self.description.split_whitespace().collect::<Vec<_>>().join(" ");
        let [name, description, path] =
            [&self.name, &description, &*self.path.to_string_lossy()].map(escaped);
        format!(
            "<skill><name>{name}</name><description>{description}</description><location>{path}</location></skill>\n"
        )
    }
}
