//! The skills' cards, and one skill's page.

use std::collections::BTreeMap;

use askama::Template;
use axum::Form;
use axum::response::Response;
use data_encoding::BASE64;
use kbdb::operations::{
    BrowseSkills, InspectSkill, InspectedSkill, Order, ReadSkill, SectionType, SkillShelf,
};
use serde::Deserialize;

use crate::pages::address::{PAGE, encode};
use crate::pages::markdown::{Article, Setting};
use crate::pages::search::{Hits, Shown};
use crate::pages::{Submitted, Visit, show};
use crate::{Result, download};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filters {
    adopted: Option<bool>,
    order: Order,
}

#[derive(Template)]
#[template(path = "skills/list.html")]
struct Skills {
    visit: Visit,
    shown: Shown<SkillShelf>,
}

#[derive(Template)]
#[template(path = "skills/skill.html")]
struct Page {
    visit: Visit,
    it: InspectedSkill,
    article: Article,
    arguments: BTreeMap<String, String>,
}

pub async fn list(visit: Visit) -> Result<Response> {
    let Filters { adopted, order } = visit.query()?;
    let browse = BrowseSkills { adopted, order, offset: visit.address.offset(), limit: Some(PAGE) };
    let shown = match Hits::of(&visit, &[SectionType::Skill]).await? {
        Some(hits) => Shown::Hits(hits),
        None => Shown::Cards(visit.caller.run(browse).await?),
    };
    show(Skills { visit, shown })
}

pub async fn skill(visit: Visit) -> Result<Response> {
    Page::show(visit, BTreeMap::new()).await
}

/// The fields have a prefix, since a parameter named `action` would hide its form's from the script.
pub async fn try_out(visit: Visit, form: Submitted<Vec<(String, String)>>) -> Result<Response> {
    let Form(fields) = form?;
    let given = fields.into_iter().filter(|(_, value)| !value.is_empty());
    let given = given.filter_map(|(key, it)| Some((key.strip_prefix("value.")?.to_owned(), it)));
    Page::show(visit, given.collect()).await
}

impl Page {
    async fn show(visit: Visit, arguments: BTreeMap<String, String>) -> Result<Response> {
        let caller = visit.caller.clone();
        let page = caller.work(move |database| {
            let inspect = InspectSkill { skill: visit.id.clone(), arguments: arguments.clone() };
            let it = database.run(&inspect)?;
            let files = format!("{}/files", visit.listed_skill(&it.card.summary));
            let listed = it.skill.folder.iter().flat_map(|folder| &folder.files);
            let address = |path: &String| (path.clone(), format!("{files}/{}", encode(path)));
            let setting = Setting {
                files: listed.map(|file| address(&file.path)).collect(),
                library: Some(format!("{}/library", visit.base)),
                ..Setting::default()
            };
            Ok(Self {
                article: Article::of_markdown(&it.skill.body, setting),
                visit,
                it,
                arguments,
            })
        });
        show(page.await?)
    }

    fn value(&self, argument: &str) -> &str {
        self.arguments.get(argument).map_or("", String::as_str)
    }
}

pub async fn file(visit: Visit) -> Result<Response> {
    let read = ReadSkill { skill: visit.id, path: Some(visit.rest.clone()) };
    let content = visit.caller.run(read).await?.content.unwrap_or_default();
    Ok(download(&visit.rest, BASE64.decode(content.as_bytes()).unwrap_or_default()))
}
