//! The user's files: finding, reading and watching them. kbdb never writes to one.

mod durable;
mod events;
pub(crate) mod extractors;
mod folders;
pub(crate) mod jsonl;
mod privacy;
mod stat;
mod state;
mod text;
mod tree;
mod watcher;

pub use durable::write_durably;
pub(crate) use durable::{create_durably, sync_folder, write_privately};
pub(crate) use extractors::{Extractor, Extractors};
pub use folders::remove_empty_folders;
pub(crate) use folders::{is_free_of_links, lock_folder};
pub use privacy::require_public;
pub(crate) use stat::Stat;
pub(crate) use state::{read_state, write_state};
pub(crate) use text::{DOCUMENT_BYTES, Text, read_bytes, read_regular, require_within};
pub use text::{FILE_BYTES, read_file, read_stream, read_text};
pub use tree::Selection;
pub(crate) use tree::{ENDLESS_RULES, Listing, SourceFile, Tree, git_matcher, has_endless_rules};
pub(crate) use watcher::{Change, Watcher};

use std::path::{self, Path, PathBuf};

/// The source of `path`, if it lies at or below `folder`, whose own source is `name`.
pub(crate) fn source_below(folder: &Path, name: &str, path: &Path) -> Option<String> {
    Some(join_source(name, path.strip_prefix(folder).ok()?.to_str()?))
}

fn join_source(name: &str, rest: &str) -> String {
    match (name, rest) {
        ("", "") => ".".to_owned(),
        ("" | ".", rest) if !rest.is_empty() => rest.to_owned(),
        (name, "") => name.to_owned(),
        (name, rest) => [name, "/", rest].concat(),
    }
}

/// The canonical form of a path whose last parts need not exist.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    let path = path::absolute(path).ok()?;
    path.ancestors().find_map(|existing| {
        let resolved = existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?);
        Some(resolved.components().collect())
    })
}

/// The canonical form of a path in a request. A daemon cannot know what a relative one means.
pub(crate) fn canonical(path: &Path) -> crate::Result<PathBuf> {
    if path.is_relative() {
        return Err(crate::Error::invalid("the path is not absolute"));
    }
    Ok(path.canonicalize()?)
}

/// In lower case and without its dot. Empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
