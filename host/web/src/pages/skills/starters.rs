//! What the builder makes of a sentence that says what a skill is for.

use crate::pages::Starter;

const NAME_WORDS: usize = 3;
const FILLERS: &str = "a about all an and any are as at be by can each every for from help helps \
    how i in into is it its me my of on or our should skill that the their this to us we when will \
    with your";

pub const STARTERS: [Starter; 5] = [
    Starter {
        key: "procedure",
        name: "Simple procedure",
        purpose: "A few steps that are the same every time.",
        text: include_str!("../../../starters/skills/procedure.md"),
    },
    Starter {
        key: "task",
        name: "Task with parameters",
        purpose: "Steps that take inputs, and a shape for the answer.",
        text: include_str!("../../../starters/skills/task.md"),
    },
    Starter {
        key: "decision",
        name: "Decision workflow",
        purpose: "A table of cases, each with its branch and outcome.",
        text: include_str!("../../../starters/skills/decision.md"),
    },
    Starter {
        key: "content",
        name: "Content generator",
        purpose: "Writes to a template, guided by examples.",
        text: include_str!("../../../starters/skills/content.md"),
    },
    Starter {
        key: "research",
        name: "Research and report",
        purpose: "Gathers evidence from sources, and reports on it.",
        text: include_str!("../../../starters/skills/research.md"),
    },
];

/// How the words begin that call for a starter.
const CUES: [(&str, &str); 4] = [
    ("decision", "approv choos classif decid escalat prioriti triag whether"),
    ("content", "announc compos draft generat rewrit summar writ"),
    ("research", "analy audit compar investigat research survey"),
    ("task", "conver extract fix given migrat review translat"),
];

/// The starter with this key, or else the one that the earliest telling word calls for.
pub fn choose(key: &str, purpose: &str) -> &'static Starter {
    let cued = |word: String| {
        let mut cues = CUES.into_iter();
        cues.find(|(_, cues)| cues.split(' ').any(|cue| word.starts_with(cue))).map(|it| it.0)
    };
    let key = if key.is_empty() { words(purpose).find_map(cued).unwrap_or(key) } else { key };
    STARTERS.iter().find(|it| it.key == key).unwrap_or(&STARTERS[0])
}

/// A name may hold only ASCII, so other words cannot go into it.
pub fn name(purpose: &str) -> String {
    let is_telling = |word: &String| word.is_ascii() && FILLERS.split(' ').all(|it| it != word);
    let words: Vec<_> = words(purpose).filter(is_telling).take(NAME_WORDS).collect();
    if words.is_empty() { "new-skill".into() } else { words.join("-") }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
    words.filter(|word| !word.is_empty()).map(|word| word.to_lowercase().replace(['\'', '’'], ""))
}
