//! What changed in the project's database since an earlier state.

use kbdb_runtime::wit::transfer::{self as wit, Stored};
use serde::{Deserialize, Serialize};

use super::{RecordCopy, keys_at};
use crate::operations::{Context, Effect, Needs, Operation, SectionType};
use crate::skills::merge;
use crate::{Result, Scope};

/// How much of each file's diff is shown.
const FILE_DIFF_BYTES: usize = 16 << 10;

/// Compares the project's documents, skills and agents with those of an earlier state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    /// The files that it had then, relative to `.kbdb`.
    pub earlier: Vec<String>,
    /// Those that it has lost since.
    pub gone: Vec<RecordCopy>,
    /// Shorten no file's diff.
    pub full: bool,
}

/// How a document, a skill or an agent differs from an earlier state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The docid, or the kbid of a skill or an agent.
    pub id: String,
    /// What kind of text it is.
    #[serde(rename = "type")]
    pub section_type: SectionType,
    /// What happened to it.
    pub change: ChangeKind,
    /// The document's title.
    pub title: String,
    /// The path that it came from, or the id of its row. A note has none.
    pub source: Option<String>,
    /// It now has two versions.
    pub conflict: bool,
    /// In the unified format.
    pub diff: String,
}

/// What happened between two states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// Only the later one has it.
    Added,
    /// Both have it, in different versions.
    Changed,
    /// Only the earlier one has it.
    Removed,
}

impl Operation for Compare {
    const METHOD: &str = "db.compare";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: Needs = Needs::Nothing;
    type Output = Vec<Difference>;

    fn run(&self, context: &Context) -> Result<Vec<Difference>> {
        let scope = Scope::Shared;
        let earlier = Vec::from_iter(keys_at(context, scope, &self.earlier)?.into_iter().flatten());
        let paths = Vec::from_iter(self.gone.iter().map(|copy| copy.path.clone()));
        let gone = keys_at(context, scope, &paths)?.into_iter().zip(&self.gone);
        let gone =
            gone.filter_map(|(key, it)| Some(Stored { key: key?, bytes: it.content.0.clone() }));
        let (gone, workers) = (Vec::from_iter(gone), context.workers);
        let found =
            workers.job(|api, it| api.transfer.call_compare(it, scope.layer(), &earlier, &gone));
        let mut differences = Vec::from_iter(
            workers.judge(found)?.into_iter().map(|it| Difference::new(it, self.full)),
        );
        differences.sort_by(|a, b| (a.change, &a.title).cmp(&(b.change, &b.title)));
        Ok(differences)
    }
}

impl Difference {
    fn new(it: wit::Difference, full: bool) -> Self {
        let wit::Difference { id, section_type, title, source, conflict, before, after } = it;
        let change = match (before.is_empty(), after.is_empty()) {
            (true, _) => ChangeKind::Added,
            (_, true) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        let diffs = merge::diff_each(&before, &after).into_iter();
        let diff = diffs.map(|diff| if full { diff } else { shortened(diff) }).collect();
        Self { id, section_type: section_type.into(), change, title, source, conflict, diff }
    }
}

/// The note starts with a backslash, as only the diff's own remarks can.
fn shortened(diff: String) -> String {
    if diff.len() <= FILE_DIFF_BYTES {
        return diff;
    }
    let end = diff[..diff.floor_char_boundary(FILE_DIFF_BYTES)].rfind('\n').map_or(0, |at| at + 1);
    let (shown, rest) = diff.split_at(end);
    format!("{shown}\\ Lines left out: {}. `kbdb diff --full` shows them.\n", rest.lines().count())
}
