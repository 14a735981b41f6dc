//! `.source.json`: where the files of a fetched folder came from.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Digests;
use crate::files;
use crate::operations::Source;

pub const FILE: &str = ".source.json";

/// A source, with what its files were when they were taken from there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    /// Where the skill came from.
    #[serde(flatten)]
    pub source: Source,
    /// The digest of each file. They show later which ones were changed here.
    #[serde(default)]
    pub files: Digests,
    /// By path: the text that the source had, of files that were changed here.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub originals: BTreeMap<String, String>,
}

impl Ticket {
    /// From the nearest `.source.json` at or above a skill's folder.
    pub(crate) fn find(skill: &Path) -> Option<Self> {
        skill.ancestors().find_map(|top| {
            let ticket: Self =
                serde_json::from_str(&files::read_text(&top.join(FILE)).ok()?).ok()?;
            // A skill that was added beside the fetched ones did not come from there. No fetch names
            // a Commons, which would be told of an adoption.
            Some(ticket.narrowed(top, skill))
                .filter(|it| !it.source.commons && (top == skill || !it.files.is_empty()))
        })
    }

    /// The ticket of a folder at or below `top`, which this one is for.
    pub(crate) fn narrowed(&self, top: &Path, folder: &Path) -> Self {
        let Some(below) =
            folder.strip_prefix(top).ok().and_then(Path::to_str).filter(|it| !it.is_empty())
        else {
            return self.clone();
        };
        let sub_path =
            files::source_below(top, self.source.sub_path.as_deref().unwrap_or_default(), folder);
        let prefix = format!("{below}/");
        let inside = self.files.range(prefix.clone()..);
        let files = inside
            .map_while(|(path, it)| Some((path.strip_prefix(&prefix)?.to_owned(), it.clone())));
        Self {
            source: Source { sub_path, ..self.source.clone() },
            files: files.collect(),
            ..Self::default()
        }
    }
}
