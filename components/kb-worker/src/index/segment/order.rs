//! Sorts texts eight bytes at a time. The `memcmp` of wasi-libc takes them one by one.

/// The places of the texts, in their order. Equal ones stay as they came.
pub fn sorted<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Vec<u32> {
    let texts = Vec::from_iter(texts);
    let mut items = Vec::from_iter((0..texts.len() as u32).map(|place| (0, place)));
    let mut tied = vec![(0..items.len(), 0)];
    while let Some((range, at)) = tied.pop() {
        let (mut start, run) = (range.start, &mut items[range]);
        run.iter_mut().for_each(|(key, place)| *key = word(texts[*place as usize], at));
        run.sort_unstable();
        for same in run.chunk_by_mut(|a, b| a.0 == b.0) {
            let length = |&(_, place): &(u64, u32)| texts[place as usize].len();
            match same.len() > 1 && same.iter().any(|it| length(it) > at + 8) {
                true => tied.push((start..start + same.len(), at + 8)),
                // They can differ only in NULs at the end.
                false => same.sort_by_key(length),
            }
            start += same.len();
        }
    }
    items.into_iter().map(|(_, place)| place).collect()
}

#[inline]
pub fn is_less(a: &[u8], b: &[u8]) -> bool {
    word(a, 0).cmp(&word(b, 0)).then_with(|| a.cmp(b)).is_lt()
}

/// From the end, where neighbours in the order differ.
pub fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && (0..a.len().div_ceil(8)).rev().all(|it| word(a, 8 * it) == word(b, 8 * it))
}

/// Filled up with NULs.
#[inline]
fn word(text: &[u8], at: usize) -> u64 {
    let rest = text.get(at..).unwrap_or_default();
    match (rest.first_chunk(), text.last_chunk()) {
        (Some(bytes), _) => u64::from_be_bytes(*bytes),
        (None, Some(last)) => u64::from_be_bytes(*last).unbounded_shl(64 - 8 * rest.len() as u32),
        (None, None) => u64::from_be_bytes(std::array::from_fn(|it| *rest.get(it).unwrap_or(&0))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || {
            let start = &b"\0shared/start/of/many/texts"[..random.usize(..28)];
            let end = (0..random.usize(1..4)).map(|_| [0, b'b', 0xFF][random.usize(..3)]);
            Vec::from_iter(start.iter().copied().chain(end))
        };
        let texts = Vec::from_iter((0..2_000).map(|_| text()));
        let mut expected = Vec::from_iter(0..texts.len() as u32);
        expected.sort_by_key(|&place| &texts[place as usize]);
        assert_eq!(sorted(texts.iter().map(Vec::as_slice)), expected);
        for [a, b] in expected.array_windows().map(|pair| pair.map(|it| &texts[it as usize])) {
            assert_eq!([are_equal(a, b), is_less(a, b), is_less(b, a)], [a == b, a < b, false]);
        }
    }
}
