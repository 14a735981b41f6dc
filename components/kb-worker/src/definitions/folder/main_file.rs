//! A folder's `SKILL.md` or `skill.yaml`: finding it, reading it, renaming it and making one.

use encoding_rs::{Encoding, UTF_8};

use super::metadata::Metadata;
use super::yaml::{self, Node};
use crate::api::folders::File;
use crate::definitions::skills::SkillDefinition;
use crate::model::shorten;
use crate::split;

pub const SKILL_MD: &str = "SKILL.md";
/// In order of preference, and in any letter case.
const NAMES: [&str; 3] = [SKILL_MD, "skill.yaml", "skill.yml"];
pub const DESCRIPTION_CHARACTERS: usize = 1024;

pub struct MainFile {
    pub path: String,
    /// With `\n` as its line end.
    pub text: String,
    /// Where the YAML stands in the text. Nothing if a `SKILL.md` has no frontmatter.
    yaml: Option<std::ops::Range<usize>>,
    body_start: usize,
    pub is_utf16: bool,
}

/// The place of the main file among some paths.
pub fn find<'a>(paths: impl Iterator<Item = &'a String> + Clone) -> Option<usize> {
    NAMES.iter().find_map(|name| paths.clone().position(|path| path.eq_ignore_ascii_case(name)))
}

/// Nothing for a file that is not text.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    split::normalise(&text).ok().filter(|_| !is_malformed).map(String::from)
}

impl MainFile {
    pub fn of(files: &[File]) -> Result<Self, String> {
        let place = find(files.iter().map(|file| &file.path));
        let File { path, bytes, .. } =
            &files[place.ok_or("it has no SKILL.md and no skill.yaml")?];
        Self::new(path, bytes)
    }

    pub fn new(path: &str, bytes: &[u8]) -> Result<Self, String> {
        let text = decode(bytes).ok_or_else(|| format!("{path} is not UTF-8 or UTF-16 text"))?;
        let (yaml, body_start) = match path.eq_ignore_ascii_case(SKILL_MD) {
            true => frontmatter(&text).map_or((None, 0), |(yaml, end)| (Some(yaml), end)),
            false => (Some(0..text.len()), text.len()),
        };
        let is_utf16 = Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8);
        Ok(Self { path: path.to_owned(), text, yaml, body_start, is_utf16 })
    }

    pub fn is_markdown(&self) -> bool {
        self.path.eq_ignore_ascii_case(SKILL_MD)
    }

    pub fn yaml(&self) -> Option<&str> {
        self.yaml.clone().map(|range| &self.text[range])
    }

    /// The instructions. A `skill.yaml` has them in fields, if at all.
    pub fn body(&self, fields: &Node, metadata: &Metadata) -> String {
        if self.is_markdown() {
            return self.text[self.body_start..].trim_start_matches('\n').to_owned();
        }
        let text = |key| fields.get(key).and_then(Node::text);
        let mut parts = Vec::from_iter(text("documentation").or(text("description")));
        let documented = fields.get("documentation").map_or_default(Node::entries);
        let others =
            ["input_structure", "output_format", "error_handling", "best_practices", "constraints"];
        let others = others.into_iter().filter_map(|key| Some((key, fields.get(key)?)));
        for (key, node) in documented.iter().map(|(key, it)| (key.as_str(), it)).chain(others) {
            parts.push(format!("## {}\n\n{}", key.replace('_', " "), node.shown()));
        }
        let examples: Vec<_> =
            metadata.examples.iter().map(|it| format!("- {}", it.input)).collect();
        parts.extend(
            (!examples.is_empty()).then(|| format!("## examples\n\n{}", examples.join("\n"))),
        );
        parts.join("\n\n") + "\n"
    }

    /// The text with another name, and all else as it is.
    pub fn renamed(&self, name: &str) -> Option<String> {
        let (range, line) = (self.yaml.clone()?, format!("name: {}\n", plain_if_safe(name)));
        let yaml = &self.text[range.clone()];
        let entries = yaml::top_level_entries(yaml);
        let yaml = match entries.iter().find(|(key, _)| key.eq_ignore_ascii_case("name")) {
            Some((_, entry)) => {
                let start = yaml.substr_range(entry)?.start;
                let mut lines = entry.split_inclusive('\n');
                let first = lines.next().unwrap_or_default().len();
                let rest: usize = lines.take_while(|it| it.starts_with(' ')).map(str::len).sum();
                [&yaml[..start], &line, &yaml[start + first + rest..]].concat()
            }
            None => format!("{}\n{line}", yaml.trim_end_matches('\n')),
        };
        Some([&self.text[..range.start], &yaml, &self.text[range.end..]].concat())
    }
}

/// The text between the fences, and where the body starts.
fn frontmatter(text: &str) -> Option<(std::ops::Range<usize>, usize)> {
    let mut end = 0;
    let mut lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim_end())
    });
    let (opening, _) = lines.find(|(_, line)| !line.is_empty()).filter(|(_, it)| *it == "---")?;
    let (closing, _) = lines.find(|(_, line)| *line == "---")?;
    Some((opening.end..closing.start, closing.end))
}

/// A `SKILL.md` that is valid by the specification, for a skill that has none.
pub fn generate(skill: &SkillDefinition, mut metadata: Vec<(&str, String)>) -> String {
    let first_line =
        skill.body.lines().map(|it| it.trim_matches(['#', ' ', '\t'])).find(|it| !it.is_empty());
    let description = Some(skill.description.trim()).filter(|it| !it.is_empty()).or(first_line);
    let description = match description.unwrap_or(&skill.name) {
        whole if whole.chars().count() <= DESCRIPTION_CHARACTERS => whole.to_owned(),
        long => shorten(long, DESCRIPTION_CHARACTERS - 1),
    };
    let (name, description) = (plain_if_safe(&skill.name), yaml::quoted(&description));
    let mut text = format!("---\nname: {name}\ndescription: {description}\n");
    let arguments = skill.all_arguments();
    if !arguments.is_empty() {
        let arguments = serde_json::to_string(&arguments).expect("strings serialise");
        metadata.push(("parameters", arguments));
    }
    if !metadata.is_empty() {
        text += "metadata:\n";
    }
    for (key, value) in metadata {
        text += &format!("  {key}: {}\n", yaml::quoted(&value));
    }
    format!("{text}---\n\n{}", skill.body)
}

/// Quotes a name that some YAML parser would take for a number, a date or a truth value.
fn plain_if_safe(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_ascii_lowercase())
        && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&name);
    if is_word { name.to_owned() } else { yaml::quoted(name) }
}
