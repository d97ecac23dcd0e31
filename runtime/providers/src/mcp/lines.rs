//! A limit on a server's messages. The protocol library would keep a line of any length in memory.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::process::ChildStdout;

use crate::Notify;

const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// A server's output, which fails at a line that is too long.
pub(super) struct BoundedLines {
    output: ChildStdout,
    /// Of the line so far.
    length: usize,
    notify: Notify,
}

impl BoundedLines {
    pub(super) fn new(output: ChildStdout, notify: Notify) -> BoundedLines {
        BoundedLines { output, length: 0, notify }
    }
}

impl AsyncRead for BoundedLines {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.output).poll_read(context, buffer))?;
        let too_long = buffer.filled()[start..].iter().any(|byte| {
            self.length = if *byte == b'\n' { 0 } else { self.length + 1 };
            self.length > MAX_MESSAGE_BYTES
        });
        if too_long {
            buffer.set_filled(start);
            (self.notify)(&format!(
                "an MCP message is larger than the limit of {} MiB",
                MAX_MESSAGE_BYTES >> 20
            ));
            return Poll::Ready(Err(io::ErrorKind::InvalidData.into()));
        }
        Poll::Ready(Ok(()))
    }
}
