//! What a paragraph is, by its own properties and those of its styles.

use std::collections::BTreeMap;

use roxmltree::Node;

use crate::xml;

/// An outline level from here up means body text.
const BODY_LEVEL: usize = 9;
/// Styles can be based on each other in a circle.
const ANCESTORS: usize = 20;
const CODE: [&str; 4] = ["code", "html preformatted", "preformatted text", "source code"];

#[derive(Default)]
pub struct Styles(BTreeMap<String, Style>);

#[derive(Default)]
struct Style {
    /// In lower case. Word writes the English name of a built-in style, and translates only its id.
    name: String,
    based_on: Option<String>,
    outline_level: Option<usize>,
    list: Option<usize>,
    list_level: Option<usize>,
}

pub enum Role {
    Title,
    /// With its level, from 1.
    Heading(usize),
    Item {
        list: usize,
        level: usize,
    },
    Code,
    /// An entry of the table of contents, which only repeats a heading.
    Contents,
    Text,
}

impl Styles {
    pub fn of(root: Node) -> Self {
        let style = |node| Some((xml::attribute(node, "styleId")?.to_owned(), Style::of(node)));
        Self(xml::children(root, "style").filter_map(style).collect())
    }

    pub fn role(&self, paragraph: Node) -> Role {
        let id = xml::value(paragraph, &["pPr", "pStyle"]);
        let mut own = Style::of(paragraph);
        // Some programs use a built-in style without defining it.
        own.name = id.filter(|id| !self.0.contains_key(*id)).unwrap_or_default().to_lowercase();
        own.based_on = id.map(String::from);
        let all = std::iter::successors(Some(&own), |it| self.0.get(it.based_on.as_ref()?));
        let all = Vec::from_iter(all.take(ANCESTORS));
        // A subtitle or an author's line may be based on the title.
        let name = all.iter().map(|it| it.name.as_str()).find(|it| !it.is_empty());
        let outline_level = all.iter().find_map(|it| it.outline_level.or_else(|| it.named_level()));
        let list = all.iter().find_map(|it| it.list).filter(|&list| list != 0);
        match (name.unwrap_or_default(), outline_level, list) {
            ("title", ..) => Role::Title,
            (name, ..) if name.starts_with("toc ") => Role::Contents,
            (_, Some(level), _) if level < BODY_LEVEL => Role::Heading(level + 1),
            _ if all.iter().any(|it| CODE.contains(&it.name.as_str())) => Role::Code,
            (.., Some(list)) => {
                Role::Item { list, level: all.iter().find_map(|it| it.list_level).unwrap_or(0) }
            }
            _ => Role::Text,
        }
    }
}

impl Style {
    /// Of a style or of a paragraph.
    fn of(node: Node) -> Self {
        Self {
            name: xml::value(node, &["name"]).unwrap_or_default().to_lowercase(),
            based_on: xml::value(node, &["basedOn"]).map(String::from),
            outline_level: xml::number(node, &["pPr", "outlineLvl"]),
            list: xml::number(node, &["pPr", "numPr", "numId"]),
            list_level: xml::number(node, &["pPr", "numPr", "ilvl"]),
        }
    }

    fn named_level(&self) -> Option<usize> {
        self.name.strip_prefix("heading")?.trim().parse::<usize>().ok()?.checked_sub(1)
    }
}
