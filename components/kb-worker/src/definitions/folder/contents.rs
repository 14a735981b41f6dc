//! The files of a stored skill: reading them back, and making them searchable.

use std::collections::BTreeSet;

use super::main_file;
use super::manifest::Listed;
use crate::api::folders::File;
use crate::error::Result;
use crate::model::Section;
use crate::records::{Read, Store};
use crate::split::{self, Format};
use crate::storage::Collection;

/// A larger file that is no document is data, and would only be noise in a search.
const CODE_BYTES: usize = 128 << 10;

/// Each file of a manifest that passed its check, verified against its id.
pub fn read(store: Store, manifest: &[Listed]) -> Result<Vec<Read<File>>> {
    // Each record is read once, and must have its listed size, or a clone could multiply a large one.
    let ids = Vec::from_iter(BTreeSet::from_iter(manifest.iter().filter_map(Listed::id)));
    let records = store.files(&ids)?;
    let file = |listed @ Listed { path, size, executable, .. }: &Listed| {
        let id = listed.id()?;
        let reason = match records.get(ids.binary_search(&id).ok()?)? {
            Ok(bytes) if bytes.len() == *size as usize => {
                let (path, bytes) = (path.clone(), bytes.clone());
                return Some(Ok(File { path, executable: *executable, bytes }));
            }
            Ok(_) => "its size is not the listed one",
            Err(problem) => &problem.reason,
        };
        Some(Err(store.problem(Collection::Files, id.as_str(), format!("{reason}; it is {path}"))))
    };
    Ok(manifest.iter().filter_map(file).collect())
}

/// The sections of every text but the main file. A section's first heading is its file's path.
pub fn sections(files: &[File]) -> Vec<Section> {
    let main = main_file::find(files.iter().map(|file| &file.path));
    let others = files.iter().enumerate().filter(|(place, _)| Some(*place) != main);
    let of_file = |(_, file): (usize, &File)| {
        let (format, text) = (format_of(file)?, main_file::decode(&file.bytes)?);
        let mut sections = split::split(&text, format, None).ok()?.sections;
        for Section { place, .. } in &mut sections {
            place.headings.insert(0, file.path.clone());
            place.links.clear();
        }
        Some(sections)
    };
    others.filter_map(of_file).flatten().collect()
}

fn format_of(file: &File) -> Option<Format> {
    let name = file.path.rsplit('/').next()?.to_lowercase();
    match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        _ if name.starts_with('.') || name.starts_with("licen") => None,
        "md" | "markdown" | "mdx" => Some(Format::Markdown),
        "txt" | "rst" | "adoc" => Some(Format::Plain),
        _ => (file.bytes.len() <= CODE_BYTES).then_some(Format::Code),
    }
}
