//! Blocking pipes as the protocol library's transport. Its own would read a line of any length.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread::{self, JoinHandle};

use agent_client_protocol::{ErrorCode, Lines, RawJsonRpcMessage};
use futures::channel::mpsc;
use futures::executor::{block_on, block_on_stream};
use futures::{Sink, SinkExt, Stream};
use serde::Deserialize;
use serde::de::IgnoredAny;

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
                (false, line) => {
                    Ok(legible(without_lone_surrogates(String::from_utf8_lossy(line).into_owned())))
                }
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

/// An answer that the library cannot read becomes an error. It would drop it, and the request would wait for ever.
fn legible(line: String) -> String {
    /// The ids of the library's requests are text.
    #[derive(Deserialize)]
    struct Frame {
        id: String,
        method: Option<IgnoredAny>,
    }
    match serde_json::from_str(&line) {
        Ok(Frame { id, method: None }) if serde_json::from_str::<RawJsonRpcMessage>(&line).is_err() => {
            let message = "the answer is not well-formed JSON-RPC 2.0";
            let error = agent_client_protocol::Error::new(ErrorCode::PARSE_ERROR, message);
            serde_json::json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string()
        }
        _ => line,
    }
}

/// JavaScript writes one when it cuts a text within a character, and the library would drop the whole message.
fn without_lone_surrogates(mut line: String) -> String {
    let unit =
        |line: &str, at: usize| u16::from_str_radix(line.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(found) = line.as_bytes().get(at..).and_then(|rest| rest.iter().position(|it| *it == b'\\'))
    {
        at += found;
        match (unit(&line, at), unit(&line, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => line.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_malformed_answer_becomes_an_error() {
        let legible = |members: &str| super::legible(format!(r#"{{"jsonrpc":"2.0","id":"a"{members}}}"#));
        let deep = format!(r#","result":{}{}"#, "[".repeat(200), "]".repeat(200));
        for members in ["", r#","error":"no""#, r#","result":1,"error":null"#, r#","result":1e999"#, &deep] {
            let answer: serde_json::Value = serde_json::from_str(&legible(members)).unwrap();
            assert!(answer["id"] == "a" && answer["error"]["code"] == -32700, "{answer}");
        }
        for members in [r#","result":null"#, r#","error":{"code":1,"message":"No."}"#, r#","method":1"#] {
            assert!(legible(members).contains(members));
        }
    }

    #[test]
    fn only_a_lone_surrogate_is_replaced() {
        let mended = super::without_lone_surrogates(r"\ud83d\ude00 \\ud83d \ud83d\n \ude00 \é \".into());
        assert_eq!(mended, r"\ud83d\ude00 \\ud83d \ufffd\n \ufffd \é \");
    }
}
