//! Reading a skill's files.

use std::path::PathBuf;

use data_encoding::BASE64;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ListedFile;
use crate::error::Doing;
use crate::operations::{Context, Effect, Operation};
use crate::skills::{SKILL_MD, catalogue, create_file};
use crate::{Code, Error, Result, Scope, files};

/// Writes a skill's files to `into/NAME/`, for a scratch folder. Unlike an export, it keeps no record.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnpackSkill {
    pub skill: String,
    pub scope: Option<Scope>,
    /// An absolute path.
    pub into: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unpacked {
    pub name: String,
    pub kbid: String,
    pub path: PathBuf,
}

impl Operation for UnpackSkill {
    const METHOD: &str = "skill.unpack";
    const EFFECT: Effect = Effect::WritesOnce;
    type Output = Unpacked;

    fn run(&self, context: &Context) -> Result<Unpacked> {
        let skill = catalogue::find(context, &self.skill, self.scope)?;
        let path = files::canonical(&self.into)?.join(&skill.name);
        for file in catalogue::files(context, &skill, false)? {
            create_file(&path.join(&file.path), &file, 0o666).doing("write to", &path)?;
        }
        Ok(Unpacked { name: skill.name, kbid: skill.kbid, path })
    }
}

/// Reads a skill as the folder that an agent sees, which always has a `SKILL.md`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadSkill {
    pub skill: String,
    /// The file whose content is wanted.
    pub path: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkillFolder {
    pub name: String,
    pub kbid: String,
    /// That of the `SKILL.md`. Nothing unless it is valid YAML.
    pub frontmatter: Option<serde_json::Value>,
    pub files: Vec<ListedFile>,
    /// In base64.
    pub content: Option<String>,
}

impl Operation for ReadSkill {
    const METHOD: &str = "skill.read";
    const EFFECT: Effect = Effect::Reads;
    type Output = SkillFolder;

    fn run(&self, context: &Context) -> Result<SkillFolder> {
        let skill = catalogue::find(context, &self.skill, None)?;
        let files = catalogue::files(context, &skill, true)?;
        let bytes = |path: &str| {
            let file = files.iter().find(|file| file.path == path).map(|file| &file.bytes);
            file.ok_or_else(|| {
                Error::new(Code::NotFound, format!("{} has no file {path:?}", skill.name))
            })
        };
        let main = bytes(SKILL_MD)?;
        let json =
            context.workers.call(|api, it| api.folders.call_frontmatter(it, main).map(Ok))?;
        Ok(SkillFolder {
            frontmatter: json.and_then(|json| serde_json::from_str(&json).ok()),
            content: self.path.as_deref().map(bytes).transpose()?.map(|it| BASE64.encode(it)),
            files: files.iter().map(ListedFile::from).collect(),
            name: skill.name,
            kbid: skill.kbid,
        })
    }
}
