//! The skills one by one, under the names of fields that a `skill.yaml` has.

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use data_encoding::BASE64;
use kbdb::operations::{AdvertiseSkills, Advertised, Argument, Example, GetSkill, ReadSkill};
use kbdb::{Code, Database, Error};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{id_of, title_of};
use crate::api::{Answer, Endpoint};
use crate::{Caller, Result, download};

const MARKDOWN: &str = "text/markdown; charset=utf-8";

#[derive(Serialize, JsonSchema)]
struct SkillListing {
    skills: Vec<ListedSkill>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct ListedSkill {
    id: String,
    /// The same as `id`. Clients look for either.
    skill_id: String,
    name: String,
    description: String,
    version: Option<String>,
    tags: Vec<String>,
    capabilities: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct DetailedSkill {
    #[serde(flatten)]
    listed: ListedSkill,
    kbid: String,
    author: Option<String>,
    arguments: Vec<Argument>,
    /// As in its `skill.yaml`.
    input_structure: Value,
    /// As in its `skill.yaml`.
    output_format: Value,
    examples: Vec<Example>,
    /// Their paths.
    files: Vec<String>,
    has_documentation: bool,
}

pub fn endpoints() -> Vec<Endpoint> {
    let mut instructions =
        Endpoint::new("agent.documentation", Method::GET, "/agent/skills/{id}/documentation", read)
            .summary("A skill's instructions.");
    instructions.answer = Answer::Bytes("text/markdown");
    vec![
        Endpoint::new("agent.skills", Method::GET, "/agent/skills", list)
            .summary("Lists the skills.")
            .gives::<SkillListing>(),
        Endpoint::new("agent.skill", Method::GET, "/agent/skills/{id}", describe)
            .summary("Describes a skill, by its id, name or kbid.")
            .gives::<DetailedSkill>(),
        instructions,
        Endpoint::new("agent.file", Method::GET, "/agent/skills/{id}/files/{*path}", file)
            .summary("A file of a skill."),
    ]
}

async fn list(caller: Caller) -> Result<Json<SkillListing>> {
    let skills = caller.run(AdvertiseSkills::default()).await?;
    Ok(Json(SkillListing { total: skills.len(), skills: skills.iter().map(listed).collect() }))
}

async fn describe(
    caller: Caller,
    id: Result<Path<String>, PathRejection>,
) -> Result<Json<DetailedSkill>> {
    let Path(id) = id?;
    let describe = move |database: &Database| {
        let skill = find(database, id, true)?;
        let files = database.run(&ReadSkill { skill: skill.kbid.clone(), path: None })?.files;
        let definition = skill.definition.clone().unwrap_or_default();
        Ok(Json(DetailedSkill {
            listed: listed(&skill),
            kbid: skill.kbid,
            author: skill.metadata.author,
            arguments: skill.arguments,
            input_structure: definition["input_structure"].clone(),
            output_format: definition["output_format"].clone(),
            examples: skill.metadata.examples,
            files: files.into_iter().map(|file| file.path).collect(),
            has_documentation: true,
        }))
    };
    caller.work(describe).await
}

async fn read(caller: Caller, id: Result<Path<String>, PathRejection>) -> Result<Response> {
    let Path(id) = id?;
    let get = move |database: &Database| {
        database.run(&GetSkill { skill: find(database, id, false)?.kbid, scope: None })
    };
    Ok(([(header::CONTENT_TYPE, MARKDOWN)], caller.work(get).await?.body).into_response())
}

async fn file(
    caller: Caller,
    place: Result<Path<(String, String)>, PathRejection>,
) -> Result<Response> {
    let Path((id, path)) = place?;
    let read = move |database: &Database| {
        let read = ReadSkill { skill: find(database, id, false)?.kbid, path: Some(path.clone()) };
        let bytes = BASE64.decode(database.run(&read)?.content.unwrap_or_default().as_bytes());
        Ok(download(&path, bytes.map_err(|error| Error::new(Code::Internal, error.to_string()))?))
    };
    caller.work(read).await
}

/// A name or a kbid is looked up. An id of a `skill.yaml` takes a look at every skill.
fn find(database: &Database, id: String, definitions: bool) -> kbdb::Result<Advertised> {
    let named = |name: String| {
        let advertise = AdvertiseSkills { only: Some(vec![name]), definitions };
        database.run(&advertise).map(|mut skills| skills.pop())
    };
    if let Some(skill) = named(id.clone())? {
        return Ok(skill);
    }
    let holder = database.run(&AdvertiseSkills::default())?.into_iter().find(|it| id_of(it) == id);
    holder.map(|skill| named(skill.kbid)).transpose()?.flatten().ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no skill {id:?}"))
            .hint("/agent/skills lists them")
    })
}

fn listed(skill: &Advertised) -> ListedSkill {
    ListedSkill {
        id: id_of(skill).to_owned(),
        skill_id: id_of(skill).to_owned(),
        name: title_of(skill).to_owned(),
        description: skill.description.clone(),
        version: skill.metadata.version.clone(),
        tags: skill.metadata.tags.clone(),
        capabilities: skill.metadata.capabilities.clone(),
    }
}
