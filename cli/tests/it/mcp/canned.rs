//! A project whose server, `s`, says just what a test tells it to.

use algal_contract::{Value, json};

use crate::sandbox::{Sandbox, at, pure};

pub(super) const RUN: &str = "algal run main.algal";
pub(super) const GREETING: &str =
    r#"{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}"#;
/// A tool `t` with no parameters.
pub(super) const PLAIN: &str = r#"{"name":"t","inputSchema":{"type":"object"}}"#;
pub(super) const SAID: &str = r#"{"content":[{"type":"text","text":"hi"}]}"#;

/// `member` is `result` or `error`.
pub(super) fn message(member: &str, body: &str) -> String {
    format!("{{\"jsonrpc\":\"2.0\",\"id\":ID,\"{member}\":{}}}\n", body.replace('\n', " "))
}

/// It lists these `tools`, and gives every call this `result`.
pub(super) fn project(tools: &str, result: &str, source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("server.sh", include_str!("canned.sh"));
    sandbox.write("algal.toml", "[mcp.s]\ncommand = 'sh server.sh'\ntimeout_ms = 60000\n");
    sandbox.write("replies/initialize", message("result", GREETING));
    sandbox.write("replies/tools/list", message("result", &format!(r#"{{"tools":[{tools}]}}"#)));
    sandbox.write("replies/tools/call", message("result", result));
    sandbox.write("main.algal", source);
    sandbox
}

/// A program that calls `s.t` for these fields, which may name the record `Row`.
pub(super) fn calling(effect: &str, fields: &str) -> String {
    let records = format!("record Row {{ id: number, tag: text? }}\nrecord R {{ {fields} }}");
    format!("{records}\n{effect} tool t() -> R from \"s.t\"\n{}", pure("() -> R", "call t using {}"))
}

/// The parameters of each request for this method.
pub(super) fn heard(sandbox: &Sandbox, method: &str) -> Vec<Value> {
    let messages: Vec<Value> = sandbox.read("heard").lines().map(|line| json::parse(line).unwrap()).collect();
    messages.iter().filter(|it| at(it, "method") == method.into()).map(|it| at(it, "params")).collect()
}
