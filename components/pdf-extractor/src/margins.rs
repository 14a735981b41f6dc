//! Drops running headers, footers and page numbers, which would match on every page.

use std::collections::HashMap;

use crate::headings;
use crate::lines::{Line, Page};

/// The share of a page's height, at its top and at its bottom.
const MARGIN: f64 = 0.14;
const LEAST_REPEATS: usize = 3;

/// The first of each stays if it has words, so that these can still be found.
pub fn strip(pages: &mut [Page], body_size: f64) {
    let count = pages.len();
    let mut repeats = HashMap::<_, (usize, usize)>::new();
    for (number, page) in pages.iter().enumerate() {
        for (_, line) in outermost(page, body_size) {
            for key in keys(line, number, count) {
                repeats.entry(key).or_insert((number, 0)).1 += 1;
            }
        }
    }
    for (number, page) in pages.iter_mut().enumerate() {
        let is_running = |line: &Line| {
            let has_words = line.text().contains(char::is_alphabetic);
            keys(line, number, count).iter().any(|key| {
                let (first, times) = repeats[key];
                times >= LEAST_REPEATS && !(first == number && has_words)
            })
        };
        let running = outermost(page, body_size).filter(|(_, line)| is_running(line));
        let mut running = Vec::from_iter(running.map(|(place, _)| place)).into_iter().peekable();
        let mut places = 0..;
        page.lines.retain(|_| running.next_if_eq(&places.next().unwrap_or(0)).is_none());
    }
}

/// The top and the bottom line, where they lie in the margin and apart from the text.
fn outermost(page: &Page, body_size: f64) -> impl Iterator<Item = (usize, &Line)> {
    let heights = || page.lines.iter().map(|line| line.y);
    let edges = [heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max)];
    let edges = edges.map(|edge| {
        let is_inside = (MARGIN..1.0 - MARGIN).contains(&(edge / page.height));
        let is_near = |y: f64| (0.5..1.6).contains(&((y - edge).abs() / body_size));
        (!is_inside && !heights().any(is_near)).then_some(edge)
    });
    page.lines.iter().enumerate().filter(move |(_, line)| {
        !headings::is_large(line, body_size)
            && edges.iter().flatten().any(|edge| (line.y - edge).abs() < 1.0)
    })
}

/// Two lines share one of these if they are the same, or differ only by the number of their page.
fn keys(line: &Line, page: usize, pages: usize) -> Vec<(i64, String, Option<i64>)> {
    let (y, text) = (line.y.round() as i64, line.text());
    let numbered = |word: &str| {
        let number = word.parse::<usize>().ok().filter(|&number| number <= pages)?;
        Some((y, text.replace(char::is_numeric, ""), Some(number as i64 - page as i64)))
    };
    let words = text.split(|c: char| !c.is_ascii_digit()).filter(|word| !word.is_empty());
    let mut keys = Vec::from_iter(words.take(4).filter_map(numbered));
    keys.push((y, text.clone(), None));
    keys.sort();
    keys.dedup();
    keys
}
