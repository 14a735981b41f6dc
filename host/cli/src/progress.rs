//! Shows on standard error that work goes on, if that is a terminal and the work turns out to be long:
//! a bar where the engine counts it, and a spinner elsewhere, as when the components are compiled.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::ProgressStyle;
use kbdb::Progress;

/// Quicker work shows no spinner.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// The way to the thread that draws, if there is a terminal.
pub struct ProgressBar(Option<(Sender<Progress>, JoinHandle<()>)>);

impl Default for ProgressBar {
    fn default() -> Self {
        Self::counting("indexing {wide_bar} {pos}/{len}")
    }
}

impl ProgressBar {
    /// `counter` is the template for work that is counted.
    pub fn counting(counter: &'static str) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let (sender, reports) = mpsc::channel();
            (sender, thread::spawn(move || draw(&reports, counter)))
        }))
    }

    pub fn show(&self, progress: Progress) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(progress);
        }
    }
}

impl Drop for ProgressBar {
    /// The line is clear before an answer is printed.
    fn drop(&mut self) {
        if let Some((sender, drawing)) = self.0.take() {
            drop(sender);
            let _ = drawing.join();
        }
    }
}

fn draw(reports: &mpsc::Receiver<Progress>, counter: &str) {
    let style = |template: &str| ProgressStyle::with_template(template).expect("it is valid");
    let mut shown = None;
    loop {
        let report = reports.recv_timeout(if shown.is_some() { TICK } else { DELAY });
        if matches!(report, Err(RecvTimeoutError::Disconnected)) {
            return shown.iter().for_each(indicatif::ProgressBar::finish_and_clear);
        }
        let bar = shown.get_or_insert_with(|| {
            indicatif::ProgressBar::no_length().with_style(style("{spinner} working {elapsed}"))
        });
        if let Ok(Progress { done, total }) = report {
            bar.set_style(style(&format!("{{spinner}} {counter}")));
            bar.set_length(total);
            bar.set_position(done);
        }
        bar.tick();
    }
}
