//! Counts tokens without a model's tokeniser: four ASCII bytes to a token, and one for each other
//! character.

use crate::types::{Section, Summary};

/// What the field names, ids and numbers of one item cost in JSON.
const SECTION_OVERHEAD: u32 = 70;
const SUMMARY_OVERHEAD: u32 = 55;
const FOLDER_OVERHEAD: u32 = 3;
const FILE_OVERHEAD: u32 = 16;
/// How many of the omitted are named.
const NAMED: usize = 5;

fn quarters(c: char) -> u32 {
    if c.is_ascii() { 1 } else { 4 }
}

pub fn tokens(text: &str) -> u32 {
    text.chars().map(quarters).sum::<u32>().div_ceil(4)
}

/// The longest start of a text that costs at most `tokens`.
pub fn prefix(text: &str, tokens: u32) -> &str {
    let mut left = i64::from(tokens) * 4;
    let end = text.char_indices().find(|&(_, c)| {
        left -= i64::from(quarters(c));
        left < 0
    });
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

pub fn of_section(section: &Section) -> u32 {
    let texts = section.headings.iter().chain(&section.tags).chain(&section.source);
    SECTION_OVERHEAD + texts.chain([&section.title]).map(|text| tokens(text) + 1).sum::<u32>()
}

pub fn of_summary(summary: &Summary) -> u32 {
    let texts =
        summary.tags.iter().chain(&summary.source).chain([&summary.title, &summary.description]);
    let folder = Some(&summary.folder).filter(|folder| !folder.is_empty());
    let folder = folder.map_or(0, |folder| FOLDER_OVERHEAD + tokens(folder));
    let original = summary.original.as_ref().map_or(0, |file| FILE_OVERHEAD + tokens(&file.name));
    SUMMARY_OVERHEAD + folder + original + texts.map(|text| tokens(text) + 1).sum::<u32>()
}

pub struct Budget {
    limit: u32,
    pub spent: u32,
    pub omitted: u32,
    pub omitted_ids: Vec<String>,
}

impl Budget {
    pub fn new(limit: Option<u32>) -> Self {
        Self { limit: limit.unwrap_or(u32::MAX), spent: 0, omitted: 0, omitted_ids: Vec::new() }
    }

    pub fn left(&self) -> u32 {
        self.limit.saturating_sub(self.spent)
    }

    /// Spends `cost` on the thing with this id, or notes it as omitted.
    pub fn afford(&mut self, id: &str, cost: u32) -> bool {
        let affordable = cost <= self.left();
        if affordable {
            self.spent += cost;
        } else {
            self.omit(id);
        }
        affordable
    }

    pub fn omit(&mut self, id: &str) {
        self.omitted += 1;
        if self.omitted_ids.len() < NAMED && !self.omitted_ids.iter().any(|named| named == id) {
            self.omitted_ids.push(id.to_owned());
        }
    }
}
