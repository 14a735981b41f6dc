//! Joins what changed at a skill's source with what changed here.

use std::collections::{BTreeMap, BTreeSet};

use similar::{MergeResolution, TextDiff, TextMerge};

use super::{Digests, EXECUTABLE, File, digest};
use crate::operations::Resolution;

const DIFF_PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);
/// A larger file is not merged by lines.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Merged {
    pub files: Vec<File>,
    /// The paths that were changed here, and stay so.
    pub kept: Vec<String>,
    /// The paths that now hold the changes of both sides.
    pub merged: Vec<String>,
    /// The paths in which both sides changed the same thing.
    pub conflicts: Vec<String>,
}

/// `base` is what the source had when the skill was taken from it. Lines are merged in each file whose
/// text of that time is among `originals`. A conflict without a resolution goes the source's way, so
/// that a diff shows what would be lost.
pub fn merge(
    (base, originals): (&Digests, &[File]),
    here: &[File],
    there: &[File],
    resolution: Option<Resolution>,
) -> Merged {
    let (mut all, ours_wins) = (Merged::default(), resolution == Some(Resolution::KeepLocal));
    for (path, (here, there)) in side_by_side(here, there) {
        let (base, ours, theirs) = (base.get(path).cloned(), here.map(digest), there.map(digest));
        if ours == base || ours == theirs {
            all.files.extend(there.cloned());
        } else if theirs == base {
            all.kept.push(path.clone());
            all.files.extend(here.cloned());
        } else {
            let joined = here.zip(there).zip(base).and_then(|((here, there), base)| {
                let original = originals.iter().find(|it| it.path == *path && digest(it) == base);
                join((&base, original), here, there, ours_wins)
            });
            let is_clean = matches!(joined, Some((_, true)));
            if is_clean { &mut all.merged } else { &mut all.conflicts }.push(path.clone());
            all.kept.extend((!is_clean && ours_wins).then(|| path.clone()));
            let whole = || if ours_wins { here } else { there }.cloned();
            all.files.extend(joined.map(|(file, _)| file).or_else(whole));
        }
    }
    all
}

/// A file's text, if its lines can be merged.
pub fn mergeable(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|it| it.len() as u64 <= MAX_BYTES && !it.contains('\0'))
}

/// A file that both sides changed, and whether that went without a conflict.
fn join(
    (base, original): (&str, Option<&File>),
    here: &File,
    there: &File,
    ours_wins: bool,
) -> Option<(File, bool)> {
    let has_base_bytes =
        |it: &File| digest(it).trim_end_matches(EXECUTABLE) == base.trim_end_matches(EXECUTABLE);
    let (bytes, is_clean) = if has_base_bytes(here) {
        (there.bytes.clone(), true)
    } else if has_base_bytes(there) || here.bytes == there.bytes {
        (here.bytes.clone(), true)
    } else {
        let [original, ours, theirs] = [original?, here, there].map(|it| mergeable(&it.bytes));
        join_lines(original?, ours?, theirs?, ours_wins)
    };
    let has_base_mode = here.executable == base.ends_with(EXECUTABLE);
    let executable = if has_base_mode { there.executable } else { here.executable };
    Some((File { path: here.path.clone(), executable, bytes }, is_clean))
}

fn join_lines(original: &str, ours: &str, theirs: &str, ours_wins: bool) -> (Vec<u8>, bool) {
    let (merge, mut text) = (TextMerge::from_lines(original, ours, theirs), String::new());
    for region in merge.regions() {
        let is_theirs =
            region.resolution() == MergeResolution::Theirs || (region.is_conflict() && !ours_wins);
        match is_theirs {
            true => text.extend(region.theirs_range().filter_map(|at| merge.theirs_line(at))),
            false => text.extend(region.ours_range().filter_map(|at| merge.ours_line(at))),
        }
    }
    (text.into_bytes(), !merge.is_conflicted())
}

/// A unified diff of two versions of a folder.
pub fn diff(old: &[File], new: &[File]) -> String {
    diff_each(old, new).concat()
}

/// The same, file by file.
pub fn diff_each(old: &[File], new: &[File]) -> Vec<String> {
    let mut diffs = Vec::new();
    for (path, (old, new)) in side_by_side(old, new) {
        let mut diff = String::new();
        let text = |file: Option<&File>| {
            file.map_or(Some(""), |it| str::from_utf8(&it.bytes).ok()).map(String::from)
        };
        let name = |side, file: Option<&File>| {
            file.map_or("/dev/null".into(), |_| format!("{side}/{path}"))
        };
        if let Some((_, new)) = old.zip(new).filter(|(old, new)| old.executable != new.executable) {
            diff += &format!(
                "{path} is {} executable\n",
                if new.executable { "now" } else { "no longer" }
            );
        }
        match text(old).zip(text(new)) {
            _ if old.map(|it| &it.bytes) == new.map(|it| &it.bytes) => {}
            Some((before, after)) if before != after => {
                let lines =
                    TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&before, &after);
                diff += &lines.unified_diff().header(&name("a", old), &name("b", new)).to_string();
            }
            _ => diff += &format!("Files {} and {} differ\n", name("a", old), name("b", new)),
        }
        diffs.push(diff);
    }
    diffs
}

type Pair<'a> = (Option<&'a File>, Option<&'a File>);

fn side_by_side<'a>(a: &'a [File], b: &'a [File]) -> Vec<(&'a String, Pair<'a>)> {
    let by_path = |files: &'a [File]| BTreeMap::from_iter(files.iter().map(|it| (&it.path, it)));
    let (a, b) = (by_path(a), by_path(b));
    let paths: BTreeSet<_> = a.keys().chain(b.keys()).copied().collect();
    paths.into_iter().map(|path| (path, (a.get(path).copied(), b.get(path).copied()))).collect()
}
