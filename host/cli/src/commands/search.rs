//! `search` and `analyze`.

use clap::Args;
use jiff::Timestamp;
use kbdb::operations::{
    Analyze, Correction, Found, Hit, ScoreCause, ScorePart, Search, Section, SectionType, Synonym,
};
use kbdb::{Result, Scope};

use super::{FromScope, InMode, model, one_of};
use crate::app::App;
use crate::page::{self, FAINT, MATCH, PATH, Page, STRONG, WARNING};

#[derive(Args)]
pub struct SearchArguments {
    /// Any of these words matches. "A phrase", AND, OR, -word, prefix* and parentheses work too. Put `--`
    /// before a query that starts with a hyphen
    #[arg(required = true)]
    query: Vec<String>,
    /// How many results to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = Search::default_limit())]
    limit: u32,
    /// How many results to pass over
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u32,
    /// Only documents with all of these tags
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    tags: Vec<String>,
    /// Only sections of these types
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    #[arg(value_parser = one_of::<SectionType>(SectionType::NAMES))]
    types: Vec<SectionType>,
    /// Only sources in this folder or matching this glob; may be repeated
    #[arg(long = "in", value_name = "FOLDER|GLOB")]
    within: Vec<String>,
    /// Only what changed since a date (2027-01-31) or an age (12h, 7d)
    #[arg(long, value_name = "TIME", value_parser = kbdb::parse_since)]
    since: Option<Timestamp>,
    #[command(flatten)]
    place: FromScope,
    /// Take the query as written: no corrections, stop words or re-ranking
    #[arg(long)]
    literal: bool,
    /// Show what each score is made of
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    matching: InMode,
}

impl SearchArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self {
            query,
            limit,
            offset,
            tags,
            types,
            within,
            since,
            place: FromScope { scope },
            literal,
            explain,
            matching: InMode { mode },
        } = self;
        let within = within.iter().map(|place| app.source(place)).collect::<Result<_>>()?;
        let query = query.join(" ");
        let search = Search {
            query,
            limit,
            offset,
            tags,
            types,
            within,
            since,
            scope,
            literal,
            explain,
            mode,
        };
        let shown = app.source_shower()?;
        app.show(&search, |page, found| {
            caveats(page, found);
            for hit in &found.results {
                headline(page, &hit.section, hit.line, &shown);
                explanation(page, hit);
                snippet(page, hit);
            }
            page.styled(FAINT, tally(found)).end();
        })
    }
}

/// One line that says where a section is, and gives its kbid.
pub fn headline(page: &mut Page, section: &Section, line: u32, shown: &impl Fn(&str) -> String) {
    let source = match (section.source.as_deref().map(shown), section.page) {
        (source, Some(page)) => {
            Some(format!("{} page {page}", source.as_deref().unwrap_or("note")))
        }
        (source, None) => source.map(|source| format!("{source}:{line}")),
    };
    // A part of a skill's other files says whose it is.
    let skill = section.headings.first().filter(|_| section.section_type == SectionType::Skill);
    let skill = skill
        .zip(section.headings.get(1))
        .map(|(name, file)| format!("skill {name}/{file}:{line}"));
    let place = page::place(source.or(skill), section.section_type);
    let nearest = &section.headings[section.headings.len().saturating_sub(2)..];
    let title = if nearest.is_empty() { section.title.clone() } else { nearest.join(" › ") };
    page.styled(PATH, place).column(STRONG, title).column(FAINT, &section.kbid);
    page.column(page::PLAIN, page::flag(section.scope == Scope::Mine, "mine"));
    page.column(WARNING, page::flag(section.conflict, "in conflict")).end();
}

fn caveats(page: &mut Page, found: &Found) {
    for Correction { typed, searched } in &found.corrections {
        page.styled(
            WARNING,
            format_args!("Nothing has \"{typed}\". Searched for \"{searched}\" instead."),
        )
        .end();
    }
    model::coverage(page, found.embedded);
    if found.weak {
        page.styled(WARNING, "Nothing matches well: even the best result lacks most of the query.")
            .end();
    }
}

fn explanation(page: &mut Page, Hit { score, explanation, .. }: &Hit) {
    if explanation.is_empty() {
        return;
    }
    page.styled(STRONG, format_args!("{score:8.2}  score")).end();
    for ScorePart { cause, terms, score } in explanation {
        let cause = match cause {
            ScoreCause::Term => "",
            ScoreCause::Synonym => "synonym: ",
            ScoreCause::Neighbours => "side by side: ",
            ScoreCause::Feedback => "words of the best results: ",
            ScoreCause::Meaning => "close in meaning",
            ScoreCause::Likeness => "close to the best results",
        };
        page.styled(FAINT, format_args!("{score:8.2}  {cause}{}", terms.join(" "))).end();
    }
}

fn snippet(page: &mut Page, Hit { snippet, highlights, .. }: &Hit) {
    let (mut characters, mut at) = (snippet.chars(), 0);
    let mut up_to = |end: u32| -> String {
        let count = end.saturating_sub(at);
        at += count;
        characters.by_ref().take(count as usize).collect()
    };
    page.text("  ");
    for &(start, end) in highlights {
        page.text(up_to(start)).styled(MATCH, up_to(end));
    }
    page.text(up_to(u32::MAX)).end_paragraph();
}

fn tally(Found { total, offset, results, .. }: &Found) -> String {
    let (all, end) = (page::count(*total, "result"), offset.saturating_add(results.len() as u32));
    match () {
        () if results.is_empty() || results.len() == *total as usize => all,
        () if end < *total => format!("{}–{end} of {all}; --offset {end} shows more", offset + 1),
        () => format!("{}–{end} of {all}", offset + 1),
    }
}

#[derive(Args)]
pub struct AnalyzeArguments {
    /// The text to analyse
    #[arg(required = true)]
    text: Vec<String>,
}

impl AnalyzeArguments {
    pub fn run(self, app: &App) -> Result<()> {
        app.show(&Analyze { text: self.text.join(" ") }, |page, analysis| {
            for (position, terms) in analysis.positions.iter().enumerate() {
                page.styled(FAINT, format_args!("{position:>3}  ")).line(terms.join("  "));
            }
            for Synonym { typed, searched } in &analysis.synonyms {
                page.styled(FAINT, format_args!("{} also finds ", typed.join(" ")));
                page.line(searched.join(" "));
            }
        })
    }
}
