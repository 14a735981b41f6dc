//! The loop that a hybrid search spends its time in.

#[inline]
pub fn dot(query: &[i16], values: &[i8]) -> i32 {
    let ((blocks, query), (others, values)) = (query.as_chunks::<8>(), values.as_chunks::<8>());
    of_blocks(blocks, others) + one_by_one(query, values)
}

#[inline]
fn one_by_one(query: &[i16], values: &[i8]) -> i32 {
    query.iter().zip(values).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

#[cfg(target_feature = "simd128")]
#[inline]
fn of_blocks(query: &[[i16; 8]], values: &[[i8; 8]]) -> i32 {
    use std::arch::wasm32::*;

    let mut sums = i32x4_splat(0);
    for (query, values) in query.iter().zip(values) {
        // SAFETY: each load reads exactly one array, and neither needs alignment.
        let (query, values) =
            unsafe { (v128_load(query.as_ptr().cast()), i16x8_load_extend_i8x8(values.as_ptr())) };
        sums = i32x4_add(sums, i32x4_dot_i16x8(query, values));
    }
    i32x4_extract_lane::<0>(sums)
        + i32x4_extract_lane::<1>(sums)
        + i32x4_extract_lane::<2>(sums)
        + i32x4_extract_lane::<3>(sums)
}

#[cfg(not(target_feature = "simd128"))]
fn of_blocks(query: &[[i16; 8]], values: &[[i8; 8]]) -> i32 {
    one_by_one(query.as_flattened(), values.as_flattened())
}
