//! Measures kbdb beside its peers, and prints Markdown tables. `docs/performance.md` has the method.

mod contenders;
mod corpus;
mod http;
mod mcp;
mod process;
mod queries;
mod race;
mod rows;
mod sections;
mod table;

use std::path::PathBuf;
use std::thread;

use anyhow::Result;
use clap::Parser;

use corpus::Corpus;
use queries::Class;
use rows::Row;
use sections::Section;

/// Measure kbdb beside native tantivy and, if it is installed, qmd
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
pub struct Options {
    /// A folder of Markdown, or one that holds corpora as markdown/NAME.tar.gz
    data: PathBuf,
    /// The archives to use, if DATA holds some
    #[arg(long, value_delimiter = ',', default_value = "rust-rfcs,cpp-docs,tldr")]
    corpora: Vec<String>,
    /// What to measure [default: all but `wide`]
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Row>,
    /// Decides which queries are drawn from the corpus
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many queries to draw for each class
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    queries: u16,
    /// How often each contender takes a corpus in
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// How many sections the row `growth` makes
    #[arg(long, default_value_t = 1_000_000)]
    sections: usize,
    /// The qmd executable, to measure beside kbdb
    #[arg(long, value_name = "PATH")]
    qmd: Option<PathBuf>,
    /// The folder of an embedding model, to measure hybrid search with
    #[arg(long, value_name = "FOLDER")]
    model: Option<PathBuf>,
}

impl Options {
    fn wants(&self, row: Row) -> bool {
        self.rows.is_empty() || self.rows.contains(&row)
    }

    fn draw(&self, class: Class, sections: &[Section]) -> Result<Vec<String>> {
        class.draw(sections, self.queries.into(), self.seed)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::Builder::new().prefix("kbdb-bench-").tempdir()?;
    let corpora = Corpus::all(&options.data, &options.corpora, scratch.path())?;
    println!("Seed {}, {} cores.", options.seed, thread::available_parallelism()?);
    rows::measure(&options, &corpora, scratch.path())
}
