//! Skills and agents. Each is one section whose body is JSON, and belongs to no document.

mod agents;
pub mod folder;
mod refresh;
mod skills;
mod template;

pub use refresh::refresh;

use std::sync::LazyLock;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::id::Id;
use crate::index::segment::Class;
use crate::index::{self, DocumentRef, Index, keys};
use crate::limits::{self, at_most};
use crate::model::{About, Document, Entry, Origin, Outline, Place, Profile, Section};
use crate::records::section_file::{self, Label, SectionFile, type_name};
use crate::records::{Read, Store, Writes};
use crate::split::{self, count_lines};
use crate::storage::Collection;
use crate::types::{Error, Layer, Problem, SectionType, Time};
use agents::AgentDefinition;
use skills::SkillDefinition;

trait Definition: Serialize + DeserializeOwned {
    const TYPE: SectionType;
    const CLASS: Class;

    fn name(&self) -> &str;
    fn description(&self) -> &str;
    /// The template or the persona.
    fn text(&self) -> &str;
    fn text_mut(&mut self) -> &mut String;

    /// Refuses what kbdb would never have written, and a clone may hold.
    fn check(&self) -> std::result::Result<(), String> {
        Ok(())
    }
}

/// What the index keeps of a skill or an agent.
struct Searchable {
    about: About,
    origin: Origin,
    text: String,
    further: Vec<Section>,
}

impl Searchable {
    fn of(definition: &impl Definition, origin: Origin) -> Self {
        let about = about(definition.name(), definition.description());
        Self { about, origin, text: definition.text().to_owned(), further: Vec::new() }
    }

    fn entry(self, layer: Layer, kbid: Id, time: Time, stamp: u64) -> Entry {
        let Self { about, origin, text, further } = self;
        let lines = (1, count_lines(text.trim_end()) + 1);
        let place = Place {
            kbid,
            lines,
            headings: Vec::new(),
            heading_lines: 0,
            links: Vec::new(),
            pages: None,
        };
        let sections = [Section { place, body: text }].into_iter().chain(further).collect();
        Entry { document: Document { id: kbid, layer, origin, about, time }, sections, stamp }
    }
}

/// The entry of a section that is a skill or an agent. A damaged one keeps its name, so that asking
/// for it gives the reason instead of an older version.
fn entry(store: Store, kbid: Id, file: &SectionFile) -> Result<Option<Entry>> {
    let Some(label) = &file.label else { return Ok(None) };
    let damaged = |origin: fn(Outline) -> Origin| Searchable {
        about: about(&label.name, &label.description),
        origin: origin(Outline::Damaged),
        text: String::new(),
        further: Vec::new(),
    };
    let searchable = match label.section_type {
        SectionType::Skill => parse::<SkillDefinition>(store, kbid, file)
            .map_or_else(|_| Ok(damaged(Origin::Skill)), |skill| skill.stored(store))?,
        _ => parse::<AgentDefinition>(store, kbid, file)
            .map_or_else(|_| damaged(Origin::Agent), |agent| agent.searchable()),
    };
    Ok(Some(searchable.entry(store.0, kbid, label.created_at.as_millisecond(), file.stamp)))
}

/// What a skill says about the tasks that it suits. It is empty for anything else.
pub fn profile(document: &Document) -> &Profile {
    static EMPTY: LazyLock<Profile> = LazyLock::new(Profile::default);
    document.skill().map_or(&EMPTY, |skill| &skill.profile)
}

/// Checks the file of any section, its header included.
pub fn verify(store: Store, kbid: Id, file: &SectionFile) -> Read<()> {
    let Some(Label { section_type, created_at, .. }) = file.label else {
        return store.verify(kbid, file);
    };
    let (body, time) = (&file.body, created_at);
    let expected = match section_type {
        SectionType::Skill => file_of(&parse::<SkillDefinition>(store, kbid, file)?, body, time),
        _ => file_of(&parse::<AgentDefinition>(store, kbid, file)?, body, time),
    };
    if !file.has_header_of(&expected) {
        return Err(store.problem(Collection::Sections, kbid.as_str(), section_file::WRONG_HEADER));
    }
    Ok(())
}

