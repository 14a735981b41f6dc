//! Writes answers to standard output, and errors and warnings to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};

use clap::ValueEnum;
use kbdb::operations::Problem;
use kbdb::{Error, Result};
use serde::Serialize;
use serde_json::json;

use crate::page::{self, Page};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub struct Output {
    asked: Option<Format>,
    is_terminal: bool,
}

impl Output {
    pub fn new(asked: Option<Format>) -> Self {
        Self { asked, is_terminal: io::stdout().is_terminal() }
    }

    pub fn is_json(self) -> bool {
        self.asked.map_or(!self.is_terminal, |format| format == Format::Json)
    }

    pub fn show<T: Serialize>(self, answer: &T, text: impl FnOnce(&mut Page, &T)) -> Result<()> {
        if self.is_json() {
            let json = match self.is_terminal {
                true => serde_json::to_string_pretty(answer).map(|json| harmless(&json)),
                false => serde_json::to_string(answer),
            };
            return write(io::stdout(), &(json.map_err(io::Error::from)? + "\n"));
        }
        let size = console::Term::stdout().size_checked();
        let mut page = Page::new(size.map(|(_, columns)| columns.into()));
        text(&mut page, answer);
        write(anstream::stdout(), page.as_str())
    }

    /// For an answer that is a text. A pipe gets it byte for byte, unless JSON was asked for.
    pub fn show_text(self, answer: &impl Serialize, text: &str) -> Result<()> {
        match self.asked != Some(Format::Json) && !self.is_terminal {
            true => write(io::stdout(), text),
            false => self.show(answer, |page, _| page.block(text)),
        }
    }

    pub fn error(self, error: &Error) {
        if self.is_json() {
            let _ = write(io::stderr(), &harmless(&format!("{}\n", json!({ "error": error }))));
            return;
        }
        let mut page = Page::default();
        page.styled(page::ERROR, "error: ").block(&error.message);
        if let Some(hint) = &error.hint {
            page.styled(page::STRONG, "hint: ").line(hint);
        }
        let _ = write(anstream::stderr(), page.as_str());
    }

    /// Names what was left out. `what` says how, as in "skipped".
    pub fn warn(self, what: &str, problems: &[Problem]) {
        let mut page = Page::default();
        page.problems(what, problems);
        let _ = write(anstream::stderr(), page.as_str());
    }
}

/// The same JSON, fit for a terminal. Serde escapes only the control characters below the space.
fn harmless(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character != '\n' && page::drives_terminal(character) {
            true => escaped += &format!("\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped
}

/// A reader that has had enough, as `head` does, is no failure.
pub fn write(mut to: impl Write, content: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    match to.write_all(content.as_ref()).and_then(|()| to.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
