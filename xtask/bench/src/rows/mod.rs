//! Takes the corpora through the rows that were asked for.

mod edits;
mod engine;
mod fronts;
mod growth;
mod hybrid;
mod ingest;
mod load;
mod skills;
mod wide;

use std::path::Path;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use kbdb::operations::Compact;

use crate::Options;
use crate::contenders::Kbdb;
use crate::corpus::Corpus;
use crate::queries::Class;
use crate::race::time;
use crate::sections::{self, Section};
use crate::table::{self, Figure};
use fronts::Fronts;
use ingest::Ingested;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Row {
    /// `follow` and `learn` of the whole corpus
    Ingest,
    /// The top 10 and the exact total, in process
    Rank,
    /// The same with stored fields and snippets, and the size of the index
    Search,
    /// A search through the daemon's socket, and the daemon's memory
    Socket,
    /// `kbdb search` as a process, with and without a daemon running
    Cli,
    /// The MCP server's start, tool list, search and memory, and search during a bulk `learn`
    Mcp,
    /// Searches over HTTP from 64 connections
    Http,
    /// One edited file until it is searchable
    Edit,
    /// `rank` and `search` on a corpus that is recombined from all, and how its costs grow
    Growth,
    /// The skill commands, on libraries of two sizes that are cut from the corpora
    Skills,
    /// Each command, MCP tool and HTTP route, on a corpus and on a hundredth of it
    Wide,
}

pub fn measure(options: &Options, corpora: &[Corpus], scratch: &Path) -> Result<()> {
    // Nothing has compiled the components into the scratch cache yet.
    let first = time(|| Kbdb::new(scratch))?;
    println!("The very first `db init` takes {}.", Figure::Time(first).text());
    let mut pool = Vec::new();
    for corpus in corpora {
        pool.extend(measure_on(options, corpus, scratch)?);
    }
    if options.wants(Row::Growth) {
        growth::measure(options, &pool, scratch)?;
    }
    if options.wants(Row::Skills) {
        skills::measure(&pool, &options.draw(Class::Question, &pool)?, scratch)?;
    }
    Ok(())
}

/// Answers with the corpus's sections.
fn measure_on(options: &Options, corpus: &Corpus, scratch: &Path) -> Result<Vec<Section>> {
    let wants = |row| options.wants(row);
    let rounds = if wants(Row::Ingest) { options.rounds.into() } else { 1 };
    let ingested = Ingested::new(&corpus.folder, options.qmd.as_deref(), rounds, scratch)?;
    let Ingested { followed, qmd, sections, .. } = &ingested;
    let status = followed.database.run(&Compact {})?;
    let (documents, count) = (status.documents, sections.len());
    ensure!(status.sections as usize == count, "`follow` and `learn` gave different sections");
    let bytes = sections.iter().map(|it| (it.heading.len() + it.prose.len()) as u64).sum();
    let text = Figure::Bytes(bytes).text();
    println!("\n### {}\n\n{documents} documents, {count} sections, {text} of text.", corpus.name);
    if wants(Row::Rank) || wants(Row::Search) {
        engine::measure(options, followed, sections, scratch)?;
    }

    if [Row::Ingest, Row::Socket, Row::Cli, Row::Mcp, Row::Http, Row::Edit].into_iter().any(wants) {
        table::comparison("As a user meets it", "peer");
    }
    if wants(Row::Ingest) {
        ingested.print();
    }
    let queries = options.draw(Class::Or, sections)?;
    let fronts = Fronts { kbdb: followed, qmd: qmd.as_ref(), queries };
    if wants(Row::Socket) {
        fronts.socket()?;
    }
    if wants(Row::Cli) {
        fronts.cli()?;
    }
    if wants(Row::Http) {
        load::measure(followed, &fronts.queries)?;
    }
    if wants(Row::Mcp) {
        fronts.mcp(&corpus.folder)?;
    }
    if wants(Row::Edit) {
        edits::measure(corpus, &sections::files(sections), scratch)?;
    }
    if let Some(model) = &options.model {
        hybrid::measure(model, &corpus.folder, &options.draw(Class::Question, sections)?, scratch)?;
    }
    if options.rows.contains(&Row::Wide) {
        wide::measure(corpus, &sections::files(sections), &fronts.queries, scratch)?;
    }
    Ok(ingested.sections)
}
