//! Changes, line by line.

use std::time::Duration;

use askama::Template;
use kbdb::reveal;
use similar::TextDiff;

/// After this, the rest of a diff is coarser.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Template)]
#[template(path = "parts/diff.html")]
pub struct Diff {
    /// Each with its class in the stylesheet.
    lines: Vec<(&'static str, String)>,
}

impl Diff {
    pub fn between(old: &str, new: &str) -> Self {
        let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
        Self::unified(&diff.unified_diff().missing_newline_hint(false).to_string())
    }

    pub fn unified(diff: &str) -> Self {
        let class = |line: &str| match line.as_bytes().first() {
            _ if line.starts_with("--- a/") || line.starts_with("+++ b/") => "place",
            Some(b'+') => "added",
            Some(b'-') => "removed",
            Some(b' ') => "kept",
            _ => "place",
        };
        Self { lines: diff.lines().map(|line| (class(line), reveal(line))).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }
}
