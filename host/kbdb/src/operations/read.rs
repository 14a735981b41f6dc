//! Reading one version of a document whole, and its files.

use kbdb_runtime::wit::recall as wit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Bytes, Context, Effect, FileInfo, Operation, Section, Summary, TextFormat, Use, convert,
};
use crate::{Code, Error, Result, Scope};

/// Reads a learned or a followed document. Of two versions in conflict, it gives the newer.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReadDocument {
    /// A docid or a source.
    pub id: String,
    /// The first characters of a revision. If absent, the current one.
    pub revision: Option<String>,
    /// If absent, the personal database is asked first.
    pub scope: Option<Scope>,
    /// Count it among the document's uses.
    #[serde(default)]
    pub is_use: bool,
}

/// One version of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    /// What describes it.
    #[serde(flatten)]
    pub summary: Summary,
    /// With its frontmatter.
    pub text: String,
    /// How its text is split.
    pub format: TextFormat,
    /// Its sections, in order.
    pub outline: Vec<Section>,
    /// The original, and then the attachments.
    pub files: Vec<FileInfo>,
}

impl Operation for ReadDocument {
    const METHOD: &str = "document.read";
    const EFFECT: Effect = Effect::Reads;
    type Output = Document;

    fn run(&self, context: &Context) -> Result<Document> {
        let wit::Version { summary, text, format, outline, files, damaged } =
            version(context, &self.id, self.revision.as_deref(), self.scope)?;
        // Whoever edited what is left would lose the rest.
        if let Some(problem) = damaged.first() {
            return Err(Error::new(Code::Damaged, format!("{}: {}", problem.path, problem.reason))
                .hint(
                    "`kbdb db check --repair` restores it from git; `kbdb recall` reads the rest",
                ));
        }
        let (summary, format) = (summary.into(), format.into());
        Ok(Document { summary, text, format, outline: convert(outline), files: convert(files) })
    }

    fn uses(&self, Document { summary, .. }: &Document) -> Vec<Use> {
        Vec::from_iter(self.is_use.then(|| Use::of(summary.section_type, &summary.id)))
    }
}

/// Reads a file that is stored with a document.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadFile {
    /// A docid or a source.
    pub id: String,
    /// If absent, the original.
    pub name: Option<String>,
    /// The first characters of a revision. If absent, the current one.
    pub revision: Option<String>,
    /// If absent, the personal database is asked first.
    pub scope: Option<Scope>,
}

/// A file of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileContent {
    /// What describes it.
    #[serde(flatten)]
    pub file: FileInfo,
    /// Verified against its hash.
    pub content: Bytes,
}

impl Operation for ReadFile {
    const METHOD: &str = "document.file";
    const EFFECT: Effect = Effect::Reads;
    type Output = FileContent;

    fn run(&self, context: &Context) -> Result<FileContent> {
        let Self { id, name, revision, scope } = self;
        let wit::Version { summary, files, .. } =
            version(context, id, revision.as_deref(), *scope)?;
        let found = files.iter().find(|it| name.as_ref().map_or(it.original, |n| *n == it.name));
        let Some(file) = found else {
            let wanted = name.as_ref().map_or("original".into(), |name| format!("file {name:?}"));
            let names = Vec::from_iter(files.iter().map(|file| file.name.as_str()));
            let hint = match names.as_slice() {
                [] => "no file is stored with it; `kbdb recall` gives its text".to_owned(),
                names => format!("it has {}", names.join(", ")),
            };
            return Err(Error::new(Code::NotFound, format!("{id} has no {wanted}")).hint(hint));
        };
        let read =
            context.workers.job(|api, it| api.jobs.call_read_file(it, summary.layer, &file.id));
        Ok(FileContent { file: file.clone().into(), content: Bytes(context.workers.judge(read)?) })
    }
}

fn version(
    context: &Context,
    id: &str,
    revision: Option<&str>,
    scope: Option<Scope>,
) -> Result<wit::Version> {
    let layer = scope.map(Scope::layer);
    context.workers.call(|api, store| api.recall.call_read(store, id, revision, layer))
}
