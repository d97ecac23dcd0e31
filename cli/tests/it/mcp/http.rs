//! Servers that speak Streamable HTTP.

use std::sync::atomic::{AtomicUsize, Ordering};

use algal_contract::{Value, json, value};

use super::canned::{GREETING, PLAIN, RUN, SAID, calling, message};
use crate::commands::{effect, error, verifies_offline};
use crate::providers::mock::{Mock, Response};
use crate::sandbox::{Ran, Sandbox, at, text_at};
use crate::waiting::with_enough_time;

const KEY: &str = "sk-0123456789";

fn result(request: &Value, result: &str) -> String {
    message("result", result).replace("ID", &at(request, "id").canonical())
}

fn events(text: &str) -> Response {
    Response::raw(format!("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n{text}"))
}

/// `respond` answers each call, and each request with no body.
fn server(respond: impl Fn(&Value) -> Response + Send + Sync + 'static) -> Mock {
    Mock::new(move |request| match request.get("method").and_then(Value::as_str) {
        Some("initialize") => {
            Response::status(200, result(request, GREETING)).header("mcp-session-id: seven")
        }
        Some("tools/list") => Response::status(200, result(request, &format!(r#"{{"tools":[{PLAIN}]}}"#))),
        Some("tools/call") | None => respond(request),
        Some(_) => Response::status(202, ""),
    })
}

/// `respond` gets the reply that would be right.
fn server_of(respond: impl Fn(&str) -> Response + Send + Sync + 'static) -> Mock {
    server(move |call| if call.is_null() { Response::status(405, "") } else { respond(&result(call, SAID)) })
}

fn project(url: &str, timeout_ms: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let headers = "headers = { Authorization = 'Bearer ${KEY}' }";
    sandbox.write("algal.toml", format!("[mcp.s]\nurl = '{url}'\n{headers}\ntimeout_ms = {timeout_ms}\n"));
    sandbox.write("main.algal", calling("write", "said: json"));
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, status: i32) -> Ran {
    let ran = Ran::of(sandbox.command(RUN).env("KEY", KEY), status);
    assert!(!ran.stdout.contains(KEY) && !ran.stderr.contains(KEY), "{}{}", ran.stdout, ran.stderr);
    ran
}

fn calls(mock: &Mock) -> usize {
    mock.received().iter().filter(|it| it.body.get("method") == Some(&"tools/call".into())).count()
}

#[test]
fn each_request_has_the_headers_and_the_session_is_ended() {
    let mock = server_of(|reply| Response::status(200, reply));
    let sandbox = project(&mock.url(), 60_000);
    let ran = run(&sandbox, 0);
    assert_eq!(at(&effect(&ran), "output"), value!({ "said": "hi" }));
    verifies_offline(&sandbox, &ran, "");
    let heads: Vec<String> = mock.received().into_iter().map(|it| it.head).collect();
    assert!(heads.iter().all(|head| head.contains(&format!("authorization: Bearer {KEY}"))));
    for line in ["mcp-session-id: seven", "mcp-protocol-version: 2025-06-18"] {
        assert!(heads[1..].iter().all(|head| head.contains(line)), "{heads:?}");
    }
    assert!(heads.last().unwrap().starts_with("DELETE"));
}

#[test]
fn a_reply_is_vetted_as_json_and_as_an_event() {
    const ID: &str = "340282366920938463463374607431768211455";
    let long = |reply: &str| {
        reply.replace("\"content\"", &format!(r#""structuredContent":{{"said":{ID}}},"content""#))
    };
    for mock in [
        server_of(move |reply| Response::status(200, long(reply))),
        server_of(move |reply| {
            events(&format!(": wait\n\nid: 1\ndata:\n\ndata: {}\n", long(reply))).then_stall()
        }),
    ] {
        assert_eq!(at(&effect(&run(&project(&mock.url(), 60_000), 0)), "output.said"), ID.into());
    }
}

#[test]
fn a_write_whose_fate_is_unknown_is_sent_once() {
    const FAULT: &str = r#"{"jsonrpc":"2.0","id":2,"error":{"code":-32603,"message":"upstream"}}"#;
    let ways: [fn(&str) -> Response; 12] = [
        |_| Response::raw(""),
        |_| Response::status(502, format!("no way to {KEY}")),
        |_| Response::status(500, FAULT),
        |_| Response::status(202, ""),
        |_| Response::status(307, "").header("location: /again"),
        |_| Response::status(200, "<html>"),
        |_| Response::status(200, " ".repeat(33 << 20)).then_stall(),
        |reply| Response::status(200, reply.replace("hi", r"\ud83c")),
        |_| events(""),
        |_| events("id: 1\ndata:\n\n"),
        |_| events(&format!("data: {}", "a".repeat(33 << 20))).then_stall(),
        |reply| events(&format!("data: {}\n", reply.replace("hi", r"\ud83c"))).then_stall(),
    ];
    for (way, respond) in ways.into_iter().enumerate() {
        let mock = server_of(respond);
        let error = error(&run(&project(&mock.url(), 60_000), 1));
        assert!(error.starts_with("TOOL_FAILED: uncertain write"), "{way}: {error}");
        assert_eq!(calls(&mock), 1, "{way}");
    }
}

#[test]
fn so_is_one_that_times_out() {
    let (mock, output) = with_enough_time(|limit| {
        let mock = server_of(|_| events("").then_stall());
        let output = project(&mock.url(), limit).command(RUN).env("KEY", KEY).output().unwrap();
        (calls(&mock) > 0).then_some((mock, output))
    });
    let error = at(&json::parse(&output.stdout).unwrap(), "effects.0.error");
    assert_eq!(text_at(&error, "code"), "BUDGET_EXHAUSTED");
    assert!(text_at(&error, "message").starts_with("uncertain write"), "{error}");
    assert!(!format!("{output:?}").contains(KEY));
    assert_eq!(calls(&mock), 1);
}

#[test]
fn a_write_that_was_refused_has_plainly_failed() {
    let wrong = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32602,"message":"no such berth"}}"#;
    let not_taken = "the MCP server did not take the call; diagnostics withheld";
    for (status, body, recorded) in
        [(401, KEY, not_taken), (429, "", not_taken), (400, wrong, "no such berth")]
    {
        let mock = server_of(move |_| Response::status(status, body));
        assert_eq!(error(&run(&project(&mock.url(), 60_000), 1)), format!("TOOL_FAILED: s.t: {recorded}"));
        assert_eq!(calls(&mock), 1);
    }
}

/// Starts a process while the server answers its call so, and gives the status. The server is well after that.
fn started_in_an_outage(source: &str, outage: (u16, &'static str), exit: i32) -> (Sandbox, Mock, String) {
    let seen = AtomicUsize::new(0);
    let mock = server_of(move |reply| match seen.fetch_add(1, Ordering::SeqCst) {
        0 => Response::status(outage.0, outage.1),
        _ => Response::status(200, reply),
    });
    let sandbox = Sandbox::new();
    sandbox.write("algal.toml", format!("[mcp.s]\nurl = '{}'\n", mock.url()));
    sandbox.write("main.algal", source);
    sandbox.run("algal process start p main.algal", exit);
    let status = text_at(&sandbox.run("algal process inspect p", 0).json(), "process.status");
    (sandbox, mock, status)
}

const OUTAGES: [(u16, &str); 3] = [(500, ""), (503, "down"), (200, "<html>Back soon</html>")];

#[test]
fn a_process_waits_out_an_outage_of_a_read_unless_it_catches_it() {
    let reading = calling("read", "said: json");
    let catching = reading.replace("call t using {}", "try { call t using {} } catch { { said: 0 } }");
    for outage in OUTAGES {
        let (sandbox, mock, status) = started_in_an_outage(&reading, outage, 0);
        assert_eq!(status, "suspended");
        assert!(sandbox.run("algal process inspect p --format text", 0).stdout.contains("out of service"));
        let pass = sandbox.run("algal process schedule", 0).json();
        assert_eq!((text_at(&pass, "processes.0.process.status"), calls(&mock)), ("complete".into(), 2));
        sandbox.run("algal process verify p", 0);
        assert_eq!(started_in_an_outage(&catching, outage, 0).2, "complete");
    }
}

#[test]
fn a_write_that_meets_an_outage_leaves_a_process_uncertain() {
    for outage in OUTAGES {
        let (sandbox, mock, status) = started_in_an_outage(&calling("write", "said: json"), outage, 2);
        sandbox.run("algal process schedule", 0);
        assert_eq!((status, calls(&mock)), ("uncertain".into(), 1));
    }
}

#[test]
fn a_broken_stream_is_resumed_without_a_second_call() {
    let asked = std::sync::Mutex::new(Value::Null);
    let mock = server(move |request| {
        let mut asked = asked.lock().unwrap();
        if request.is_null() {
            return events(&format!("data: {}\n", result(&asked, SAID)));
        }
        *asked = request.clone();
        events("id: 41\ndata:\n\n")
    });
    run(&project(&mock.url(), 60_000), 0);
    assert!(mock.received().iter().any(|it| it.head.contains("last-event-id: 41")));
    assert_eq!(calls(&mock), 1);
}

#[test]
fn a_call_in_a_forgotten_session_is_made_in_a_new_one() {
    let seen = AtomicUsize::new(0);
    let mock = server_of(move |reply| match seen.fetch_add(1, Ordering::SeqCst) {
        0 => Response::status(404, ""),
        _ => Response::status(200, reply),
    });
    run(&project(&mock.url(), 60_000), 0);
    assert_eq!(mock.received().iter().filter(|it| !it.head.contains("mcp-session-id")).count(), 2);
}

#[test]
fn a_server_that_cannot_be_used_stops_the_run_before_it_starts() {
    let mock = Mock::new(|_| Response::status(401, format!("{KEY} has expired")));
    let sandbox = project(&mock.url(), 60_000);
    sandbox.refuses(RUN, "EFFECT_UNBOUND", &["KEY is not set"]);
    assert!(mock.received().is_empty());
    assert!(
        run(&sandbox, 2).stderr.contains("cannot be reached: HTTP 401 Unauthorized [redacted] has expired")
    );
    drop(mock);
    assert!(run(&sandbox, 2).stderr.contains("cannot be reached"));
    assert!(run(&project("ftp://127.0.0.1/mcp", 60_000), 2).stderr.contains("the URL must"));
}

#[test]
fn keys_that_do_not_go_together_are_refused() {
    for (table, words) in [
        ("", "exactly one of `command` and `url`"),
        ("command = 'a'\nurl = 'b'", "exactly one of `command` and `url`"),
        ("command = 'a'\nheaders = { a = 'b' }", "`headers` go with a `url`"),
        ("url = 'b'\ncredential_env = 'KEY'", "takes its credential as `headers"),
        ("url = 'b'\nheaders = { Authorization = 'Bearer x' }", "must come from the environment"),
    ] {
        let sandbox = project("", 1);
        sandbox.write("algal.toml", format!("[mcp.s]\n{table}"));
        let said = sandbox.run(RUN, 2).stderr;
        assert!(said.contains(words), "{said}");
    }
}
