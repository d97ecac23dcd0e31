//! A chat server on loopback, with a thread for each request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use algal_contract::{Value, json, value};

/// What to write back.
#[derive(Clone)]
pub(crate) struct Response {
    bytes: String,
    /// Keeps the connection open until the client gives up.
    stalls: bool,
}

impl Response {
    pub(crate) fn status(status: u16, body: impl ToString) -> Response {
        let body = body.to_string();
        Response::raw(format!("HTTP/1.1 {status} Mock\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
    }

    /// A Chat Completions reply that gives this answer.
    pub(crate) fn answer(answer: impl Into<Value>) -> Response {
        Response::status(200, completion(&value!({ "value": answer.into() }).canonical()))
    }

    /// A stream of these events, which ends when the connection does.
    pub(crate) fn events(events: impl IntoIterator<Item = impl ToString>) -> Response {
        let events: String = events
            .into_iter()
            .map(|event| format!(": waiting\r\n\r\ndata: {}\r\n\r\n", event.to_string()))
            .collect();
        Response::raw(format!("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{events}"))
    }

    pub(crate) fn raw(bytes: impl Into<String>) -> Response {
        Response { bytes: bytes.into(), stalls: false }
    }

    pub(crate) fn header(self, line: &str) -> Response {
        Response { bytes: self.bytes.replacen("\r\n", &format!("\r\n{line}\r\n"), 1), ..self }
    }

    pub(crate) fn then_stall(self) -> Response {
        Response { stalls: true, ..self }
    }
}

/// A Chat Completions document in which the model wrote `text`.
pub(crate) fn completion(text: &str) -> Value {
    value!({
        "model": "small-q4",
        "choices": [{ "finish_reason": "stop", "message": { "role": "assistant", "content": text } }],
        "usage": { "prompt_tokens": 61, "completion_tokens": 7 },
    })
}

/// The data in the body of a request of either protocol, without its outer tag.
pub(crate) fn data(body: &Value) -> String {
    let mut messages = body.get("messages").and_then(Value::as_list).unwrap().iter();
    let first = messages.find(|message| message.get("role") == Some(&"user".into())).unwrap();
    let text = first.get("content").and_then(Value::as_str).unwrap();
    text[text.find('>').unwrap() + 1..text.rfind("</").unwrap()].into()
}

#[derive(Clone)]
pub(crate) struct Received {
    /// The request line and the headers.
    pub(crate) head: String,
    pub(crate) body: Value,
}

/// It stops listening when dropped.
pub(crate) struct Mock {
    address: SocketAddr,
    received: Arc<Mutex<Vec<Received>>>,
    stopped: Arc<AtomicBool>,
    listener: Option<JoinHandle<()>>,
}

impl Mock {
    /// `respond` gets each request's body, or `null` if it has none.
    pub(crate) fn new(respond: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Mock {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let (received, stopped) = (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicBool::new(false)));
        let (shared, stop) = (Arc::new((received.clone(), respond)), stopped.clone());
        let listener = thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let shared = shared.clone();
                thread::spawn(move || serve(&stream, &shared.0, &shared.1));
            }
        });
        Mock { address, received, stopped, listener: Some(listener) }
    }

    /// Gives these in turn, and the last from then on.
    pub(crate) fn in_turn(responses: Vec<Response>) -> Mock {
        let given = AtomicUsize::new(0);
        Mock::new(move |_| responses[given.fetch_add(1, Ordering::SeqCst).min(responses.len() - 1)].clone())
    }

    /// The value for `--base-url`.
    pub(crate) fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests so far, in order of arrival.
    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        if let (Ok(_wakes_the_listener), Some(listener)) =
            (TcpStream::connect(self.address), self.listener.take())
        {
            listener.join().unwrap();
        }
    }
}

fn serve(
    mut stream: &TcpStream,
    received: &Mutex<Vec<Received>>,
    respond: &impl Fn(&Value) -> Response,
) -> io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let body = json::parse(body).unwrap_or(Value::Null);
    received.lock().unwrap().push(Received { head, body: body.clone() });
    let response = respond(&body);
    stream.write_all(response.bytes.as_bytes())?;
    if response.stalls {
        io::copy(&mut reader, &mut io::sink())?;
    }
    Ok(())
}
