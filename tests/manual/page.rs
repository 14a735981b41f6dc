//! What can be checked in a page.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Page {
    /// Its path from the top of the repository.
    pub name: String,
    pub script: String,
    /// Inline code, and the commands of all blocks.
    pub code: Vec<String>,
    pub links: Vec<String>,
    pub anchors: BTreeSet<String>,
}

pub fn top() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

impl Page {
    pub fn all() -> Vec<Self> {
        let docs = fs::read_dir(top().join("docs")).unwrap();
        let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
        let names = docs.chain(["README.md", "ARCHITECTURE.md"].map(String::from));
        names.filter(|name| name.ends_with(".md")).map(Self::read).collect()
    }

    fn read(name: String) -> Self {
        let text = fs::read_to_string(top().join(&name)).unwrap();
        let mut page = Self { name, ..Self::default() };
        for (number, part) in text.split("\n```").enumerate() {
            match part.split_once('\n') {
                Some((fence, block)) if number % 2 == 1 => page.add_block(fence, block),
                _ => page.add_prose(part),
            }
        }
        page
    }

    fn add_block(&mut self, fence: &str, block: &str) {
        let (language, mark) = fence.split_once(' ').unwrap_or((fence, ""));
        for line in block.replace("\\\n", " ").lines() {
            let command = match (language, line.strip_prefix("$ ")) {
                ("sh", _) => line,
                ("console", Some(command)) => command,
                (_, Some(_)) => panic!("{}: fence `{line}` as console", self.name),
                _ => continue,
            };
            self.code.push(command.to_owned());
            // The checks of the repository run those.
            if mark != "no-run" && !command.split(' ').take(2).any(|word| word == "cargo") {
                self.script += &format!("{command}\n");
            }
        }
    }

    fn add_prose(&mut self, prose: &str) {
        for (number, part) in prose.split('`').enumerate() {
            if number % 2 == 1 {
                self.code.push(part.to_owned());
            } else {
                let targets = part.split("](").skip(1).filter_map(|it| it.split(')').next());
                self.links.extend(targets.map(String::from));
            }
        }
        for heading in prose.lines().filter(|line| line.starts_with('#')) {
            let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
            self.anchors
                .insert(words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), ""));
        }
    }
}
