//! Files that arrive as bytes, for fronts that have no paths.

use std::path::Path;

use kbdb_runtime::wit::documents::{Note, Suggestion};
use kbdb_runtime::wit::jobs;
use kbdb_runtime::wit::types::TextFormat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bytes, Context, Effect, FileInfo, Intake, Kind, Operation, now};
use crate::engine::ingest;
pub use crate::files::FILE_BYTES;
use crate::files::Text;
use crate::{Error, Result, Scope, files};

const IMAGES: [&str; 8] = ["avif", "bmp", "gif", "jpeg", "jpg", "png", "svg", "webp"];

/// A file of at most [`FILE_BYTES`].
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// Without folders. Its extension tells its format.
    pub name: String,
    /// Its bytes.
    pub content: Bytes,
}

/// Reads a file and describes it, for a person to confirm. It stores nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PreviewUpload {
    /// The file.
    pub file: Upload,
}

/// What a file holds, and what it seems to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// What the library calls it.
    pub title: String,
    /// What it is about.
    pub description: String,
    /// What it is for.
    pub kind: Kind,
    /// Words to find it by.
    pub tags: Vec<String>,
    /// Empty for an image.
    pub text: String,
    /// The file.
    pub file: FileInfo,
    /// How many it has, if its format has pages.
    pub pages: Option<u32>,
    /// It has no text, so it needs a description.
    pub is_image: bool,
    /// It looks like instructions for an agent, and not like knowledge.
    pub is_skill: bool,
}

impl Operation for PreviewUpload {
    const METHOD: &str = "upload.preview";
    const EFFECT: Effect = Effect::Reads;
    type Output = Preview;

    fn run(&self, context: &Context) -> Result<Preview> {
        let (Text { text, page_starts, .. }, suggestion) = self.file.read(context)?;
        let Suggestion { title, description, kind, tags, is_skill } = suggestion;
        let Upload { name, content: Bytes(bytes) } = &self.file;
        let (format, size) = (files::extension(name.as_ref()), bytes.len() as u64);
        Ok(Preview {
            title,
            description,
            kind: kind.into(),
            tags,
            text,
            file: FileInfo { name: name.clone(), format, size, original: true },
            pages: (!page_starts.is_empty()).then_some(page_starts.len() as u32),
            is_image: self.file.is_image(),
            is_skill,
        })
    }
}

/// Stores a file as a note, with its original. What is absent is as its [`Preview`] has it. An image is
/// found by its description.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnUpload {
    /// The file.
    pub file: Upload,
    /// What the library calls it.
    pub title: Option<String>,
    /// What it is about.
    pub description: Option<String>,
    /// What it is for.
    pub kind: Option<Kind>,
    /// Words to find it by.
    pub tags: Option<Vec<String>>,
    /// Names joined by `/`, which group documents in the library.
    pub folder: Option<String>,
    /// The database to store it in.
    #[serde(default)]
    pub scope: Scope,
}

impl Operation for LearnUpload {
    const METHOD: &str = "learn.upload";
    const EFFECT: Effect = Effect::Writes;
    type Output = Intake;

    fn run(&self, context: &Context) -> Result<Intake> {
        let Self { file, title, description, kind, tags, folder, scope } = self.clone();
        let (Text { mut text, format, page_starts, .. }, suggested) = file.read(context)?;
        let title = title.filter(|it| !it.trim().is_empty()).unwrap_or(suggested.title);
        let description = description.unwrap_or(suggested.description).trim().to_owned();
        if file.is_image() {
            text = if description.is_empty() { title.clone() } else { description.clone() };
        }
        let note = Note {
            text,
            format,
            page_starts,
            original: Some(file.into()),
            title: Some(title),
            description: Some(description),
            tags: Some(tags.unwrap_or(suggested.tags)),
            kind: Some(kind.map_or(suggested.kind, Into::into)),
            folder,
            replace: false,
        };
        ingest::require_room(context)?;
        let (writing, workers) = (context.write_to(scope)?, context.workers);
        let written =
            workers.job(|api, it| api.documents.call_learn_note(it, writing.layer, &note, now()));
        Ok(Intake::of_note(context, workers.judge(written)?, &note.text))
    }
}

impl Upload {
    fn is_image(&self) -> bool {
        IMAGES.contains(&files::extension(self.name.as_ref()).as_str())
    }

    fn read(&self, context: &Context) -> Result<(Text, Suggestion)> {
        let path = Path::new(&self.name);
        if path.file_name() != Some(path.as_os_str()) {
            return Err(Error::invalid(format!("{:?} is not the name of a file", self.name)));
        }
        let described = self.text(context).and_then(|text| {
            // An image has only its name to go by.
            let name = path.file_stem().and_then(|it| it.to_str()).filter(|_| self.is_image());
            let suggestion = context.workers.job(|api, store| {
                api.documents.call_suggest(
                    store,
                    &self.name,
                    name.unwrap_or(&text.text),
                    text.format,
                )
            });
            let mut suggestion = context.workers.judge(suggestion)?;
            suggestion.is_skill &= !text.is_extracted;
            if self.is_image() {
                suggestion.description.clear();
            }
            Ok((text, suggestion))
        });
        described.map_err(|error| error.at(path))
    }

    fn text(&self, context: &Context) -> Result<Text> {
        let (path, bytes) = (Path::new(&self.name), &self.content.0);
        files::require_within(FILE_BYTES, bytes.len() as u64)?;
        if bytes.is_empty() {
            return Err(Error::invalid("it is empty"));
        }
        if self.is_image() {
            return Ok(Text::new(String::new(), TextFormat::Plain));
        }
        match context.extractors()?.of(path) {
            Some(extractor) => extractor.extract(path, bytes)?,
            None => Text::decode(path, bytes),
        }
    }
}

impl From<Upload> for jobs::Upload {
    fn from(Upload { name, content: Bytes(bytes) }: Upload) -> Self {
        Self { name, bytes }
    }
}
