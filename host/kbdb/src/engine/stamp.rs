//! Stamps, by which the index tells without reading a file whether it has changed.

use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::files::Stat;

/// Changes whenever one of the texts or of the files does.
pub fn of<'a>(
    texts: impl IntoIterator<Item = &'a String>,
    files: impl IntoIterator<Item = Stat>,
) -> u64 {
    let of_texts = texts.into_iter().fold(0, |hash, it| xxh3_64_with_seed(it.as_bytes(), hash));
    files.into_iter().fold(of_texts, |hash, Stat { size, inode, modified, changed }| {
        let times = [modified, changed].map(|it| [it.seconds, it.nanoseconds]);
        let numbers =
            [times[0], times[1], [size as i64, inode as i64]].map(|it| it.map(i64::to_le_bytes));
        xxh3_64_with_seed(numbers.as_flattened().as_flattened(), hash)
    })
}

/// The stamp to store for files that are about to be read. While a further change could get the same
/// time, it is one that no comparison will find, so that they are read again.
pub fn to_keep(stamp: u64, files: impl IntoIterator<Item = Stat>) -> u64 {
    if files.into_iter().all(is_settled) { stamp } else { !stamp }
}

/// File systems count in kernel ticks, and the oldest in steps of two seconds.
fn is_settled(Stat { changed, .. }: Stat) -> bool {
    let tick = if changed.nanoseconds == 0 { 2000 } else { 20 };
    Timestamp::now().as_millisecond().saturating_sub(changed.milliseconds()) > tick
}
