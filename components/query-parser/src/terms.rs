//! The tokens of one chunk.
//!
//! A chunk of spaced script has three levels: a path (`src/user_id.rs`) of identifiers (`user_id`)
//! of words (`user`). Each word takes a position. Everything else shares one, so a phrase matches
//! however its words are joined or capitalised.

use std::borrow::Cow;
use std::ops::Range;

use kbdb_query::Role;

use crate::fold::fold;
use crate::language::Language;
use crate::scan::{Script, is_mark};

/// Longer terms are cut, on the side of both text and query.
pub const MAX_TERM_BYTES: usize = 96;

pub struct Token {
    pub role: Role,
    /// Where it stands in the chunk.
    pub range: Range<usize>,
    /// Its term is the stem of that text, and else the text folded.
    pub is_stemmed: bool,
}

impl Token {
    /// Empty if folding leaves nothing.
    pub fn term<'a>(&self, chunk: &'a str, language: &Language) -> Cow<'a, str> {
        let text = &chunk[self.range.clone()];
        let is_folded = |c: char| is_plain(c) || (c.is_ascii() && !c.is_ascii_uppercase());
        let mut term = match self.is_stemmed {
            true => language.stem(text),
            false if text.len() <= MAX_TERM_BYTES && text.chars().all(is_folded) => {
                return text.into();
            }
            false => fold(text),
        };
        term.truncate(term.floor_char_boundary(MAX_TERM_BYTES));
        term.into()
    }
}

/// The tokens in order of position. At each position the [`Role::Word`] comes first.
pub fn tokens(chunk: &str, script: Script, language: &Language) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(chunk.len());
    match script {
        Script::Spaced => path_tokens(chunk, language, &mut tokens),
        Script::Syllabic => gram_tokens(chunk, 2, &mut tokens),
        Script::Unspaced => gram_tokens(chunk, 3, &mut tokens),
    }
    tokens
}

fn path_tokens(chunk: &str, language: &Language, tokens: &mut Vec<Token>) {
    // Most chunks are one plain word.
    if chunk
        .bytes()
        .enumerate()
        .all(|(at, it)| it.is_ascii_lowercase() || (at == 0 && it.is_ascii_uppercase()))
    {
        return tokens.push(Token { role: Role::Word, range: 0..chunk.len(), is_stemmed: true });
    }
    let sigil = chunk.len() - chunk.trim_start_matches(['-', '@']).len();
    let identifiers = split(chunk, sigil..chunk.len(), |byte| matches!(byte, b'.' | b'/' | b':'));
    let identifiers = Vec::from_iter(identifiers);
    for (i, identifier) in identifiers.iter().enumerate() {
        let words = split(chunk, identifier.clone(), |byte| matches!(byte, b'-' | b'_'));
        for (j, word) in words.enumerate() {
            tokens.push(Token { role: Role::Word, range: word.clone(), is_stemmed: true });
            for range in humps(chunk, word.clone(), language) {
                tokens.push(Token { role: Role::Hump, range, is_stemmed: true });
            }
            if j > 0 {
                continue;
            }
            // Pairs let `mem::swap` find `std::mem::swap`.
            let wholes = [
                (i == 0 && (sigil > 0 || identifiers.len() > 2)).then_some(0..chunk.len()),
                identifiers.get(i + 1).map(|next| identifier.start..next.end),
                (word != *identifier).then(|| identifier.clone()),
            ];
            for range in wholes.into_iter().flatten().filter(|r| r.len() <= MAX_TERM_BYTES) {
                tokens.push(Token { role: Role::Whole, range, is_stemmed: false });
            }
        }
    }
}

