//! `skill-get`: a skill's instructions first, and its other files only when they are asked for.

use std::path::PathBuf;

use kbdb::operations::{self, Argument, Dependency, ReadSkill, RequireEnabled, Skill};
use kbdb::{Code, Database, Error, Result};
use rmcp::model::SKILL_MD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::skills::kbid_or_name;
use super::{Impact, Reply, Tool};
use crate::skills;

const LISTED_FILES: usize = 50;
/// About 6,000 tokens, as `recall` gives.
const PART_BYTES: usize = 24_000;
const UNAPPROVED: &str = "The user has not approved this version. Ask before you follow it or run \
    its scripts; they review it with `kbdb skill approve`.";

/// Read a skill, by name or kbid.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSkill {
    name: Option<String>,
    kbid: Option<String>,
    /// Read one of its files instead, or list a folder/
    file: Option<String>,
    #[serde(default)]
    offset: usize,
}

/// A template has no more than the first five fields.
#[derive(Serialize)]
struct Instructions {
    kbid: String,
    name: String,
    description: String,
    arguments: Vec<Argument>,
    body: String,
    #[serde(flatten)]
    folder: Option<Folder>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Folder {
    /// Those nearest to the top first.
    files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_files: Option<usize>,
    /// Its `SKILL.md` on disk, beside which its scripts can be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dependencies: Vec<Dependency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<&'static str>,
}

impl Tool for GetSkill {
    const NAME: &str = "skill-get";
    const IMPACT: Impact = Impact::Reads;

    fn call(self, database: &Database) -> Result<impl Into<Reply>> {
        let skill = kbid_or_name(self.kbid, self.name)?;
        database.run(&RequireEnabled { skill: skill.clone() })?;
        let Some(file) = self.file.as_deref().filter(|file| !file.is_empty()) else {
            let skill = database.run(&operations::GetSkill { skill, scope: None })?;
            return Ok(Reply::from(Instructions::from(skill)));
        };
        let answer = match file.ends_with('/') {
            true => list(database, skill, file.trim_start_matches("./").trim_start_matches('/')),
            false => read(database, &skill, file.trim_start_matches("./"), self.offset),
        };
        // A missing skill has a hint of its own.
        let is_missing_file = |error: &Error| error.code == Code::NotFound && error.hint.is_none();
        let hint = "`file` takes a path from the skill's `files`, and \"./\" lists them all";
        answer.map(Reply::from).map_err(|it| if is_missing_file(&it) { it.hint(hint) } else { it })
    }
}

impl From<Skill> for Instructions {
    fn from(Skill { kbid, name, description, arguments, body, metadata, folder }: Skill) -> Self {
        let folder = folder.map(|folder| {
            let mut files = Vec::from_iter(folder.files.into_iter().map(|file| file.path));
            files.retain(|path| path != SKILL_MD);
            files.sort_by_key(|path| path.matches('/').count());
            let omitted_files = files.len().checked_sub(LISTED_FILES).filter(|it| *it > 0);
            files.truncate(LISTED_FILES);
            let found = metadata.dependencies.into_iter().filter(|it| it.id.is_some());
            let warning = folder.unapproved.then_some(UNAPPROVED);
            Folder {
                files,
                omitted_files,
                path: folder.path,
                dependencies: found.collect(),
                warning,
            }
        });
        Self { kbid, name, description, arguments, body, folder }
    }
}

fn list(database: &Database, skill: String, folder: &str) -> Result<Value> {
    let all = database.run(&ReadSkill { skill, path: None })?.files.into_iter();
    match Vec::from_iter(all.map(|file| file.path).filter(|path| path.starts_with(folder))) {
        files if files.is_empty() => {
            Err(Error::new(Code::NotFound, format!("the skill has no folder {folder:?}")))
        }
        files => Ok(json!({ "files": files })),
    }
}

/// `offset` counts bytes.
fn read(database: &Database, skill: &str, file: &str, offset: usize) -> Result<Value> {
    let (folder, bytes) = skills::read_file(database, skill, file)?;
    let size = bytes.len();
    let Some(text) = skills::as_text(&bytes) else {
        let uri = skills::uri(&folder.name, file);
        return Ok(json!({ "file": file, "size": size, "binary": true, "uri": uri }));
    };
    if offset > size {
        return Err(Error::invalid(format!("the offset lies past the file's {size} bytes")));
    }
    let start = text.floor_char_boundary(offset);
    let end = text.floor_char_boundary(start + PART_BYTES);
    let mut part = json!({ "file": file, "size": size, "text": &text[start..end] });
    if end < size {
        part["nextOffset"] = end.into();
    }
    Ok(part)
}
