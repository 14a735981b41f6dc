//! Looks at 16 bytes in one step. Going byte by byte costs a wrong guess of the processor at the end
//! of each word.

use wide::u8x16;

/// The bytes from `at` on, with spaces after the end.
#[inline(always)]
pub fn block(bytes: &[u8], at: usize) -> u8x16 {
    match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(block) => u8x16::from_array(*block),
        None => last_block(bytes.get(at..).unwrap_or_default()),
    }
}

#[cold]
fn last_block(rest: &[u8]) -> u8x16 {
    u8x16::from_array(std::array::from_fn(|place| rest.get(place).copied().unwrap_or(b' ')))
}

/// The first place in `at..end` where `test` sets the top bit, or else `end`.
#[inline(always)]
pub fn find(bytes: &[u8], mut at: usize, end: usize, test: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let hits = test(block(bytes, at)).to_bitmask();
        at += (hits | 1 << 16).trailing_zeros() as usize;
        if hits != 0 || at >= end {
            return at.min(end);
        }
    }
}

#[inline(always)]
pub fn between(block: u8x16, low: u8, high: u8) -> u8x16 {
    (block - u8x16::splat(low)).simd_le(u8x16::splat(high - low))
}

#[inline(always)]
pub fn equal(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}
