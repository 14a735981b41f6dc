//! `wasi:io` with a deadline. The ticker stops only a guest that computes, and every sleep, socket
//! and HTTP exchange waits in one of these functions.

use std::time::Instant;

use wasmtime::component::{HasData, Linker, Resource, ResourceTable};
use wasmtime::{Result, Trap};
use wasmtime_wasi::p2::bindings::io as waits;
use wasmtime_wasi::p2::bindings::sync::io::{poll, streams};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, DynPollable, StreamError, StreamResult};
use wasmtime_wasi::runtime::in_tokio;

use super::Sandbox;

type Pollable = Resource<DynPollable>;
type Input = Resource<DynInputStream>;
type Output = Resource<DynOutputStream>;

struct Timed<'a> {
    table: &'a mut ResourceTable,
    deadline: Instant,
}

impl HasData for Timed<'static> {
    type Data<'a> = Timed<'a>;
}

pub fn add_to_linker<T: 'static>(linker: &mut Linker<Sandbox<T>>) -> Result<()> {
    fn timed<T>(sandbox: &mut Sandbox<T>) -> Timed<'_> {
        Timed { table: &mut sandbox.table, deadline: sandbox.deadline }
    }
    poll::add_to_linker::<_, Timed>(linker, timed)?;
    streams::add_to_linker::<_, Timed>(linker, timed)
}

fn until<T>(deadline: Instant, waiting: impl Future<Output = T>) -> Result<T> {
    let outcome = in_tokio(async { tokio::time::timeout_at(deadline.into(), waiting).await });
    outcome.map_err(|_| Trap::Interrupt.into())
}

/// Implements the functions of a trait of `wasi:io` with those of wasmtime. One that `waits` traps
/// at the deadline, with the error that follows it.
macro_rules! delegate {
    ($module:ident::$host:ident {
        $($kind:ident fn $function:ident($($name:ident: $param:ty),*) -> $answer:ty $(, $trap:path)?;)*
    }) => {
        impl $module::$host for Timed<'_> {
            $(fn $function(&mut self, $($name: $param),*) -> $answer {
                let call = waits::$module::$host::$function(self.table, $($name),*);
                delegate!($kind call, self.deadline $(, $trap)?)
            })*
        }
    };
    (answers $call:ident, $deadline:expr) => { $call };
    (waits $call:ident, $deadline:expr $(, $trap:path)?) => {
        until($deadline, $call)$(.map_err($trap))??
    };
}

delegate!(poll::Host {
    waits fn poll(pollables: Vec<Pollable>) -> Result<Vec<u32>>;
});

delegate!(poll::HostPollable {
    waits fn ready(pollable: Pollable) -> Result<bool>;
    waits fn block(pollable: Pollable) -> Result<()>;
    answers fn drop(pollable: Pollable) -> Result<()>;
});

delegate!(streams::HostInputStream {
    answers fn read(stream: Input, len: u64) -> StreamResult<Vec<u8>>;
    answers fn skip(stream: Input, len: u64) -> StreamResult<u64>;
    answers fn subscribe(stream: Input) -> Result<Pollable>;
    waits fn blocking_read(stream: Input, len: u64) -> StreamResult<Vec<u8>>, StreamError::Trap;
    waits fn blocking_skip(stream: Input, len: u64) -> StreamResult<u64>, StreamError::Trap;
    waits fn drop(stream: Input) -> Result<()>;
});

delegate!(streams::HostOutputStream {
    answers fn check_write(stream: Output) -> StreamResult<u64>;
    answers fn write(stream: Output, bytes: Vec<u8>) -> StreamResult<()>;
    answers fn write_zeroes(stream: Output, len: u64) -> StreamResult<()>;
    answers fn flush(stream: Output) -> StreamResult<()>;
    answers fn splice(stream: Output, from: Input, len: u64) -> StreamResult<u64>;
    answers fn subscribe(stream: Output) -> Result<Pollable>;
    waits fn blocking_write_and_flush(stream: Output, bytes: Vec<u8>)
        -> StreamResult<()>, StreamError::Trap;
    waits fn blocking_write_zeroes_and_flush(stream: Output, len: u64)
        -> StreamResult<()>, StreamError::Trap;
    waits fn blocking_flush(stream: Output) -> StreamResult<()>, StreamError::Trap;
    waits fn blocking_splice(stream: Output, from: Input, len: u64)
        -> StreamResult<u64>, StreamError::Trap;
    waits fn drop(stream: Output) -> Result<()>;
});

impl streams::Host for Timed<'_> {
    fn convert_stream_error(&mut self, error: StreamError) -> Result<streams::StreamError> {
        streams::Host::convert_stream_error(self.table, error)
    }
}
