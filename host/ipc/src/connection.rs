//! The client's end of the socket. No call waits for ever on a server that has stopped answering.

use std::io::{self, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::address::require_same_user;
use crate::message::{self, CANCEL, HELLO, Message, PROGRESS};
use crate::{Address, Caller, Greeting, RpcError};

/// How long a server may be silent before it has to show that it is alive.
const PATIENCE: Duration = Duration::from_secs(10);
/// How often a call that waits looks whether it was cancelled.
const TICK: Duration = Duration::from_millis(50);
const BUFFER_BYTES: usize = 64 << 10;

pub struct Connection {
    address: Address,
    stream: BufReader<UnixStream>,
    greeting: Greeting,
}

#[derive(Debug)]
pub enum CallError {
    /// The server never saw the request, so it is safe to send again.
    NotSent(io::Error),
    /// The server may or may not have carried it out.
    Lost(io::Error),
    Refused(RpcError),
}

impl Connection {
    /// Nothing if nobody listens, or if the server is closing.
    pub fn open(address: &Address) -> io::Result<Option<Self>> {
        use ErrorKind::{ConnectionRefused, ConnectionReset, NotFound, UnexpectedEof};
        match Self::greet(address) {
            Ok(connection) => Ok(Some(connection)),
            Err(error) => match error.kind() {
                NotFound | ConnectionRefused | ConnectionReset | UnexpectedEof => Ok(None),
                _ if is_timeout(&error) => Err(not_answering()),
                _ => Err(error),
            },
        }
    }

    fn greet(address: &Address) -> io::Result<Self> {
        let stream = UnixStream::connect(address.path())?;
        require_same_user(&stream)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let mut stream = BufReader::with_capacity(BUFFER_BYTES, stream);
        let mut line = Vec::new();
        message::read_line(&mut stream, &mut line, BUFFER_BYTES)?;
        let greeting = match serde_json::from_slice(&line)? {
            Message { method: Some(method), params, .. } if method == HELLO => parse(params)?,
            Message { error: Some(error), .. } => return Err(io::Error::other(error.message)),
            _ => return Err(io::Error::other("the server did not greet")),
        };
        stream.get_ref().set_read_timeout(Some(TICK))?;
        Ok(Self { address: address.clone(), stream, greeting })
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    /// After any error but [`CallError::Refused`], the connection is of no further use.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: &RawValue,
        caller: &dyn Caller,
    ) -> Result<T, CallError> {
        // One request is open at a time, so any id serves.
        let id = serde_json::from_str("1").ok();
        let request =
            Message { id, method: Some(method.into()), params: Some(params), ..Message::default() };
        let sent = request.send(self.stream.get_ref());
        sent.map_err(|it| CallError::NotSent(if is_timeout(&it) { not_answering() } else { it }))?;
        self.answer(caller).map_err(CallError::Lost)?.map_err(CallError::Refused)
    }

    fn answer<T: DeserializeOwned>(
        &mut self,
        caller: &dyn Caller,
    ) -> io::Result<Result<T, RpcError>> {
        let mut uncancelled = Some(caller);
        loop {
            let line = self.next_line(&mut uncancelled)?;
            match serde_json::from_slice(&line)? {
                Message { method: Some(method), params, .. } if method == PROGRESS => {
                    caller.report(parse(params)?);
                }
                Message { method: Some(_), .. } => {}
                Message { error: Some(error), .. } => return Ok(Err(error)),
                Message { result, .. } => return parse(result).map(Ok),
            }
        }
    }

    /// Passes a cancellation on once. The answer still comes, and says how far the request got.
    fn next_line(&mut self, uncancelled: &mut Option<&dyn Caller>) -> io::Result<Vec<u8>> {
        let (mut line, mut last_sign) = (Vec::new(), Instant::now());
        loop {
            if uncancelled.take_if(|caller| caller.has_cancelled()).is_some() {
                // A server that is closing reads no more, and answers all the same.
                let cancel = Message { method: Some(CANCEL.into()), ..Message::default() };
                let _ = cancel.send(self.stream.get_ref());
            }
            match message::read_line(&mut self.stream, &mut line, usize::MAX) {
                Err(error) if is_timeout(&error) => {}
                read => return read.map(|()| line),
            }
            if last_sign.elapsed() >= PATIENCE {
                // A server that is merely busy still greets, or is closing and will answer first.
                Self::open(&self.address)?;
                last_sign = Instant::now();
            }
        }
    }
}

fn parse<T: DeserializeOwned>(json: Option<&RawValue>) -> io::Result<T> {
    Ok(serde_json::from_str(json.unwrap_or(RawValue::NULL).get())?)
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

fn not_answering() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, format!("it has not answered for {PATIENCE:?}"))
}
