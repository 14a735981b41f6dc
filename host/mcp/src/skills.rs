//! The skills extension: each skill as a folder of `skill://` resources, with a manifest.

use data_encoding::BASE64;
use kbdb::operations::{
    ListSkills, ListedFile, OutlineSkills, Outlines, ReadSkill, RequireOffered, SkillFolder,
};
use kbdb::{Code, Database, Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{
    ResourceContents, SKILL_MD, Skill, SkillFrontmatter, SkillResource, SkillResources,
};
use serde_json::Value;

pub const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Of the skills that are on offer, sorted. It reads none of their files.
pub fn names(database: &Database) -> Result<Vec<String>> {
    let skills = database.run(&ListSkills::default())?.into_iter();
    Ok(skills.filter(|it| it.is_offered() && it.shadowed_by.is_none()).map(|it| it.name).collect())
}

/// It leaves out what is damaged, gone, or not to the specification, since a client may refuse a whole
/// list for one such entry.
pub fn entries(database: &Database, skills: Vec<String>) -> Result<Vec<Skill>> {
    let folders = database.run(&OutlineSkills { skills })?.skills;
    Ok(folders.into_iter().filter_map(|folder| entry(folder).ok()).collect())
}

pub fn get(database: &Database, uri: &str) -> Result<Skill> {
    let outline = OutlineSkills { skills: vec![parts(uri)?.0.to_owned()] };
    let Outlines { mut skills, mut refusals } = database.run(&outline)?;
    let folder = skills.pop().ok_or_else(|| refusals.pop().unwrap_or_else(|| absent(uri)))?;
    Some(entry(folder)?).filter(|skill| skill.uri == uri).ok_or_else(|| absent(uri))
}

pub fn read(database: &Database, uri: &str) -> Result<ResourceContents> {
    let (name, path) = parts(uri)?;
    database.run(&RequireOffered { skill: name.to_owned() })?;
    let path = percent_decode_str(path).decode_utf8_lossy();
    let (_, bytes) = read_file(database, name, &path)?;
    let text_type = if path.ends_with(".md") { "text/markdown" } else { "text/plain" };
    Ok(match as_text(&bytes) {
        Some(text) => ResourceContents::text(text, uri).with_mime_type(text_type),
        None => ResourceContents::blob(BASE64.encode(&bytes), uri)
            .with_mime_type("application/octet-stream"),
    })
}

pub fn read_file(database: &Database, skill: &str, path: &str) -> Result<(SkillFolder, Vec<u8>)> {
    let mut folder = database.run(&ReadSkill { skill: skill.into(), path: Some(path.into()) })?;
    decode(folder.content.take()).map(|bytes| (folder, bytes))
}

fn decode(content: Option<String>) -> Result<Vec<u8>> {
    let bytes = BASE64.decode(content.unwrap_or_default().as_bytes());
    bytes.map_err(|error| Error::new(Code::Internal, error.to_string()))
}

/// Only what comes back as the same bytes, which a client compares with the digest.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

pub fn uri(name: &str, path: &str) -> String {
    format!("{SCHEME}{name}/{}", utf8_percent_encode(path, ESCAPED))
}

fn parts(uri: &str) -> Result<(&str, &str)> {
    uri.strip_prefix(SCHEME).and_then(|rest| rest.split_once('/')).ok_or_else(|| absent(uri))
}

fn absent(uri: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no skill at {uri:?}"))
        .hint(format!("a skill is at {SCHEME}NAME/{SKILL_MD}"))
}

fn entry(SkillFolder { name, frontmatter, files, content, .. }: SkillFolder) -> Result<Skill> {
    let unfit = |reason: String| {
        Error::invalid(format!("{name} does not meet the Agent Skills specification: {reason}"))
            .hint("the tool skill-get reads it all the same")
    };
    let frontmatter = strict(&decode(content)?, frontmatter).map_err(unfit)?;
    let resource = |ListedFile { path, size, sha256, .. }| {
        SkillResource::new(uri(&name, &path), format!("sha256:{sha256}"), size.into())
    };
    let files = SkillResources::Files(files.into_iter().map(resource).collect());
    let skill = Skill::new(uri(&name, SKILL_MD), frontmatter, files);
    skill.validate().map_err(|problem| unfit(problem.to_string()))?;
    Ok(skill)
}

/// What the official clients demand of an entry, beyond what the SDK checks.
fn strict(main: &[u8], frontmatter: Option<Value>) -> Result<SkillFrontmatter, String> {
    if !as_text(main).is_some_and(|text| text.trim_start_matches('\u{feff}').starts_with("---")) {
        return Err(format!("{SKILL_MD} is not UTF-8 text that starts with its frontmatter"));
    }
    let fields: SkillFrontmatter =
        serde_json::from_value(frontmatter.ok_or("its frontmatter is not valid YAML")?)
            .map_err(|_| "`name` or `description` is missing, or no string")?;
    let fits = |text: &str, most| (1..=most).contains(&text.chars().count());
    let is_string_map =
        |it: &Value| it.as_object().is_some_and(|it| it.values().all(Value::is_string));
    let is_short_string = |it: &Value| it.as_str().is_some_and(|text| fits(text, 500));
    let rules = [
        (fields.name.is_ascii(), "`name` is not ASCII"),
        (fits(&fields.description, 1024), "`description` is not 1 to 1,024 characters long"),
        (
            fields.extra.get("compatibility").is_none_or(is_short_string),
            "`compatibility` is not a string of 1 to 500 characters",
        ),
        (
            fields.extra.get("metadata").is_none_or(is_string_map),
            "`metadata` does not map strings to strings",
        ),
        (!fields.extra.contains_key("__proto__"), "it has a field `__proto__`"),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(fields), |(_, broken)| Err(broken.into()))
}
