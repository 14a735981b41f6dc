//! The transport of `kbdb mcp`.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use kbdb::{Code, Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::stdio_pipes;
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};

use crate::Server;

/// Well above the limit of a document, so that one past it gets the error that names that limit.
const MESSAGE_BYTES: usize = 64 << 20;

/// Serves one client on standard input and output, until the input ends.
pub fn serve_stdio(server: Server) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let (input, output) = stdio_pipes();
        let input = input.chain(EndOfInput(server.clone()));
        let transport = AsyncRwTransport::new_server(input, output);
        match server.serve(transport.with_max_line_length(MESSAGE_BYTES)).await {
            Ok(service) => service.waiting().await.map(drop).map_err(failure),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failure(error)),
        }
    });
    // Nobody is left to read an answer. The daemon stops what can be stopped, and finishes the rest.
    runtime.shutdown_background();
    outcome
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("the MCP connection failed: {cause}"))
}

/// Ends the subscriptions, which the SDK would wait for as it does for any open request.
struct EndOfInput(Server);

impl AsyncRead for EndOfInput {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, _: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.0.end_subscriptions();
        Poll::Ready(Ok(()))
    }
}
