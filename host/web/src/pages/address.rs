//! A list's filters live in its address, so that every view of it has a link.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::words::Number;

/// How many cards or results a page has.
pub const PAGE: u32 = 24;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone)]
pub struct Address {
    pub path: String,
    pub parameters: Vec<(String, String)>,
}

/// For one part of a path, or one value in a query.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

impl Address {
    /// Empty if it is absent.
    pub fn get(&self, key: &str) -> &str {
        self.parameters.iter().find(|(own, _)| own == key).map_or("", |(_, value)| value)
    }

    pub fn has(&self, key: &str, value: &str) -> bool {
        self.get(key) == value
    }

    /// The parameters that a new search keeps.
    pub fn filters(&self) -> impl Iterator<Item = &(String, String)> {
        self.parameters.iter().filter(|(key, _)| !["q", "page", "done"].contains(&key.as_str()))
    }

    /// The first page of this list with one parameter set. An empty value removes it.
    pub fn with(&self, key: &str, value: &str) -> String {
        let others = self.filters().map(|(key, value)| (key.as_str(), value.as_str()));
        let others = [("q", self.get("q"))].into_iter().chain(others).filter(|it| it.0 != key);
        let pairs = others.chain([(key, value)]).filter(|(_, value)| !value.is_empty());
        let pairs: Vec<_> =
            pairs.map(|(key, it)| format!("{}={}", encode(key), encode(it))).collect();
        format!("{}{}{}", self.path, if pairs.is_empty() { "" } else { "?" }, pairs.join("&"))
    }

    pub fn at_page(&self, page: u32) -> String {
        self.with("page", &page.to_string())
    }

    /// From 1.
    pub fn page(&self) -> u32 {
        self.get("page").parse().unwrap_or(1).max(1)
    }

    pub fn offset(&self) -> u32 {
        (self.page() - 1).saturating_mul(PAGE)
    }

    pub fn pages(&self, total: impl Number) -> u32 {
        (total.value() as u32).div_ceil(PAGE).max(1)
    }
}
