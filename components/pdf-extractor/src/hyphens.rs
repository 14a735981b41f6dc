//! Joins the words that were broken at the end of a line.

use std::collections::HashSet;

use crate::lines::{Line, Page};

pub fn mend(pages: &mut [Page]) {
    let mut lines = Vec::from_iter(pages.iter_mut().flat_map(|page| &mut page.lines));
    let breaks = (1..lines.len()).filter(|&at| is_broken(lines[at - 1], lines[at]));
    let breaks = Vec::from_iter(breaks);
    let words = whole_words(&lines, &breaks);
    let is_known = |word: &str| words.contains(&word.to_lowercase());
    for at in breaks {
        let [line, next] = &mut lines[at - 1..=at] else { continue };
        let (Some(end), Some(start)) = (line.cells.last_mut(), next.cells.first_mut()) else {
            continue;
        };
        let (rest, after) = start.text.split_once(' ').unwrap_or((&start.text, ""));
        let head = words_of(&end.text).next_back().unwrap_or_default();
        let tail = words_of(rest).next().unwrap_or_default();
        // The hyphen of "well-known" stays, and only the rest of the text can tell.
        if is_known(&format!("{head}{tail}")) || !(is_known(head) && is_known(tail)) {
            end.text.pop();
        }
        end.text.push_str(rest);
        start.text = after.to_owned();
    }
}

fn is_broken(line: &Line, next: &Line) -> bool {
    let (Some(end), Some(start)) = (line.cells.last(), next.cells.first()) else { return false };
    end.text.strip_suffix('-').is_some_and(|it| it.ends_with(char::is_alphabetic))
        && start.text.starts_with(char::is_lowercase)
        && line.heading.or(next.heading).is_none()
        && !line.is_monospaced
}

/// In lower case, and without the halves of broken ones.
fn whole_words(lines: &[&mut Line], breaks: &[usize]) -> HashSet<String> {
    let mut all = HashSet::new();
    for (at, line) in lines.iter().enumerate().filter(|_| !breaks.is_empty()) {
        let text = line.text().to_lowercase();
        let mut words = words_of(&text);
        breaks.binary_search(&at).is_ok().then(|| words.next());
        breaks.binary_search(&(at + 1)).is_ok().then(|| words.next_back());
        all.extend(words.map(String::from));
    }
    all
}

fn words_of(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}
