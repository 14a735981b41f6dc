//! Skills and agents.

use anyhow::Result;
use kbdb::Code;
use kbdb::operations::{
    DeleteAgent, DeleteSkill, Follow, GetAgent, GetSkill, LearnAgent, LearnSkill, ListSkills,
    RenderSkill, RouteSkill,
};
use serde_json::json;

use super::scratch::Scratch;
use crate::{Subject, same};

const DESCRIPTION: &str = "Moors a sailing boat at the harbour quay";

fn learn(kb: &Scratch, body: &str) -> Result<String> {
    let skill = json!({ "name": "moor-boat", "description": DESCRIPTION, "body": body });
    Ok(kb.run::<LearnSkill>(skill)?.kbid)
}

pub fn skills(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    let older = learn(&kb, "Tie up.")?;
    let newer = learn(&kb, "Tie {{boat}} to {{post}}.")?;
    let render = json!({ "skill": "moor-boat", "arguments": { "boat": "{{post}}" } });
    same("the rendered text", kb.run::<RenderSkill>(render)?.text, "Tie {{post}} to {{post}}.")?;
    let routed = kb.run::<RouteSkill>(json!({ "task": DESCRIPTION }))?.results;
    same("the skills for a task", Vec::from_iter(routed.iter().map(|it| &it.kbid)), [&newer])?;
    for removed in [true, false] {
        same("a deletion", kb.run::<DeleteSkill>(json!({ "kbid": newer }))?.removed, removed)?;
    }
    same(
        "the skill of that name",
        kb.run::<GetSkill>(json!({ "skill": "moor-boat" }))?.kbid,
        older,
    )?;
    let misnamed = json!({ "name": "Not Kebab", "description": DESCRIPTION, "body": "Go." });
    kb.refuses::<LearnSkill>(misnamed, Code::InvalidParams)
}

pub fn agents(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    let skill = learn(&kb, "Tie up.")?;
    let agent = json!({ "name": "pilot", "description": "Steers", "persona": "Calm.", "skills": ["moor-boat"] });
    let kbid = kb.run::<LearnAgent>(agent)?.kbid;
    let found = kb.run::<GetAgent>(json!({ "agent": "pilot" }))?;
    let skills = Vec::from_iter(found.skills.iter().map(|it| &it.kbid));
    same("the agent", (&found.persona, skills), ("Calm.", [skill]))?;
    same("a deletion", kb.run::<DeleteAgent>(json!({ "kbid": kbid }))?.removed, true)?;
    kb.refuses::<GetAgent>(json!({ "agent": "pilot" }), Code::NotFound)
}

pub fn folders(subject: &Subject) -> Result<()> {
    let kb = Scratch::new(subject)?;
    let text = format!("---\nname: moor-boat\ndescription: {DESCRIPTION}\n---\nTie up.\n");
    let file = kb.write("skills/moor-boat/SKILL.md", &text)?;
    kb.run::<Follow>(json!({ "paths": [kb.path("skills")], "skills": true }))?;
    let skill = kb.run::<GetSkill>(json!({ "skill": "moor-boat" }))?;
    same("the skill", (&skill.description, skill.body.trim()), (DESCRIPTION, "Tie up."))?;
    std::fs::remove_file(file)?;
    same("the skills after its removal", kb.run::<ListSkills>(json!({}))?.len(), 0)
}
