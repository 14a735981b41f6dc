//! What a branch changed in the database, for the people who review it.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::{ask, objects, require_repository};
use crate::operations::{ChangeKind, Compare, Difference, SectionType};
use crate::skills::{File, merge};
use crate::stores::Store;
use crate::{Code, Database, Error, Result, config, files};

/// It displays as Markdown.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// The commit that was compared with.
    pub base: String,
    /// One for each document, skill or agent that differs.
    pub changes: Vec<Difference>,
    /// A unified diff of `config.toml`.
    pub config: String,
}

/// Compares the database as it is on disk with the last commit that `HEAD` shares with `revision`.
/// A long diff of one file is shortened, unless `full` is set.
pub fn diff(database: &Database, revision: &str, full: bool) -> Result<Diff> {
    let folder = database.project().folder();
    require_repository(folder)?;
    if let Some(Store { format, .. }) = Store::of(database.project())? {
        let message =
            format!("the records are in the storage {format}, so git cannot compare them");
        return Err(Error::invalid(message).hint("`kbdb index --since 7d` lists what is new"));
    }
    let base =
        ask(folder, &["merge-base", "--end-of-options", revision, "HEAD"]).map_err(|error| {
            let message =
                format!("{revision:?} is no commit that shares history with HEAD ({error})");
            Error::new(Code::NotFound, message)
                .hint("a shallow clone needs `git fetch --unshallow`")
        })?;
    let mut objects = objects::in_commit(folder, &base)?;
    let earlier = objects.iter().map(|object| object.path.clone()).collect();
    objects.retain(|it| it.path == config::FILE || !folder.join(&it.path).exists());
    let (mut gone, mut old_config) = (Vec::new(), Vec::new());
    let config = |bytes| File { path: config::FILE.into(), executable: false, bytes };
    objects::read(folder, &objects, |copy| {
        match copy.path == config::FILE {
            true => old_config.push(config(copy.content.0)),
            false => gone.push(copy),
        }
        Ok(())
    })?;
    let changes = database.run(&Compare { earlier, gone, full })?;
    let new_config = config(files::read_bytes(&folder.join(config::FILE), files::DOCUMENT_BYTES)?);
    Ok(Diff { base, changes, config: merge::diff(&old_config, &[new_config]) })
}

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let count = |kind| self.changes.iter().filter(|it| it.change == kind).count();
        writeln!(f, "## Changes in kbdb since {:.12}\n", self.base)?;
        let [added, changed, removed] =
            [ChangeKind::Added, ChangeKind::Changed, ChangeKind::Removed].map(count);
        writeln!(f, "{added} added, {changed} changed, {removed} removed.")?;
        for Difference { id, section_type, change, title, source, conflict, diff } in &self.changes
        {
            let what = match (section_type, source) {
                (SectionType::Skill | SectionType::Agent, _) => section_type.name(),
                (_, Some(_)) => "document",
                (_, None) => "note",
            };
            writeln!(f, "\n### {change:?} {what} {}\n", code(title))?;
            let source = source.as_ref().map_or_default(|it| format!(", from {}", code(it)));
            let conflict = if *conflict { ". **It has two versions.**" } else { "" };
            writeln!(f, "`{id}`{source}{conflict}\n\n{}", fenced(diff))?;
        }
        if !self.config.is_empty() {
            writeln!(f, "\n### Settings\n\n{}", fenced(&self.config))?;
        }
        Ok(())
    }
}

/// Users' text goes into code, where no Markdown or HTML in it takes effect.
fn code(text: &str) -> String {
    let (ticks, text) = (backticks(text, 1), text.replace(['\r', '\n'], " "));
    let space = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn fenced(diff: &str) -> String {
    let fence = backticks(diff, 3);
    // The names of the sides say nothing where there is only one text.
    let is_noise =
        |line: &&str| ["--- a/text", "--- /dev/null", "+++ b/text", "+++ /dev/null"].contains(line);
    let lines = diff.lines().skip_while(is_noise).map(|line| format!("{line}\n"));
    format!("{fence}diff\n{}{fence}", String::from_iter(lines))
}

/// More than the text has in a row.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
