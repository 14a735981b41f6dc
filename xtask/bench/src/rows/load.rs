//! Searches over HTTP from many connections at once. The clients share the cores with kbdb.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::contenders::Kbdb;
use crate::http::Server;
use crate::race::{percentile, time};
use crate::table;

const CONNECTIONS: usize = 64;
const SECONDS: u64 = 5;

/// One failed request fails the run.
pub fn measure(kbdb: &Kbdb, queries: &[String]) -> Result<()> {
    let server = &Server::start(kbdb.command())?;
    kbdb.search_by_cli(&queries[0])?;
    let end = Instant::now() + Duration::from_secs(SECONDS);
    let searches = |first: usize| -> Result<Vec<Duration>> {
        let client = Server::client();
        let queries = queries.iter().cycle().skip(first).take_while(|_| Instant::now() < end);
        let paths = queries.map(|it| format!("/api/v1/vaults/default/search?limit=10&q={it}"));
        paths.map(|path| time(|| server.send(&client, "GET", &path, ""))).collect()
    };
    let times = thread::scope(|scope| {
        let clients: Vec<_> =
            (0..CONNECTIONS).map(|it| scope.spawn(move || searches(it))).collect();
        clients
            .into_iter()
            .map(|it| it.join().expect("it does not panic"))
            .collect::<Result<Vec<_>>>()
    });
    let times = times?.concat();
    let rate = (times.len() as u64 / SECONDS).to_string();
    table::line(&[&format!("HTTP searches a second, {CONNECTIONS} connections"), &rate, "–", "–"]);
    table::compare("Their p99", percentile(&times, 99), None);
    Ok(())
}
