//! `prefix*`. The index holds stems, so a start that reaches into a word's ending needs help:
//! "configuration" starts with `configura`, and its stem `configur` does not.

use kbdb_query::Prefix;

use crate::fold::fold;
use crate::language::Language;
use crate::scan::{Script, chunks};
use crate::terms::MAX_TERM_BYTES;

/// Nothing unless the start is one word.
pub fn prefix(start: &str, language: &Language) -> Option<Prefix> {
    let (chunk, folded) = (chunks(start).next()?, fold(start));
    let is_word = chunk.script == Script::Spaced && chunk.range == (0..start.len());
    (is_word && folded.len() <= MAX_TERM_BYTES).then(|| Prefix {
        terms: stems(&folded, language).into_iter().map(Into::into).collect(),
        start: folded.into(),
    })
}

/// The stem of a folded start, and those of its longer forms that no longer start with it.
fn stems(start: &str, language: &Language) -> Vec<String> {
    let rests = language.endings(start).flat_map(|ending| {
        let splits = ending.char_indices().skip(1).map(|(at, _)| ending.split_at(at));
        splits.filter(|(begun, _)| start.ends_with(begun)).map(|(_, rest)| rest)
    });
    // The English stemmer also undoes the doubling in "running".
    let longer = rests.chain(["ing"]).map(|rest| language.stem(&format!("{start}{rest}")));
    let mut stems: Vec<_> = longer.filter(|stem| !stem.starts_with(start)).collect();
    stems.push(language.stem(start));
    stems.sort_unstable();
    stems.dedup();
    stems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_start_of_a_word_reaches_its_stem() {
        let english = "configuration dependencies running serialization happiness deployment \
                       connected authentication compatibility libraries";
        for (language, words) in [
            ("english", english),
            ("german", "verbindungen einstellung sicherheit"),
            ("french", "configuration utilisateurs rapidement"),
            ("spanish", "configuración rápidamente utilizando"),
            ("russian", "установленный настройками connections"),
        ] {
            let language = Language::named(language).unwrap();
            for word in words.split(' ').map(fold) {
                let wanted = language.stem(&word);
                for start in word.char_indices().skip(3).map(|(length, _)| &word[..length]) {
                    let is_reached = stems(start, &language).contains(&wanted);
                    assert!(wanted.starts_with(start) || is_reached, "{start}* for {word}");
                }
            }
        }
    }
}
