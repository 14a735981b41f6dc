//! Tags from the words that a text dwells on.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::prose::Prose;
use crate::routing::words::{Texts, is_spelt_as_stop_word};

const TAGS: usize = 5;
/// A longer run of letters is a clause of a script that has no spaces.
const WORD_CHARACTERS: RangeInclusive<usize> = 3..=20;
/// How many uses in the text one in the title, or in a heading, stands for.
const TITLE_USES: u32 = 4;
const HEADING_USES: u32 = 2;

/// English words that are frequent whatever the subject, and are no stop words.
const GENERAL: &str = "add added also always another back based called cannot case cases chapter \
    com contents default different either etc even every example examples first following get \
    given html http https however instead introduction last like made make makes many means much \
    need needs never new next note notes now often one org overview page part possible section see \
    set since still summary table take three thus time two use used uses using via want way well \
    whether within without work www yet";

pub fn of(title: &str, prose: &Prose) -> Vec<String> {
    let general: Vec<_> = GENERAL.split(' ').collect();
    let headings = prose.headings.iter().map(|heading| (heading.as_str(), HEADING_USES));
    let mut uses = BTreeMap::<String, u32>::new();
    for (text, weight) in headings.chain([(title, TITLE_USES), (prose.text.as_str(), 1)]) {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| is_word(word));
        words.for_each(|word| *uses.entry(word.to_lowercase()).or_default() += weight);
    }
    uses.retain(|word, _| !is_spelt_as_stop_word(word) && !general.contains(&word.as_str()));

    // The forms of a word count together, and the most used one names them.
    let words = Vec::from_iter(uses.keys().cloned());
    let analysed = Texts::new(&words);
    let mut stems = BTreeMap::<&str, (u32, (u32, &String))>::new();
    for (number, (word, &count)) in uses.iter().enumerate() {
        let mut terms = analysed.get(number).words();
        let stem = terms.next().filter(|_| terms.next().is_none()).unwrap_or(word);
        let (total, most_used) = stems.entry(stem).or_insert((0, (0, word)));
        (*total, *most_used) = (*total + count, (count, word).max(*most_used));
    }
    let mut best = Vec::from_iter(stems.into_values().filter(|(total, _)| *total > 1));
    best.sort_by_key(|&(total, _)| std::cmp::Reverse(total));
    best.into_iter().take(TAGS).map(|(_, (_, word))| word.clone()).collect()
}

fn is_word(word: &str) -> bool {
    WORD_CHARACTERS.contains(&word.chars().count()) && word.starts_with(char::is_alphabetic)
}
