//! Decides which files below a folder are taken in.

mod walk;

use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{IncrementalIgnore, WalkBuilder};
use kbdb_runtime::wit::types::TextFormat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    DOCUMENT_BYTES, Extractors, FILE_BYTES, Stat, Text, extension, extractors, read_bytes,
    source_below,
};
use crate::operations::Problem;
use crate::{Error, Result};

const MARKDOWN: [&str; 3] = ["md", "markdown", "mdx"];
const PLAIN: [&str; 5] = ["txt", "text", "rst", "adoc", "org"];
pub(crate) const ENDLESS_RULES: &str = "a .gitignore in it or above it is a device or a pipe";

/// Changes what a folder gives beyond its documents. Globs are as in a `.gitignore` in that folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    /// Further files, such as source code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<String>,
    /// Globs for files to leave out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
}

/// A folder with its rules, or one file.
pub(crate) struct Tree {
    root: PathBuf,
    source: String,
    include: Gitignore,
    exclude: Gitignore,
    /// The extensions that extractors read.
    extracted: Vec<String>,
    /// What git ignores, as of the last listing.
    ignored: Option<IncrementalIgnore>,
}

#[derive(Clone)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub source: String,
    pub stat: Stat,
}

#[derive(Clone, Default)]
pub(crate) struct Listing {
    pub files: Vec<SourceFile>,
    pub skipped: Vec<Problem>,
}

impl Tree {
    pub fn new(root: PathBuf, source: String, selection: &Selection) -> Result<Self> {
        let globs = |globs: &[String]| {
            let mut builder = GitignoreBuilder::new(&root);
            let added = globs.iter().try_for_each(|glob| builder.add_line(None, glob).map(drop));
            added.and_then(|()| builder.build()).map_err(|error| Error::invalid(error.to_string()))
        };
        let (include, exclude) = (globs(&selection.include)?, globs(&selection.exclude)?);
        let extracted = extractors::built_in().iter().flat_map(|it| it.extensions);
        let extracted = extracted.map(|extension| extension.to_string()).collect();
        Ok(Self { root, source, include, exclude, extracted, ignored: None })
    }

    /// Takes in what these read, and not only what the built-in ones do.
    pub fn read_by(self, extractors: &Extractors) -> Self {
        Self { extracted: extractors.extensions(), ..self }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn source_of(&self, path: &Path) -> Option<String> {
        source_below(&self.root, &self.source, path)
    }

    /// The folders outside the tree that hold its root or its rules.
    pub fn surroundings(&self, project: &Path) -> Vec<PathBuf> {
        let top = repository(&self.root);
        let matters = |folder: &Path| {
            Some(folder) == self.root.parent()
                || folder.starts_with(project)
                || top.is_some_and(|top| folder.starts_with(top))
        };
        let above = self.root.ancestors().skip(1).take_while(|folder| matters(folder));
        above.map(Path::to_owned).chain(top.map(|top| top.join(".git/info"))).collect()
    }

    /// Whether the rules keep a path below the root out, whatever kind of file it is.
    pub fn omits(&mut self, path: &Path, is_folder: bool) -> bool {
        let Ok(relative) = path.strip_prefix(&self.root) else { return true };
        if path.ancestors().skip(1).any(has_endless_rules) {
            return true;
        }
        let ignored = self.ignored.get_or_insert_with(|| git_matcher(&self.root));
        let mut way = relative.ancestors().filter(|it| !it.is_empty());
        way.any(|it| is_left_out(&self.exclude, ignored, it, is_folder || it != relative))
    }

    /// Whether a file is of a kind that is taken in.
    pub fn wants(&self, path: &Path) -> bool {
        document_format(path).is_some()
            || path == self.root
            || self.extracted.contains(&extension(path))
            || self.include.matched_path_or_any_parents(path, false).is_ignore()
    }

    /// Adds a file, if it exists.
    pub fn add(&self, path: &Path, listing: &mut Listing) {
        self.add_inspected(path.to_owned(), self.source_of(path), path.symlink_metadata(), listing);
    }

    fn add_inspected(
        &self,
        path: PathBuf,
        source: Option<String>,
        metadata: io::Result<Metadata>,
        listing: &mut Listing,
    ) {
        let reason = match (source, metadata) {
            (None, _) => "its name is not valid UTF-8".to_owned(),
            (_, Ok(metadata)) if metadata.is_symlink() => "it is a link".to_owned(),
            (Some(source), Ok(metadata)) => {
                return listing.files.push(SourceFile { path, source, stat: (&metadata).into() });
            }
            (_, Err(error)) if error.kind() == io::ErrorKind::NotFound => return,
            (_, Err(error)) => error.to_string(),
        };
        listing.skipped.push(self.problem(&path, reason));
    }

    fn problem(&self, path: &Path, reason: String) -> Problem {
        let readable = PathBuf::from(path.to_string_lossy().into_owned());
        Problem { path: self.source_of(&readable).unwrap_or(self.source.clone()), reason }
    }
}

impl SourceFile {
    /// For a file that is text.
    pub fn text(&self) -> Result<Text> {
        Text::decode(&self.path, &read_bytes(&self.path, DOCUMENT_BYTES)?)
    }

    /// For a file that an extractor reads.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        read_bytes(&self.path, FILE_BYTES)
    }
}

/// Whether the rules keep out an entry, if they let its folder in.
fn is_left_out(
    exclude: &Gitignore,
    ignored: &mut IncrementalIgnore,
    relative: &Path,
    is_folder: bool,
) -> bool {
    relative.file_name().is_some_and(is_hidden)
        || exclude.matched(relative, is_folder).is_ignore()
        || ignored.matched(relative, is_folder).is_ignore()
}

pub(super) fn document_format(path: &Path) -> Option<TextFormat> {
    let extension = path.extension()?;
    let among = |known: &[&str]| known.iter().any(|known| extension.eq_ignore_ascii_case(known));
    among(&MARKDOWN).then_some(TextFormat::Markdown).or(among(&PLAIN).then_some(TextFormat::Plain))
}

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// A clone can make a `.gitignore` a link to `/dev/zero`, which the walk would read for ever.
pub(crate) fn has_endless_rules(folder: &Path) -> bool {
    folder.join(".gitignore").metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The top of the git repository that holds a path.
pub(super) fn repository(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// A `.gitignore` counts without a repository too, but none above a repository's top does.
pub(crate) fn git_matcher(root: &Path) -> IncrementalIgnore {
    let mut rules = WalkBuilder::new(root);
    let top = repository(root);
    rules.hidden(false).ignore(false).require_git(top.is_some()).current_dir(top.unwrap_or(root));
    rules.build_matchers().remove(0)
}
