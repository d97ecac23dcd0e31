//! The target that takes requests to the server, one on each line: `METHOD PATH BODY`.
//!
//! `@waiting` is the name of a new process that waits for `@proposal`, and `@unsure` that of one whose write `@key`
//! has to be settled.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, thread};

use algal::process::{Process, ProcessOptions};
use algal::{Cancel, Effect, ErrorCode, Host, Program, Receipt, Reply, Result, Tool, ToolCall};
use algal_contract::{Value, json, value};
use algal_server::{Catalog, Document, Door, Pages, Server, Shelf, Tokens};

use crate::scratch::{Scratch, host, program};

const TOKEN: &str = "a-token-for-fuzzing-and-nothing-else";
const SHARE: &str = include_str!("../../hosts/server/peers/project/share.algal");
const ASKER: &str =
    "program ask() -> boolean { budget { max_agent_calls: 1 } return approve \"Go?\" using \"it\" }";
const WRITER: &str = "record Posted { ok: boolean }\nwrite tool post(line: text) -> Posted from \"post.v1\"
program writer() -> Posted { budget { max_agent_calls: 0 } return call post using { line: \"l\" } }";

struct NoPages;

/// A tool that leaves the outcome of its write unknown.
struct Silent;

static STARTERS: LazyLock<[Program; 2]> =
    LazyLock::new(|| [ASKER, WRITER].map(|source| program(&SITE.0, source)));
static STARTED: AtomicU64 = AtomicU64::new(0);

static SITE: LazyLock<(Host, SocketAddr)> = LazyLock::new(|| {
    let (host, scratch) = (host("").tool("post.v1", Effect::Write, Silent).build().unwrap(), Scratch::new());
    let files = [("share.algal", SHARE), ("ask.algal", ASKER), ("writer.algal", WRITER)];
    let files = files.map(|(name, text)| fs::canonicalize(scratch.write(name, text)).unwrap());
    let catalog = Catalog::of_named(&host, scratch.0.path(), &files).unwrap();
    let tokens = Tokens::from_variables([("ALGAL_TOKEN".into(), TOKEN.into())].into_iter()).unwrap();
    let door = Door::open("127.0.0.1:0", tokens, &[]).unwrap();
    let site = (host.clone(), door.address());
    thread::spawn(move || {
        let (options, stop, report) = (ProcessOptions::default(), Cancel::default(), &|_| {});
        let server = Server {
            host,
            catalog,
            options,
            most_runs: 4,
            concurrency: 1,
            works_for_all: false,
            stop,
            report,
        };
        server.serve_http(door, NoPages).unwrap();
    });
    site
});

/// No request is the server's fault, and none leaves a process that does not verify.
pub(crate) fn send(data: &[u8]) {
    let (host, mut text, mut names) = (&SITE.0, String::from_utf8_lossy(data).into_owned(), Vec::new());
    for ((mark, key), starter) in [("@waiting", "proposal"), ("@unsure", "key")].into_iter().zip(&*STARTERS) {
        if text.contains(mark) {
            let name = format!("started-{}", STARTED.fetch_add(1, Ordering::Relaxed));
            _ = host.processes().start(&name, starter, value!({}));
            let shown = json::parse(request("GET", &format!("/v1/processes/{name}"), "").1).unwrap();
            let digest = member(&shown, key).unwrap_or_else(|| panic!("{}", shown.canonical()));
            text = text.replace(mark, &name).replace(&format!("@{key}"), digest);
            names.push(name);
        }
    }
    for line in text.lines().take(4) {
        let mut parts = line.splitn(3, ' ');
        let [method, path, body] = [(); 3].map(|()| parts.next().unwrap_or_default());
        // Those two are streams, which do not end.
        if !path.contains("events") && (method, path.starts_with("/mcp")) != ("GET", true) {
            let (status, reply) = request(method, path, body);
            assert!(status < 500 || status == 503, "{status} {reply}");
        }
    }
    for name in names {
        host.processes().open(&name).unwrap().verify().unwrap();
    }
}

/// The first digest under this key, at any depth.
fn member<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    let own = value.get(key).and_then(Value::as_str);
    own.or_else(|| value.as_map()?.values().find_map(|part| member(part, key)))
}

fn request(method: &str, path: &str, body: &str) -> (u16, String) {
    let (mut peer, mut reply, length) = (TcpStream::connect(SITE.1).unwrap(), Vec::new(), body.len());
    let sent = format!(
        "{method} {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\nauthorization: Bearer {TOKEN}\r\n\
         accept: application/json, text/event-stream\r\ncontent-type: application/json\r\n\
         content-length: {length}\r\n\r\n{body}"
    );
    // A refusal may close the connection before all is sent.
    _ = peer.write_all(sent.as_bytes()).and_then(|()| peer.read_to_end(&mut reply));
    let reply = String::from_utf8_lossy(&reply);
    let status = reply.split(' ').nth(1).and_then(|it| it.parse().ok()).unwrap_or(400);
    (status, reply.split_once("\r\n\r\n").unwrap_or_default().1.into())
}

impl Tool for Silent {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::error(ErrorCode::ToolFailed, "no reply").uncertain()
    }
}

impl Pages for NoPages {
    fn palette(&self) -> &'static str {
        ""
    }

    fn run(&self, _: &Program, _: &Receipt) -> Result<String> {
        Ok(String::new())
    }

    fn process(&self, _: &Process) -> Result<String> {
        Ok(String::new())
    }

    fn documents(&self, _: Shelf) -> Result<Vec<Document>> {
        Ok(Vec::new())
    }

    fn document(&self, _: Shelf, _: &Document) -> Result<String> {
        Ok(String::new())
    }
}
