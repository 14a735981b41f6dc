//! What extractors made of followed files, kept in the cache. So neither a new index nor a new
//! modification time extracts a file again, and a file that cannot be read is tried only once.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::Context;
use crate::environment::private_folder;
use crate::files::{Extractor, SourceFile, Text};
use crate::{Environment, Project, Result, Scope};

const FOLDER: &str = "extracts";

/// The Markdown and the starts of its pages, or why there is none.
type Outcome = Result<(String, Vec<u32>)>;

/// Those of one scope. Each source has a file: a checksum, and then an [`Outcome`] in JSON.
pub struct Extracts(PathBuf);

impl Extracts {
    pub fn of(context: &Context, scope: Scope) -> Self {
        Self(context.project.cache_folder(context.environment).join(FOLDER).join(scope.name()))
    }

    /// Has the files that were refused tried again.
    pub fn forget_refusals(project: &Project, environment: &Environment) {
        let scopes = fs::read_dir(project.cache_folder(environment).join(FOLDER));
        for scope in scopes.into_iter().flatten().flatten() {
            Self(scope.path()).remove_unless(|entry| {
                let kept = fs::read(entry).unwrap_or_default();
                let json = kept.get(size_of::<u128>()..).unwrap_or_default();
                matches!(serde_json::from_slice::<Outcome>(json), Ok(Ok(_)))
            });
        }
    }

    pub fn read(&self, file: &SourceFile, extractor: &Extractor) -> Result<Text> {
        let (bytes, entry) = (file.bytes()?, self.entry(&file.source));
        let mut input = Xxh3::with_seed(extractor.signature());
        input.update(&bytes);
        // It covers both sides, so it tells a stale entry as well as a damaged one.
        let checksum = |json: &[u8]| {
            let mut both = input.clone();
            both.update(json);
            both.digest128().to_le_bytes()
        };
        let kept = fs::read(&entry).ok().and_then(|kept| {
            let (sum, json) = kept.split_first_chunk()?;
            (*sum == checksum(json)).then(|| serde_json::from_slice::<Outcome>(json).ok())?
        });
        let outcome = match kept {
            Some(outcome) => outcome,
            None => {
                let outcome = extractor.extract(&file.path, &bytes)?;
                let outcome: Outcome = outcome.map(|it| (it.text, it.page_starts));
                // Without the cache, the next time is only slower.
                if let (Ok(json), Ok(_)) = (serde_json::to_vec(&outcome), private_folder(&self.0)) {
                    let _ = fs::write(entry, [&checksum(&json)[..], &json].concat());
                }
                outcome
            }
        };
        outcome.map(|(markdown, page_starts)| Text::extracted(markdown, page_starts))
    }

    pub fn remove(&self, source: &str) {
        let _ = fs::remove_file(self.entry(source));
    }

    pub fn retain<'a>(&self, sources: impl Iterator<Item = &'a String>) {
        let wanted: HashSet<_> = sources.map(|source| self.entry(source)).collect();
        self.remove_unless(|entry| wanted.contains(entry));
    }

    fn remove_unless(&self, is_wanted: impl Fn(&PathBuf) -> bool) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|it| it.path());
        entries.filter(|entry| !is_wanted(entry)).for_each(|entry| _ = fs::remove_file(entry));
    }

    fn entry(&self, source: &str) -> PathBuf {
        self.0.join(format!("{:032x}", xxh3_128(source.as_bytes())))
    }
}
