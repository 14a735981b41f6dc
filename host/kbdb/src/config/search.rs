//! The table `[search]`: what the analyser is told.

use std::collections::BTreeMap;

use serde::Deserialize;

const SYNONYM_BYTES: usize = 512 << 10;
const ENTRY_BYTES: usize = 200;

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    language: Option<String>,
    /// Groups of words that stand for each other.
    synonyms: Vec<Vec<String>>,
}

impl SearchSettings {
    pub fn language(&self) -> Option<String> {
        self.language.as_deref().map(str::to_lowercase)
    }

    pub fn has_synonyms(&self) -> bool {
        !self.synonyms.is_empty()
    }

    /// As `wit/analysis.wit` describes them.
    pub fn for_analyser(&self) -> BTreeMap<String, String> {
        let entry = |entry: &String| Vec::from_iter(entry.split_whitespace()).join(" ");
        let line = |group: &Vec<String>| Vec::from_iter(group.iter().map(entry)).join("\t") + "\n";
        let synonyms = self.has_synonyms().then(|| self.synonyms.iter().map(line).collect());
        let settings = [("language", self.language()), ("synonyms", synonyms)].into_iter();
        settings.filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let entries = || self.synonyms.iter().flatten();
        if let Some(group) = self.synonyms.iter().find(|group| group.len() < 2) {
            return Err(format!("the synonyms {group:?} need two or more entries, each in quotes"));
        }
        if entries().any(|entry| entry.len() > ENTRY_BYTES) {
            return Err(format!("a synonym is longer than the limit of {ENTRY_BYTES} bytes"));
        }
        if entries().map(|entry| entry.len() + 1).sum::<usize>() > SYNONYM_BYTES {
            return Err(format!("the synonyms are longer than the limit of {SYNONYM_BYTES} bytes"));
        }
        Ok(())
    }
}
