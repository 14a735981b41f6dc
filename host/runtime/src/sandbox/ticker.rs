//! The clock that makes running guests look at their deadline. It stands still while none runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(100);

pub struct Ticker {
    thread: Thread,
    calls: Arc<AtomicUsize>,
}

/// Held for the length of a call.
pub struct Ticking(Arc<AtomicUsize>);

impl Ticker {
    pub fn start(engine: &Engine) -> Self {
        let (calls, engine) = (Arc::new(AtomicUsize::new(0)), engine.clone());
        let watched = Arc::downgrade(&calls);
        let thread = thread::spawn(move || {
            // Each round ends in a sleep, so a run of short calls wakes it at most once a tick.
            while let Some(running) = watched.upgrade().map(|it| it.load(Ordering::Acquire)) {
                if running == 0 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        });
        Self { thread: thread.thread().clone(), calls }
    }

    pub fn keep_ticking(&self) -> Ticking {
        if self.calls.fetch_add(1, Ordering::AcqRel) == 0 {
            self.thread.unpark();
        }
        Ticking(self.calls.clone())
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        // The thread ends once it wakes to find the count gone.
        self.calls = Arc::default();
        self.thread.unpark();
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::AcqRel);
    }
}
