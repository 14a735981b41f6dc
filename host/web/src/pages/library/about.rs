//! The fields that describe a document, which every form for one has.

use kbdb::Scope;
use kbdb::operations::{Kind, Summary};
use serde::Deserialize;

use crate::pages::words;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct About {
    pub title: String,
    pub description: String,
    pub kind: Option<Kind>,
    pub tags: String,
    pub folder: String,
    pub scope: Scope,
    /// What the person chose to add it as, if they were asked.
    #[serde(rename = "as")]
    pub nature: Option<Nature>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nature {
    Knowledge,
    Skill,
}

impl About {
    pub fn is_of_kind(&self, name: &str) -> bool {
        self.kind.is_some_and(|kind| kind.name() == name)
    }

    pub fn description(&self) -> String {
        words::lines(self.description.trim())
    }

    pub fn tags(&self) -> Vec<String> {
        words::tags(&self.tags)
    }
}

impl From<&Summary> for About {
    fn from(summary: &Summary) -> Self {
        Self {
            title: summary.title.clone(),
            description: summary.description.clone(),
            kind: Some(summary.kind),
            tags: summary.tags.join(", "),
            folder: summary.folder.clone(),
            scope: summary.scope,
            nature: None,
        }
    }
}