/// The file of any section whose body is still sound, with its header made again.
pub fn rebuild(kbid: Id, damaged: &[u8]) -> Option<String> {
    fn of<D: Definition>(body: &str, time: Option<Timestamp>) -> Option<String> {
        Some(file_of(&serde_json::from_str::<D>(body).ok()?, body, time?))
    }
    match section_file::salvage(kbid, damaged)? {
        (body, time) if split::could_be_definition(body) => {
            of::<SkillDefinition>(body, time).or_else(|| of::<AgentDefinition>(body, time))
        }
        (body, _) => Some(section_file::of_content(kbid, body)),
    }
}

fn file_of<D: Definition>(definition: &D, body: &str, created_at: Timestamp) -> String {
    let (name, description) = (definition.name().to_owned(), definition.description().to_owned());
    let label = Label { section_type: D::TYPE, name, description, created_at };
    section_file::of_definition(&label, definition.text(), body)
}

/// The files that a section lists, if it is a sound skill.
pub fn listed_files(store: Store, kbid: Id, file: &SectionFile) -> Vec<folder::manifest::Listed> {
    skills::parse(store, kbid, file).ok().flatten().map_or_default(|skill| skill.files)
}

/// Checks the files that a section lists, if it is a skill.
pub fn damaged_files(store: Store, kbid: Id, file: &SectionFile) -> Result<Vec<Problem>> {
    let Ok(Some(skill)) = skills::parse(store, kbid, file) else { return Ok(Vec::new()) };
    let problems = folder::contents::read(store, &skill.files)?.into_iter().filter_map(Read::err);
    let named = |it: Problem| Problem {
        reason: format!("{} of the skill {}", it.reason, skill.name),
        ..it
    };
    Ok(problems.map(named).collect())
}

fn about(name: &str, description: &str) -> About {
    About { title: name.to_owned(), description: description.to_owned(), ..About::default() }
}

fn parse<D: Definition>(store: Store, kbid: Id, file: &SectionFile) -> Read<D> {
    let definition = serde_json::from_str::<D>(&file.body).map_err(|error| error.to_string());
    let definition = definition.and_then(|it| it.check().map(|()| it)).map_err(|cause| {
        let reason = format!("cannot parse the {}: {cause}", type_name(D::TYPE));
        store.problem(Collection::Sections, kbid.as_str(), reason)
    })?;
    store.verify(kbid, file)?;
    Ok(definition)
}

/// All that have a kbid or a name. The first is the one that answers to it.
fn namesakes<D: Definition>(target: &str) -> Result<Vec<Document>> {
    index::with(|index| DocumentRef::read_all(&find::<D>(index, target)?))
}

fn find<'a, D: Definition>(index: &'a Index, target: &str) -> Result<Vec<DocumentRef<'a>>> {
    let mut found = index.documents_with(&keys::kbid(target))?;
    found.retain(|document| document.row.id.as_str() == target);
    found.extend(index.documents_with(&keys::name(target))?);
    found.retain(|document| document.row.class == D::CLASS);
    Ok(found)
}

/// The one that answers to a kbid or a name.
fn answering<D: Definition>(target: &str) -> Result<Option<Document>> {
    index::with(|index| find::<D>(index, target)?.first().map(|found| found.read()).transpose())
}

fn get<D: Definition>(target: &str) -> Result<(Document, D)> {
    read(answering::<D>(target)?, target)
}

fn get_in<D: Definition>(layer: Layer, target: &str) -> Result<(Document, D)> {
    read(namesakes::<D>(target)?.into_iter().find(|document| document.layer == layer), target)
}

