//! A server on this machine that stands in for a model or for tools.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

/// From a request's body to the media type and the body of its reply.
pub(crate) type Answer = fn(&[u8]) -> (&'static str, Vec<u8>);

/// Its URL. It lasts as long as the process.
pub(crate) fn serve(answer: Answer) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(|peer| _ = peer.and_then(|it| reply(&it, answer))));
    url
}

fn reply(mut peer: &TcpStream, answer: Answer) -> io::Result<()> {
    let (mut reader, mut length) = (BufReader::new(peer), 0);
    for line in reader.by_ref().lines() {
        match line?.to_lowercase().as_str() {
            "" => break,
            line => length = line.strip_prefix("content-length: ").map_or(length, |it| it.parse().unwrap()),
        }
    }
    let mut request = vec![0; length];
    reader.read_exact(&mut request)?;
    let (media_type, body) = answer(&request);
    let (status, length) = (if body.is_empty() { 202 } else { 200 }, body.len());
    let head = format!(
        "HTTP/1.1 {status} OK\r\nconnection: close\r\ncontent-type: {media_type}\r\ncontent-length: {length}\r\n\r\n"
    );
    peer.write_all(&[head.as_bytes(), &body].concat())
}
