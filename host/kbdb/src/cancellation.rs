//! Stopping requests from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kbdb_ipc::{Caller, Progress};
use parking_lot::{Mutex, MutexGuard};

use crate::{Code, Error, Result};

/// How often a request that waits looks whether it was cancelled.
const TICK: Duration = Duration::from_millis(50);

/// Stops the requests of a handle that is [`cancelled_by`](crate::Database::cancelled_by) it. Its
/// clones share one state.
///
/// A request stops only where that leaves everything whole, and then fails with
/// [`Code::Cancelled`]. One that is past its last such point succeeds.
///
#[doc = include_str!("example_start.md")]
/// use kbdb::operations::LearnRows;
/// use kbdb::{Cancellation, Code};
///
/// let row = |id| format!(r#"{{"id": "{id}", "text": "Row {id}"}}"#);
/// let text = Vec::from_iter((0..1000).map(row)).join("\n");
/// let cancellation = Cancellation::default();
/// let outcome = database
///     .cancelled_by(&cancellation)
///     .run_with_progress(&LearnRows { text, ..Default::default() }, &|_| cancellation.cancel());
/// assert_eq!(outcome.unwrap_err().code, Code::Cancelled);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// It returns at once, and holds for all later requests too.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The caller of a request in this process.
pub(crate) struct Local<'a> {
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
    pub cancellation: Option<&'a Cancellation>,
}

impl Caller for Local<'_> {
    fn report(&self, progress: Progress) {
        (self.on_progress)(progress);
    }

    fn has_cancelled(&self) -> bool {
        self.cancellation.is_some_and(Cancellation::is_cancelled)
    }
}

/// The caller of a write that has begun, and has to end.
pub(crate) struct Committed<'a>(pub &'a dyn Caller);

impl Caller for Committed<'_> {
    fn report(&self, progress: Progress) {
        self.0.report(progress);
    }

    fn has_cancelled(&self) -> bool {
        false
    }
}

pub(crate) fn check(caller: &dyn Caller) -> Result<()> {
    match caller.has_cancelled() {
        true => Err(Error::new(Code::Cancelled, "the request was cancelled")),
        false => Ok(()),
    }
}

/// Waits for a lock that a long request of somebody else may hold.
pub(crate) fn lock<'a, T>(mutex: &'a Mutex<T>, caller: &dyn Caller) -> Result<MutexGuard<'a, T>> {
    loop {
        match mutex.try_lock_for(TICK) {
            Some(guard) => return Ok(guard),
            None => check(caller)?,
        }
    }
}
