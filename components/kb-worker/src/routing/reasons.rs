//! Says why a skill was suggested, in the task's own words.

use std::ops::Range;

use super::candidate::{Candidate, FIELDS, Match};
use super::claims::Boost;
use super::closeness::RELATED;
use super::task::Task;

const WORDS_SHOWN: usize = 4;

/// One reason for each part of the skill that matched. `spellings` are the task's.
pub fn of(candidate: &Candidate, task: &Task, spellings: &[Range<usize>]) -> Vec<String> {
    let reason = |part: &str, holds: &dyn Fn(&Match) -> bool| {
        let mut terms: Vec<_> =
            (0..task.terms.len()).filter(|&term| holds(&candidate.matches[term])).collect();
        let places: Vec<_> = terms.iter().map(|&term| &spellings[term]).collect();
        terms.retain(|&term| !places.iter().any(|whole| is_part(&spellings[term], whole)));
        terms.sort_by(|&a, &b| task.terms[b].weight.total_cmp(&task.terms[a].weight));
        let more = terms.drain(WORDS_SHOWN.min(terms.len())..).len();
        terms.sort_unstable();
        let words: Vec<_> = terms.iter().map(|&term| &task.text[spellings[term].clone()]).collect();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        (!words.is_empty()).then(|| format!("{part}: {}{more}", words.join(", ")))
    };
    // The boost speaks for the last field.
    let [fields @ .., _] = FIELDS;
    let fields = fields.iter().enumerate();
    let on_card = fields.map(|(field, name)| reason(name, &|found| found.counts[field] > 0));
    let in_body = reason("body", &|found| found.in_text > 0.0 && !found.is_on_card());
    let boost = candidate.boost.as_ref().map(|Boost { domain, factor }| {
        format!("specialises in {domain} (+{:.0}%)", 100.0 * factor)
    });
    let closeness = candidate.closeness.filter(|closeness| *closeness >= RELATED);
    let meaning = closeness.map(|closeness| format!("close in meaning ({closeness:.2})"));
    on_card.chain([in_body, meaning, boost]).flatten().collect()
}

/// Where `user_id` matched, `user` goes without saying.
fn is_part(part: &Range<usize>, whole: &Range<usize>) -> bool {
    part != whole && whole.start <= part.start && part.end <= whole.end
}
