//! Finds what changed without reading every file.
//!
//! Records are added and removed by name, by git too, and that moves the modification time of their
//! shard. A token holds those times.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::error::{Context, Result, found};
use crate::layout::{self, COLLECTIONS};
use crate::{Changes, Collection, Layer, Listing};

/// By collection and shard: nanoseconds since the epoch, or [`UNSETTLED`].
type Token = [BTreeMap<[u8; 2], u64>; COLLECTIONS.len()];

/// Changed so recently that a further change could get the same time.
const UNSETTLED: u64 = 0;

pub fn since(layer: Layer, token: &[u8], touched: Option<&[String]>) -> Result<Changes> {
    let touched = touched.filter(|_| !token.is_empty());
    let mut token: Token = postcard::from_bytes(token).unwrap_or_default();
    let mut listings = Vec::new();
    for (collection, times) in COLLECTIONS.into_iter().zip(&mut token) {
        let Touched { whole_folder, shards: certain } = match touched {
            Some(paths) => Touched::of(collection, paths),
            None => Touched { whole_folder: true, shards: BTreeSet::new() },
        };
        let mut shards = certain.clone();
        if whole_folder {
            shards.extend(layout::shards(layer, collection)?.iter().map(|name| key(name)));
            shards.extend(times.keys());
        }
        for shard in shards {
            let prefix = String::from_utf8_lossy(&shard).into_owned();
            let time = modified(&layout::shard_folder(layer, collection, &prefix))?;
            let before = match time {
                Some(time) => times.insert(shard, time),
                None => times.remove(&shard),
            };
            if time != before || time == Some(UNSETTLED) || certain.contains(&shard) {
                let ids = match time {
                    Some(_) => layout::shard_ids(layer, collection, &prefix)?,
                    None => Vec::new(),
                };
                listings.push(Listing { collection, prefix, ids });
            }
        }
    }
    Ok(Changes { listings, token: postcard::to_vec(&token).expect("maps of numbers serialise") })
}

fn key(shard: &str) -> [u8; 2] {
    [shard.as_bytes()[0], shard.as_bytes()[1]]
}

struct Touched {
    whole_folder: bool,
    shards: BTreeSet<[u8; 2]>,
}

impl Touched {
    fn of(collection: Collection, paths: &[String]) -> Self {
        let mut touched = Self { whole_folder: false, shards: BTreeSet::new() };
        for mut parts in paths.iter().map(|path| path.split('/')) {
            if parts.next() == Some(layout::folder_name(collection)) {
                match parts.next() {
                    Some(shard) => {
                        touched.shards.extend(layout::is_shard(shard).then(|| key(shard)))
                    }
                    None => touched.whole_folder = true,
                }
            }
        }
        touched
    }
}

fn modified(folder: &str) -> Result<Option<u64>> {
    let metadata = found(fs::symlink_metadata(folder)).doing("inspect", folder)?;
    let Some(metadata) = metadata.filter(fs::Metadata::is_dir) else { return Ok(None) };
    let time = metadata.modified().doing("inspect", folder)?;
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    // File systems count in kernel ticks, and the oldest in steps of two seconds.
    let tick = Duration::from_millis(if since_epoch.subsec_nanos() == 0 { 2000 } else { 20 });
    let settled = SystemTime::now().duration_since(time).is_ok_and(|age| age > tick);
    Ok(Some(if settled { since_epoch.as_nanos() as u64 } else { UNSETTLED }))
}
