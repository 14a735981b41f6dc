//! `file`.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use kbdb::operations::{Bytes, FileContent, ReadDocument, ReadFile};
use kbdb::{Error, Result};
use serde_json::json;

use super::FromScope;
use crate::app::App;
use crate::page::{self, FAINT, PATH, PLAIN};
use crate::{input, output};

#[derive(Args)]
pub struct FileArguments {
    /// A docid or a source
    id: String,
    /// The name of an attachment [default: the original]
    name: Option<String>,
    /// A new file, a folder, or `-` for standard output [default: the current folder]
    #[arg(long, value_name = "PATH")]
    to: Option<PathBuf>,
    /// List the document's files instead
    #[arg(long, conflicts_with_all = ["name", "to"])]
    list: bool,
    /// As it was in a revision that `kbdb history` lists
    #[arg(long)]
    revision: Option<String>,
    #[command(flatten)]
    place: FromScope,
}

impl FileArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { id, name, to, list, revision, place: FromScope { scope } } = self;
        let id = app.source(&id)?;
        if list {
            let files = app.run(&ReadDocument { id, revision, scope, is_use: false })?.files;
            return app.output.show(&files, |page, files| {
                for file in files {
                    page.styled(PATH, &file.name)
                        .column(FAINT, format_args!("{} bytes", file.size));
                    page.column(PLAIN, page::flag(file.original, "original")).end();
                }
            });
        }
        let FileContent { file, content: Bytes(bytes) } =
            app.run(&ReadFile { id, name, revision, scope })?;
        let path = match to {
            Some(to) if input::is_stdin(&to) => return print(&bytes),
            Some(to) if !to.is_dir() => to,
            folder => folder.unwrap_or_default().join(plain(&file.name)?),
        };
        File::create_new(&path).and_then(|mut it| it.write_all(&bytes)).map_err(|error| {
            Error::from(error).at(&path).hint("--to names a file that does not exist yet")
        })?;
        let shown = path.display().to_string();
        app.output.show(&json!({ "path": shown, "size": file.size }), |page, _| {
            page.text("Wrote ").styled(PATH, &shown).end();
        })
    }
}

/// The name may come from a clone, and a hidden file can be one that a shell or an editor runs.
fn plain(name: &str) -> Result<&Path> {
    match name.starts_with('.') {
        true => {
            Err(Error::invalid(format!("{name} would be a hidden file")).hint("name it with --to"))
        }
        false => Ok(Path::new(name)),
    }
}

fn print(bytes: &[u8]) -> Result<()> {
    if io::stdout().is_terminal() {
        return Err(
            Error::invalid("a file is not written to a terminal").hint("pipe it, or use --to")
        );
    }
    output::write(io::stdout(), bytes)
}
