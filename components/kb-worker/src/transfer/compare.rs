//! What changed since an earlier state, with each side as texts that a person can read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::{Name, Record, bytes, key, name};
use crate::api::folders::File;
use crate::api::transfer::{Difference, Stored};
use crate::error::Result;
use crate::id::Id;
use crate::model::{About, Section};
use crate::records::{Content, History, Store, by_document};
use crate::split;
use crate::storage::{Collection, Key};
use crate::types::SectionType;

/// The records of both states.
struct Records {
    store: Store,
    gone: BTreeMap<Name, Vec<u8>>,
}

pub fn compare(store: Store, earlier: Vec<Key>, gone: Vec<Stored>) -> Result<Vec<Difference>> {
    let gone = gone.into_iter().map(|it| (name(&it.key), it.bytes)).collect();
    let records = Records { store, gone };
    let states = |collection| -> Result<[Vec<String>; 2]> {
        let then = earlier.iter().filter(|key| key.collection == collection);
        let then = BTreeSet::from_iter(then.map(|key| key.id.clone()));
        Ok([Vec::from_iter(then), store.all_ids(collection)?])
    };
    let mut differences = records.documents(&states(Collection::Revisions)?)?;
    differences.extend(records.definitions(&states(Collection::Sections)?)?);
    Ok(differences)
}

impl Records {
    fn bytes(&self, key: &Key) -> Result<Vec<u8>> {
        let found = bytes(self.store, key)?.or_else(|| self.gone.get(&name(key)).cloned());
        Ok(found.ok_or_else(|| self.store.problem(key.collection, &key.id, "missing"))?)
    }

    fn get(&self, key: Key) -> Result<Record> {
        Ok(Record::verify(self.store, &key, &self.bytes(&key)?)?)
    }

    fn documents(&self, states: &[Vec<String>; 2]) -> Result<Vec<Difference>> {
        let [then, now] = states.each_ref().map(|ids| BTreeMap::from_iter(by_document(ids)));
        let mut differences = Vec::new();
        for &docid in BTreeSet::from_iter(then.keys().chain(now.keys())) {
            let [then, now] = [&then, &now].map(|it| it.get(&docid).copied().unwrap_or_default());
            if then == now {
                continue;
            }
            let (then, now) = (self.history(docid, then)?, self.history(docid, now)?);
            let [before, after] = [&then, &now]
                .map(|history| Vec::from_iter(history.live().into_iter().map(|it| &it.content)));
            let Some(shown) = after.first().or(before.first()).filter(|_| before != after) else {
                continue;
            };
            differences.push(Difference {
                id: docid.to_string(),
                section_type: SectionType::Text,
                title: shown.about.title.clone(),
                source: shown.about.source.clone(),
                conflict: now.in_conflict(),
                before: self.versions(&before)?,
                after: self.versions(&after)?,
            });
        }
        Ok(differences)
    }

    fn history(&self, docid: Id, ids: &[String]) -> Result<History> {
        let mut history = History::empty(docid);
        for id in ids {
            if let Record::Revision(revision) = self.get(key(Collection::Revisions, id))? {
                history.revisions.push(*revision);
            }
        }
        history.sort();
        Ok(history)
    }

    fn versions(&self, versions: &[&Content]) -> Result<Vec<File>> {
        let mut files = Vec::new();
        for (Content { about, frontmatter, sections, .. }, number) in versions.iter().zip(1..) {
            let mut read = Vec::new();
            for place in sections {
                if let Record::Section(file, _) = self.get(key(Collection::Sections, place.kbid))? {
                    read.push(Section { place: place.clone(), body: file.body });
                }
            }
            let About { title, description, kind, tags, folder, .. } = about;
            let stored = Vec::from_iter(about.files().map(|it| format!("{} {}", it.name, it.id)));
            let fields = serde_json::json!({
                "title": title, "description": description, "kind": kind, "tags": tags,
                "folder": folder, "files": stored,
            });
            let path = if number == 1 { "text".into() } else { format!("version {number}") };
            let fields = fields.as_object().cloned().unwrap_or_default();
            files.push(readable(path, &fields, &split::join(frontmatter, &read)));
        }
        Ok(files)
    }

    /// One that went and one that came under the same name are a change.
    fn definitions(&self, states: &[Vec<String>; 2]) -> Result<Vec<Difference>> {
        let mut differences: Vec<Difference> = Vec::new();
        for (is_new, ids, others) in
            [(false, &states[0], &states[1]), (true, &states[1], &states[0])]
        {
            for id in ids.iter().filter(|id| others.binary_search(id).is_err()) {
                let record = self.get(key(Collection::Sections, id))?;
                let Some(label) = record.label() else { continue };
                let (section_type, title) = (label.section_type, label.name.clone());
                let files = self.definition(&record)?;
                let replaced = differences.iter().position(|it| {
                    is_new
                        && it.after.is_empty()
                        && (it.section_type, &it.title) == (section_type, &title)
                });
                let replaced = replaced.map(|place| differences.remove(place).before);
                let (before, after) = match is_new {
                    true => (replaced.unwrap_or_default(), files),
                    false => (files, Vec::new()),
                };
                let (id, source, conflict) = (id.clone(), None, false);
                differences.push(Difference {
                    id,
                    section_type,
                    title,
                    source,
                    conflict,
                    before,
                    after,
                });
            }
        }
        Ok(differences)
    }

    /// A folder skill's files, or else one text.
    fn definition(&self, record: &Record) -> Result<Vec<File>> {
        let Record::Section(file, listed) = record else { return Ok(Vec::new()) };
        let mut files = Vec::new();
        for (listed, key) in listed.iter().zip(record.needs()) {
            let (path, bytes) = (listed.path.clone(), self.bytes(&key)?);
            Record::verify(self.store, &key, &bytes)?;
            files.push(File { path, executable: listed.executable, bytes });
        }
        if files.is_empty() {
            let mut fields: Map<_, _> = serde_json::from_str(&file.body).unwrap_or_default();
            let text = fields.remove("body").or(fields.remove("persona")).unwrap_or_default();
            files.push(readable("text".into(), &fields, text.as_str().unwrap_or_default()));
        }
        Ok(files)
    }
}

/// A line for each field that is set, and then the text.
fn readable(path: String, fields: &Map<String, Value>, text: &str) -> File {
    let is_set = |value: &Value| *value != "" && value.as_array().is_none_or(|it| !it.is_empty());
    let fields = fields.iter().filter(|(_, value)| is_set(value));
    let fields: String = fields.map(|(name, value)| format!("{name}: {value}\n")).collect();
    let text = format!("{fields}\n{}\n", text.trim_suffix('\n'));
    File { path, executable: false, bytes: text.into_bytes() }
}
