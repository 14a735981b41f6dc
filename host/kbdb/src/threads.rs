//! Shares work out among the cores.
//!
//! The threads are made for the job. A shared pool could run an application's next request on a
//! thread that still holds a lock for this one.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

const MOST: usize = 8;

pub fn count() -> usize {
    // Asking reads several files.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    MOST.min(*CORES)
}

/// Hands the items to `job`, until it fails for one. Each thread works on a clone of `state`, and
/// those are the answer.
pub fn share<Item: Sync, State: Clone + Send, Error: Send>(
    items: &[Item],
    state: State,
    job: impl Fn(&mut State, &Item) -> Result<(), Error> + Sync,
) -> Result<Vec<State>, Error> {
    let next = AtomicUsize::new(0);
    let work = &|mut state| {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            job(&mut state, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))?;
        }
        Ok(state)
    };
    let threads = if items.len() > 1 { count().min(items.len()) } else { 1 };
    thread::scope(|scope| {
        let clones = (1..threads).map(|_| state.clone());
        let others: Vec<_> = clones.map(|state| scope.spawn(move || work(state))).collect();
        let own = work(state);
        let others = others.into_iter().map(|it| it.join());
        let others: Vec<_> =
            others.map(|it| it.unwrap_or_else(|bug| panic::resume_unwind(bug))).collect();
        [own].into_iter().chain(others).collect()
    })
}
