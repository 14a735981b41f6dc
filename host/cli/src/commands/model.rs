//! `model`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use kbdb::models::{DEFAULT_HUB, DEFAULT_MODEL, Install, Installed, Models, Origin};
use kbdb::operations::{Embed, Embedding};
use kbdb::{Environment, Result};
use serde_json::json;

use crate::app::App;
use crate::input;
use crate::page::{self, FAINT, PLAIN, Page, STRONG};
use crate::progress::ProgressBar;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ModelCommand {
    /// Download an embedding model or copy one from a folder, and search with it from now on
    Install(InstallArguments),
    /// List the installed models
    List,
    /// Delete a model and the vectors that it made
    Remove {
        /// As `model list` shows it [default: the active model]
        name: Option<String>,
    },
    /// Print the vectors that the active model gives to texts
    Embed {
        /// `-` takes each line of standard input
        #[arg(required = true)]
        texts: Vec<String>,
        /// Embed them as queries, and not as sections
        #[arg(long)]
        query: bool,
    },
}

#[derive(Args)]
pub struct InstallArguments {
    /// OWNER/NAME on Hugging Face, or a folder with a sentence-transformers model
    #[arg(value_name = "NAME|FOLDER", default_value = DEFAULT_MODEL)]
    model: PathBuf,
    /// The hub, or a mirror of it
    #[arg(long, value_name = "URL", env = "HF_ENDPOINT", default_value = DEFAULT_HUB)]
    endpoint: String,
    /// For a private or gated model
    #[arg(long, env = "HF_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// What goes before each query [default: what the model is known to want]
    #[arg(long, value_name = "TEXT")]
    query_prefix: Option<String>,
    /// What goes before each section
    #[arg(long, value_name = "TEXT")]
    passage_prefix: Option<String>,
}

impl ModelCommand {
    pub fn run(self, app: &App) -> Result<()> {
        let models = Models::of(&Environment::of_process()?);
        match self {
            Self::Install(arguments) => arguments.run(app, &models),
            Self::List => app.output.show(&models.list(), |page, all| {
                all.iter().for_each(|model| describe(page, model));
                if all.is_empty() {
                    page.line("No model is installed. `kbdb model install` downloads one.");
                }
            }),
            Self::Remove { name } => {
                app.output.show(&models.remove(name.as_deref())?, |page, it| {
                    page.text("Removed ").styled(STRONG, &it.name).end();
                    if it.active {
                        page.line("Search goes by words alone until you install a model.");
                    }
                })
            }
            Self::Embed { texts, query } => embed(app, &models, texts, query),
        }
    }
}

impl InstallArguments {
    fn run(self, app: &App, models: &Models) -> Result<()> {
        let Self { model, endpoint, token, query_prefix, passage_prefix } = self;
        let (name, token) = (model.display().to_string(), token.filter(|it| !it.is_empty()));
        let endpoint = if endpoint.is_empty() { DEFAULT_HUB.to_owned() } else { endpoint };
        let origin = match model.is_dir() && name != DEFAULT_MODEL {
            true => Origin::Folder(model),
            false => Origin::Hub { name, endpoint, token },
        };
        let bar = ProgressBar::counting("downloading {wide_bar} {bytes}/{total_bytes}");
        let install = Install { origin, query_prefix, passage_prefix };
        let installed = models.install(&install, &|progress| bar.show(progress))?;
        drop(bar);
        // Other projects start with their next search, and so does this one if it cannot now.
        let is_embedding = app.project().is_ok() && app.run(&Embed {}).is_ok();
        app.output.show(&installed, |page, it| {
            describe(page, it);
            page.line("Search and routing now go by meaning too.");
            if is_embedding {
                page.line(
                    "Sections are embedded in the background; `kbdb db status` shows how far.",
                );
            }
        })
    }
}

fn describe(page: &mut Page, model: &Installed) {
    page.styled(STRONG, &model.name).column(PLAIN, HumanBytes(model.bytes));
    page.column(FAINT, format_args!("{} dimensions", model.dimensions));
    page.column(PLAIN, page::flag(model.active, "active")).end();
}

fn embed(app: &App, models: &Models, mut texts: Vec<String>, as_queries: bool) -> Result<()> {
    if texts == ["-"] {
        texts = input::text(Path::new("-"))?.lines().map(str::to_owned).collect();
    }
    let loaded = models.load(&models.active()?)?;
    let vectors = match as_queries {
        true => texts.iter().map(|text| Ok(vec![loaded.query(text)?])).collect(),
        false => loaded.passages(&texts),
    };
    app.output.show(&vectors?, |page, all| {
        for windows in all {
            page.line(json!(windows));
        }
    })
}

/// Says that an answer may lack what is not embedded yet.
pub fn coverage(page: &mut Page, embedded: Option<f32>) {
    if let Some(share) = embedded {
        let percent = 100.0 * share;
        let note = "is embedded, and the rest is found by words alone; see `kbdb db status`.";
        page.styled(page::WARNING, format_args!("{percent:.0}% {note}")).end();
    }
}

/// For `db status`.
pub fn progress(page: &mut Page, Embedding { model, sections, embedded, problem }: &Embedding) {
    page.line(format_args!(
        "{embedded} of {} embedded by {model}",
        page::count(*sections, "section")
    ));
    if let Some(problem) = problem {
        page.styled(page::WARNING, "embedding has stopped: ").line(&problem.message);
        problem.hint.iter().for_each(|hint| page.styled(STRONG, "hint: ").line(hint));
    }
}

pub fn wait(app: &App) -> Result<()> {
    let bar = ProgressBar::counting("embedding {wide_bar} {pos}/{len} {eta}");
    Embed::wait(app.database()?, &|progress| bar.show(progress))
}
