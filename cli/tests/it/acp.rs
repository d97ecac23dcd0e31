//! `algal acp` and the key `acp`, on input that no SDK would send. `hosts/acp/sdk` tests the rest.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use algal_contract::{Value, json, value};

use crate::sandbox::{Sandbox, at, pure, text_at};

const ASKS: &str =
    "program p(q: text) -> text { budget { max_agent_calls: 1 } return generate \"Go.\" using q }";

fn project(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", source);
    sandbox
}

fn request(id: u64, method: &str, params: Value) -> Vec<u8> {
    value!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).canonical().into_bytes()
}

/// Sends `lines` once it has answered `initialize`, and ends its input. It gives every further line of the output.
#[track_caller]
fn serve(sandbox: &Sandbox, lines: &[Vec<u8>]) -> Vec<Value> {
    serve_after(sandbox, &[], lines)
}

/// The same, after requests that are each sent when the one before has its one reply.
#[track_caller]
fn serve_after(sandbox: &Sandbox, requests: &[Vec<u8>], lines: &[Vec<u8>]) -> Vec<Value> {
    let mut command = sandbox.command("algal acp main.algal");
    let mut agent = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = agent.stdin.take().zip(agent.stdout.take()).unwrap();
    let mut replies = BufReader::new(output).lines().map(|line| json::parse(line.unwrap()).unwrap());
    input
        .write_all(&[request(0, "initialize", value!({ "protocolVersion": 1 })), vec![b'\n']].concat())
        .unwrap();
    assert_eq!(at(&replies.next().unwrap(), "result.protocolVersion"), 1.into());
    let ask = |request: &Vec<u8>| {
        input.write_all(&[request, &b"\n"[..]].concat()).unwrap();
        replies.next().unwrap()
    };
    let first = Vec::from_iter(requests.iter().map(ask));
    input.write_all(&lines.join(&b'\n')).unwrap();
    drop(input);
    let replies = first.into_iter().chain(replies).collect();
    assert!(agent.wait().unwrap().success());
    replies
}

fn load(id: u64, session: &str) -> Vec<u8> {
    request(id, "session/load", value!({ "sessionId": session, "cwd": "/", "mcpServers": [] }))
}

fn begin() -> Vec<u8> {
    request(1, "session/new", value!({ "cwd": "/", "mcpServers": [] }))
}

#[test]
fn each_bad_message_gets_an_error_and_the_next_is_served() {
    let prompt = value!({ "sessionId": "nobody", "prompt": [{ "type": "text", "text": "Hello" }] });
    let lines = [
        b"{\"jsonrpc\":".to_vec(),
        b"\xff\xfe\r\n\n[]".to_vec(),
        vec![b'x'; 33 << 20],
        b"[".repeat(100_000),
        begin(),
        request(2, "session/prompt", prompt),
        request(3, "session/prompt", value!({})),
        request(4, "session/dance", value!({ "sessionId": "nobody" })),
        load(5, "../../elsewhere"),
        load(6, &"0".repeat(32)),
    ];
    let replies = serve(&project(&pure("(q: text) -> text", "q")), &lines);
    let codes = |id: Value| {
        let own = replies.iter().filter(|reply| reply.get("id") == Some(&id));
        Value::from_iter(own.map(|reply| reply.get("error").map_or(Value::Null, |error| at(error, "code"))))
    };
    assert_eq!(codes(Value::Null), value!([-32700, -32700, -32600, -32700, -32700]));
    let answered = Value::from_iter((1..7_u64).map(|id| codes(id.into())));
    assert_eq!(answered, value!([[null], [-32002], [-32602], [-32601], [-32002], [-32002]]));
}

#[test]
fn a_missing_model_is_told_to_the_editor() {
    let replies = serve(&project(ASKS), &[begin()]);
    assert!(text_at(&replies[0], "error.message").contains("name one in algal.toml"), "{replies:?}");
}

#[test]
fn a_damaged_conversation_is_not_loaded() {
    let sandbox = project(&pure("(q: text) -> text", "q"));
    let session = text_at(&serve(&sandbox, &[begin()])[0], "result.sessionId");
    assert!(serve(&sandbox, &[load(1, &session)])[0].get("result").is_some());
    sandbox.alter("DELETE FROM objects");
    let refusal = &serve(&sandbox, &[load(1, &session)])[0];
    assert!(text_at(refusal, "error.message").contains("is damaged"), "{refusal}");
}

#[test]
fn a_full_conversation_takes_no_prompt_and_is_still_loaded() {
    let sandbox = project(&pure("(q: text) -> text", "q"));
    let session = text_at(&serve(&sandbox, &[begin()])[0], "result.sessionId");
    sandbox.alter("UPDATE chains SET bytes = 1 << 30");
    let prompt = value!({ "sessionId": session.as_str(), "prompt": [{ "type": "text", "text": "Hello" }] });
    let replies = serve_after(&sandbox, &[load(1, &session), request(2, "session/prompt", prompt)], &[]);
    assert!(replies[0].get("result").is_some(), "{replies:?}");
    let refusal = text_at(replies.last().unwrap(), "error.message");
    assert_eq!(refusal, "the conversation has reached its limit of 1 GiB; begin a new one");
}

#[test]
fn a_program_that_cannot_take_a_prompt_is_refused_at_once() {
    for (signature, words) in [
        ("() -> json", "a text parameter"),
        ("(a: text, b: text) -> json", "`a`, `b`"),
        ("(count: number) -> json", "`count`"),
        ("(history: text) -> json", "`history: [Message]`"),
    ] {
        project(&pure(signature, "1")).refuses(
            "algal acp main.algal",
            "INTERFACE_MISMATCH",
            &["main.algal", words],
        );
    }
    project(&pure("(a: text, b: text) -> json", "[a, b]")).run("algal acp main.algal --arg b=given", 0);
}

#[test]
fn an_agent_that_is_set_up_wrongly_stops_the_run_before_it_starts() {
    let sandbox = project(ASKS);
    for (keys, code, words) in [
        ("acp = 'a'\ncommand = 'b'", "PARSE_FAILED", "not both"),
        ("acp = 'a'\nmodel = 'b'", "PARSE_FAILED", "algal.toml:3"),
        ("acp = 'no-such-agent'", "EFFECT_UNBOUND", "no program `no-such-agent`"),
        ("acp = 'true'\ncredential_env = 'NO_SUCH_KEY'", "EFFECT_UNBOUND", "NO_SUCH_KEY is not set"),
    ] {
        sandbox.write("algal.toml", format!("[executors.coder]\n{keys}"));
        sandbox.refuses("algal run main.algal --arg q=x", code, &[words]);
    }
}

#[test]
fn an_agent_gives_no_approval() {
    let approves = "let yes = approve \"Go?\" using q route \"coder\"\nreturn if yes { 1 } else { 0 }";
    let sandbox =
        project(&format!("program p(q: text) -> json {{ budget {{ max_agent_calls: 1 }}\n{approves} }}"));
    sandbox.write("algal.toml", "[executors.coder]\nacp = 'touch started'");
    sandbox.refuses("algal run main.algal --arg q=x", "EFFECT_UNBOUND", &["coder"]);
    assert!(!sandbox.path("started").exists());
}
