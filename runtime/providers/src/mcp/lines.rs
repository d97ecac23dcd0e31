//! A server's messages on their way to the protocol library, which would keep a line of any length in memory, and
//! round a whole number past 64 bits.

use algal_contract::json;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::ChildStdout;

use crate::Notify;

const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// A server's output, which ends at a line that is too long. Whole numbers that would be rounded are in quotes.
pub(super) fn vetted(output: ChildStdout, notify: Notify) -> DuplexStream {
    let (vetted, mut relay) = io::duplex(65_536);
    tokio::spawn(async move {
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        while let Ok(1..) =
            (&mut output).take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await
        {
            if line.strip_suffix(b"\n").unwrap_or(&line).len() > MAX_MESSAGE_BYTES {
                return notify(&format!(
                    "an MCP message is larger than the limit of {} MiB",
                    MAX_MESSAGE_BYTES >> 20
                ));
            }
            if relay.write_all(&json::quote_rounded(&line)).await.is_err() {
                return;
            }
            line.clear();
        }
    });
    vetted
}
