//! The targets that take what a model wrote, and what its server sent.

use std::sync::{LazyLock, Mutex};

use algal::{Host, Program, RunOptions};
use algal_contract::guide::Guide;
use algal_contract::{Value, json, value};
use algal_prompt::{Alternative, Enforcer, Task, Token, visible};

use crate::loopback;
use crate::scratch::{choose, host, program};

const REQUESTS: [&str; 6] = [
    r#"{"output":{"kind":"text"}}"#,
    r#"{"output":{"kind":"json","schema":{"type":"object","required":["item","count"],"properties":{
        "item":{"type":"string"},"count":{"type":"integer"},"tone":{"type":"string","enum":["warm","US","us"]},
        "parts":{"type":"array","items":{"type":"object","properties":{"ok":{"type":"boolean"}}}}}}}}"#,
    r#"{"output":{"kind":"json","schema":{"type":"array","items":{"type":"number"}}}}"#,
    r#"{"output":{"kind":"json","schema":{"type":"string","enum":["yes","no","not sure"]}}}"#,
    r#"{"output":{"kind":"json","schema":{"type":"number"}}}"#,
    r#"{"questions":{"q":{"type":"choice","instructions":"Which?","criteria":{"yes":"","no":"","not sure":""}}}}"#,
];

/// An answer that is taken is taken again as we would write it.
pub(crate) fn reply(data: &[u8]) {
    let (request, data) = choose(&REQUESTS, data);
    let (request, text) = (json::parse(request).unwrap(), String::from_utf8_lossy(data));
    assert!(text.ends_with(visible(&text)));
    let alternative = |bytes: &[u8], probability| Alternative { bytes: bytes.to_vec(), probability };
    let token = |bytes: &[u8]| Token {
        written: alternative(bytes, 0.6),
        likeliest: vec![alternative(bytes, 0.6), alternative(b"no", 0.3)],
    };
    let tokens: Vec<Token> = text.as_bytes().chunks(3).map(token).collect();
    _ = Task::with_tools(&request, &Guide::default()).read(&text, &[]);
    for (enforcer, tokens) in [(None, &[][..]), (Some(Enforcer::OpenAi), &tokens)] {
        let task = Task::new(&request, &Guide::default(), enforcer);
        let Ok(answer) = task.read(&text, tokens).map(|it| it.value) else { continue };
        assert_eq!(json::parse(answer.canonical()).as_ref(), Ok(&answer));
        if !task.is_text() && !task.is_decision() && task.misfit(&answer).is_none() {
            assert_eq!(task.read(&task.written(&answer), &[]).unwrap().value, answer);
        }
    }
}

const RESULTS: [(&str, &str); 4] = [
    ("text", "generate \"Go.\" using note"),
    ("Order", "generate \"Go.\" using note as Order"),
    ("json", "decide \"Is it?\" using note as noul"),
    ("text", "agent \"Go.\" using note tools [look] max_turns 2"),
];

static SENT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

static ASKERS: LazyLock<Vec<(Host, Program)>> = LazyLock::new(|| {
    let url = loopback::serve(|_| {
        let body = SENT.lock().unwrap().clone();
        (if body.starts_with(b"{") { "application/json" } else { "text/event-stream" }, body)
    });
    let askers = ["openai", "anthropic"].map(|provider| {
        let options = format!(
            "[executors.default]\nbase_url = '{url}'\nmodel = 'm'\nprovider = '{provider}'\nmax_retries = 0\n\
             price = {{ input = 3, output = 15 }}"
        );
        let look = |_: &algal::ToolCall| Ok(value!({ "item": "lamp", "count": 1 }));
        let host = host(&options).tool("look.v1", algal::Effect::Read, look).build().unwrap();
        RESULTS.map(|(kind, result)| {
            let source = format!(
                "record Order {{ item: text, count: integer }}\nread tool look(item: text) -> Order from \"look.v1\"\n\
                 program ask(note: text) -> {kind} {{ budget {{ max_agent_calls: 2 }} return {result} }}"
            );
            (host.clone(), program(&host, &source))
        })
    });
    askers.into_iter().flatten().collect()
});

/// Whatever a server sends, whole or as events, the run ends with a receipt that verifies.
pub(crate) fn provider(data: &[u8]) {
    let ((host, program), body) = choose(&ASKERS, data);
    *SENT.lock().unwrap() = body.to_vec();
    let options = RunOptions { on_event: Some(std::sync::Arc::new(|_| {})), ..RunOptions::default() };
    let arguments: Value = value!({ "note": "n" });
    let run = host.run(program, arguments, &options).unwrap();
    assert_eq!(host.verify(program, run.receipt()).unwrap().mismatches, [""; 0]);
}
