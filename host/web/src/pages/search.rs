//! The results that take the place of a list's cards while its search box holds something.

use askama::Template;
use kbdb::operations::{Found, Hit, Rank, Search, SectionType};

use super::Visit;
use super::address::{Address, PAGE};
use super::markdown::MATCH;
use crate::Result;

/// What a list shows.
pub enum Shown<Shelf> {
    Cards(Shelf),
    Hits(Hits),
}

#[derive(Template)]
#[template(path = "parts/hits.html")]
pub struct Hits {
    base: String,
    address: Address,
    found: Found,
}

impl Hits {
    /// Nothing if the box is empty.
    pub async fn of(visit: &Visit, types: &[SectionType]) -> Result<Option<Self>> {
        let (address, query) = (visit.address.clone(), visit.address.get("q"));
        if query.trim().is_empty() {
            return Ok(None);
        }
        let given =
            |key| Vec::from_iter(Some(address.get(key).to_owned()).filter(|it| !it.is_empty()));
        let search = Search {
            limit: PAGE,
            offset: address.offset(),
            types: types.to_vec(),
            tags: given("tag"),
            within: given("folder"),
            ..Search::new(query)
        };
        // A last word that no text has, and that begins one that some text has, is half typed.
        let last = query.rsplit(' ').next().unwrap_or_default().to_owned();
        let is_word = last.len() >= 3 && last.chars().all(char::is_alphabetic);
        let found = visit.caller.work(move |database| {
            let is_known = |query| {
                let probe = Rank(Search { query, limit: 1, offset: 0, ..search.clone() });
                database.run(&probe).map(|ranking| ranking.total > 0)
            };
            let is_begun = is_word && !is_known(last.clone())? && is_known(last + "*")?;
            let query = format!("{}{}", search.query, if is_begun { "*" } else { "" });
            database.run(&Search { query, ..search })
        });
        Ok(Some(Self { found: found.await?, base: visit.base.clone(), address }))
    }

    fn href(&self, Hit { section, line, .. }: &Hit) -> String {
        let (base, id) = (&self.base, section.docid.as_ref().unwrap_or(&section.kbid));
        match section.section_type {
            SectionType::Skill => format!("{base}/skills/{id}"),
            _ => format!("{base}/documents/{id}?line={line}#{MATCH}"),
        }
    }

    /// The snippet in pieces, each with whether it matched.
    fn pieces(&self, hit: &Hit) -> Vec<(bool, String)> {
        let is_match = |at| hit.highlights.iter().any(|(start, end)| (*start..*end).contains(&at));
        let marked: Vec<_> = (0..).map(is_match).zip(hit.snippet.chars()).collect();
        let piece = |run: &[(bool, char)]| (run[0].0, run.iter().map(|it| it.1).collect());
        marked.chunk_by(|a, b| a.0 == b.0).map(piece).collect()
    }
}
