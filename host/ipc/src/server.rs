//! The owner's end of the socket: a thread for each connection.

use std::collections::HashMap;
use std::io::{self, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::value::{RawValue, to_raw_value};

use crate::address::require_same_user;
use crate::caller::Client;
use crate::message::{self, CANCEL, HELLO, MAX_MESSAGE_BYTES, Message, STOP};
use crate::{Address, Caller, Claim, Greeting, RpcError};

const MAX_CONNECTIONS: usize = 512;
const TICK: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };
/// A client that stops reading is dropped after this, so that it cannot hold up a stop.
const WRITE_PATIENCE: Duration = Duration::from_secs(10);

/// What a server serves.
pub trait Handler: Sync {
    fn call(
        &self,
        method: &str,
        params: &str,
        caller: &dyn Caller,
    ) -> Result<Box<RawValue>, RpcError>;

    /// Asked before each connection, and at least once a second. `idle` is how long no request has run.
    fn should_stop(&self, idle: Duration) -> bool;
}

pub struct Server {
    address: Address,
    listener: UnixListener,
    greeting: Greeting,
    /// Shutting down the first end wakes the thread that polls the second.
    alarm: (UnixStream, UnixStream),
    activity: Mutex<Activity>,
}

struct Activity {
    connections: HashMap<u64, Arc<UnixStream>>,
    running: usize,
    last_request: Instant,
}

impl Server {
    /// Only the holder of the claim may replace a socket, which is then a stale one.
    pub fn bind(_: &Claim, address: &Address, greeting: Greeting) -> io::Result<Self> {
        let _ = fs::remove_file(address.path());
        let listener = UnixListener::bind(address.path())?;
        listener.set_nonblocking(true)?;
        let activity =
            Activity { connections: HashMap::new(), running: 0, last_request: Instant::now() };
        let (address, alarm) = (address.clone(), UnixStream::pair()?);
        Ok(Self { address, listener, greeting, alarm, activity: Mutex::new(activity) })
    }

    /// Serves until it is stopped. Each request that was sent whole is answered first, and a later
    /// one fails to send, so a client always knows whether to send it again.
    pub fn run(&self, handler: &impl Handler) {
        thread::scope(|scope| {
            for number in 0.. {
                let Some(stream) = self.accept(handler) else { break };
                let stream = Arc::new(stream);
                self.activity().connections.insert(number, stream.clone());
                scope.spawn(move || {
                    // The client has gone, and there is nobody to tell.
                    let _ = self.converse(&stream, handler);
                    self.activity().connections.remove(&number);
                });
            }
            let _ = fs::remove_file(self.address.path());
            // Clients that were not greeted yet see the end at once, and look for a new owner.
            let _ = rustix::net::shutdown(&self.listener, rustix::net::Shutdown::Read);
            while self.listener.accept().is_ok() {}
            for stream in self.activity().connections.values() {
                let _ = stream.shutdown(Shutdown::Read);
            }
        });
    }

