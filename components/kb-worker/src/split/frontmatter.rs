//! Reads the few frontmatter fields that kbdb uses.

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::as_heading;
use crate::model::{Kind, shorten};

const DESCRIPTION_CHARACTERS: usize = 1_500;
/// Those that [`Fields::set`] takes. The others are not worth parsing.
const KEYS: [&str; 6] = ["title", "name", "description", "tags", "tag", "kind"];

#[derive(Default)]
pub struct Fields {
    pub title: Option<String>,
    /// A skill has one in place of a title.
    pub name: Option<String>,
    pub description: Option<String>,
    pub kind: Option<Kind>,
    pub tags: Vec<String>,
}

impl Fields {
    /// `text` is the value as one text, and `items` is the value as a list.
    fn set(&mut self, key: &str, text: &str, items: &[String]) {
        let text = Some(text.trim().replace('\0', "")).filter(|text| !text.is_empty());
        match key.to_ascii_lowercase().as_str() {
            "title" => self.title = text.map(|title| as_heading(&title)),
            "name" => self.name = text.map(|name| as_heading(&name)),
            "description" => self.description = text.map(|it| shorten(&it, DESCRIPTION_CHARACTERS)),
            "tags" | "tag" => {
                self.tags.extend(items.iter().flat_map(|it| it.split(ends_item)).map(String::from));
            }
            "kind" => {
                self.kind = match text.unwrap_or_default().to_ascii_lowercase().as_str() {
                    "reference" => Some(Kind::Reference),
                    "procedure" => Some(Kind::Procedure),
                    "template" => Some(Kind::Template),
                    _ => None,
                }
            }
            _ => {}
        }
    }
}

fn ends_item(c: char) -> bool {
    c == ',' || c.is_control()
}

/// The frontmatter at the start of a text, which is empty if there is none, and its fields.
pub fn read(text: &str) -> (&str, Fields) {
    read_yaml(text).or_else(|| read_toml(text)).unwrap_or_default()
}

/// Each field is parsed by itself, because real frontmatter is often not valid YAML as a whole.
fn read_yaml(text: &str) -> Option<(&str, Fields)> {
    let (whole, entries) = entries(text)?;
    let mut fields = Fields::default();
    for entry in entries {
        let (key, written) = entry.split_once(':')?;
        let key = key.trim_matches([' ', '"', '\'']);
        if !KEYS.iter().any(|known| key.eq_ignore_ascii_case(known)) {
            continue;
        }
        match scalars(entry) {
            // Brackets in a title are meant as text, as in `[WIP]` or `{{date}}`.
            Some(all) if written.trim_start().starts_with(['[', '{']) => {
                fields.set(key, written, &all)
            }
            Some(all) => fields.set(key, &all.join(", "), &all),
            None => fields.set(key, written, &loose_items(written)),
        }
    }
    Some((whole, fields))
}

/// Between lines of `+++`, as Hugo and Zola have it.
fn read_toml(text: &str) -> Option<(&str, Fields)> {
    let (inside, after) = text.strip_prefix("+++")?.split_once("\n+++")?;
    let mut fields = Fields::default();
    for (key, value) in inside.parse::<toml::Table>().ok()? {
        let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let all: Vec<_> = values.iter().filter_map(|it| it.as_str().map(String::from)).collect();
        fields.set(&key, &all.join(", "), &all);
    }
    let rest = after.trim_start_matches([' ', '\t']).strip_prefix('\n')?;
    Some((&text[..text.len() - rest.len()], fields))
}

/// The frontmatter with its fences, and each top-level `key: value` in it.
fn entries(text: &str) -> Option<(&str, Vec<&str>)> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len(), line)
    });
    let mut lines = lines.filter(|(_, line)| !line.trim().is_empty());
    lines.next().filter(|(_, line)| line.trim_end() == "---")?;
    let mut starts = Vec::new();
    for (at, line) in lines.filter(|(_, line)| !line.starts_with('#')) {
        if matches!(line.trim_end(), "---" | "...") {
            // Headings between two rules are Markdown.
            if starts.is_empty() && text[..at].contains('#') {
                return None;
            }
            starts.push(at);
            let entries = starts.windows(2).map(|pair| &text[pair[0]..pair[1]]);
            return Some((&text[..at + line.len()], entries.collect()));
        } else if line.contains(':') && !line.starts_with([' ', '\t', '-']) {
            starts.push(at);
        } else if starts.is_empty()
            || (line.starts_with(char::is_alphabetic) && text[..at].ends_with("\n\n"))
        {
            // A paragraph between two rules is Markdown too.
            return None;
        }
    }
    None
}

/// The scalars in an entry's value, if the entry is YAML.
fn scalars(entry: &str) -> Option<Vec<String>> {
    let (mut scalars, mut is_mapping) = (Vec::new(), false);
    for event in Parser::new_from_str(entry) {
        match event.ok()?.0 {
            Event::MappingStart(..) => is_mapping = true,
            Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&*text, "" | "~" | "null") => {}
            Event::Scalar(text, ..) => scalars.push(text.trim().to_owned()),
            _ => {}
        }
    }
    is_mapping.then(|| scalars.into_iter().skip(1).collect())
}

/// The items of a list that is not YAML, such as one indented with tabs.
fn loose_items(written: &str) -> Vec<String> {
    let items = written.split(ends_item).map(|item| item.trim().trim_start_matches("- "));
    items.map(|item| item.trim_matches(['[', ']', '"', '\'']).to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_read_as_people_write_them() {
        let text = "\n---\n# draft\nTitle: Ship: tag, build\nbad: [\ntags:\n- a\n- 12\ndescription: >-\n  Sort\n  it.\n---\nBody";
        let (whole, fields) = read(text);
        assert_eq!(&text[whole.len()..], "Body");
        assert_eq!(fields.title.as_deref(), Some("Ship: tag, build"));
        assert_eq!(fields.description.as_deref(), Some("Sort it."));
        assert_eq!(fields.tags, ["a", "12"]);
        assert_eq!(read("---\ntags: a,b\ntitle:\n---\n").1.tags, ["a", "b"]);
    }

    #[test]
    fn rules_are_not_frontmatter() {
        for text in ["---\ntitle: unclosed\n", "---\n# Slide\n---\n", "text\n---\na: b\n---\n"] {
            assert_eq!(read(text).0, "", "{text}");
        }
    }
}
