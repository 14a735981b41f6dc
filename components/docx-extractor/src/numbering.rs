//! The markers of list items.

use std::collections::BTreeMap;

use roxmltree::Node;

use crate::xml;

const LEVELS: usize = 9;

#[derive(Default)]
pub struct Numbering(BTreeMap<usize, [Level; LEVELS]>);

#[derive(Clone, Copy, Default)]
struct Level {
    /// Nothing for bullets.
    first: Option<usize>,
    count: usize,
}

impl Numbering {
    pub fn of(root: Node) -> Self {
        let number = |node, name| xml::attribute(node, name)?.parse::<usize>().ok();
        let definition = |node| {
            let mut levels = [Level::default(); LEVELS];
            for level in xml::children(node, "lvl") {
                let is_numbered =
                    !matches!(xml::value(level, &["numFmt"]), Some("bullet" | "none"));
                let first = is_numbered.then(|| xml::number(level, &["start"]).unwrap_or(1));
                levels.get_mut(number(level, "ilvl")?)?.first = first;
            }
            Some((number(node, "abstractNumId")?, levels))
        };
        let definitions: BTreeMap<_, _> =
            xml::children(root, "abstractNum").filter_map(definition).collect();
        let list = |node| {
            let mut levels = *definitions.get(&xml::number(node, &["abstractNumId"])?)?;
            for changed in xml::children(node, "lvlOverride") {
                let first = &mut levels.get_mut(number(changed, "ilvl")?)?.first;
                *first = first.map(|it| xml::number(changed, &["startOverride"]).unwrap_or(it));
            }
            Some((number(node, "numId")?, levels))
        };
        Self(xml::children(root, "num").filter_map(list).collect())
    }

    /// Counts an item, and answers with what it starts with.
    pub fn marker(&mut self, list: usize, level: usize) -> String {
        let levels = self.0.get_mut(&list).and_then(|levels| levels.get_mut(level..));
        let Some((own, deeper)) = levels.and_then(|levels| levels.split_first_mut()) else {
            return "-".to_owned();
        };
        deeper.iter_mut().for_each(|level| level.count = 0);
        own.count += 1;
        own.first
            .map_or("-".to_owned(), |first| format!("{}.", first.saturating_add(own.count - 1)))
    }
}
