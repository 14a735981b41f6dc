//! The daemon as a process: how it starts, stops, fails and is replaced.

mod cache;
mod clones;
mod crashes;
mod kills;
mod lifetime;
mod places;
pub mod protocol;
mod versions;

use std::fs;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::Value;

use crate::support::{Sandbox, eventually, string};

/// The process that owns the database.
pub fn owner(kb: &Sandbox) -> Option<u64> {
    kb.json(&["worker", "status"])["pid"].as_u64()
}

pub fn stop(kb: &Sandbox) {
    kb.json(&["worker", "stop"]);
}

pub fn socket(kb: &Sandbox) -> PathBuf {
    string(&kb.json(&["worker", "status"])["socket"]).into()
}

pub fn signal(pid: u64, signal: Signal) {
    kill_process(process(pid), signal).unwrap();
}

pub fn kill(pid: u64) {
    signal(pid, Signal::KILL);
    await_exit(pid);
}

/// A zombie counts as gone, since not every container has a process that collects orphans.
pub fn await_exit(pid: u64) {
    eventually("the daemon exits", || {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        status.contains("(zombie)") || test_kill_process(process(pid)).is_err()
    });
}

fn process(pid: u64) -> Pid {
    Pid::from_raw(pid as i32).unwrap()
}

pub fn total(kb: &Sandbox, query: &str) -> u64 {
    kb.json(&["search", "--limit", "1", query])["total"].as_u64().unwrap()
}

#[track_caller]
pub fn assert_whole(kb: &Sandbox) {
    assert_eq!(kb.json(&["db", "check"])["problems"], Value::Array(Vec::new()));
}

/// Writes enough text into `docs/` to be taken in as several batches. Each file has two sections, one
/// with "opening" and one with "farewell".
pub fn write_many(kb: &Sandbox, files: u64) {
    let filler = "lorem ipsum dolor ".repeat((600_000 / 18 / files) as usize);
    for number in 0..files {
        let text = format!("# Start {number}\n\nopening {filler}\n\n# End {number}\n\nfarewell\n");
        kb.write(format!("docs/{number}.md"), text);
    }
}
