//! Takes connections, up to a limit, and drops those that stall.

use std::io::{self, Write};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

const CONNECTIONS: u32 = 512;
const HEAD_BYTES: usize = 64 << 10;
/// For the head of a request, and so for an idle connection too.
const HEAD_PATIENCE: Duration = Duration::from_secs(10);
/// For the requests that are under way at the end. A stream of events never finishes by itself.
const LAST_PATIENCE: Duration = Duration::from_secs(3);
const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\n\
    Retry-After: 1\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/// Returns after SIGINT or SIGTERM.
pub async fn serve(listener: std::net::TcpListener, router: Router) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let (seats, closing) = (Arc::new(Semaphore::new(CONNECTIONS as usize)), watch::Sender::new(()));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
        };
        let Ok((stream, _)) = accepted else {
            // Out of descriptors, most likely. A connection has to end first.
            sleep(Duration::from_millis(20)).await;
            continue;
        };
        let Ok(seat) = seats.clone().try_acquire_owned() else {
            // A new socket has room for this. If not, closing it says enough.
            let _ = stream.into_std().and_then(|mut stream| stream.write_all(BUSY));
            continue;
        };
        let conversation = converse(stream, router.clone(), closing.subscribe());
        tokio::spawn(async move {
            // The client has gone or broken the protocol, and there is nobody to tell.
            let _ = conversation.await;
            drop(seat);
        });
    }
    drop((listener, closing));
    let _ = timeout(LAST_PATIENCE, seats.acquire_many(CONNECTIONS)).await;
    Ok(())
}

async fn converse(
    stream: TcpStream,
    router: Router,
    mut closing: watch::Receiver<()>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    // The kernel drops a client that has read nothing of an answer for this many milliseconds.
    #[cfg(target_os = "linux")]
    rustix::net::sockopt::set_tcp_user_timeout(&stream, 30_000)?;
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE).max_buf_size(HEAD_BYTES);
    let service = TowerToHyperService::new(router);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        ended = connection.as_mut() => return ended.map_err(io::Error::other),
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    connection.await.map_err(io::Error::other)
}
