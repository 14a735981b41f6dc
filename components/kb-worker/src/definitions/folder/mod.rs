//! Skills that are folders. The section holds the definition and a manifest, and each file is a
//! record named by its content.

pub mod contents;
mod instructions;
mod main_file;
pub mod manifest;
pub mod metadata;
pub mod provenance;
mod review;
mod sketch;
mod yaml;

use std::slice;

use rustc_hash::FxHashSet;

use super::skills::{self, SkillDefinition};
use crate::Worker;
use crate::api::folders::{
    Candidate, Dependency, Details, File, Folder, FollowedFolder, Guest, ListedFile, Review,
    Sketched, Trigger,
};
use crate::api::skills::Skill;
use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{self, Parcel, keys};
use crate::records::{Store, Writes};
use crate::storage::Collection;
use crate::types::{Error, Layer, Problem, Time};
use main_file::{MainFile, SKILL_MD};
use manifest::Listed;
use review::{Reviewed, review};

impl Guest for Worker {
    fn sketch(skill: Skill, trigger: Trigger, tags: Vec<String>) -> Result<Sketched> {
        sketch::sketch(skill, trigger, &tags)
    }

    fn inspect(folders: Vec<Folder>) -> Vec<Review> {
        let inspect = |folder| {
            let mut findings = Vec::new();
            let verdict =
                review(&folder, &mut findings).map(|Reviewed { definition, main }| Candidate {
                    kbid: super::kbid(&definition).to_string(),
                    name: definition.name,
                    description: definition.description,
                    main: (main.path, main.text),
                });
            Review { verdict, findings }
        };
        folders.into_iter().map(inspect).collect()
    }

    fn rename(mut files: Vec<File>, name: String) -> Result<Vec<File>> {
        super::check_name("skill", &name)?;
        let main = MainFile::of(&files).map_err(Error::invalid)?;
        let text = main.renamed(&name).ok_or_else(|| Error::invalid("it has no frontmatter"))?;
        if let Some(file) = files.iter_mut().find(|file| file.path == main.path) {
            file.bytes = text.into_bytes();
        }
        Ok(files)
    }

    fn register(layer: Layer, folders: Vec<Folder>, now: Time) -> Result<Vec<String>> {
        let (store, mut writes, mut kbids) = (Store(layer), Writes::new(), Vec::new());
        for folder in folders {
            let definition = review(&folder, &mut Vec::new()).map_err(Error::invalid)?.definition;
            let kbid = super::stage(store, &definition, now, &mut writes)?;
            for old in super::namesakes::<SkillDefinition>(&definition.name)? {
                let is_folder = old.skill().is_some_and(|it| !it.files.is_empty());
                if old.layer == layer && old.id != kbid && is_folder {
                    writes.delete(Collection::Sections, old.id.to_string());
                }
            }
            folder.files.into_iter().for_each(|file| writes.put_file(file.bytes));
            kbids.push(kbid.to_string());
        }
        store.commit(writes)?;
        Ok(kbids)
    }

    fn follow(layer: Layer, folders: Vec<FollowedFolder>) -> Result<(Vec<u8>, Vec<Problem>)> {
        let (mut entries, mut skipped) = (Vec::new(), Vec::new());
        for FollowedFolder { folder, source, time, stamp } in folders {
            match review(&folder, &mut Vec::new()) {
                Ok(Reviewed { definition, .. }) => {
                    let kbid = super::kbid(&definition);
                    let searchable = definition.followed(&folder.files, source);
                    entries.push(searchable.entry(layer, kbid, time, stamp));
                }
                Err(reason) => skipped.push(Problem { path: source, reason }),
            }
        }
        let parcel = Parcel::new(layer, Vec::new(), &entries, Vec::new())?;
        Ok((postcard::to_vec(&parcel)?, skipped))
    }

    fn retain(layer: Layer, stamps: Vec<u64>) -> Result<Vec<u32>> {
        crate::indexing::retain(Class::SKILL, layer, &stamps)
    }

    fn describe(target: String) -> Result<Details> {
        let (_, SkillDefinition { name, body, metadata, files, source, .. }) =
            skills::get(&target)?;
        let mut metadata = metadata.unwrap_or_default();
        if metadata.steps.is_empty() {
            metadata.steps = instructions::steps(&body);
        }
        if metadata.examples.is_empty() {
            metadata.examples = instructions::examples(&body);
        }
        Ok(Details {
            metadata: metadata.into(),
            dependencies: dependencies(&name, &body)?,
            files: files.into_iter().map(Into::into).collect(),
            provenance: source.map(Into::into),
        })
    }

