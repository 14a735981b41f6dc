//! Shows a person all of a text that a model will read.

use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};

/// The joiners and the emoji selector, which ordinary words and emoji need.
const SHAPING: [char; 3] = ['\u{200c}', '\u{200d}', '\u{fe0f}'];

/// Spells out the characters that a screen hides or reorders text by, as in `\u{202e}`.
pub fn reveal(text: impl AsRef<str>) -> String {
    let text = text.as_ref();
    let (mut shown, mut may_shape) = (String::with_capacity(text.len()), false);
    for (at, character) in text.char_indices() {
        let is_layout = matches!(character, '\t' | '\n') || text[at..].starts_with("\r\n");
        let is_hidden = is_hidden(character);
        match !is_hidden || is_layout || may_shape && SHAPING.contains(&character) {
            true => shown.push(character),
            false => shown.extend(character.escape_unicode()),
        }
        may_shape = !is_hidden && !character.is_ascii();
    }
    shown
}

fn is_hidden(character: char) -> bool {
    use GeneralCategory::{LineSeparator, ParagraphSeparator};
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    GeneralCategoryGroup::Other.contains(category)
        || matches!(category, LineSeparator | ParagraphSeparator)
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}
