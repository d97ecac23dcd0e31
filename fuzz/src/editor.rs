//! The target that takes what an editor sends to `algal acp`, a message on each line.
//!
//! `@session` is the id of the latest session, and `@question` that of the oldest request for permission that is open.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use algal::{Arguments, Effect, Program, RunOptions, ToolCall, value};
use algal_acp::Agent;
use serde_json::Value as Json;

use crate::scratch::{host, program};

const POSTER: &str = r#"record Posted { ok: boolean }
record Message { role: text in ["user", "assistant"], content: text }
write tool post(line: text) -> Posted from "post.v1"
program poster(line: text, history: [Message]) -> json {
  budget { max_agent_calls: 1 }
  let ok = approve "Post it?" using { line, turns: len(history) }
  return if ok { call post using { line } } else { { ok } }
}"#;
const GREETING: &str =
    r#"{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":1}}"#;
const MOST_LINES: usize = 12;
/// An answer that takes longer is taken never to come.
const PATIENCE: Duration = Duration::from_secs(30);

static PROGRAM: LazyLock<Program> = LazyLock::new(|| program(&host("").build().unwrap(), POSTER));

struct Editor {
    requests: PipeWriter,
    replies: Receiver<String>,
    session: String,
    /// The ids of its own requests that have no answer yet, and of the agent's.
    awaited: Vec<Json>,
    questions: VecDeque<Json>,
}

/// Every request gets an answer, no message ends the connection, and nothing is written without leave.
pub(crate) fn speak(data: &[u8]) {
    let writes = Arc::new(AtomicUsize::new(0));
    let counted = writes.clone();
    let post = move |_: &ToolCall| Ok(value!({ "ok": counted.fetch_add(1, Ordering::Relaxed) == 0 }));
    let agent = Agent {
        host: host("").tool("post.v1", Effect::Write, post).build().unwrap(),
        program: PROGRAM.clone(),
        arguments: Arguments::default(),
        options: RunOptions::default(),
        reveal: algal_diagram::unseen::reveal,
    };
    let ((input, requests), (heard, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let server = thread::spawn(move || agent.serve(input, output));
    let (sender, replies) = mpsc::channel();
    thread::spawn(move || BufReader::new(heard).lines().for_each(|line| _ = sender.send(line.unwrap())));

    let (session, awaited, questions) = Default::default();
    let (mut editor, mut approvals) = (Editor { requests, replies, session, awaited, questions }, 0);
    let text = String::from_utf8_lossy(data);
    let opening = (!text.contains("initialize")).then_some(GREETING);
    for line in opening.into_iter().chain(text.lines().take(MOST_LINES)).chain([GREETING]) {
        approvals +=
            usize::from(line.contains("@question") && (line.contains("approve") || line.contains('\\')));
        editor.send(line);
        // A prompt that waits for a person is owed nothing yet.
        while editor.awaited.len() > editor.questions.len() {
            editor.hear();
        }
    }
    drop(editor.requests);
    server.join().unwrap().unwrap();
    assert!(writes.load(Ordering::Relaxed) <= approvals);
}

impl Editor {
    fn send(&mut self, line: &str) {
        let mut line = line.replace("@session", &self.session);
        let message: Json = serde_json::from_str(&line).unwrap_or_default();
        // Any other is refused with no id.
        let is_framed = message.get("jsonrpc").and_then(Json::as_str) == Some("2.0")
            && message.get("params").is_none_or(Json::is_object);
        let has = |key| message.get(key).is_some();
        let id = message.get("id").filter(|id| id.is_string() || id.as_u64().is_some_and(|it| it < 999));
        if let Some(question) = self.questions.front() {
            line = line.replace("\"@question\"", &question.to_string());
        }
        match (id.filter(|_| is_framed), has("result") || has("error")) {
            (Some(id), true) if id.as_str() == Some("@question") && !has("method") => {
                _ = self.questions.pop_front()
            }
            (Some(id), false) if message.get("method").and_then(Json::as_str).is_some() => {
                self.awaited
                    .push(serde_json::from_str::<Json>(&line).unwrap().get("id").unwrap_or(id).clone());
            }
            _ => {}
        }
        writeln!(self.requests, "{line}").unwrap();
    }

    fn hear(&mut self) {
        let line =
            self.replies.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{:?}: {why}", self.awaited));
        // It is all that an editor sees of a panic.
        assert!(!line.contains(r#""message":"Internal error""#), "{line}");
        let message: Json = serde_json::from_str(&line).unwrap();
        let Some(id) = message.get("id") else { return };
        if message.get("method").is_some() {
            return self.questions.push_back(id.clone());
        }
        if let Some(at) = self.awaited.iter().position(|it| it == id) {
            self.awaited.remove(at);
        }
        if let Some(session) = message.get("result").and_then(|it| it.get("sessionId")?.as_str()) {
            self.session = session.into();
        }
    }
}
