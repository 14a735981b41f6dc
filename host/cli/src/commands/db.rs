//! `db` and `gc`.

use std::path::{self, PathBuf};

use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use kbdb::operations::{
    Check, Checked, Export, Gc, Import, Mended, Mending, Migrate, Problem, Rebuild, Seed,
    Statistics, Status,
};
use kbdb::{Code, Error, Result, repository};

use super::{InScope, follow, model, recall};
use crate::app::App;
use crate::page::{FAINT, PATH, Page, STRONG, WARNING, count};

const REPAIR: &str = "run `kbdb db check --repair`";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum DbCommand {
    /// Create .kbdb in this folder, with the default skills. It is safe to repeat
    Init,
    /// Show what the database holds, and what needs attention
    Status,
    /// Verify every stored file, and fail if one is damaged
    Check {
        /// Settle merge conflicts, restore files from git, and set aside what cannot be mended
        #[arg(long)]
        repair: bool,
    },
    /// Write all that is stored, with its history, into one new file
    Export {
        /// The file to write
        file: PathBuf,
        #[command(flatten)]
        place: InScope,
    },
    /// Add what an exported file holds. It creates the database if there is none
    Import {
        /// A file from `db export`
        file: PathBuf,
        /// Take new skills too, although you trust this project and will not be asked about them
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        place: InScope,
    },
    /// Make the index again from the stored and the followed files
    Rebuild {
        /// Also wait until every section is embedded, if a model is installed
        #[arg(long)]
        wait: bool,
    },
    /// Bring the database to this kbdb's format. Format 1 is the first, so nothing changes yet
    Migrate,
}

impl DbCommand {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Init => {
                app.create()?;
                app.show(&Seed {}, |page, seeded| {
                    page.text("The database is at ").styled(PATH, seeded.path.display()).end();
                    page.line("Next, `kbdb follow FOLDER` makes your documents searchable.");
                })
            }
            Self::Status => app.show(&Status {}, status),
            Self::Rebuild { wait: false } => app.show(&Rebuild {}, status),
            Self::Rebuild { wait: true } => {
                app.run(&Rebuild {})?;
                model::wait(app)?;
                app.show(&Status {}, status)
            }
            Self::Migrate => app.show(&Migrate {}, |page, it| {
                page.line(format_args!("The database has format {}, the newest", it.format));
            }),
            Self::Check { repair: false } => check(app),
            Self::Check { repair: true } => repair(app),
            Self::Export { file, place } => {
                export(app, &Export { to: path::absolute(file)?, scope: place.scope })
            }
            Self::Import { file, yes, place } => {
                let path = file.canonicalize().map_err(|cause| Error::from(cause).at(&file))?;
                import(app, &Import { path, scope: place.scope, trust_skills: yes })
            }
        }
    }
}

fn status(page: &mut Page, it: &Statistics) {
    page.styled(PATH, it.path.display()).column(FAINT, format_args!("format {}", it.format)).end();
    let (documents, sections) = (count(it.documents, "document"), count(it.sections, "section"));
    page.line(format_args!(
        "{documents} ({} learned, {} followed) with {sections}",
        it.learned, it.followed
    ));
    page.line(format_args!("{}, {}", count(it.skills, "skill"), count(it.agents, "agent")));
    let segments = count(it.segments, "segment");
    page.line(format_args!("index of {} in {segments}", HumanBytes(it.index_bytes)));
    it.embedding.iter().for_each(|embedding| model::progress(page, embedding));
    it.following.iter().for_each(|followed| follow::followed(page.text("following "), followed));
    page.problems("skipped", &it.skipped);
    page.problems("damaged", &it.damaged);
    it.conflicts.iter().for_each(|version| recall::summary(page, version, &str::to_owned));
    if !it.conflicts.is_empty() {
        page.styled(WARNING, "`kbdb history DOCID` shows how to settle a conflict.").end();
    }
}

fn check(app: &App) -> Result<()> {
    let checked = app.run(&Check {})?;
    app.output.show(&checked, findings)?;
    require_none(&checked.problems, REPAIR)
}

fn repair(app: &App) -> Result<()> {
    let repaired = repository::repair(app.database()?)?;
    app.output.show(&repaired, |page, it| {
        for Mended { path, action, kept_at } in &it.repaired {
            let verb = match action {
                Mending::Settled => "Settled the conflict in ",
                Mending::Restored => "Restored from git ",
                Mending::Rebuilt => "Rebuilt ",
                Mending::Moved => "Moved to its own folder ",
                Mending::SetAside => "Set aside ",
            };
            page.text(verb).styled(PATH, path).end();
            if let Some(kept) = kept_at {
                page.styled(FAINT, format_args!("  what was there is at {}", kept.display())).end();
            }
        }
        findings(page, &it.checked);
        if !it.repaired.is_empty() {
            page.styled(STRONG, "Next: ").line("`git add .kbdb`, and commit.");
        }
    })?;
    let hint = "fetch the history that has them, or else `revise` or `unlearn --purge` what they are part of";
    require_none(&repaired.checked.problems, hint)
}

fn findings(page: &mut Page, it: &Checked) {
    page.problems("damaged", &it.problems);
    let (sections, revisions) = (count(it.sections, "section"), count(it.revisions, "revision"));
    page.line(format_args!("Checked {sections} and {revisions}"));
}

fn require_none(problems: &[Problem], hint: &str) -> Result<()> {
    match problems.len() as u32 {
        0 => Ok(()),
        found => {
            Err(Error::new(Code::Damaged, format!("found {}", count(found, "damaged file")))
                .hint(hint))
        }
    }
}

fn export(app: &App, export: &Export) -> Result<()> {
    let archived = app.run(export)?;
    app.output.show(&archived, |page, it| {
        page.problems("damaged", &it.damaged);
        page.text(format_args!("Wrote {} to ", HumanBytes(it.bytes)));
        page.styled(PATH, it.path.display()).end();
    })?;
    require_none(&archived.damaged, REPAIR)
}

fn import(app: &App, import: &Import) -> Result<()> {
    // With no default skills, so that those which were deleted stay so.
    if app.project().is_err_and(|error| error.code == Code::NotFound) {
        app.create()?;
    }
    let imported = app.run(import)?;
    app.output.show(&imported, |page, it| {
        page.problems("skipped", &it.skipped);
        page.line(format_args!("Added {}, and had {}", count(it.added, "record"), it.unchanged));
    })?;
    match imported.skipped.len() as u32 {
        0 => Ok(()),
        skipped => Err(Error::invalid(format!("left out {} of the file", count(skipped, "part")))
            .hint("the rest went in; a skill that needs approval takes --yes")),
    }
}

#[derive(Args)]
pub struct GcArguments {
    /// Also remove superseded revisions and deleted documents
    #[arg(long)]
    history: bool,
    /// Only count what would be removed
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    place: InScope,
}

impl GcArguments {
    pub fn run(self, app: &App) -> Result<()> {
        app.show(
            &Gc { history: self.history, dry_run: self.dry_run, scope: self.place.scope },
            |page, it| {
                let (sections, revisions) =
                    (count(it.sections, "section"), count(it.revisions, "revision"));
                let verb = if it.dry_run { "Would remove" } else { "Removed" };
                page.line(format_args!(
                    "{verb} {sections}, {revisions} and {}",
                    count(it.files, "file")
                ));
            },
        )
    }
}
