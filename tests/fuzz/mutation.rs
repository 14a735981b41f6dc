//! Seeded mutation. `KBDB_FUZZ_SECONDS` makes each test go on for that long, and `KBDB_FUZZ_SEED`
//! names its first round.

use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use fastrand::Rng;

const NUMBERS: &[&str] =
    &["0", "1", "-1", "65536", "4294967295", "4294967296", "9223372036854775807"];

/// Each round has a seed of its own, so that one which fails can be run first.
pub fn rounds(usual: u64, mut round: impl FnMut(&mut Rng)) {
    let setting = |name| env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (first, started) = (setting("KBDB_FUZZ_SEED").unwrap_or(0), Instant::now());
    let goes_on = |seed: &u64| match setting("KBDB_FUZZ_SECONDS") {
        Some(seconds) => started.elapsed().as_secs() < seconds,
        None => seed - first < usual,
    };
    let run = |seed| {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| round(&mut Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "it failed with KBDB_FUZZ_SEED={seed}");
    };
    println!("{} rounds", (first..).take_while(goes_on).map(run).count());
}

/// Makes a few changes. `words` are those that mean something to the parser.
pub fn mutate(bytes: &mut Vec<u8>, words: &[&str], random: &mut Rng) {
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..12));
        let (range, new) = match random.u8(..8) {
            0 if start < end => (start..start + 1, vec![bytes[start] ^ (1 << random.u8(..8))]),
            1 => (start..end, Vec::new()),
            2 => (start..start, bytes[start..end].repeat(1 << random.u8(..8))),
            3 => (start..start, bytes[random.usize(..=start)..start].to_vec()),
            4 => {
                let at = bytes[start..]
                    .iter()
                    .position(u8::is_ascii_digit)
                    .map_or(start, |it| start + it);
                let digits = bytes[at..].iter().take_while(|it| it.is_ascii_digit()).count();
                (at..at + digits, random.choice(NUMBERS).unwrap().as_bytes().to_vec())
            }
            5 => (start..end, random.char(..).to_string().into_bytes()),
            _ => (start..start, random.choice(words).unwrap().as_bytes().to_vec()),
        };
        bytes.splice(range, new);
    }
}
