//! Threads for work that nobody waits for.

use std::{io, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

const MOST_THREADS: usize = 8;

/// Half of the processors, which on most machines is one thread for each core.
pub struct Background(ThreadPool);

impl Background {
    pub fn new() -> Result<Self> {
        let threads = thread::available_parallelism().map_or(1, |all| all.get() / 2);
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads.clamp(1, MOST_THREADS))
            .thread_name(|_| "embedding".to_owned())
            .start_handler(|_| yield_to_others());
        Ok(Self(pool.build().map_err(io::Error::other)?))
    }

    pub fn threads(&self) -> usize {
        self.0.current_num_threads()
    }

    /// Inference inside `work` runs on these threads alone.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.install(work)
    }
}

/// Linux keeps a priority for each thread. Elsewhere this would slow the whole process.
fn yield_to_others() {
    if cfg!(target_os = "linux") {
        let _ = rustix::process::setpriority_process(None, 19);
    }
}
