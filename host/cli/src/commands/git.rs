//! `diff`, `setup git`, and the merge driver that git then runs.

use std::path::PathBuf;

use clap::Args;
use kbdb::{Project, Result, repository};

use crate::app::App;
use crate::page::{PATH, STRONG};

#[derive(Args)]
pub struct DiffArguments {
    /// A branch, a tag or a commit. What it has gained since HEAD left it does not count
    #[arg(value_name = "GIT-REV")]
    revision: String,
    /// Show each file's diff whole, and not only its first 16 KiB
    #[arg(long)]
    full: bool,
}

impl DiffArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let diff = repository::diff(app.database()?, &self.revision, self.full)?;
        app.output.show_text(&diff, &diff.to_string())
    }
}

pub fn set_up(app: &App, remove: bool, dry_run: bool) -> Result<()> {
    let root =
        app.project().map_or_else(|_| Project::root_for(app.new_place()), |it| it.root().into());
    app.output.show(&repository::set_up(&root, remove, dry_run)?, |page, it| {
        let verb = if dry_run { "Would update " } else { "Updated " };
        it.changed.iter().for_each(|path| page.text(verb).styled(PATH, path.display()).end());
        if it.changed.is_empty() {
            page.line("Nothing to change for git");
        } else if !remove && !dry_run {
            page.styled(STRONG, "Next: ").line("Run this in each clone, with kbdb on the PATH.");
        }
    })
}

#[derive(Args)]
pub struct MergeArguments {
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
    path: String,
}

impl MergeArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { base, ours, theirs, path } = &self;
        repository::merge_file(|| app.any_database(), [base, ours, theirs], path)
    }
}
