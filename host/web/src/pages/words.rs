//! Numbers, times and errors as people read them, and lists as people type them.

use jiff::Timestamp;
use kbdb::Error;

const SPANS: [(i64, &str); 6] = [
    (365 * 86_400, "year"),
    (30 * 86_400, "month"),
    (7 * 86_400, "week"),
    (86_400, "day"),
    (3_600, "hour"),
    (60, "minute"),
];

/// Any count. Templates pass some by value and some by reference.
pub trait Number {
    fn value(&self) -> u64;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn value(&self) -> u64 {
                *self as u64
            }
        }
    )*};
}

numbers!(u32, u64, usize);

impl<T: Number> Number for &T {
    fn value(&self) -> u64 {
        T::value(self)
    }
}

/// As in `1 step` and `5,200 documents`.
pub fn count(number: impl Number, noun: &str) -> String {
    let mut digits = number.value().to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    format!("{digits} {noun}{}", if number.value() == 1 { "" } else { "s" })
}

pub fn size(bytes: impl Number) -> String {
    match bytes.value() {
        bytes @ ..1024 => count(bytes, "byte"),
        bytes @ ..0x10_0000 => format!("{:.0} KiB", bytes as f64 / 1024.0),
        bytes => format!("{:.1} MiB", bytes as f64 / 1024.0 / 1024.0).replace(".0", ""),
    }
}

pub fn age(second: i64) -> String {
    let seconds = Timestamp::now().as_second() - second;
    let span = SPANS.into_iter().find(|(length, _)| seconds >= *length);
    span.map_or("just now".into(), |(length, unit)| count((seconds / length) as u64, unit) + " ago")
}

pub fn explain(error: &Error) -> String {
    let hint = error.hint.iter().map(|hint| format!(" {}", capitalised(hint)));
    sentence(&error.message) + &String::from_iter(hint)
}

/// A first word that may be a name or a path keeps its letter case.
pub fn sentence(text: &str) -> String {
    const COMMON: &str = "a an another cannot it its no nothing only that the there this";
    match COMMON.split(' ').any(|word| text.split(' ').next() == Some(word)) {
        true => capitalised(text),
        false => format!("{text}."),
    }
}

fn capitalised(text: &str) -> String {
    let mut text = format!("{text}.");
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

/// The last part of a URL or a path, which is how people name a repository.
pub fn place(url: &str) -> &str {
    let name = match url.strip_prefix("local:") {
        Some(local) => local.rsplit_once('-').map_or(local, |(name, _hash)| name),
        None => url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or(url),
    };
    name.trim_end_matches(".git")
}

pub fn tags(typed: &str) -> Vec<String> {
    typed.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(String::from).collect()
}

/// Browsers send every line end of a text area as CRLF.
pub fn lines(typed: &str) -> String {
    typed.replace("\r\n", "\n")
}
