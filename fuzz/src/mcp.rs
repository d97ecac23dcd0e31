//! The target that takes what an MCP server says: `{"tools": ..., "result": ...}`.

use std::sync::{LazyLock, Mutex};

use algal::{Program, RunOptions};
use algal_contract::{Value, json, value};

use crate::documents::parse;
use crate::loopback;
use crate::scratch::{host, program};

const SOURCE: &str = "record Found { count: integer, names: [text]? }
read tool find(query: text) -> Found from \"s.find\"
program caller() -> Found { budget { max_agent_calls: 0 } return call find using { query: \"q\" } }";
/// The tools of an input this short fit in a file, so that only source with an error could be refused for its size.
const SHORT_BYTES: usize = 1_500;

static CALLER: LazyLock<Program> = LazyLock::new(|| program(&host("").build().unwrap(), SOURCE));
static SAID: Mutex<Value> = Mutex::new(Value::Null);

static URL: LazyLock<String> = LazyLock::new(|| {
    loopback::serve(|request| {
        let request = json::parse(request).unwrap_or_default();
        let said = |key| SAID.lock().unwrap().get(key).cloned().unwrap_or_default();
        let result = match request.get("method").and_then(Value::as_str) {
            Some("tools/list") => value!({ "tools": said("tools") }),
            Some("tools/call") => said("result"),
            _ => json::parse(
                r#"{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}"#,
            )
            .unwrap(),
        };
        let reply = request.get("id").map(|id| value!({ "jsonrpc": "2.0", "id": id, "result": result }));
        ("application/json", reply.map(|it| it.canonical().into_bytes()).unwrap_or_default())
    })
});

pub(crate) fn tools(data: &[u8]) {
    let Some(said) = parse(data) else { return };
    *SAID.lock().unwrap() = said;
    let host = host(&format!("[mcp.s]\nurl = '{}'\ntimeout_ms = 5000", *URL)).build().unwrap();
    match host.import_mcp("s", &[]) {
        Ok(import) => {
            assert!(!import.source.contains(|it: char| it.is_control() && it != '\n'), "{}", import.source);
            program(&host, &import.source);
        }
        Err(error) => assert!(data.len() > SHORT_BYTES || !error.message.contains("do not fit"), "{error}"),
    }
    if let Ok(run) = host.run(&CALLER, value!({}), &RunOptions::default()) {
        assert_eq!(host.verify(&CALLER, run.receipt()).unwrap().mismatches, [""; 0]);
    }
}
