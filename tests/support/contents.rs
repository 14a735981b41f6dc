//! Looking into a database, its files and its answers.

use std::fs;
use std::path::{Path, PathBuf};

use kbdb::Project;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Sandbox, string};

impl Sandbox {
    /// With a database that lacks the default skills, so that a test knows all that it holds.
    pub fn bare() -> Self {
        let sandbox = Self::empty();
        Project::create(&sandbox.root(), &sandbox.environment()).unwrap();
        sandbox
    }

    pub fn with_each_kind_of_record() -> Self {
        let kb = Self::bare();
        let docid = kb.note("Gone", "an old wombat");
        kb.json(&["unlearn", &docid]);
        kb.write("main.rs", "fn main() {}\n");
        kb.json(&["learn", "main.rs"]);
        kb.write("chart.png", b"\x89PNG chart");
        kb.json(&["revise", "main.rs", "--attach", "chart.png"]);
        kb.pipe("Cut {{it}} é", &["skill", "learn", "--name", "sum-up", "--body", "-"]).json();
        kb.pipe("Be brief.", &["agent", "learn", "--name", "critic", "--persona", "-"]).json();
        kb.write("tidy/SKILL.md", "---\nname: tidy\ndescription: Sorts.\n---\nSort.\n");
        kb.write("tidy/logo.png", b"\x89PNG\0\xff");
        kb.json(&["skill", "register", "tidy", "--yes"]);
        kb
    }

    /// The files of the records, by their paths in the database.
    pub fn records(&self) -> Vec<(String, Vec<u8>)> {
        let folder = self.root().join(".kbdb");
        let relative = |path: PathBuf| path.strip_prefix(&folder).unwrap().display().to_string();
        let files = files_below(&folder).into_iter().map(|(path, bytes)| (relative(path), bytes));
        files.filter(|(path, _)| path.contains('/')).collect()
    }

    /// The text of a section or a document.
    #[track_caller]
    pub fn content(&self, id: &str) -> String {
        string(&self.json(&["recall", "--", id])["results"][0]["content"])
    }

    pub fn section_file(&self, kbid: &str) -> PathBuf {
        self.root().join(format!(".kbdb/sections/{}/{kbid}.sec", &kbid[..2]))
    }

    pub fn revision_file(&self, docid: &str, revision: &str) -> PathBuf {
        self.root().join(format!(".kbdb/documents/{}/{docid}-{revision}.toml", &docid[..2]))
    }
}

/// The id that these bytes have as a body, a revision or a file.
pub fn id_of(bytes: impl AsRef<[u8]>) -> String {
    data_encoding::BASE32_NOPAD.encode(&Sha256::digest(bytes))[..26].to_lowercase()
}

/// Checks the fields that `expected` has, and no others.
#[track_caller]
pub fn assert_holds(object: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(object.get(field), Some(value), "{field} in {object}");
    }
}

/// Each regular file with its bytes, in order of path. One that a daemon removes meanwhile is left
/// out.
pub fn files_below(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => files.extend(files_below(&entry.path())),
            Ok(kind) if kind.is_file() => {
                files.extend(fs::read(entry.path()).map(|bytes| (entry.path(), bytes)));
            }
            _ => {}
        }
    }
    files.sort();
    files
}

pub fn files_holding(folder: &Path, text: &str) -> Vec<String> {
    let files = files_below(folder).into_iter();
    let holding = files.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text));
    holding.map(|(path, _)| path.display().to_string()).collect()
}
