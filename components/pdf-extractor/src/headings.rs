//! Finds headings: by the bookmarks if there are any, and else by the size of their type.

use std::collections::BTreeMap;

use crate::lines::{Cell, Line, Page};
use crate::outline::Bookmark;

/// How much larger than the text a heading is, at least.
const LARGER: f64 = 1.14;
const LARGER_IN_CAPITALS: f64 = 1.06;
const HEADING_CHARACTERS: usize = 200;
const HEADING_LINES: usize = 3;
/// What a heading may have before the title of its bookmark, as in "Chapter 12".
const LABEL_LETTERS: usize = 12;

/// The size that most of the text has.
pub fn body_size(pages: &[Page]) -> f64 {
    let mut bytes = BTreeMap::<_, usize>::new();
    for line in pages.iter().flat_map(|page| &page.lines).filter(|line| !line.is_monospaced) {
        *bytes.entry(step(line)).or_default() += line.text().len();
    }
    let most = bytes.into_iter().max_by_key(|&(_, bytes)| bytes);
    most.map_or(f64::INFINITY, |(step, _)| f64::from(step) / 2.0)
}

/// The size in half points.
fn step(line: &Line) -> u32 {
    (line.size * 2.0).round() as u32
}

pub fn is_large(line: &Line, body_size: f64) -> bool {
    line.size >= body_size * LARGER
}

/// The first run of lines in the page's largest type, if that stands out.
pub fn largest(page: &Page, body_size: f64) -> Option<String> {
    let stands_out = |run: &&[Line]| is_large(&run[0], body_size) && could_head(run, body_size);
    let runs = page.lines.chunk_by(continues).filter(stands_out);
    runs.rev().max_by_key(|run| step(&run[0])).map(joined)
}

pub fn mark(pages: &mut [Page], bookmarks: Vec<Bookmark>, body_size: f64) {
    // A lone bookmark names the file, and not its parts.
    if bookmarks.len() < 2 {
        return by_size(pages, body_size);
    }
    for bookmark in bookmarks {
        by_bookmark(&mut pages[bookmark.page].lines, bookmark);
    }
}

fn by_size(pages: &mut [Page], body_size: f64) {
    let runs = pages.iter().flat_map(|page| page.lines.chunk_by(continues));
    let mut steps =
        Vec::from_iter(runs.filter(|it| could_head(it, body_size)).map(|it| step(&it[0])));
    steps.sort_unstable();
    steps.dedup();
    for page in pages {
        let marked =
            page.lines.chunk_by(continues).flat_map(|run| match could_head(run, body_size) {
                true => {
                    let larger = steps.len() - steps.partition_point(|&it| it <= step(&run[0]));
                    vec![heading(joined(run), larger + 1, run[0].y)]
                }
                false => run.to_vec(),
            });
        page.lines = marked.collect();
    }
}

fn continues(line: &Line, next: &Line) -> bool {
    step(line) == step(next) && (0.0..line.size * 1.6).contains(&(next.y - line.y))
}

fn could_head(run: &[Line], body_size: f64) -> bool {
    run[0].size >= body_size * LARGER_IN_CAPITALS && run.len() <= HEADING_LINES && {
        let text = joined(run);
        let is_in_capitals = text.chars().all(|c| c.is_uppercase() || !c.is_alphabetic());
        (is_in_capitals || is_large(&run[0], body_size))
            && text.chars().count() <= HEADING_CHARACTERS
            && text.chars().filter(|c| c.is_alphabetic()).count() >= 2
    }
}

/// Makes a heading of the lines that spell the bookmark's title. If none do, it adds one.
fn by_bookmark(lines: &mut Vec<Line>, Bookmark { title, level, y, .. }: Bookmark) {
    let wanted = letters(&title);
    let spelt = Vec::from_iter(lines.iter().map(|line| letters(&line.text())));
    let distance = |line: &Line| y.map_or(-line.size, |y| (line.y - y).abs());
    let runs = (0..lines.len()).flat_map(|at| (1..=HEADING_LINES).map(move |count| at..at + count));
    let matching = runs.filter(|run| {
        let Some(own) = lines.get(run.clone()) else { return false };
        let all = spelt[run.clone()].concat();
        // The title starts on the first line, and ends on the last.
        let label = all.strip_suffix(&wanted).filter(|_| !spelt[run.end - 1].is_empty());
        label.is_some_and(|it| it.len() <= LABEL_LETTERS && it.len() < spelt[run.start].len())
            && own.iter().all(|line| line.heading.is_none())
    });
    match matching.min_by(|a, b| distance(&lines[a.start]).total_cmp(&distance(&lines[b.start]))) {
        Some(run) => {
            let found = heading(joined(&lines[run.clone()]), level, lines[run.start].y);
            lines.splice(run, [found]);
        }
        None => {
            let after_headings = || lines.iter().take_while(|it| it.heading.is_some()).count();
            let below = |y| lines.iter().position(|it| it.y > y).unwrap_or(lines.len());
            lines.insert(
                y.map_or_else(after_headings, below),
                heading(title, level, y.unwrap_or(0.0)),
            );
        }
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(Line::text).collect::<Vec<_>>().join(" ")
}

fn heading(text: String, level: usize, y: f64) -> Line {
    Line {
        cells: vec![Cell { text, ..Cell::default() }],
        y,
        heading: Some(level),
        ..Line::default()
    }
}