    fn files(layer: Layer, kbid: String, for_agents: bool) -> Result<Vec<File>> {
        let (document, definition) = super::get_in::<SkillDefinition>(layer, &kbid)?;
        // The host has the files of a followed skill, and needs only what is made for it.
        let stored = if document.is_followed() { &[] } else { definition.files.as_slice() };
        let files = contents::read(Store(layer), stored)?.into_iter();
        let mut files = files.collect::<std::result::Result<Vec<_>, _>>()?;
        let has_skill_md = definition.files.iter().any(|file| file.path == SKILL_MD);
        if definition.files.is_empty() || (for_agents && !has_skill_md) {
            match files.iter_mut().find(|file| file.path.eq_ignore_ascii_case(SKILL_MD)) {
                Some(misspelt) => misspelt.path = SKILL_MD.into(),
                None => files.push(generated(&definition)),
            }
        }
        Ok(files)
    }

    fn outline(layer: Layer, kbid: String) -> Result<(Vec<ListedFile>, Option<Vec<u8>>)> {
        let (document, definition) = super::get_in::<SkillDefinition>(layer, &kbid)?;
        let mut files = definition.files.clone();
        let own = files.iter_mut().find(|file| file.path.eq_ignore_ascii_case(SKILL_MD));
        let main = match own.filter(|it| it.path == SKILL_MD || !document.is_followed()) {
            Some(_) if document.is_followed() => None,
            Some(own) => {
                own.path = SKILL_MD.into();
                contents::read(Store(layer), slice::from_ref(own))?.pop().transpose()?
            }
            None => {
                let made = generated(&definition);
                files.retain(|file| !file.path.eq_ignore_ascii_case(SKILL_MD));
                files.push(Listed::of(&made));
                Some(made)
            }
        };
        Ok((files.into_iter().map(Into::into).collect(), main.map(|file| file.bytes)))
    }

    fn frontmatter(skill_md: Vec<u8>) -> Option<String> {
        let fields = yaml::Node::parse(MainFile::new(SKILL_MD, &skill_md).ok()?.yaml()?).ok()?;
        Some(fields.to_json()).filter(|json| json.is_object()).map(|json| json.to_string())
    }
}

fn dependencies(own_name: &str, body: &str) -> Result<Vec<Dependency>> {
    instructions::mentions(body).into_iter().filter(|it| it != own_name).map(dependency).collect()
}

fn generated(definition: &SkillDefinition) -> File {
    let bytes = main_file::generate(definition, Vec::new()).into_bytes();
    File { path: SKILL_MD.into(), executable: false, bytes }
}

/// A skill of that name, or else a document with that title or file name.
fn dependency(name: String) -> Result<Dependency> {
    index::with(|index| {
        let mut found = index.documents_with(&keys::name(&name))?;
        found.extend(index.documents_with(&keys::name(&name.replace(['-', '_'], " ")))?);
        found.retain(|document| document.row.class != Class::AGENT);
        let row = found.iter().map(|it| it.row).min_by_key(|row| row.class != Class::SKILL);
        let is_skill = row.is_some_and(|row| row.class == Class::SKILL);
        Ok(Dependency { name, id: row.map(|row| row.id.to_string()), is_skill })
    })
}

/// The records in `files` that are not `needed`, and that none of these sections lists. Nothing while
/// a skill is damaged, since it may list any.
pub fn loose_files(
    store: Store,
    stored: Vec<String>,
    mut needed: FxHashSet<Id>,
    kbids: &[Id],
) -> Result<Vec<String>> {
    for kbids in kbids.chunks(crate::records::READ_BATCH) {
        for (&kbid, file) in kbids.iter().zip(store.section_files(kbids)?) {
            let skill =
                file.and_then(|file| file.map_or(Ok(None), |it| skills::parse(store, kbid, &it)));
            let Ok(skill) = skill else { return Ok(Vec::new()) };
            needed.extend(skill.iter().flat_map(|it| &it.files).filter_map(Listed::id));
        }
    }
    let is_loose = |id: &String| Id::parse(id).is_some_and(|id| !needed.contains(&id));
    Ok(stored.into_iter().filter(is_loose).collect())
}
