//! Whoever waits for a request, on either end of the socket.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, PoisonError};

use rustix::net::{RecvFlags, recv};

use crate::Progress;
use crate::message::{self, CANCEL, Message, PROGRESS};

/// Far more than a `cancel` needs.
const LOOK_AHEAD_BYTES: usize = 512;

/// Several threads of one request may use it at once.
pub trait Caller: Sync {
    fn report(&self, progress: Progress);

    /// Whether the request should stop as soon as it can.
    fn has_cancelled(&self) -> bool;
}

/// For work that nobody watches.
pub struct Nobody;

impl Caller for Nobody {
    fn report(&self, _: Progress) {}

    fn has_cancelled(&self) -> bool {
        false
    }
}

/// A client, while the server runs one of its requests.
pub(crate) struct Client<'a> {
    stream: &'a UnixStream,
    /// What was read from the stream after the request.
    unread: &'a [u8],
    /// After one failure, no report waits on this client again.
    is_listening: Mutex<bool>,
    /// The sender of a notification does not, and may leave.
    awaits_answer: bool,
}

impl<'a> Client<'a> {
    pub fn new(stream: &'a UnixStream, unread: &'a [u8], awaits_answer: bool) -> Self {
        Self { stream, unread, is_listening: Mutex::new(true), awaits_answer }
    }

    /// One that has only closed its own direction still gets its answer.
    fn has_gone(&self) -> bool {
        { self.stream }.write(&[]).is_err()
    }

    /// It takes nothing from the stream, so the message is read in its turn like any other.
    fn next_is_cancel(&self) -> bool {
        let mut sent = [0; LOOK_AHEAD_BYTES];
        let peeked = recv(self.stream, &mut sent, RecvFlags::PEEK | RecvFlags::DONTWAIT);
        let next = [self.unread, &sent[..peeked.map_or(0, |(length, _)| length)]].concat();
        let line = next.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
        serde_json::from_slice(line).is_ok_and(|it: Message| it.method.as_deref() == Some(CANCEL))
    }
}

impl Caller for Client<'_> {
    fn report(&self, progress: Progress) {
        let mut is_listening = self.is_listening.lock().unwrap_or_else(PoisonError::into_inner);
        *is_listening = *is_listening && message::notify(self.stream, PROGRESS, &progress).is_ok();
    }

    fn has_cancelled(&self) -> bool {
        (self.awaits_answer && self.has_gone()) || self.next_is_cancel()
    }
}
