//! Removes the differences that should not matter: case, accents and Unicode normal form.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut before = ' ';
    text.nfkd()
        .default_case_fold()
        .filter(|&c| is_letter_of_its_own(std::mem::replace(&mut before, c), c) || !is_accent(c))
        .filter(|&c| !is_invisible(c) && !c.is_whitespace())
        .map(without_stroke)
        .nfc()
        .collect()
}

/// Marks that writers often leave out. Those that spell a different sound, as in kana, Thai or
/// Devanagari, stay.
fn is_accent(c: char) -> bool {
    matches!(c,
        '\u{0300}'..='\u{036F}' | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}'
        // Hebrew points
        | '\u{0591}'..='\u{05BD}' | '\u{05BF}' | '\u{05C1}'..='\u{05C2}' | '\u{05C7}'
        // Arabic vowel signs and the tatweel
        | '\u{064B}'..='\u{065F}' | '\u{0670}' | '\u{0640}')
}

/// Nobody writes `й` or `ї` without its mark.
fn is_letter_of_its_own(letter: char, mark: char) -> bool {
    matches!((letter, mark), ('и', '\u{0306}') | ('і', '\u{0308}'))
}

/// The soft hyphen, joiners and variation selectors, which sit unseen inside words.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{00AD}' | '\u{200C}' | '\u{200D}' | '\u{FE00}'..='\u{FE0F}')
}

/// Letters that look accented but that Unicode does not decompose.
fn without_stroke(c: char) -> char {
    match c {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ħ' => 'h',
        'ı' => 'i',
        other => other,
    }
}
