//! What this user and their agents have used.

use std::cmp::Reverse;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Effect, Operation, Recollection, SectionType, Subject, Summary};
use crate::Result;
use crate::usage::{Tallies, Tally};

/// One use of a document by its docid, or of a skill or an agent by its name or kbid.
#[doc(hidden)]
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Use(String);

impl Use {
    pub(crate) fn of(section_type: SectionType, id: &str) -> Self {
        Self(match section_type {
            SectionType::Text | SectionType::Code => id.to_owned(),
            definition => format!("{}:{id}", definition.name()),
        })
    }

    /// Each document once, however many of its sections were read.
    pub(super) fn of_recollection(recollection: &Recollection) -> Vec<Self> {
        let mut uses = Vec::new();
        for recalled in &recollection.results {
            let used = match &recalled.subject {
                Subject::Section(it) => {
                    Self::of(it.section_type, it.docid.as_ref().unwrap_or(&it.title))
                }
                Subject::Document { summary, .. } => Self::of(summary.section_type, &summary.id),
            };
            if !uses.contains(&used) {
                uses.push(used);
            }
        }
        uses
    }
}

/// Lists documents, skills and agents by how often they were recalled, read or rendered.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Uses {
    /// The most items to give.
    pub limit: Option<u32>,
    /// List what is stored and was never used instead, oldest first. Followed files are not stored.
    pub unused: bool,
}

/// What was used, and how often.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// How many there are, whatever the limit.
    pub total: u32,
    /// Those within the limit.
    pub items: Vec<Used>,
}

/// One item with its uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Used {
    /// What was used.
    #[serde(flatten)]
    pub item: Summary,
    /// How often, by this user.
    pub uses: u64,
    /// Nothing if it never was.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub last_used: Option<Timestamp>,
}

impl Operation for Uses {
    const METHOD: &str = "uses";
    const EFFECT: Effect = Effect::Reads;
    type Output = Usage;

    fn run(&self, context: &Context) -> Result<Usage> {
        let mut tallies = Tallies::read(context)?;
        // The catalogue starts with the newest, which therefore gets the uses of its name.
        let mut tally = |item: &Summary| {
            let is_named = matches!(item.section_type, SectionType::Skill | SectionType::Agent);
            let ids = [Some(&item.id), is_named.then_some(&item.title)].into_iter().flatten();
            let each = ids.map(|id| tallies.take(&Use::of(item.section_type, id)));
            each.fold(Tally::default(), Tally::plus)
        };
        let all = context.workers.listing(false)?;
        let mut items: Vec<_> = all.iter().map(|item| (item, tally(item))).collect();
        if self.unused {
            items.retain(|(item, it)| it.uses == 0 && !item.followed && !item.conflict);
            items.reverse();
        } else {
            items.retain(|(_, it)| it.uses > 0);
            items.sort_by_key(|(_, it)| Reverse((it.uses, it.last)));
        }
        let total = items.len() as u32;
        let items = items.into_iter().take(self.limit.unwrap_or(total) as usize);
        let items =
            items.map(|(item, it)| Used { item: item.clone(), uses: it.uses, last_used: it.last });
        Ok(Usage { total, items: items.collect() })
    }
}
