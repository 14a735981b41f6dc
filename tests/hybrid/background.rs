//! Embedding in the background, and the file that keeps the vectors.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use super::tiny::WIDTH;
use crate::daemon::{kill, owner, stop};
use crate::support::{Outcome, Sandbox, assert_holds, eventually, files_below};
use crate::web::served::{OWNER, Served};

const RECORD_BYTES: usize = WIDTH + 14;

impl Sandbox {
    pub(super) fn vector_files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let mut files = files_below(&self.outside("cache/databases"));
        files.retain(|(path, _)| path.parent().unwrap().ends_with("vectors"));
        files
    }

    fn vector_file(&self) -> (PathBuf, Vec<u8>) {
        let [file] = self.vector_files().try_into().unwrap();
        file
    }

    /// Each of one window.
    fn follow_sections(&self, count: usize) {
        let sections = (0..count).map(|number| format!("## Part {number}\n\nan automobile\n\n"));
        self.write("docs/parts.md", String::from_iter(sections));
        self.json(&["follow", "docs"]);
    }
}

#[test]
fn each_text_is_embedded_once_whatever_becomes_of_the_index() {
    let kb = Sandbox::with_model();
    kb.follow_sections(30);
    // Nobody has to ask for it.
    eventually("it is stored", || {
        kb.vector_files().iter().any(|it| it.1.len() == 30 * RECORD_BYTES)
    });
    let stored = kb.vector_file();
    stop(&kb);
    let found = kb.json(&["search", "car"]);
    assert_eq!((&found["total"], found.get("embedded")), (&json!(30), None));
    let status = kb.json(&["db", "rebuild", "--wait"]);
    assert_eq!(status["embedding"], json!({"model": "tiny", "sections": 30, "embedded": 30}));
    assert_eq!(kb.json(&["search", "car"]), found);
    assert_eq!(kb.vector_file(), stored);

    kb.follow_sections(31);
    kb.await_vectors();
    assert_eq!(kb.vector_file().1.len(), 31 * RECORD_BYTES);
}

#[test]
fn it_goes_on_where_a_kill_left_it_and_mends_only_what_is_damaged() {
    let kb = Sandbox::with_model();
    kb.follow_sections(30);
    kb.note("Long", &"doctor ".repeat(50));
    kb.await_vectors();
    let (found, (path, whole)) = (kb.json(&["search", "car physician"]), kb.vector_file());
    assert_eq!(whole.len(), 33 * RECORD_BYTES);
    let restart_with = |bytes: &[u8]| {
        kill(owner(&kb).unwrap());
        fs::write(&path, bytes).unwrap();
        kb.await_vectors();
        assert_eq!(kb.json(&["search", "car physician"]), found);
        kb.vector_file().1
    };
    for records in [0, 1, 10, 31, 32] {
        let resumed = restart_with(&whole[..records * RECORD_BYTES + 7]);
        assert_eq!(resumed[..records * RECORD_BYTES], whole[..records * RECORD_BYTES]);
        assert!(resumed.len() <= 35 * RECORD_BYTES);
    }
    let mut flipped = whole.clone();
    flipped[15 * RECORD_BYTES + 20] ^= 1;
    assert_eq!(restart_with(&flipped).len(), 34 * RECORD_BYTES);
}

#[test]
fn what_is_not_embedded_yet_is_found_by_its_words_and_the_answer_says_so() {
    let kb = Sandbox::with_model();
    kb.follow_sections(3);
    kb.await_vectors();
    let (path, _) = kb.vector_file();
    fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).unwrap();
    kb.note("Fresh", "a car");

    assert_holds(&kb.json(&["search", "car"]), json!({"total": 4, "embedded": 0.75}));
    assert_eq!(kb.titles(&["car"])[0], "Fresh");
    assert!(kb.run(&["search", "car", "--format", "text"]).text().starts_with("75% is embedded"));
    let page = Served::start(&kb).get(OWNER, "/vaults/default/library?q=car").text();
    assert!(page.contains("75% can be found by meaning so far"), "{page}");
    assert!(kb.run(&["db", "rebuild", "--wait"]).failure("IO").contains("cannot write"));

    fs::remove_dir(&path).unwrap();
    kb.await_vectors();
    assert_holds(&kb.json(&["search", "vehicle"]), json!({"total": 4}));
}

#[test]
fn while_embedding_lasts_requests_are_answered_and_the_daemon_stays() {
    let kb = Sandbox::with_model();
    stop(&kb);
    // Reading a pipe that nobody writes to takes as long as the largest corpus.
    let weights = kb.outside("cache/models/active/model.safetensors");
    fs::remove_file(&weights).unwrap();
    Outcome::of(kb.program("mkfifo").arg(&weights), b"").text();
    let mut learn = kb.command(&["learn", "-", "--title", "Garage"]);
    Outcome::of(learn.env("KBDB_IDLE_SECONDS", "1"), b"an automobile").json();
    assert_holds(&kb.embedding(), json!({"sections": 1, "embedded": 0}));
    let pid = owner(&kb);
    thread::sleep(Duration::from_secs(3));
    assert!(pid.is_some() && owner(&kb) == pid);
    kb.note("Clinic", "a doctor");
    assert_eq!(kb.titles(&["doctor", "--mode", "lexical"]), ["Clinic"]);
    stop(&kb);
}

#[test]
fn a_purge_erases_the_vectors_of_every_model() {
    let kb = Sandbox::with_model();
    kb.note("Garage", "an automobile");
    kb.await_vectors();
    let (_, kept) = kb.vector_file();
    let secret = kb.note("Secret", "a doctor");
    kb.await_vectors();
    kb.install_model("other", &super::Tiny::random(1));
    kb.await_vectors();
    kb.json(&["model", "install", "../tiny"]);

    kb.json(&["unlearn", &secret, "--purge"]);
    assert_eq!(kb.vector_file().1, kept);
    assert_eq!(kb.titles(&["car physician"]), ["Garage"]);
}

#[test]
fn vectors_without_sections_are_dropped_once_they_are_many() {
    let kb = Sandbox::with_model();
    kb.follow_sections(1_100);
    kb.await_vectors();
    kb.follow_sections(2);
    eventually("they are dropped", || {
        kb.vector_files().iter().any(|it| it.1.len() == 2 * RECORD_BYTES)
    });
    assert_eq!(kb.json(&["search", "car"])["total"], 2);
}
