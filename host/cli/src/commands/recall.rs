//! `recall` and `index`.

use clap::Args;
use jiff::Timestamp;
use kbdb::operations::{Index, Recall, Recalled, Subject, Summary};
use kbdb::{Result, Scope};

use super::search::headline;
use crate::app::App;
use crate::page::{self, FAINT, PATH, Page, STRONG, WARNING};

#[derive(Args)]
pub struct RecallArguments {
    /// A kbid, a docid, a source, or DOCID@REVISION
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// 1 adds documents and what links here, 2 siblings and links, 3 the linked text
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..=3))]
    depth: u8,
    /// Leave out what does not fit into this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
}

impl RecallArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let ids = self.ids.iter().map(|id| app.source(id)).collect::<Result<_>>()?;
        let answer = app.run(&Recall { ids, depth: self.depth, max_tokens: self.max_tokens })?;
        app.output.warn("damaged", &answer.damaged);
        let shown = app.source_shower()?;
        app.output.show(&answer, |page, answer| {
            answer.results.iter().for_each(|result| recalled(page, result, &shown));
            if answer.omitted > 0 {
                let (count, ids) = (answer.omitted, answer.omitted_ids.join(" "));
                page.styled(WARNING, format_args!("{count} left out or cut"))
                    .column(FAINT, ids)
                    .end();
            }
        })
    }
}

fn recalled(page: &mut Page, recalled: &Recalled, shown: &impl Fn(&str) -> String) {
    match &recalled.subject {
        Subject::Section(section) => headline(page, section, section.lines.0, shown),
        Subject::Document { summary: document, .. } => summary(page, document, shown),
    }
    page.block(&recalled.content);
    page.end();
    if !recalled.documents.is_empty() {
        page.styled(STRONG, "Part of").end();
        recalled.documents.iter().for_each(|document| summary(page.text("  "), document, shown));
    }
    let Recalled { back_references, siblings, references, .. } = recalled;
    let groups =
        [("Linked from", back_references), ("Sections", siblings), ("Links to", references)];
    for (heading, group) in groups.into_iter().filter(|(_, group)| !group.is_empty()) {
        page.styled(STRONG, heading).end();
        for related in group {
            headline(page.text("  "), &related.section, related.section.lines.0, shown);
            for line in related.content.iter().flat_map(|content| content.lines()) {
                page.text("    ").line(line);
            }
        }
    }
}

/// One line that says what a document is, and gives its id.
pub fn summary(page: &mut Page, summary: &Summary, shown: &impl Fn(&str) -> String) {
    let source = summary.source.as_deref().map(shown);
    page.styled(PATH, page::place(source, summary.section_type)).column(STRONG, &summary.title);
    page.column(page::PLAIN, page::tags(&summary.tags)).column(FAINT, &summary.id);
    page.column(page::PLAIN, page::flag(summary.scope == Scope::Mine, "mine"));
    page.column(WARNING, page::flag(summary.conflict, "in conflict")).end();
}

#[derive(Args)]
pub struct IndexArguments {
    /// Only what changed since a date (2027-01-31) or an age (12h, 7d)
    #[arg(long, value_name = "TIME", value_parser = kbdb::parse_since)]
    since: Option<Timestamp>,
    /// Only notes, and no files, skills or agents
    #[arg(long)]
    notes: bool,
    /// Stop when the list has this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
}

impl IndexArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let shown = app.source_shower()?;
        let Self { since, notes, max_tokens } = self;
        app.show(&Index { since, notes, whole: false, max_tokens }, |page, catalogue| {
            for item in &catalogue.items {
                summary(page.styled(FAINT, page::day(item.created_at)).text("  "), item, &shown);
            }
            let all = page::count(catalogue.total, "item");
            page.styled(FAINT, format_args!("{} of {all}", catalogue.items.len())).end();
        })
    }
}
