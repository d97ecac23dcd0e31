//! Blocking pipes as the protocol library's transport. Its own would read a line of any length.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread::{self, JoinHandle};

use agent_client_protocol::Lines;
use futures::channel::mpsc;
use futures::executor::{block_on, block_on_stream};
use futures::{Sink, SinkExt, Stream};

/// The longest message that is read.
pub const MAX_LINE_BYTES: usize = 32 << 20;

/// Stands for a line that is longer than [`MAX_LINE_BYTES`].
#[derive(Clone, Copy, Debug)]
pub struct Overlong;

/// The transport, and the thread that writes, which ends once the transport is dropped and all is written.
///
/// `vet` sees each line that is not blank, and gives what the library is to get for it.
pub fn wire(
    input: impl Read + Send + 'static,
    mut output: impl Write + Send + 'static,
    mut vet: impl FnMut(Result<String, Overlong>) -> Option<String> + Send + 'static,
) -> (
    Lines<impl Sink<String, Error = io::Error> + Send, impl Stream<Item = io::Result<String>> + Send>,
    JoinHandle<()>,
) {
    let (mut arrivals, incoming) = mpsc::channel(1);
    thread::spawn(move || {
        let (mut input, mut is_skipping) = (BufReader::new(input), false);
        loop {
            let mut bytes = Vec::new();
            let Ok(1..) = (&mut input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes) else {
                return;
            };
            let is_cut = bytes.len() > MAX_LINE_BYTES && !bytes.ends_with(b"\n");
            let line = match (std::mem::replace(&mut is_skipping, is_cut), bytes.trim_ascii()) {
                (false, _) if is_cut => Err(Overlong),
                (true, _) | (_, []) => continue,
                (false, line) => Ok(String::from_utf8_lossy(line).into_owned()),
            };
            if vet(line).is_some_and(|line| block_on(arrivals.send(Ok(line))).is_err()) {
                return;
            }
        }
    });
    // On a thread of its own, a peer that writes without reading cannot stop us from reading.
    let (outgoing, departures) = mpsc::unbounded::<String>();
    let writer = thread::spawn(move || {
        _ = block_on_stream(departures)
            .try_for_each(|line| output.write_all((line + "\n").as_bytes()).and_then(|()| output.flush()));
    });
    (Lines::new(outgoing.sink_map_err(|_| io::ErrorKind::BrokenPipe.into()), incoming), writer)
}
