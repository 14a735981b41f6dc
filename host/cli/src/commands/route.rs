//! `skill route`.

use std::path::Path;

use clap::Args;
use kbdb::Result;
use kbdb::operations::RouteSkill;

use super::{InMode, model};
use crate::app::App;
use crate::input;
use crate::page::{FAINT, PLAIN, STRONG};

#[derive(Args)]
pub struct RouteArguments {
    /// What is to be done, in plain words, or `-` for standard input
    #[arg(required = true)]
    task: Vec<String>,
    /// How many skills to show at most
    #[arg(long, short = 'n', value_name = "N", default_value_t = RouteSkill::default_limit())]
    limit: u32,
    /// Leave out the skills of these names
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    except: Vec<String>,
    #[command(flatten)]
    matching: InMode,
}

impl RouteArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { task, limit, except, matching: InMode { mode } } = self;
        let task = match task.join(" ") {
            task if input::is_stdin(Path::new(&task)) => input::text(Path::new(&task))?,
            task => task,
        };
        app.show(&RouteSkill { task, limit, except, mode }, |page, routed| {
            model::coverage(page, routed.embedded);
            if !routed.accepted {
                page.line("No skill fits this task");
            }
            for it in &routed.results {
                page.styled(STRONG, &it.name).column(PLAIN, format_args!("{:.2}", it.score));
                page.column(FAINT, it.scope.name()).column(FAINT, &it.kbid).end();
                page.text("  ").line(it.reasons.join("; "));
            }
        })
    }
}