fn read<D: Definition>(found: Option<Document>, target: &str) -> Result<(Document, D)> {
    let what = type_name(D::TYPE);
    let missing = || {
        Error::not_found(format!("no {what} has the name or kbid {target:?}"))
            .hint(format!("`kbdb {what} list` shows them all"))
    };
    let document = found.ok_or_else(missing)?;
    let (store, kbid) = (Store(document.layer), document.id);
    let definition = match document.skill().and_then(|skill| skill.followed.as_ref()) {
        Some(json) => {
            let mut definition: D = serde_json::from_str(json).map_err(Error::cache_damaged)?;
            *definition.text_mut() = index::with(|index| {
                let first = index.sections_with(&keys::kbid(kbid.as_str()))?.into_iter().next();
                Ok::<_, Error>(first.ok_or_else(missing)?.read()?.body)
            })?;
            definition
        }
        None => parse(store, kbid, &store.section_file(kbid)??.ok_or_else(missing)?)?,
    };
    Ok((document, definition))
}

/// By name, and then in order of precedence.
fn all<D: Definition>() -> Result<Vec<Document>> {
    index::with(|index| {
        let found = index.all_of(D::CLASS)?;
        let mut all: Vec<_> = DocumentRef::read_all(&found)?.into_iter().zip(found).collect();
        all.sort_by(|(a, at), (b, bt)| {
            (&a.about.title, at.precedence()).cmp(&(&b.about.title, bt.precedence()))
        });
        Ok(all.into_iter().map(|(document, _)| document).collect())
    })
}

fn learn<D: Definition>(store: Store, definition: &D, now: Time) -> Result<Id> {
    check_name(type_name(D::TYPE), definition.name())?;
    let mut writes = Writes::new();
    let kbid = stage(store, definition, now, &mut writes)?;
    store.commit(writes)?;
    Ok(kbid)
}

fn json(definition: &impl Definition) -> String {
    serde_json::to_string(definition).expect("strings serialise")
}

fn kbid(definition: &impl Definition) -> Id {
    Id::of(json(definition))
}

/// The body of the section, if it is within the limits.
fn serialise<D: Definition>(definition: &D) -> Result<String> {
    let (description, body) = (definition.description(), json(definition));
    at_most(limits::DESCRIPTION_BYTES, "the description", description.len(), "bytes")?;
    at_most(limits::DEFINITION_BYTES, &format!("the {}", type_name(D::TYPE)), body.len(), "bytes")?;
    Ok(body)
}

fn stage<D: Definition>(
    store: Store,
    definition: &D,
    now: Time,
    writes: &mut Writes,
) -> Result<Id> {
    let name = definition.name();
    let body = serialise(definition)?;
    let kbid = Id::of(&body);

    // The header counts whole seconds, and the newest of a name must be the one learned last.
    let newest = index::with(|index| {
        let rows = find::<D>(index, name)?.into_iter().map(|document| *document.row);
        Ok::<_, Error>(rows.into_iter().find(|row| row.layer == store.0))
    })?;
    let second = match newest {
        Some(newest) if newest.id == kbid => newest.time / 1000,
        Some(newest) => (now / 1000).max(newest.time / 1000 + 1),
        None => now / 1000,
    };
    let file = file_of(definition, &body, Timestamp::from_second(second).unwrap_or_default());
    writes.put(Collection::Sections, kbid.to_string(), file);
    Ok(kbid)
}

fn delete<D: Definition>(store: Store, kbid: &str) -> Result<bool> {
    let what = type_name(D::TYPE);
    let Some(id) = Id::parse(kbid) else {
        return Err(Error::invalid(format!("{kbid:?} is not a kbid")).hint(format!(
            "names can repeat, so deleting takes the kbid from `kbdb {what} list`"
        )));
    };
    let label = store.section_file(id)??.and_then(|file| file.label);
    let exists = label.is_some_and(|label| label.section_type == D::TYPE);
    if exists {
        let mut writes = Writes::new();
        writes.delete(Collection::Sections, id.to_string());
        store.commit(writes)?;
    }
    Ok(exists)
}

fn check_name(what: &str, name: &str) -> Result<()> {
    at_most(limits::NAME_BYTES, "the name", name.len(), "bytes")?;
    if !is_kebab_case(name) {
        return Err(Error::invalid(format!("the {what} name {name:?} is not in kebab-case"))
            .hint("use lower-case letters and digits, with single hyphens between words"));
    }
    Ok(())
}

fn is_kebab_case(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'))
    };
    name.split('-').all(is_word)
}
