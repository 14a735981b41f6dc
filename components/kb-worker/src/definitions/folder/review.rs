//! Reads a folder as a skill. It takes what real skills look like, and notes each departure from
//! the specification.

use unicode_normalization::UnicodeNormalization;

use super::main_file::{DESCRIPTION_CHARACTERS, MainFile, SKILL_MD};
use super::manifest::{self, Listed};
use super::metadata::{self, Metadata};
use super::yaml::{self, Node};
use crate::api::folders::Folder;
use crate::definitions::skills::SkillDefinition;
use crate::definitions::{self, is_kebab_case};
use crate::limits;

/// The fields of the Agent Skills specification.
const FIELDS: [&str; 6] =
    ["name", "description", "license", "compatibility", "allowed-tools", "metadata"];
const COMPATIBILITY_CHARACTERS: usize = 500;

pub struct Reviewed {
    pub definition: SkillDefinition,
    pub main: MainFile,
}

/// Adds to `findings`, and fails with the reason if the folder is unsafe or unusable.
pub fn review(folder: &Folder, findings: &mut Vec<String>) -> Result<Reviewed, String> {
    let mut files: Vec<_> = folder.files.iter().map(Listed::of).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let safety = manifest::check(&files);
    let main = MainFile::of(&folder.files)?;
    let yaml = main
        .yaml()
        .ok_or_else(|| format!("{} has no frontmatter between `---` lines", main.path))?;
    let (fields, cause) = match Node::parse(yaml) {
        Ok(fields @ Node::Map(_)) => (fields, None),
        Ok(_) => (Node::parse_leniently(yaml), Some("it is not a map of fields".to_owned())),
        Err(cause) => (Node::parse_leniently(yaml), Some(cause)),
    };
    findings.extend(cause.iter().map(|cause| format!("the YAML is not valid: {cause}")));
    let written = fields.get("name").and_then(Node::text);
    let description = prose(&fields, yaml, "description");
    let mut metadata = Metadata::read(&fields);
    if metadata.argument_hint.is_none() {
        metadata.argument_hint = prose(&fields, yaml, "argument-hint");
    }
    match main.is_markdown() {
        true => check_skill_md(&main, &fields, &folder.name, findings),
        false => check_skill_yaml(&fields, &metadata, findings),
    }

    // Each of these is fatal. The first one is the reason, and the others are findings.
    let name = name_of(written.as_deref().unwrap_or(&folder.name));
    let description = description.ok_or_else(|| match cause {
        Some(cause) => format!("no description can be read from its YAML: {cause}"),
        None => "it has no description".to_owned(),
    });
    let mut fatal =
        [safety.err(), name.clone().err(), description.clone().err()].into_iter().flatten();
    if let Some(reason) = fatal.next() {
        findings.extend(fatal);
        return Err(reason);
    }
    let (name, description) = (name?, description?);

    metadata.title = written.filter(|written| *written != name);
    let definition = SkillDefinition {
        name,
        description,
        arguments: metadata::arguments(&fields),
        body: main.body(&fields, &metadata),
        metadata: Some(metadata),
        files,
        source: folder.provenance.clone().map(Into::into),
    };
    definitions::serialise(&definition).map_err(|error| error.message)?;
    Ok(Reviewed { definition, main })
}

/// A field that is meant as text. `[file]` is a list to YAML, and `Use when: asked` a map.
fn prose(fields: &Node, yaml: &str, key: &str) -> Option<String> {
    match fields.get(key)? {
        scalar @ Node::Scalar { .. } => scalar.text(),
        other if other.items().is_empty() && other.entries().is_empty() => None,
        _ => {
            let mut entries = yaml::top_level_entries(yaml).into_iter();
            let (_, entry) = entries.rfind(|(written, _)| written.eq_ignore_ascii_case(key))?;
            Some(yaml::written_value(entry))
        }
    }
}

/// The written name in kebab-case.
pub fn name_of(written: &str) -> Result<String, String> {
    if written.contains(['/', '\\']) || written.starts_with("..") || written == "." {
        return Err(format!("the name {written:?} is a path"));
    }
    let lower: String = written.nfc().flat_map(char::to_lowercase).collect();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let name = words.join("-");
    match manifest::is_safe_name(&name) {
        true => Ok(name),
        false if name.is_empty() => Err(format!("the name {written:?} has no letter or digit")),
        false => Err("the name is too long for a folder".to_owned()),
    }
}

fn check_skill_md(main: &MainFile, fields: &Node, folder: &str, findings: &mut Vec<String>) {
    let mut note = |is_wrong: bool, finding: String| findings.extend(is_wrong.then_some(finding));
    note(main.path != SKILL_MD, format!("the file is named {}, not {SKILL_MD}", main.path));
    note(main.is_utf16, "the file is UTF-16, not UTF-8".to_owned());
    note(!main.text.starts_with("---"), "the frontmatter does not start on line 1".to_owned());
    match fields.get("name").and_then(Node::text) {
        Some(name) => {
            let rule = "lower-case letters and digits, with single hyphens between words";
            note(!is_kebab_case(&name), format!("the name {name:?} is not made of {rule}"));
            note(
                name != folder,
                format!("the name {name:?} differs from the folder's, {folder:?}"),
            );
        }
        None => note(true, "it has no name".to_owned()),
    }
    let limits = [
        ("name", limits::NAME_BYTES),
        ("description", DESCRIPTION_CHARACTERS),
        ("compatibility", COMPATIBILITY_CHARACTERS),
    ];
    for (key, limit) in limits {
        let length = fields.get(key).and_then(Node::text).map_or(0, |text| text.chars().count());
        note(length > limit, format!("the {key} has {length} characters; the limit is {limit}"));
    }
    let is_text = |node: &Node| matches!(node, Node::Scalar { .. });
    let mut seen = rustc_hash::FxHashSet::default();
    for (key, node) in fields.entries() {
        note(!seen.insert(key), format!("the field {key:?} stands twice"));
        match (key.as_str(), node) {
            ("metadata", Node::Map(entries)) => {
                for (key, node) in entries {
                    note(
                        !is_text(node),
                        format!("the value of {key:?} in the metadata is not text"),
                    );
                }
            }
            ("metadata", _) => {
                note(fields.get(key).is_some(), "the metadata is not a map".to_owned())
            }
            ("compatibility", Node::Scalar { .. }) => {
                note(node.text().is_none(), "the compatibility is empty".to_owned())
            }
            _ if FIELDS.contains(&key.as_str()) => {
                note(!is_text(node), format!("{key} is not text"))
            }
            _ => note(true, format!("the field {key:?} is not in the specification")),
        }
    }
}

fn check_skill_yaml(fields: &Node, metadata: &Metadata, findings: &mut Vec<String>) {
    let name = fields.get("name").and_then(Node::text);
    let required =
        [("id or skill_id", &metadata.id), ("name", &name), ("version", &metadata.version)];
    let missing = required.into_iter().filter(|(_, value)| value.is_none());
    findings.extend(missing.map(|(field, _)| format!("it has no {field}")));
}