/// The non-empty parts of a range between ASCII separators.
fn split(
    chunk: &str,
    range: Range<usize>,
    separates: impl Fn(&u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    chunk.as_bytes()[range]
        .split(separates)
        .map(move |part| {
            let range = start..start + part.len();
            start = range.end + 1;
            range
        })
        .filter(|range| !range.is_empty())
}

/// The parts of `getUserById`, `HTTPServer` or `utf8Decode`, or the singular in `PDFs`. A plain word
/// has none.
fn humps(chunk: &str, word: Range<usize>, language: &Language) -> Vec<Range<usize>> {
    let text = &chunk[word.clone()];
    if !text.chars().skip(1).any(char::is_uppercase) {
        return Vec::new();
    }
    if let Some(acronym) = text.strip_suffix('s')
        && acronym.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    {
        // The stemmer takes the `s` off only some of these.
        let differs = language.stem(acronym) != language.stem(text);
        return Vec::from_iter(differs.then_some(word.start..word.end - 1));
    }
    let letters: Vec<_> = text.char_indices().filter(|&(_, c)| !is_mark(c)).collect();
    let is_lower = |i: usize| letters.get(i).is_some_and(|(_, c)| c.is_lowercase());
    let mut starts = vec![word.start];
    for (i, &(at, letter)) in letters.iter().enumerate().skip(1) {
        // Two small letters must follow, or the plural in `URLs` would start a part.
        let starts_word = is_lower(i + 1) && is_lower(i + 2);
        if letter.is_uppercase() && (is_lower(i - 1) || starts_word) {
            starts.push(word.start + at);
        }
    }
    if starts.len() == 1 {
        return Vec::new();
    }
    starts.push(word.end);
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn gram_tokens(chunk: &str, gram: usize, tokens: &mut Vec<Token>) {
    // Hangul vowels and finals continue a syllable, as marks continue a letter.
    let continues = |c: char| matches!(c, '\u{1160}'..='\u{11FF}') || (!is_plain(c) && is_mark(c));
    let mut bounds: Vec<usize> = chunk
        .char_indices()
        .filter_map(|(at, c)| (at == 0 || !continues(c)).then_some(at))
        .collect();
    bounds.push(chunk.len());
    for (i, pair) in bounds.windows(2).enumerate() {
        tokens.push(Token { role: Role::Word, range: pair[0]..pair[1], is_stemmed: false });
        if let Some(&end) = bounds.get(i + gram) {
            tokens.push(Token { role: Role::Gram, range: pair[0]..end, is_stemmed: false });
        }
    }
}

/// The common ideographs, kana and Hangul syllables, which folding leaves as they are.
fn is_plain(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' | 'ぁ'..='ゖ' | 'ァ'..='ヺ' | 'ー')
}

#[cfg(test)]
mod tests {
    use kbdb_query::Tokeniser;

    use super::*;
    use crate::lexicon::Lexicon;

    /// Positions are set apart by spaces, and the terms at one position by `|`.
    fn check(text: &str, expected: &str) {
        let mut shown = String::new();
        for token in Lexicon::new(Language::english()).tokens(text) {
            shown.push(if token.role == Role::Word { ' ' } else { '|' });
            shown.push_str(&token.term);
        }
        assert_eq!(shown.trim_start(), expected, "{text}");
    }

    #[test]
    fn words_are_folded_and_stemmed() {
        check("Running connections.", "run connect");
        check("crème cre\u{300}me CRÈME", "creme creme creme");
        check("Straße ﬁle Łódź ＡＢＣ", "strass file lodz abc");
        check("l'école co\u{AD}op", "l ecol coop");
        check("\x1B[1;31merror\x1B[0m: \x1Bx \x1B[é", "error x e");
        check("--- ___ ... 🌵", "");
    }

    #[test]
    fn identifiers_give_wholes_and_parts() {
        check("getUserById", "getuserbyid|get|user|by|id");
        check("HTTPServer URLs", "httpserver|http|server url");
        check("PDFs MP3s pdfs As", "pdfs|pdf mp3s|mp3 pdfs as");
        check("user_id __init__", "user|user_id id init|__init__");
        check("std::mem::swap", "std|std::mem::swap|std::mem mem|mem::swap swap");
        check("run --no-verify", "run no|--no-verify|no-verify verifi");
        check("@acme/ui a@b wait--no", "acm|@acme/ui|acme/ui ui a b wait no");
        check("C++ C# C C++17 a#b count++", "c++ c# c c++ 17 a b count");
        check("C/C++", "c|c/c++ c++");
    }

    #[test]
    fn scripts_without_spaces_give_grams() {
        check("用Rust备份。", "用 rust 备|备份 份");
        check("서울", "서|서울 울");
        check("\u{1109}\u{1165}\u{110B}\u{116E}\u{11AF}", "서|서울 울");
        check("か\u{3099}き ｶﾞ", "が|がき き ガ");
        check("ดีมาก", "ดี|ดีมา ม|มาก า ก");
    }
}
