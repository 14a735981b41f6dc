//! From the glyphs that are drawn to the letters that people type.

use unicode_bidi::BidiInfo;
use unicode_normalization::UnicodeNormalization;

/// Accents as glyphs of their own, each with its combining form.
const ACCENTS: [(char, char); 12] = [
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('¯', '\u{304}'),
    ('˘', '\u{306}'),
    ('˙', '\u{307}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30A}'),
    ('˝', '\u{30B}'),
    ('ˇ', '\u{30C}'),
    ('¸', '\u{327}'),
];

pub fn is_no_letter(c: char) -> bool {
    (c.is_control() && !c.is_whitespace()) || c == char::REPLACEMENT_CHARACTER
}

/// TeX draws an accent, and then goes back to draw its letter under it.
pub fn append(text: &mut String, glyph: &str, overlaps: bool) {
    match ACCENTS.iter().find(|(accent, _)| overlaps && text.ends_with(*accent)) {
        Some(&(_, combining)) => {
            text.pop();
            text.push_str(if glyph == "ı" { "i" } else { glyph });
            text.push(combining);
        }
        None => text.push_str(glyph),
    }
}

/// Spells out ligatures and shaped forms. Scripts that run from right to left are usually drawn from
/// the left, and so have to be turned round.
pub fn settle(text: &mut String, is_drawn_rightwards: bool) {
    if text.is_ascii() {
        return;
    }
    let order = BidiInfo::new(text, None);
    let turned = match order.paragraphs.as_slice() {
        [all] if is_drawn_rightwards && order.has_rtl() => {
            order.reorder_line(all, all.range.clone())
        }
        _ => text.as_str().into(),
    };
    let mut plain = String::with_capacity(text.len());
    for c in turned.chars() {
        match c {
            '\u{2F00}'..='\u{2FDF}' | '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => {
                plain.extend(c.nfkc());
            }
            '\u{AD}' | '\u{2010}' => plain.push('-'),
            _ => plain.push(c),
        }
    }
    *text = plain.nfc().collect();
}

/// Chinese and Japanese break lines anywhere, also inside a word.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}')
}