    pub fn stop(&self) {
        let _ = self.alarm.0.shutdown(Shutdown::Write);
    }

    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nothing once it is time to stop.
    fn accept(&self, handler: &impl Handler) -> Option<UnixStream> {
        loop {
            let mut events = [
                PollFd::new(&self.alarm.1, PollFlags::IN),
                PollFd::new(&self.listener, PollFlags::IN),
            ];
            let _ = poll(&mut events, Some(&TICK));
            // Without its socket, an owner would only keep others from taking over.
            let is_stopped = !events[0].revents().is_empty() || !self.address.path().exists();
            if is_stopped || handler.should_stop(self.idle()) {
                return None;
            }
            match self.listener.accept() {
                Ok((stream, _)) => return Some(stream),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // Out of descriptors, most likely. A connection has to end first.
                Err(_) => thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn idle(&self) -> Duration {
        let activity = self.activity();
        if activity.running > 0 { Duration::ZERO } else { activity.last_request.elapsed() }
    }

    fn converse(&self, stream: &UnixStream, handler: &impl Handler) -> io::Result<()> {
        require_same_user(stream)?;
        stream.set_nonblocking(false)?;
        stream.set_write_timeout(Some(WRITE_PATIENCE))?;
        if self.activity().connections.len() > MAX_CONNECTIONS {
            let cause = format!("more than the limit of {MAX_CONNECTIONS} clients are connected");
            return reply(stream, RawValue::NULL, Err(RpcError::new(RpcError::FAILED, cause)));
        }
        message::notify(stream, HELLO, &self.greeting)?;
        let mut reader = BufReader::new(stream);
        loop {
            let mut line = Vec::new();
            if let Err(error) = message::read_line(&mut reader, &mut line, MAX_MESSAGE_BYTES) {
                if error.kind() == ErrorKind::InvalidData {
                    let refusal = RpcError::new(RpcError::INVALID_REQUEST, error.to_string());
                    reply(stream, RawValue::NULL, Err(refusal))?;
                }
                return Err(error);
            }
            if !line.trim_ascii().is_empty() {
                self.respond(&line, &reader, handler)?;
            }
        }
    }

    fn respond(
        &self,
        line: &[u8],
        reader: &BufReader<&UnixStream>,
        handler: &impl Handler,
    ) -> io::Result<()> {
        let stream = *reader.get_ref();
        let refuse = |id: Option<&RawValue>, code, cause: String| {
            reply(stream, id.unwrap_or(RawValue::NULL), Err(RpcError::new(code, cause)))
        };
        let (id, method, params) = match serde_json::from_slice(line) {
            Ok(Message { id, method: Some(method), params, .. }) if is_object(line) => {
                (id, method, params)
            }
            parsed => {
                let (id, cause) = match parsed {
                    _ if !is_object(line) => {
                        (None, "a line holds one request object, and no batch".into())
                    }
                    Ok(Message { id, .. }) => (id, "a request needs a method".into()),
                    Err(error) => (None, error.to_string()),
                };
                return match serde_json::from_slice::<&RawValue>(line) {
                    Ok(_) => refuse(id, RpcError::INVALID_REQUEST, cause),
                    Err(error) => refuse(None, RpcError::PARSE, error.to_string()),
                };
            }
        };
        let client = Client::new(stream, reader.buffer(), id.is_some());
        let answer = match method.as_str() {
            // The request that it was for has ended by now.
            CANCEL => Ok(RawValue::NULL.to_owned()),
            STOP => self.stop_on_request(),
            _ => self.run_request(&method, params.map_or("{}", RawValue::get), &client, handler),
        };
        id.map_or(Ok(()), |id| reply(stream, id, answer))
    }

    fn stop_on_request(&self) -> Result<Box<RawValue>, RpcError> {
        if self.greeting.daemon {
            self.stop();
        }
        Ok(to_raw_value(&self.greeting.daemon).expect("a boolean serialises"))
    }

    fn run_request(
        &self,
        method: &str,
        params: &str,
        client: &Client,
        handler: &impl Handler,
    ) -> Result<Box<RawValue>, RpcError> {
        self.activity().running += 1;
        let answer = panic::catch_unwind(AssertUnwindSafe(|| handler.call(method, params, client)));
        let mut activity = self.activity();
        activity.running -= 1;
        activity.last_request = Instant::now();
        answer.unwrap_or_else(|_| {
            Err(RpcError::new(RpcError::INTERNAL, format!("{method} met a bug; see the log")))
        })
    }
}

/// Serde would take an array's items for the fields of a message.
fn is_object(json: &[u8]) -> bool {
    json.trim_ascii_start().starts_with(b"{")
}

fn reply(
    to: &UnixStream,
    id: &RawValue,
    answer: Result<Box<RawValue>, RpcError>,
) -> io::Result<()> {
    let response = Message { id: Some(id), ..Message::default() };
    match answer {
        Ok(result) => Message { result: Some(&result), ..response }.send(to),
        Err(error) => Message { error: Some(error), ..response }.send(to),
    }
}
