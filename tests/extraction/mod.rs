//! HTML, PDF and DOCX, through the extractors. The tests make their own files.

mod docx;
mod html;
mod pdf;
mod verbs;

use crate::support::{Sandbox, string};

/// Learns a file, and answers with its Markdown.
#[track_caller]
fn markdown(kb: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> String {
    kb.write(name, content);
    kb.json(&["learn", name]);
    string(&kb.json(&["recall", name])["results"][0]["content"])
}

/// Why a file cannot be learned.
#[track_caller]
fn refusal(kb: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> String {
    kb.write(name, content);
    kb.run(&["learn", name]).failure("INVALID_PARAMS")
}
