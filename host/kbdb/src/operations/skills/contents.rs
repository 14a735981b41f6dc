//! Reading a skill's files.

use std::path::PathBuf;

use data_encoding::BASE64;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ListedFile, RequireOffered};
use crate::error::Doing;
use crate::operations::{Context, Effect, Operation, convert};
use crate::skills::approvals::Approvals;
use crate::skills::{File, SKILL_MD, catalogue, create_file, folder};
use crate::{Code, Error, Result, Scope, files};

/// Writes a skill's files to `into/NAME/`, for a scratch folder. Unlike an export, it keeps no record.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnpackSkill {
    /// A name or a kbid.
    pub skill: String,
    /// If absent, the first scope that has it.
    pub scope: Option<Scope>,
    /// An absolute path.
    pub into: PathBuf,
}

/// A skill whose files were written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unpacked {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// Its folder.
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
    /// A name or a kbid.
    pub skill: String,
    /// The file whose content is wanted.
    pub path: Option<String>,
}

/// A skill as the folder that an agent sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkillFolder {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// That of the `SKILL.md`. Nothing unless it is valid YAML.
    pub frontmatter: Option<serde_json::Value>,
    /// Its files, in order of path.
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
        Ok(SkillFolder {
            frontmatter: frontmatter(context, bytes(SKILL_MD)?)?,
            content: self.path.as_deref().map(bytes).transpose()?.map(|it| BASE64.encode(it)),
            files: files.iter().map(ListedFile::from).collect(),
            name: skill.name,
            kbid: skill.kbid,
        })
    }
}

/// Reads skills as [`ReadSkill`] does for their `SKILL.md`, without reading their other files.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutlineSkills {
    /// Names or kbids.
    pub skills: Vec<String>,
}

/// What [`OutlineSkills`] found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outlines {
    /// In the order that they were asked for.
    pub skills: Vec<SkillFolder>,
    /// Why each of the others is left out: it is gone, damaged or [not offered](RequireOffered).
    pub refusals: Vec<Error>,
}

impl Operation for OutlineSkills {
    const METHOD: &str = "skill.outline";
    const EFFECT: Effect = Effect::Reads;
    type Output = Outlines;

    fn run(&self, context: &Context) -> Result<Outlines> {
        use Code::{ApprovalRequired, Conflict, Damaged, InvalidParams, NotFound};
        let (approvals, mut outlines) = (Approvals::of(context)?, Outlines::default());
        for skill in self.skills.iter().cloned() {
            context.check_cancelled()?;
            let found = RequireOffered { skill }.find(context, &approvals);
            match found.and_then(|skill| outline(context, skill)) {
                Ok(folder) => outlines.skills.push(folder),
                Err(error) => match error.code {
                    ApprovalRequired | Conflict | Damaged | InvalidParams | NotFound => {
                        outlines.refusals.push(error);
                    }
                    _ => return Err(error),
                },
            }
        }
        Ok(outlines)
    }
}

fn outline(context: &Context, skill: catalogue::Entry) -> Result<SkillFolder> {
    if skill.incomplete {
        // This names the file that is missing.
        catalogue::files(context, &skill, true)?;
    }
    let (listed, stored) =
        context.workers.call(|api, it| api.folders.call_outline(it, skill.layer, &skill.kbid))?;
    let listed: Vec<ListedFile> = convert(listed);
    let followed = || {
        let path = catalogue::location(context, &skill).unwrap_or_default().join(SKILL_MD);
        let bytes = files::read_bytes(&path, folder::MAX_BYTES)?;
        let file = File { path: SKILL_MD.into(), executable: false, bytes };
        let ListedFile { sha256, .. } = ListedFile::from(&file);
        match listed.iter().any(|it| it.path == SKILL_MD && it.sha256 == sha256) {
            true => Ok(file.bytes),
            false => Err(Error::new(Code::Conflict, "it changed while it was read").at(&path)),
        }
    };
    let main = stored.map_or_else(followed, Ok)?;
    Ok(SkillFolder {
        frontmatter: frontmatter(context, &main)?,
        content: Some(BASE64.encode(&main)),
        files: listed,
        name: skill.name,
        kbid: skill.kbid,
    })
}

fn frontmatter(context: &Context, main: &[u8]) -> Result<Option<serde_json::Value>> {
    let json = context.workers.call(|api, it| api.folders.call_frontmatter(it, main).map(Ok))?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}
