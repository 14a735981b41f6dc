//! Keeps the analyser in step with the project's settings.

use kbdb_runtime::Worker;

use super::Context;
use super::workers::Remedy;
use crate::config::{self, Config, SearchSettings};
use crate::{Code, Error, Project, Result};

/// What an index was made by. Synonyms are no part of it, since only queries use them.
pub fn signature(components: &str, settings: &SearchSettings) -> String {
    format!("{components} {}", settings.language().unwrap_or_default())
}

/// Only the analyser knows which languages it has.
pub fn require_language(
    worker: &mut Worker,
    settings: &SearchSettings,
    project: &Project,
) -> Result<()> {
    let Some(language) = settings.language() else { return Ok(()) };
    let known = worker.analyser(|it| it.languages())?;
    if known.is_empty() || known.contains(&language) {
        return Ok(());
    }
    Err(Error::invalid(format!("the analyser has no language {language:?}"))
        .at(&project.folder().join(config::FILE))
        .hint(format!("set `language` to one of {}", known.join(", "))))
}

impl Context<'_> {
    /// An instance reads its settings once, so after a change the request starts again with new ones.
    pub(crate) fn require_current_analyser(&self) -> Result<()> {
        if Config::read(self.project)?.search == self.workers.search {
            return Ok(());
        }
        self.workers.prescribe(Remedy::Restart);
        Err(Error::new(Code::Unavailable, "the settings for search have changed"))
    }
}
