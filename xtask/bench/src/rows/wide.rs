//! Every command, MCP tool and HTTP route that needs no outside party, on a corpus and on a
//! hundredth of it. It shows what grows with data that it does not touch.

mod steps;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use kbdb::operations::Compact;
use serde_json::Value;
use ureq::Agent;

use crate::contenders::Kbdb;
use crate::corpus::Corpus;
use crate::http::Server;
use crate::mcp::Client;
use crate::process;
use crate::race::{median, time};
use crate::table::{self, Figure};

const ROUNDS: usize = 5;

/// A database with its servers, and the values that a step can name as `$NAME`.
struct Subject {
    mcp: Client,
    http: (Server, Agent),
    kbdb: Kbdb,
    values: Vec<(&'static str, String)>,
}

type Front = fn(&mut Subject, &str) -> Result<Value>;

pub fn measure(corpus: &Corpus, files: &[&Path], queries: &[String], scratch: &Path) -> Result<()> {
    let few: Vec<_> = files.iter().copied().step_by(100).collect();
    let subject = |files| Subject::new(corpus, files, scratch);
    let mut subjects = [subject(&few)?, subject(files)?];
    let fronts: [(_, _, Front); 3] = [
        ("Command", steps::COMMANDS, Subject::command),
        ("MCP tool", steps::TOOLS, Subject::tool),
        ("HTTP route", steps::ROUTES, Subject::route),
    ];
    let [small, large] = [few.len(), files.len()].map(|count| format!("{count} documents"));
    for (name, steps, front) in fronts {
        let mut times = vec![[Vec::new(), Vec::new()]; steps.len()];
        for (round, query) in queries.iter().cycle().take(ROUNDS).enumerate() {
            for (side, subject) in subjects.iter_mut().enumerate() {
                subject.set("ROUND", round.to_string());
                subject.set("QUERY", query.clone());
                for (step, times) in steps.iter().zip(&mut times) {
                    times[side].push(subject.take(step, front).with_context(|| step.to_string())?);
                }
            }
        }
        table::header(&[name, &small, &large]);
        for (step, times) in steps.iter().zip(times) {
            let [small, large] = times.map(|times| Figure::Time(median(&times)).text());
            table::line(&[&format!("`{step}`"), &small, &large]);
        }
    }
    Ok(())
}

impl Subject {
    fn new(corpus: &Corpus, files: &[&Path], scratch: &Path) -> Result<Self> {
        let (kbdb, _) = Kbdb::holding("learn", &corpus.copy(files, scratch)?, scratch)?;
        kbdb.database.run(&Compact {})?;
        let mut server = kbdb.command();
        server.arg("mcp");
        let values = vec![
            ("SOURCE", Path::new(Corpus::COPY).join(files[0]).display().to_string()),
            ("API", "/api/v1/vaults/default".to_owned()),
            ("PAGES", "/vaults/default".to_owned()),
        ];
        let http = (Server::start(kbdb.command())?, Server::client());
        Ok(Self { mcp: Client::start(server)?.0, http, kbdb, values })
    }

    fn set(&mut self, name: &'static str, value: String) {
        self.values.retain(|(known, _)| *known != name);
        self.values.push((name, value));
    }

    fn fill(&self, text: &str) -> String {
        let fill =
            |text: String, (name, value): &(_, String)| text.replace(&format!("${name}"), value);
        self.values.iter().fold(text.to_owned(), fill)
    }

    /// Keeps the id of what the step made, for the steps after it.
    fn take(&mut self, step: &str, front: Front) -> Result<Duration> {
        let note = self.fill(&format!("# Note $ROUND\n\n$QUERY, from `{step}`.\n"));
        fs::write(self.kbdb.database.project().root().join("note.md"), note)?;
        let mut answer = Value::Null;
        let took = time(|| front(self, step).map(|it| answer = it))?;
        if let Some(id) = ["docid", "kbid", "id"].iter().find_map(|key| answer[key].as_str()) {
            self.set("ID", id.to_owned());
        }
        Ok(took)
    }

    fn command(&mut self, step: &str) -> Result<Value> {
        let words = step.split(' ').map(|word| self.fill(word));
        let output = process::output(self.kbdb.command().args(words))?;
        Ok(serde_json::from_slice(&output).unwrap_or_default())
    }

    fn route(&mut self, step: &str) -> Result<Value> {
        let mut parts = step.splitn(3, ' ');
        let [method, path, body] = [(); 3].map(|()| self.fill(parts.next().unwrap_or_default()));
        let answer = self.http.0.send(&self.http.1, &method, &path, &body)?;
        // Only a new item's id is needed, and parsing a long list would count as kbdb's time.
        Ok(if method == "POST" { serde_json::from_slice(&answer)? } else { Value::Null })
    }

    fn tool(&mut self, step: &str) -> Result<Value> {
        let (tool, arguments) = step.split_once(' ').unwrap_or((step, "{}"));
        self.mcp.call(tool, serde_json::from_str(&self.fill(arguments))?)
    }
}
