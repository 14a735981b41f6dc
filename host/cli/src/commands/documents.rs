//! `revise`, `history` and `unlearn`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use kbdb::operations::{Bytes, History, Kind, Revise, Unlearn, Unlearned, Upload};
use kbdb::{Error, Result, files};

use super::{FromScope, one_of};
use crate::app::App;
use crate::input;
use crate::page::{self, FAINT, PLAIN, STRONG, WARNING};

#[derive(Args)]
pub struct ReviseArguments {
    /// A docid or a source
    id: String,
    /// The new text [default: standard input, if there is any]
    #[arg(conflicts_with = "restore")]
    file: Option<PathBuf>,
    /// Add the text to the end, instead of replacing what is there
    #[arg(long, conflicts_with = "restore")]
    append: bool,
    /// Go back to a revision that `kbdb history` lists; its first characters are enough
    #[arg(long, value_name = "REVISION")]
    restore: Option<String>,
    /// A new title
    #[arg(long)]
    title: Option<String>,
    /// A new description
    #[arg(long)]
    description: Option<String>,
    /// New tags, in place of those that were given before
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    tags: Option<Vec<String>>,
    /// What the document is for
    #[arg(long, value_parser = one_of::<Kind>(Kind::NAMES))]
    kind: Option<Kind>,
    /// The folder that the library shows it in; '' for none
    #[arg(long)]
    folder: Option<String>,
    /// Store a file with the document; may be repeated
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Let go of the document's file of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    detach: Vec<String>,
    /// Fail unless this is still the current revision
    #[arg(long, value_name = "REVISION")]
    expect: Option<String>,
    #[command(flatten)]
    place: FromScope,
}

impl ReviseArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let (id, text) = (app.source(&self.id)?, self.text(app)?);
        let Self {
            append,
            restore,
            title,
            description,
            tags,
            kind,
            folder,
            attach,
            detach,
            expect,
            place: FromScope { scope },
            ..
        } = self;
        let attach = attach.iter().map(|path| upload(app, path)).collect::<Result<_>>()?;
        let revise = Revise {
            id,
            text,
            append,
            restore,
            title,
            description,
            tags,
            kind,
            folder,
            attach,
            detach,
            expect,
            scope,
        };
        app.show(&revise, |page, revised| {
            page.text(if revised.changed { "Revised " } else { "Nothing changed in " });
            page.styled(STRONG, &revised.title);
            page.column(FAINT, format_args!("{}@{}", revised.docid, revised.revision)).end();
        })
    }

    fn text(&self, app: &App) -> Result<Option<String>> {
        let Self { title, description, tags, kind, folder, attach, detach, .. } = self;
        let describes = [title, description, folder].iter().any(|it| it.is_some());
        let changes_files = !attach.is_empty() || !detach.is_empty();
        let is_optional =
            !self.append && (describes || tags.is_some() || kind.is_some() || changes_files);
        match &self.file {
            Some(file) => app.text_to_store(file).map(Some),
            None if self.restore.is_some() || (is_optional && io::stdin().is_terminal()) => {
                Ok(None)
            }
            None => {
                Ok(Some(input::text("-".as_ref())?).filter(|it| !(is_optional && it.is_empty())))
            }
        }
    }
}

fn upload(app: &App, path: &Path) -> Result<Upload> {
    let file = path.canonicalize().map_err(|error| Error::from(error).at(path))?;
    let refused = |error: Error| error.at(path).hint("to store it anyway, attach a copy of it");
    files::require_public(app.database()?.project(), &file).map_err(refused)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Upload { name, content: Bytes(files::read_file(&file)?) })
}

#[derive(Args)]
pub struct HistoryArguments {
    /// A docid or a source
    id: String,
    #[command(flatten)]
    place: FromScope,
}

impl HistoryArguments {
    pub fn run(self, app: &App) -> Result<()> {
        app.show(
            &History { id: app.source(&self.id)?, scope: self.place.scope },
            |page, history| {
                for it in &history.revisions {
                    page.text(&it.revision).column(FAINT, it.created_at.strftime("%F %R UTC"));
                    page.column(STRONG, &it.title)
                        .column(WARNING, page::flag(it.deleted, "deleted"));
                    page.column(PLAIN, page::flag(it.current, "current")).end();
                }
                if history.conflict {
                    let docid = &history.docid;
                    page.styled(WARNING, "In conflict.").line(format_args!(
                        " Settle it with `kbdb revise {docid} FILE`, or with --restore REVISION."
                    ));
                }
            },
        )
    }
}

#[derive(Args)]
pub struct UnlearnArguments {
    /// A docid or a source
    id: String,
    /// Erase its history too. What git has committed stays in git
    #[arg(long)]
    purge: bool,
    #[command(flatten)]
    place: FromScope,
}

impl UnlearnArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let unlearn =
            Unlearn { id: app.source(&self.id)?, purge: self.purge, scope: self.place.scope };
        app.show(&unlearn, |page, Unlearned { docid, title, removed, purged }| {
            let verb = match (purged, removed) {
                (true, _) => "Erased ",
                (_, true) => "Unlearned ",
                _ => "Already unlearned ",
            };
            let way_back = format!("`kbdb history {docid}` leads back to it");
            page.text(verb)
                .styled(STRONG, title)
                .column(FAINT, page::flag(!purged, &way_back))
                .end();
        })
    }
}
