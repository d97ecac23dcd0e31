//! Messages over standard input and output, one on each line.

use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{ChildStdin, ChildStdout};

use super::message::{Alarm, MAX_MESSAGE_BYTES, too_large, vet};
use crate::Notify;

/// The server's output, which ends at a line that is too long, and its input.
pub(super) fn transport(
    (output, input): (std::process::ChildStdout, std::process::ChildStdin),
    alarm: Alarm,
    notify: Notify,
) -> io::Result<(DuplexStream, ChildStdin)> {
    let (mut output, mut line) = (BufReader::new(ChildStdout::from_std(output)?), Vec::new());
    let (vetted, mut relay) = io::duplex(65_536);
    tokio::spawn(async move {
        while let Ok(1..) =
            (&mut output).take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await
        {
            if line.strip_suffix(b"\n").unwrap_or(&line).len() > MAX_MESSAGE_BYTES {
                return notify(&too_large());
            }
            if let Some(message) = vet(&line).deliver(None, &alarm)
                && relay.write_all((message + "\n").as_bytes()).await.is_err()
            {
                return;
            }
            line.clear();
        }
    });
    Ok((vetted, ChildStdin::from_std(input)?))
}
