//! Changes that need a person's approval, and how they are shown to that person.

use std::fmt::{self, Display};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ListedFile, Source};
use crate::operations::{Problem, is_default};
use crate::skills::remotes::without_credentials;
use crate::{Scope, reveal};

/// Nothing of it has happened yet. [`Approve`](super::Approve) carries it out, and
/// [`Reject`](super::Reject) drops it. Its `Display` is what a person has to see first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Proposal {
    /// Names it until it is approved or rejected.
    pub id: String,
    /// Those to store.
    #[serde(skip_serializing_if = "is_default")]
    pub skills: Vec<ProposedSkill>,
    /// Those to delete.
    #[serde(skip_serializing_if = "is_default")]
    pub deletions: Vec<ProposedSkill>,
    /// The download to make.
    #[serde(skip_serializing_if = "is_default")]
    pub fetch: Option<Fetch>,
    /// The folders that were refused.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: Vec<Problem>,
}

/// A skill with all that a person needs to judge it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposedSkill {
    /// What it would be, and what it would hide or replace.
    #[serde(flatten)]
    pub skill: Registered,
    /// The whole `SKILL.md` or `skill.yaml`.
    pub text: String,
    /// Its files, in order of path.
    pub files: Vec<ListedFile>,
    /// The database that it goes into, or is in.
    pub destination: PathBuf,
    /// Against the version that it replaces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diff: String,
}

/// A skill in its scope.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Registered {
    /// What it answers to.
    pub name: String,
    /// The id of this version, which is a hash of its content.
    pub kbid: String,
    /// The database that holds it.
    pub scope: Scope,
    /// Where it was fetched or adopted from.
    pub source: Option<Source>,
    /// The kbid of the version that it takes the place of.
    pub replaces: Option<String>,
    /// Another scope has a skill of this name, which this one hides.
    #[serde(skip_serializing_if = "is_default")]
    pub shadows: Option<Scope>,
    /// Another scope has a skill of this name, which hides this one.
    #[serde(skip_serializing_if = "is_default")]
    pub shadowed_by: Option<Scope>,
    /// Where it departs from the specification, and what was left out of it.
    pub warnings: Vec<String>,
}

/// A part of a git repository to copy. See [`fetch`](crate::sharing::fetch).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Fetch {
    /// A git repository, or the path of one.
    pub url: String,
    /// A folder of the repository. If absent, its top.
    pub sub_path: Option<String>,
    /// A branch, a tag or a commit.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// An absolute path that does not exist, or an empty folder.
    pub to: PathBuf,
}

impl Display for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for it in &self.skills {
            let verb = if it.skill.replaces.is_some() { "Replace" } else { "Register" };
            writeln!(f, "{verb} {it}")?;
        }
        self.deletions.iter().try_for_each(|it| writeln!(f, "Delete {it}"))?;
        self.fetch
            .iter()
            .try_for_each(|it| writeln!(f, "Download {}\ninto {}", it.source(), it.to.display()))
    }
}

impl Display for ProposedSkill {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Registered { name, scope, source, warnings, .. } = &self.skill;
        writeln!(
            f,
            "the skill {name} in the scope {} ({})",
            scope.name(),
            self.destination.display()
        )?;
        source.iter().try_for_each(|source| writeln!(f, "From {source}"))?;
        self.skill.shadowing().iter().try_for_each(|shadowing| writeln!(f, "It {shadowing}"))?;
        warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}"))?;
        for ListedFile { path, size, executable, .. } in &self.files {
            let mode = if *executable { ", executable" } else { "" };
            writeln!(f, "  {} ({size} bytes{mode})", reveal(path))?;
        }
        quote(f, &self.text)?;
        if !self.diff.is_empty() {
            writeln!(f, "Changes:")?;
        }
        quote(f, &self.diff)
    }
}

/// The margin keeps a skill's own text from passing for kbdb's.
fn quote(f: &mut fmt::Formatter, text: &str) -> fmt::Result {
    text.lines().try_for_each(|line| writeln!(f, "| {}", reveal(line)))
}

impl Fetch {
    /// Where the files come from.
    pub fn source(&self) -> Source {
        let Self { url, sub_path, reference, .. } = self.clone();
        Source { url, sub_path, reference, ..Source::default() }
    }
}

impl Registered {
    /// Completes "It …".
    pub fn shadowing(&self) -> Option<String> {
        let hides = self.shadows.map(|it| format!("hides the skill of that name in {}", it.name()));
        hides.or(self
            .shadowed_by
            .map(|it| format!("is hidden by the skill of that name in {}", it.name())))
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&without_credentials(&self.url))?;
        let parts = [("path", &self.sub_path), ("ref", &self.reference), ("at", &self.commit)];
        let mut parts = parts.into_iter().filter_map(|(label, part)| Some((label, part.as_ref()?)));
        parts.try_for_each(|(label, part)| write!(f, ", {label} {part}"))
    }
}
