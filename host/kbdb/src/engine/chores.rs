//! Work that no request waits for: indexing what was just written, merging, and freeing memory.

use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::Engine;
use crate::skills::clients;
use crate::{heap, project};

/// Lets a burst of writes be indexed and merged together.
const GATHER: Duration = Duration::from_millis(25);
const REST_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Chores {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    due: bool,
    stopped: bool,
}

impl Chores {
    pub fn wake(&self) {
        self.state.lock().due = true;
        self.changed.notify_one();
    }

    pub fn stop(&self) {
        self.state.lock().stopped = true;
        self.changed.notify_one();
    }

    pub fn are_stopped(&self) -> bool {
        self.state.lock().stopped
    }

    /// Waits until there are chores, and calls `rest` if that takes a while. False once stopped.
    pub fn wait(&self, rest: impl FnOnce()) -> bool {
        let is_quiet = |state: &mut State| !state.due && !state.stopped;
        if self.changed.wait_while_for(&mut self.state.lock(), is_quiet, REST_AFTER).timed_out() {
            rest();
        }
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, is_quiet);
        self.changed.wait_while_for(&mut state, |state| !state.stopped, GATHER);
        state.due = false;
        !state.stopped
    }
}

impl Engine {
    /// Runs until [`Self::stop_chores`].
    pub fn do_chores(&self) {
        thread::scope(|scope| {
            scope.spawn(|| self.embed_in_background());
            self.keep_index();
        });
    }

    fn keep_index(&self) {
        let mut has_pruned = false;
        let mut rest = || {
            for session in self.session.read().iter() {
                let contexts = self.open_contexts(self.context(session, &kbdb_ipc::Nobody));
                contexts.iter().for_each(|context| context.workers.rest());
            }
            heap::release();
            if !std::mem::replace(&mut has_pruned, true) {
                project::prune_caches(&self.environment);
            }
        };
        while self.chores.wait(&mut rest) {
            let Some(session) = self.healthy_session() else { continue };
            for context in self.open_contexts(self.context(&session, &kbdb_ipc::Nobody)) {
                let session = context.session;
                if !self.is_in_place() || session.learning().is_some() {
                    break;
                }
                // A write that is under way indexes what it brings, and can show its progress.
                let catch_up =
                    |_turn| session.catch_up(&context).map(|()| clients::keep_in_step(&context));
                let caught_up = self.writer.try_lock().map_or(Ok(()), catch_up);
                self.meaning.wake();
                // The next request meets the same failure, and has somebody to tell.
                let _ = caught_up.and_then(|()| session.merge(false));
            }
        }
    }

    pub fn stop_chores(&self) {
        self.chores.stop();
        self.stop_embedding();
    }
}
