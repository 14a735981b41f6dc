//! `skill list`, `get`, `render` and `index`.

use clap::Args;
use kbdb::Result;
use kbdb::operations::{
    GetSkill, Health, IndexSkills, ListSkills, Problem, RenderSkill, Skill, SkillSummary,
};

use crate::app::App;
use crate::commands::FromScope;
use crate::page::{self, FAINT, PATH, PLAIN, Page, STRONG, WARNING};

#[derive(Args)]
pub struct ListArguments {
    #[command(flatten)]
    place: FromScope,
}

impl ListArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let list = ListSkills { scope: self.place.scope, ..ListSkills::default() };
        app.show(&list, |page, skills| skills.iter().for_each(|skill| summary(page, skill)))
    }
}

fn summary(page: &mut Page, it: &SkillSummary) {
    let health = match it.health {
        Health::Ok => "",
        Health::Incomplete => "incomplete",
        Health::Damaged => "damaged",
    };
    let hidden = it.shadowed_by.map(|scope| format!("hidden by one in {}", scope.name()));
    page.styled(STRONG, &it.name).column(PLAIN, it.scope.name());
    page.column(PATH, it.source.as_deref().unwrap_or_default()).column(FAINT, &it.kbid);
    page.column(WARNING, health).column(WARNING, hidden.unwrap_or_default());
    page.column(WARNING, page::flag(it.unapproved, "not approved"));
    page.column(WARNING, page::flag(it.disabled, "disabled")).end();
    it.description.lines().take(1).for_each(|line| page.text("  ").line(line));
}

/// Introduces a skill or an agent.
pub fn definition(page: &mut Page, name: &str, kbid: &str, description: &str, damaged: bool) {
    page.styled(STRONG, name).column(FAINT, kbid);
    page.column(WARNING, page::flag(damaged, "damaged")).end();
    description.lines().for_each(|line| page.text("  ").line(line));
}

#[derive(Args)]
pub struct GetArguments {
    /// The skill's name or kbid
    #[arg(value_name = "NAME|KBID")]
    skill: String,
    #[command(flatten)]
    place: FromScope,
}

impl GetArguments {
    pub fn run(self, app: &App) -> Result<()> {
        app.show(&GetSkill { skill: self.skill, scope: self.place.scope }, whole)
    }
}

pub fn whole(page: &mut Page, skill: &Skill) {
    definition(page, &skill.name, &skill.kbid, &skill.description, false);
    for it in &skill.arguments {
        page.text(format_args!("  {{{{{}}}}}", it.name));
        page.column(FAINT, it.argument_type.map_or("", |it| it.name()));
        page.column(FAINT, page::flag(it.required == Some(true), "required"));
        page.column(FAINT, it.default.as_ref().map_or_default(|it| format!("default {it:?}")));
        page.column(PLAIN, it.description.as_deref().unwrap_or_default()).end();
    }
    for it in &skill.metadata.dependencies {
        page.text(format_args!("  uses @{}", it.name));
        page.column(FAINT, it.id.as_deref().unwrap_or("not found")).end();
    }
    if let Some(folder) = &skill.folder {
        skill.metadata.author.iter().for_each(|author| page.text("  by ").line(author));
        folder.source.iter().for_each(|source| page.text("  from ").line(source));
        folder.path.iter().for_each(|path| page.text("  at ").styled(PATH, path.display()).end());
        let paths: Vec<_> = folder.files.iter().map(|file| file.path.as_str()).collect();
        page.text("  files ").styled(FAINT, paths.join(", ")).end();
    }
    page.end();
    page.block(&skill.body);
}

#[derive(Args)]
pub struct RenderArguments {
    /// The skill's name or kbid
    #[arg(value_name = "NAME|KBID")]
    skill: String,
    /// The value of a placeholder; may be repeated
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = name_and_value)]
    arguments: Vec<(String, String)>,
}

impl RenderArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let arguments = self.arguments.into_iter().collect();
        let rendered = app.run(&RenderSkill { skill: self.skill, arguments })?;
        app.output.show_text(&rendered, &rendered.text)
    }
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs a `=` before the value")?;
    Ok((name.to_owned(), value.to_owned()))
}

#[derive(Args)]
pub struct IndexArguments {
    /// List only as many skills as fit into this many tokens
    #[arg(long, value_name = "N", default_value_t = IndexSkills::default().max_tokens)]
    max_tokens: u32,
}

impl IndexArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let index = app.run(&IndexSkills { max_tokens: self.max_tokens })?;
        app.output.warn("skipped", &index.skipped);
        let waiting = |path: &String| Problem {
            path: path.clone(),
            reason: "you have not approved this version; `kbdb skill approve` shows it".into(),
        };
        app.output.warn("left out", &Vec::from_iter(index.unapproved.iter().map(waiting)));
        app.output.show_text(&index, &index.text)
    }
}
