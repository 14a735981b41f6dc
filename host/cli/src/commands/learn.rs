//! `learn`.

use std::path::PathBuf;

use clap::Args;
use kbdb::operations::{Intake, Kind, LearnFiles, LearnNote, LearnRows, Similar};
use kbdb::{Error, Result};

use super::{InScope, one_of};
use crate::app::App;
use crate::input;
use crate::page::{self, FAINT, PATH, Page, STRONG, WARNING};

#[derive(Args)]
pub struct LearnArguments {
    /// Files and folders, or `-` for a note on standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// [default: the text's own title, or its first line]
    #[arg(long, conflicts_with = "jsonl")]
    title: Option<String>,
    /// Tags besides those in the text
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    tags: Option<Vec<String>>,
    /// What the documents are for
    #[arg(long, value_parser = one_of::<Kind>(Kind::NAMES))]
    kind: Option<Kind>,
    /// The folder that the library shows them in, such as guides/billing
    #[arg(long)]
    folder: Option<String>,
    /// Supersede the newest note of the same title. A path always supersedes itself
    #[arg(long)]
    replace: bool,
    /// Read a document from each line: {"id", "title", "text", "tags"}
    #[arg(long)]
    jsonl: bool,
    /// The name of a folder outside the project, or of a JSONL collection
    #[arg(long = "as", value_name = "NAME")]
    name: Option<String>,
    /// In folders, also take files that match, such as '*.rs'; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// In folders, omit what matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Learn a path although it is hidden or git ignores it
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    place: InScope,
}

impl LearnArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self {
            paths,
            title,
            tags,
            kind,
            folder,
            replace,
            jsonl,
            name,
            include,
            exclude,
            force,
            place,
        } = self;
        let scope = place.scope;
        // Before any text is typed, and so lost.
        app.database()?;
        let intake = match paths.iter().any(|path| input::is_stdin(path)) {
            false => {
                let paths = input::absolute(&paths)?;
                app.run(&LearnFiles {
                    paths,
                    title,
                    tags,
                    kind,
                    folder,
                    name,
                    include,
                    exclude,
                    jsonl,
                    force,
                    scope,
                })
            }
            true if paths.len() > 1 => Err(Error::invalid("`-` cannot go with other paths")),
            true if jsonl => {
                app.run(&LearnRows { text: input::rows()?, name, tags, kind, folder, scope })
            }
            true if name.is_some() => {
                Err(Error::invalid("a note takes no --as").hint("use --title, or add --jsonl"))
            }
            true => app.run(&LearnNote {
                text: input::text(&paths[0])?,
                title,
                description: None,
                tags,
                kind,
                folder,
                replace,
                scope,
            }),
        };
        report(app, "Learned", &intake?)
    }
}

pub fn report(app: &App, verb: &str, intake: &Intake) -> Result<()> {
    app.output.warn("skipped", &intake.skipped);
    app.output.show(intake, |page, Intake { documents, sections, unchanged, docid, .. }| {
        let (documents, sections) =
            (page::count(*documents, "document"), page::count(*sections, "section"));
        page.text(format_args!("{verb} {documents} with {sections}"));
        if *unchanged > 0 {
            page.text(format_args!(" ({unchanged} unchanged)"));
        }
        page.column(FAINT, docid.as_deref().unwrap_or_default()).end();
        similar(page, docid.as_deref().unwrap_or_default(), &intake.similar);
    })
}

fn similar(page: &mut Page, new: &str, similar: &[Similar]) {
    for Similar { docid, title, source, similarity, .. } in similar {
        page.styled(WARNING, format_args!("{:.0}% like", similarity * 100.0));
        page.column(STRONG, title).column(PATH, source.as_deref().unwrap_or_default());
        page.column(FAINT, docid).end();
    }
    if let Some(old) = similar.first() {
        let update = match (&old.revision, &old.source) {
            (None, Some(file)) => format!("edit {file}"),
            _ => format!("run `kbdb revise {} FILE`", old.docid),
        };
        page.line(format_args!("If one is enough, {update}, and run `kbdb unlearn {new}`."));
    }
}
