//! Cancelling chat requests.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use algal_contract::{Value, value};
use algal_options::Executor;
use algal_providers::ChatExecutor;
use algal_runtime::Runtime;

use crate::support::{run_and_cancel, wait_until};

fn request() -> Value {
    value!({ "id": "ask", "kind": "agent", "prompt": "Hi.", "output": { "kind": "text" }, "retry": { "attempts": 2 } })
}

/// An endpoint that takes one connection, and gives it to `serve` once a request has begun to come.
fn endpoint(serve: impl FnOnce(TcpStream) + Send + 'static) -> Executor {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let base_url = format!("http://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0]).unwrap();
        serve(stream);
    });
    Executor {
        base_url: Some(base_url),
        model: Some("small".into()),
        timeout_ms: Some(600_000),
        ..Executor::default()
    }
}

#[test]
fn a_request_that_is_never_answered_is_abandoned() {
    let is_asked = Arc::new(AtomicBool::new(false));
    let asked = is_asked.clone();
    let endpoint = endpoint(move |mut stream| {
        asked.store(true, Ordering::SeqCst);
        _ = io::copy(&mut stream, &mut io::sink());
    });
    let runtime =
        Runtime::new().with_executor(ChatExecutor::new("mock", &endpoint, Arc::new(|_| ())).unwrap());
    assert!(run_and_cancel(&runtime, &request(), || is_asked.load(Ordering::SeqCst), || ()).is_cancelled());
}

#[test]
fn the_pause_before_a_retry_ends() {
    let endpoint = endpoint(|mut stream| {
        stream.write_all(b"HTTP/1.1 429 Slow\r\nretry-after: 60\r\ncontent-length: 0\r\n\r\n").unwrap();
        _ = io::copy(&mut stream, &mut io::sink());
    });
    let (tell, news) = mpsc::channel();
    let notify = Arc::new(move |line: &str| _ = tell.send(line.to_owned()));
    let executor = Arc::new(ChatExecutor::new("mock", &endpoint, notify).unwrap());
    let runtime = Runtime::new().with_executor(executor.clone());
    let is_pausing = || news.try_iter().any(|line| line.contains("as the provider asked"));
    let receipt = run_and_cancel(&runtime, &request(), is_pausing, || ());
    assert_eq!((receipt.is_cancelled(), receipt.effects.len()), (true, 1));
    // A thread that still paused would hold the executor.
    drop(runtime);
    wait_until(|| Arc::strong_count(&executor) == 1);
}
