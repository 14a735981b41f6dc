//! Keys: terms that no text can hold, which make the dictionary answer look-ups and filters too.
//! A document's keys belong to its first section.

use crate::model::{Document, Section};
use crate::records::section_file::type_name;
use crate::split::links::{canonical_name, canonical_path, stem};
use crate::types::SectionType;

pub const CONFLICT: &str = "\0c";
/// A skill that lacks a file.
pub const INCOMPLETE: &str = "\0i";

/// A learned document without a source.
pub const NOTE: &str = "\0o";

/// The part of a key after its kind.
pub fn value(key: &str) -> &str {
    &key[2..]
}

pub fn file(id: &str) -> String {
    ["\0f", id].concat()
}

pub fn kbid(kbid: &str) -> String {
    ["\0k", kbid].concat()
}

pub fn link(link: &str) -> String {
    ["\0l", link].concat()
}

/// A title, or the stem of a file's name.
pub fn name(name: &str) -> String {
    ["\0n", &canonical_name(name)].concat()
}

/// The name of a skill, so that all can be listed without reading them.
pub fn skill(name: &str) -> String {
    ["\0r", &canonical_name(name)].concat()
}

pub fn source(source: &str) -> String {
    ["\0s", &canonical_path(source)].concat()
}

pub fn tag(tag: &str) -> String {
    ["\0t", &canonical_name(tag.trim().trim_start_matches('#'))].concat()
}

pub fn section_type(section_type: SectionType) -> String {
    ["\0y", type_name(section_type)].concat()
}

pub fn of_document(document: &Document) -> Vec<String> {
    let about = &document.about;
    let mut keys = vec![name(&about.title)];
    keys.extend(about.tags.iter().map(|text| tag(text)));
    keys.extend(about.source.as_deref().map(source));
    keys.extend(about.source.as_deref().filter(|_| about.is_file).map(|path| name(stem(path))));
    // A search within a folder then finds it, as if it were a file there.
    let folder = Some(&about.folder).filter(|folder| !folder.is_empty());
    keys.extend(folder.map(|folder| source(&format!("{folder}/{}", document.id))));
    keys.extend(document.in_conflict().then(|| CONFLICT.to_owned()));
    keys.extend((document.revision().is_some() && about.source.is_none()).then(|| NOTE.to_owned()));
    if document.definition_type() == Some(SectionType::Skill) {
        keys.push(skill(&about.title));
    }
    if let Some(skill) = document.skill() {
        keys.extend(skill.files.iter().map(|id| file(id.as_str())));
        keys.extend(skill.is_incomplete.then(|| INCOMPLETE.to_owned()));
    }
    keys
}

pub fn of_section(document: &Document, section: &Section) -> impl Iterator<Item = String> {
    let own = [kbid(section.place.kbid.as_str()), section_type(document.section_type(section))];
    own.into_iter().chain(section.place.links.iter().map(|target| link(target)))
}
