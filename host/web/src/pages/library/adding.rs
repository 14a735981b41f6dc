//! Adding a document from a file, or from a template.

use askama::Template;
use axum::Form;
use axum::extract::Multipart;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::response::Response;
use kbdb::Error;
use kbdb::operations::{Bytes, Kind, LearnNote, LearnUpload, Preview, PreviewUpload, Upload};
use serde_json::{Map, Value};
use tokio::task::block_in_place;

use super::about::{About, Nature};
use super::editing::{Editor, Typed};
use crate::pages::markdown::{Article, Setting};
use crate::pages::skills::{self, Material};
use crate::pages::{Done, Starter, Submitted, Visit, show, show_again};
use crate::{Failure, Result};

const EXCERPT_BYTES: usize = 64 << 10;

const STARTERS: [Starter; 6] = [
    Starter { key: "blank", name: "Blank", purpose: "An empty page, in Markdown.", text: "" },
    Starter {
        key: "guide",
        name: "Reference guide",
        purpose: "Terms and facts to look up.",
        text: include_str!("../../../starters/knowledge/guide.md"),
    },
    Starter {
        key: "how-to",
        name: "How-to",
        purpose: "The steps to a goal, and how to undo them.",
        text: include_str!("../../../starters/knowledge/how-to.md"),
    },
    Starter {
        key: "decisions",
        name: "Decision table",
        purpose: "What to do in each case, and why.",
        text: include_str!("../../../starters/knowledge/decisions.md"),
    },
    Starter {
        key: "faq",
        name: "FAQ",
        purpose: "Questions that keep coming up, each with its answer.",
        text: include_str!("../../../starters/knowledge/faq.md"),
    },
    Starter {
        key: "policy",
        name: "Policy",
        purpose: "Rules, their reasons and their exceptions.",
        text: include_str!("../../../starters/knowledge/policy.md"),
    },
];

#[derive(Template)]
#[template(path = "library/add.html")]
struct Choice {
    visit: Visit,
    error: Option<Error>,
}

#[derive(Template)]
#[template(path = "library/review.html")]
struct Review {
    visit: Visit,
    preview: Preview,
    about: About,
    as_skill: bool,
    article: Article,
    error: Option<Error>,
}

type Uploaded = Result<Multipart, MultipartRejection>;

pub async fn choose(visit: Visit) -> Result<Response> {
    visit.require_writer()?;
    show(Choice { visit, error: None })
}

pub async fn review(visit: Visit, form: Uploaded) -> Result<Response> {
    visit.require_writer()?;
    let (file, _) = receive(form).await?;
    Review::show(visit, file, None).await
}

pub async fn upload(visit: Visit, form: Uploaded) -> Result<Response> {
    visit.require_writer()?;
    let (file, about) = receive(form).await?;
    if about.nature == Some(Nature::Skill) {
        let text = visit.caller.run(PreviewUpload { file }).await?.text;
        return skills::start_from(visit, material(&about, text)).await;
    }
    let learn = LearnUpload {
        file: file.clone(),
        title: Some(about.title.clone()),
        description: Some(about.description()),
        kind: about.kind,
        tags: Some(about.tags()),
        folder: Some(about.folder.clone()),
        scope: about.scope,
    };
    match visit.caller.run(learn).await {
        Ok(intake) => Done::ADDED.at(&visit.document(&intake.docid.unwrap_or_default())),
        Err(failure) => Review::show(visit, file, Some((about, failure))).await,
    }
}

impl Review {
    async fn show(
        visit: Visit,
        file: Upload,
        refused: Option<(About, Failure)>,
    ) -> Result<Response> {
        let preview = match visit.caller.run(PreviewUpload { file }).await {
            Ok(preview) => preview,
            Err(failure) => {
                let error = Some(failure.error.clone());
                return show_again(Choice { visit, error }, Some(&failure));
            }
        };
        let (typed, failure) = refused.unzip();
        let as_skill = preview.is_skill && typed.is_none();
        let about = typed.unwrap_or_else(|| About {
            title: preview.title.clone(),
            description: preview.description.clone(),
            kind: Some(preview.kind),
            tags: preview.tags.join(", "),
            ..About::default()
        });
        let excerpt = &preview.text[..preview.text.floor_char_boundary(EXCERPT_BYTES)];
        let article = block_in_place(|| Article::of_markdown(excerpt, Setting::default()));
        let error = failure.as_ref().map(|it| it.error.clone());
        show_again(Self { visit, preview, about, as_skill, article, error }, failure.as_ref())
    }
}

async fn receive(form: Uploaded) -> Result<(Upload, About)> {
    let refused = |it: MultipartError| Error::invalid(it.body_text());
    let mut form = form.map_err(|it| Error::invalid(it.body_text()))?;
    let (mut file, mut fields) = (None, Map::new());
    while let Some(field) = form.next_field().await.map_err(refused)? {
        let key = field.name().unwrap_or_default().to_owned();
        if let Some(name) = field.file_name().map(String::from) {
            file =
                Some(Upload { name, content: Bytes(field.bytes().await.map_err(refused)?.into()) });
        } else {
            fields.insert(key, field.text().await.map_err(refused)?.into());
        }
    }
    let about = serde_json::from_value(Value::Object(fields));
    let about = about.map_err(|error| Error::invalid(error.to_string()))?;
    Ok((file.ok_or_else(|| Error::invalid("no file was chosen"))?, about))
}

pub async fn start(visit: Visit) -> Result<Response> {
    visit.require_writer()?;
    let key = visit.address.get("template");
    let text = STARTERS.iter().find(|it| it.key == key).map_or("", |it| it.text).into();
    let about = About { kind: (key == "how-to").then_some(Kind::Procedure), ..About::default() };
    show(Editor::new(visit, Typed { about, text, ..Typed::default() }))
}

pub async fn write(visit: Visit, form: Submitted<Typed>) -> Result<Response> {
    visit.require_writer()?;
    let Form(form) = form?;
    let preview = match preview_text(&visit, form.text.clone()).await {
        Ok(preview) => preview,
        Err(failure) => return Editor::new(visit, form).refuse(&failure),
    };
    let mut about = form.about.clone();
    let suggestions = [preview.description, preview.tags.join(", ")];
    for (field, suggestion) in
        [&mut about.description, &mut about.tags].into_iter().zip(suggestions)
    {
        if field.trim().is_empty() {
            *field = suggestion;
        }
    }
    match about.nature {
        Some(Nature::Skill) => return skills::start_from(visit, material(&about, form.text)).await,
        None if preview.is_skill && visit.may_curate() => {
            return show(Editor { is_skill: true, ..Editor::new(visit, form) });
        }
        _ => {}
    }
    let note = LearnNote {
        text: form.text.clone(),
        description: Some(about.description()),
        tags: Some(about.tags()),
        title: Some(about.title),
        kind: about.kind,
        folder: Some(about.folder),
        scope: about.scope,
        ..LearnNote::default()
    };
    match visit.caller.run(note).await {
        Ok(intake) => Done::ADDED.at(&visit.document(&intake.docid.unwrap_or_default())),
        Err(failure) => Editor::new(visit, form).refuse(&failure),
    }
}

/// What the details of a Markdown text would be.
pub async fn preview_text(visit: &Visit, text: String) -> Result<Preview> {
    let file = Upload { name: "note.md".into(), content: Bytes(text.into()) };
    visit.caller.run(PreviewUpload { file }).await
}

fn material(about: &About, text: String) -> Material {
    let (title, description) = (about.title.clone(), about.description());
    Material { title, description, tags: about.tags(), scope: about.scope, text }
}
