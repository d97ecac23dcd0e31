//! `algal serve`, over real connections. `hosts/server/peers` has the official MCP client and schemathesis.

mod access;
mod catalog;
mod mailboxes;
mod pages;
mod processes;
mod runs;

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Child;

use algal_contract::{Value, json, value};
use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Sandbox, at, text_at};
use crate::waiting::eventually;

const TOKENS: [(&str, &str); 3] =
    [("ALGAL_TOKEN", "all"), ("ALGAL_TOKEN_RUN_SHOP", "runs"), ("ALGAL_TOKEN_APPROVE_DESK", "approves")];

const GREET: &str = r#"/// Greets someone.
program greet(full_name: text, times: integer = 1) -> text {
  budget { max_agent_calls: 1 }
  return generate "Greet." using { full_name, times }
}"#;

const NOTICE: &str = r#"record Posted { ok: boolean }
write tool post(line: text) -> Posted from "board.post.v1"

program notice(line: text) -> text {
  budget { max_agent_calls: 1 }
  let approved = approve "Post this?" using line
  return if approved {
    let posted = call post using { line }
    yield if posted.ok { "Posted" } else { "Refused" }
  } else { "Declined" }
}"#;

const CONFIG: &str = r#"[executors.writer]
command = ". ./model.sh"
[tools."board.post.v1"]
command = ". ./post.sh"
effect = "write"
"#;

/// A script's first line, which holds it until the file `go` is there.
const HELD: &str = "echo >> begun; while [ ! -e go ]; do sleep 0.02; done\n";
const MODEL: &str = "cat > /dev/null; echo '\"Hello\"'";
const POST: &str = "cat >> board.log; echo >> posts; echo '{\"ok\": true}'";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let files = [
        ("greet.algal", GREET),
        ("notice.algal", NOTICE),
        ("algal.toml", CONFIG),
        ("model.sh", MODEL),
        ("post.sh", POST),
    ];
    files.into_iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

/// It is killed when dropped.
struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(sandbox: &Sandbox, flags: &str) -> Server {
        Server::with(sandbox, flags, &TOKENS)
    }

    fn with(sandbox: &Sandbox, flags: &str, variables: &[(&str, &str)]) -> Server {
        let [out, log] = ["out.log", "server.log"].map(|name| File::create(sandbox.path(name)).unwrap());
        let mut command = sandbox.command(&format!("algal serve --listen 0 {flags}"));
        let child =
            command.env_remove("ALGAL_TOKEN").envs(variables.iter().copied()).stdout(out).stderr(log).spawn();
        let mut server = Server { child: child.unwrap(), address: String::new() };
        server.address = eventually(|| {
            let log = sandbox.read("server.log");
            assert!(server.child.try_wait().unwrap().is_none(), "{log}");
            Some(log.split_once(" at http://")?.1.split_once('\n')?.0.into())
        });
        server
    }

    /// HTTP/1.0, so that the body of the answer is all that follows its head.
    fn open(&self, line: &str, headers: &[&str], body: &[u8]) -> TcpStream {
        let has = |name: &str| headers.iter().any(|it| it.starts_with(name));
        let (host, length) = (format!("Host: {}", self.address), format!("Content-Length: {}", body.len()));
        let usual = [
            ("Host:", &*host),
            ("Authorization:", "Authorization: Bearer all"),
            ("Content-Length:", &length),
        ];
        let lines =
            usual.into_iter().filter(|(name, _)| !has(name)).map(|(_, it)| it).chain(headers.iter().copied());
        let head = format!("{line} HTTP/1.0\r\n{}\r\n\r\n", Vec::from_iter(lines).join("\r\n"));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    fn ask(&self, line: &str, headers: &[&str], body: impl ToString) -> Reply {
        Reply::read(self.open(line, headers, body.to_string().as_bytes()))
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        self.ask(&format!("GET {path}"), &[], "").json(200)
    }

    fn post(&self, path: &str, body: impl ToString) -> Reply {
        self.ask(&format!("POST {path}"), &[], body)
    }

    #[track_caller]
    fn once(&self, name: &str, status: &str) -> Value {
        let is_there = |it: &Value| text_at(it, "status") == status && it.get("running").is_none();
        eventually(|| Some(self.get(&format!("/v1/processes/{name}"))).filter(is_there))
    }

    /// Starts `notice`, and gives the body of a request that approves it.
    #[track_caller]
    fn asking(&self, name: &str) -> Value {
        self.post(&format!("/v1/programs/notice/processes?name={name}"), value!({ "line": name })).json(202);
        value!({ "proposal": at(&self.once(name, "suspended"), "question.proposal"), "decision": "approve" })
    }

    fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn read(mut stream: TcpStream) -> Reply {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    #[track_caller]
    fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        json::parse(&self.body).unwrap()
    }

    #[track_caller]
    fn refuses(&self, status: u16, words: &str) {
        let message = text_at(&self.json(status), "error.message");
        assert!(message.contains(words), "no `{words}` in: {message}");
    }
}

/// One member of each item of a list.
#[track_caller]
fn column(document: &Value, list: &str, member: &str) -> Vec<String> {
    at(document, list).as_list().unwrap().iter().map(|it| text_at(it, member)).collect()
}

fn with(object: &Value, key: &str, member: impl Into<Value>) -> Value {
    object.as_map().unwrap().with(key, member.into()).into()
}
