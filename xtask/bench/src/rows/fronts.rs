//! Search from another process, beside qmd.

use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::contenders::{Kbdb, Qmd};
use crate::mcp::Client;
use crate::process::{self, resident_bytes};
use crate::race::{Contender, percentile, race, time, timed};
use crate::table::{self, Figure};

const ROUNDS: usize = 3;
/// Few, since each starts a process.
const CLI_QUERIES: usize = 8;
const MCP_QUERIES: usize = 100;
/// Between searches during a `learn`.
const PAUSE: Duration = Duration::from_millis(2);

pub struct Fronts<'a> {
    pub kbdb: &'a Kbdb,
    pub qmd: Option<&'a Qmd>,
    pub queries: Vec<String>,
}

impl Fronts<'_> {
    pub fn socket(&self) -> Result<()> {
        let search = |query: &str| Ok(self.kbdb.database.run(&Kbdb::request(query))?.results.len());
        let times = race(ROUNDS, &self.queries, [finding(search)])?;
        table::compare("Search over the socket", times[0], None);
        let memory = resident_bytes(&[self.kbdb.daemon()?])?;
        table::compare("Memory of the daemon after that", Figure::Bytes(memory), None);
        Ok(())
    }

    pub fn cli(&self) -> Result<()> {
        let search = |query: &str| self.kbdb.search_by_cli(query);
        let cold: Contender<String> = Box::new(|query| {
            self.kbdb.stop()?;
            finding(search)(query)
        });
        let qmd = self.qmd.map(|qmd| mostly_finding(|query| qmd.search_by_cli(query)));
        let contenders = [cold, finding(search)].into_iter().chain(qmd);
        let times = race(ROUNDS, self.first(CLI_QUERIES), contenders)?;
        table::compare("CLI search, daemon running", times[1], times.get(2).copied());
        table::compare("CLI search, no daemon running", times[0], times.get(2).copied());
        Ok(())
    }

    pub fn mcp(&self, corpus: &Path) -> Result<()> {
        let start = |mut command: Command| {
            command.arg("mcp");
            Client::start(command)
        };
        let ours: Contender<()> = Box::new(|()| {
            self.kbdb.stop()?;
            time(|| start(self.kbdb.command()))
        });
        let theirs = self.qmd.map(|qmd| timed(move |()| start(qmd.command())));
        let times = race(ROUNDS, &[()], [ours].into_iter().chain(theirs))?;
        table::compare("MCP start, until the tools are listed", times[0], times.get(1).copied());

        let (mut ours, tools) = start(self.kbdb.command())?;
        let (mut theirs, their_tools) = self.qmd.map(|it| start(it.command())).transpose()?.unzip();
        let size = |bytes| Figure::Bytes(bytes as u64);
        table::compare("MCP `tools/list`", size(tools), their_tools.map(size));

        let kbdb = finding(|query| Kbdb::search_by_mcp(&mut ours, query));
        let qmd = theirs.as_mut().map(|it| mostly_finding(|query| Qmd::search_by_mcp(it, query)));
        let times = race(ROUNDS, self.first(MCP_QUERIES), [kbdb].into_iter().chain(qmd))?;
        table::compare("MCP search", times[0], times.get(1).copied());

        let memory = |pids: &[u32]| resident_bytes(pids).map(Figure::Bytes);
        let qmd = theirs.as_ref().map(|it| memory(&[it.pid()])).transpose()?;
        let kbdb = memory(&[ours.pid(), self.kbdb.daemon()?])?;
        table::compare("Memory of the MCP server, with kbdb's daemon", kbdb, qmd);

        let (busy, at_rest) = (self.while_learning(&mut ours, corpus)?, times.get(1).copied());
        table::compare("MCP search during a bulk `learn`, p99", percentile(&busy, 99), at_rest);
        table::compare("The slowest of those", percentile(&busy, 100), None);
        Ok(())
    }

    /// The time of each search, from the start of a `learn` of the corpus to its end.
    fn while_learning(&self, client: &mut Client, corpus: &Path) -> Result<Vec<Duration>> {
        let mut search = finding(|query| Kbdb::search_by_mcp(client, query));
        let mut learn = self.kbdb.command();
        learn.args(["learn", "--as", "learned"]).arg(corpus);
        thread::scope(|scope| {
            let learning = scope.spawn(|| process::output(&mut learn));
            let mut times = Vec::new();
            for query in self.queries.iter().cycle() {
                times.push(search(query)?);
                if learning.is_finished() {
                    break;
                }
                thread::sleep(PAUSE);
            }
            learning.join().expect("it does not panic")?;
            Ok(times)
        })
    }

    fn first(&self, count: usize) -> &[String] {
        &self.queries[..count.min(self.queries.len())]
    }
}

/// Each query comes from the corpus, so a search without results has not done the work.
fn finding<'a>(mut search: impl FnMut(&str) -> Result<usize> + 'a) -> Contender<'a, String> {
    timed(move |query: &String| {
        ensure!(search(query)? > 0, "a search for {query:?} found nothing");
        Ok(())
    })
}

/// qmd leaves out folders such as `build`, and so finds nothing for a few queries.
fn mostly_finding<'a>(mut search: impl FnMut(&str) -> Result<usize> + 'a) -> Contender<'a, String> {
    let mut misses_in_a_row = 0;
    timed(move |query: &String| {
        misses_in_a_row = if search(query)? > 0 { 0 } else { misses_in_a_row + 1 };
        ensure!(misses_in_a_row < 5, "five of qmd's searches in a row found nothing");
        Ok(())
    })
}
