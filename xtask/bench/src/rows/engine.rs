//! Search in this process, from the text of a query to the answer, beside tantivy.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use kbdb::operations::{Rank, Status};

use super::Row;
use crate::Options;
use crate::contenders::{Kbdb, Tantivy};
use crate::queries::Class;
use crate::race::{Contender, race, timed};
use crate::sections::Section;
use crate::table::{self, Figure};

const ROUNDS: usize = 7;
/// The analysers differ a little: kbdb also finds a word inside a camelCase name.
const COMPARABLE: std::ops::RangeInclusive<f64> = 0.75..=1.33;

type Classes = [(Class, Vec<String>)];

pub fn measure(options: &Options, kbdb: &Kbdb, sections: &[Section], scratch: &Path) -> Result<()> {
    let classes = Class::ALL.into_iter().map(|class| Ok((class, options.draw(class, sections)?)));
    let classes = classes.collect::<Result<Vec<_>>>()?;
    let tantivy = Tantivy::new(sections, scratch)?;
    if options.wants(Row::Rank) {
        rank(kbdb, &tantivy, &classes)?;
    }
    if options.wants(Row::Search) {
        search(kbdb, &tantivy, &classes)?;
        let ours = Figure::Bytes(kbdb.database.run(&Status {})?.index_bytes);
        table::compare("Index on disk", ours, Some(Figure::Bytes(tantivy.index_bytes()?)));
    }
    Ok(())
}

fn rank(kbdb: &Kbdb, tantivy: &Tantivy, classes: &Classes) -> Result<()> {
    let database = kbdb.in_process()?;
    database.run(&Status {})?;
    let ours = |query: &String| Ok(database.run(&Rank(Kbdb::request(query)))?);
    let theirs = |query: &String| tantivy.rank(query);
    table::comparison("Top 10 and exact total", "tantivy");
    by_class(classes, || [timed(ours), timed(theirs)])?;

    table::header(&["Mean number of matches", "kbdb", "tantivy"]);
    for (class, queries) in classes {
        let mut totals = [0.0; 2];
        for query in queries {
            totals[0] += f64::from(ours(query)?.total);
            totals[1] += theirs(query)?.1 as f64;
        }
        let means = totals.map(|total| format!("{:.0}", total / queries.len() as f64));
        table::line(&[class.name(), &means[0], &means[1]]);
        let is_comparable = COMPARABLE.contains(&(totals[0] / totals[1]));
        ensure!(is_comparable, "the engines match too differently for their times to compare");
    }
    Ok(())
}

fn search(kbdb: &Kbdb, tantivy: &Tantivy, classes: &Classes) -> Result<()> {
    let database = kbdb.in_process()?;
    database.run(&Status {})?;
    let ours = |query: &String| Ok(database.run(&Kbdb::request(query))?);
    let theirs = |query: &String| tantivy.search(query);
    table::comparison("With stored fields and snippets", "tantivy");
    by_class(classes, || [timed(ours), timed(theirs)])
}

fn by_class<'a>(classes: &Classes, both: impl Fn() -> [Contender<'a, String>; 2]) -> Result<()> {
    // Both engines keep parts of the index that they have read, so a first pass is slower.
    let all: Vec<_> = classes.iter().flat_map(|(_, queries)| queries).cloned().collect();
    let first = race(1, &all, both())?;
    let mut logarithms = [0.0; 2];
    for (class, queries) in classes {
        let times = race(ROUNDS, queries, both())?;
        table::compare(class.name(), times[0], Some(times[1]));
        logarithms = [0, 1].map(|side| logarithms[side] + times[side].as_secs_f64().ln());
    }
    let means = logarithms.map(|sum| Duration::from_secs_f64((sum / classes.len() as f64).exp()));
    table::compare("Geometric mean", means[0], Some(means[1]));
    table::compare("All classes, first pass after opening", first[0], Some(first[1]));
    Ok(())
}
