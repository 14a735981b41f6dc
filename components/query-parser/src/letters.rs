//! Which characters are letters and digits. The standard library searches its tables for each one
//! outside ASCII, so its answers for the basic plane are kept.

use std::sync::atomic::{AtomicU8, Ordering};

const KNOWN: u8 = 1;
const LETTER: u8 = 2;
const DIGIT: u8 = 4;

static CLASSES: [AtomicU8; 1 << 16] = [const { AtomicU8::new(0) }; _];

#[inline]
pub fn is_letter(c: char) -> bool {
    class(c) & LETTER != 0
}

#[inline]
pub fn is_letter_or_digit(c: char) -> bool {
    class(c) & (LETTER | DIGIT) != 0
}

#[inline]
fn class(c: char) -> u8 {
    match CLASSES.get(c as usize).map_or(0, |kept| kept.load(Ordering::Relaxed)) {
        0 => look_up(c),
        class => class,
    }
}

#[cold]
fn look_up(c: char) -> u8 {
    let class = KNOWN | (LETTER * u8::from(c.is_alphabetic())) | (DIGIT * u8::from(c.is_numeric()));
    CLASSES.get(c as usize).inspect(|kept| kept.store(class, Ordering::Relaxed));
    class
}
