//! `algal chat`, through a pipe.

use std::fs::File;

use algal_contract::{Value, json, value};

use crate::sandbox::{Ran, Sandbox, at, pure, text_at};

const MESSAGE: &str = "record Message { role: text in [\"user\", \"assistant\"], content: text }\n";

fn project(signature: &str, result: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", format!("{MESSAGE}{}", pure(signature, result).replace(": 0 }", ": 1 }")));
    sandbox
}

#[track_caller]
fn say(sandbox: &Sandbox, flags: &str, lines: impl AsRef<[u8]>, status: i32) -> Ran {
    sandbox.write("lines", lines);
    let lines = File::open(sandbox.path("lines")).unwrap();
    Ran::of(sandbox.command(&format!("algal chat main.algal {flags}")).stdin(lines), status)
}

fn turns(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| json::parse(line).unwrap()).collect()
}

fn history(sandbox: &Sandbox, turn: &Value) -> Value {
    use algal::store::Store;
    let address = algal::Digest::parse(&text_at(turn, "receiptDigest")).unwrap();
    at(&sandbox.store().receipt(address).unwrap().unwrap().args.into(), "input.history")
}

#[test]
fn a_failed_turn_is_left_out_and_each_has_a_receipt() {
    let sandbox =
        project("(history: [Message], shop: text) -> text", r#"generate "Help." using shop history history"#);
    sandbox.write("answers.json", r#"{"p": ["One.", 2, "Three."]}"#);
    let (flags, lines) = ("--arg shop=Pier --responses answers.json", b"a\r\n\n b\n\xff\nc");
    let ran = say(&sandbox, flags, lines, 1);
    assert_eq!(ran.stdout, "One.\nThree.\n");
    assert_eq!(ran.stderr.matches("goes on without this turn").count(), 2, "{}", ran.stderr);
    let turns = turns(&say(&sandbox, &format!("{flags} --json"), lines, 1));
    let said = |role: &str, content: &str| value!({ "role": role, "content": content });
    assert_eq!(
        history(&sandbox, &turns[3]),
        value!([said("user", "a"), said("assistant", "One."), said("user", "c")])
    );
    assert_eq!(text_at(&turns[1], "error.code"), "EFFECT_UNPARSEABLE");
    sandbox.run(&format!("algal verify {}", text_at(&turns[1], "receiptDigest")), 0);
}

#[test]
fn the_oldest_messages_make_room() {
    let sandbox = project("(history: [Message]) -> integer", "len(history)");
    let long = |bytes: usize| "x".repeat(bytes) + "\n";
    // A list of one message takes 30 bytes besides its text.
    let lines = [long(30_000), long(30_000), long(30_000), long(64_971), long(2 << 20), long(64_970)];
    assert_eq!(say(&sandbox, "", lines.concat(), 1).stdout, "1\n3\n3\n1\n");
    let pair = [value!({ "role": "user", "content": "" }), value!({ "role": "assistant", "content": "" })];
    let earlier: Value = pair.iter().cycle().take(998).collect();
    sandbox.write("args.json", value!({ "history": earlier }).canonical());
    assert_eq!(say(&sandbox, "--args args.json", "a\nb\n", 0).stdout, "999\n999\n");
}

#[test]
fn what_cannot_chat_is_refused_before_the_first_line() {
    let chat = "algal chat main.algal";
    for signature in ["(question: text) -> text", "(history: text) -> text"] {
        project(signature, "\"\"").refuses(chat, "INTERFACE_MISMATCH", &["parameter `history: [Message]`"]);
    }
    let sandbox =
        project("(history: [Message], shop: text) -> text", r#"generate "Help." using shop history history"#);
    sandbox.refuses(chat, "PARSE_FAILED", &["`shop`"]);
    sandbox.refuses(&format!("{chat} --arg shop=@-"), "PARSE_FAILED", &["standard input"]);
    sandbox.refuses(&format!("{chat} --arg shop=Pier"), "EFFECT_UNBOUND", &["under `p`"]);
}
