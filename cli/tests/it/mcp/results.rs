//! What goes to a server, and what a program gets of each shape of reply.

use algal_contract::{Value, json, value};

use super::canned::{PLAIN, RUN, SAID, calling, heard, message, project};
use crate::commands::{effect, error, verifies_offline};
use crate::sandbox::{Ran, at, pure};

const IMAGE: &str = r#"{"type":"image","data":"AAAA","mimeType":"image/png"}"#;

fn text(text: &str) -> String {
    value!({ "type": "text", "text": text }).canonical()
}

fn resource(text: &str) -> String {
    value!({ "type": "resource", "resource": { "uri": "a://b", "text": text } }).canonical()
}

fn content(blocks: &[String]) -> String {
    format!(r#"{{"content":[{}]}}"#, blocks.join(","))
}

fn structured(members: &str) -> String {
    format!(r#"{{"content":[],"structuredContent":{members}}}"#)
}

/// Checks the ports, and gives what was said on standard error.
#[track_caller]
fn fills(tool: &str, result: &str, fields: &str, ports: &str) -> String {
    let sandbox = project(tool, result, &calling("write", fields));
    let ran = sandbox.run(RUN, 0);
    assert_eq!(at(&effect(&ran), "output"), json::parse(ports).unwrap(), "{result} for {fields}");
    verifies_offline(&sandbox, &ran, "");
    ran.stderr
}

#[test]
fn every_block_with_text_reaches_the_program() {
    let link = r#"{"type":"resource_link","uri":"a://c","name":"c"}"#.to_owned();
    let row = r#"{"id":1}"#;
    for (blocks, fields, ports) in [
        (vec![text("Got it."), resource("Six"), link], "body: text", r#"{"body":"Got it.\nSix\na://c"}"#),
        (vec![resource(row)], "id: number, tag: text?", row),
        (vec![text(r#"{"said":"a","b":1}"#)], "mcp_text: text", r#"{"mcp-text":"{\"said\":\"a\",\"b\":1}"}"#),
        (vec![text(row)], "mcp_json: json, id: number", r#"{"mcp-json":{"id":1},"id":1}"#),
        (vec![text("1"), text("2")], "all: json", r#"{"all":[1,2]}"#),
        (vec![IMAGE.into()], "mcp_content: [json]", &format!(r#"{{"mcp-content":[{IMAGE}]}}"#)),
    ] {
        assert_eq!(fills(PLAIN, &content(&blocks), fields, ports), "");
    }
}

#[test]
fn what_no_output_takes_is_reported() {
    let beside = format!(r#"{{"content":[{}],"structuredContent":{{"id":1}}}}"#, resource("Six"));
    let warned = format!(
        r#"{{"content":[{},{}],"structuredContent":{{"id":1}}}}"#,
        text(r#"{"id":1}"#),
        text("Partial")
    );
    for (result, fields, ports, told) in [
        (warned, "id: number", r#"{"id":1}"#, "some text"),
        (content(&[text("a"), IMAGE.into()]), "body: text", r#"{"body":"a"}"#, "an image"),
        (content(&[text("Got it."), resource(r#"{"id":1}"#)]), "id: number", r#"{"id":1}"#, "some text"),
        (content(&[text(r#"{"other":1}"#)]), "note: text?", "{}", "some text"),
        (beside, "id: number", r#"{"id":1}"#, "a resource"),
    ] {
        let said = fills(PLAIN, &result, fields, ports);
        assert!(said.contains(&format!("no output takes {told}")), "{result}: {said}");
    }
}

#[test]
fn a_list_may_come_as_a_block_for_each_item() {
    let [one, two] = [r#"{"id":1,"tag":null}"#, r#"{"id":2}"#];
    for (items, fields, list) in [
        (&[][..], "all: [Row]", "[]"),
        (&[one], "all: [Row]", r#"[{"id":1}]"#),
        (&[one], "all: [Row]?", r#"[{"id":1}]"#),
        (&[one, two], "all: [Row]", r#"[{"id":1},{"id":2}]"#),
        (&["7"], "all: [number]", "[7]"),
        (&["7", "a"], "all: [text]", r#"["7","a"]"#),
        (&["a", "[7]", "b"], "all: [text]", r#"["a","[7]","b"]"#),
        (&["[7]"], "all: [number]", "[7]"),
        (&["[7]"], "all: [[number]]", "[[7]]"),
        (&[r#"{"all":[7]}"#], "all: [number]", "[7]"),
    ] {
        let blocks: Vec<_> = items.iter().map(|item| text(item)).collect();
        assert_eq!(fills(PLAIN, &content(&blocks), fields, &format!(r#"{{"all":{list}}}"#)), "");
    }
}

#[test]
fn pythons_wrapper_is_taken_off() {
    let tool = |inner: &str| {
        let schema = format!(r#"{{"type":"object","properties":{{"result":{inner}}}}}"#);
        format!(r#"{{"name":"t","inputSchema":{{}},"outputSchema":{schema}}}"#)
    };
    let (string, list) = (r#"{"type":"string"}"#, r#"{"type":"array"}"#);
    let row = r#"{"anyOf":[{"type":"object","properties":{"id":{"type":"integer"}}},{"type":"null"}]}"#;
    for (schema, inner, fields, ports) in [
        (string, r#""hi""#, "said: text", r#"{"said":"hi"}"#),
        (string, r#""hi""#, "said: text?", r#"{"said":"hi"}"#),
        (string, r#""hi""#, "result: text", r#"{"result":"hi"}"#),
        (string, r#""{\"a\":1,\"b\":2}""#, "a: number, b: number", r#"{"a":1,"b":2}"#),
        (list, "[1]", "all: json", r#"{"all":[1]}"#),
        (row, r#"{"id":1}"#, "id: number", r#"{"id":1}"#),
        (row, r#"{"id":1}"#, "row: Row?", r#"{"row":{"id":1}}"#),
        (row, "null", "row: Row?", "{}"),
    ] {
        fills(&tool(schema), &structured(&format!(r#"{{"result":{inner}}}"#)), fields, ports);
    }
    fills(PLAIN, &structured(r#"{"result":3}"#), "n: number?", r#"{"n":3}"#);
    let wrong = project(&tool(list), SAID, &calling("read", "n: number"));
    wrong.refuses(RUN, "INTERFACE_MISMATCH", &["`n` is declared as number"]);
}

#[test]
fn no_content_is_an_empty_value() {
    for (fields, ports) in
        [("a: text?, b: number?", "{}"), ("a: text", r#"{"a":""}"#), ("a: json", r#"{"a":null}"#)]
    {
        fills(PLAIN, &content(&[]), fields, ports);
    }
    let ran = project(PLAIN, &content(&[]), &calling("read", "a: number")).run(RUN, 1);
    assert_eq!(error(&ran), "TOOL_FAILED: s.t: the MCP result lacks the declared outputs");
}

#[test]
fn null_in_a_result_is_absence_only_for_an_optional_field() {
    let result = structured(r#"{"rows":[{"id":1,"tag":null,"more":null}],"any":{"tag":null}}"#);
    fills(PLAIN, &result, "rows: [Row], any: json", r#"{"rows":[{"id":1,"more":null}],"any":{"tag":null}}"#);
    let ran = project(PLAIN, &structured(r#"{"said":null}"#), &calling("read", "said: text")).run(RUN, 1);
    assert_eq!(at(&ran.json(), "failure.code"), "TYPE_MISMATCH".into());
}

#[test]
fn an_absent_argument_is_left_out() {
    let tool = r##"{"name":"t","inputSchema":{"required":["must"],
        "properties":{"must":{},"may":{"type":["integer","null"]},"rows":{"items":{"$ref":"#/$defs/row"}}},
        "$defs":{"row":{"properties":{"tag":{"type":"string"},"owner":{"type":["string","null"]}}}}}}"##;
    let call = "call t using { must: null, may: null, rows: [{ tag: null, owner: null, free: null }] }";
    let source = calling("read", "said: text").replace("t()", "t(must: json, may: json, rows: json)");
    let sandbox = project(tool, SAID, &source.replace("call t using {}", call));
    sandbox.run(RUN, 0);
    let sent = value!({ "must": null, "rows": [{ "owner": null, "free": null }] });
    assert_eq!(at(&heard(&sandbox, "tools/call")[0], "arguments"), sent);
}

#[test]
fn catch_reads_a_tools_reason_less_any_credential() {
    let declarations = "record R { id: text }\nwrite tool t() -> R from \"s.t\"\n";
    let source = declarations.to_owned() + &pure("() -> json", "try { call t using {} } catch e { e }");
    // The last would leave a part of the credential, were it cut short first.
    let long = "é".repeat(4090) + "sk-0123456789";
    for (reason, caught) in [
        ("at most 4200", "s.t: at most 4200"),
        ("bad sk-0123456789", "s.t: bad [redacted]"),
        (&long, "s.t: éé"),
    ] {
        let sandbox = project(PLAIN, &format!(r#"{{"isError":true,"content":[{}]}}"#, text(reason)), &source);
        sandbox.write("algal.toml", sandbox.read("algal.toml") + "credential_env = 'KEY'");
        let ran = Ran::of(sandbox.command(RUN).env("KEY", "sk-0123456789"), 0);
        assert!(at(&ran.json(), "cells.result.outputs").canonical().contains(caught), "{}", ran.stdout);
        assert!(!(ran.stdout.clone() + &ran.stderr).contains("sk-0"));
        verifies_offline(&sandbox, &ran, "");
    }
}

#[test]
fn a_fault_of_the_server_itself_stays_out_of_the_receipt() {
    let sandbox = project(PLAIN, SAID, &calling("write", "said: text"));
    sandbox.write("replies/tools/call", message("error", r#"{"code":-32603,"message":"line 7 of db.py"}"#));
    let ran = sandbox.run(RUN, 1);
    assert_eq!(error(&ran), "TOOL_FAILED: s.t: the MCP server reported an error; diagnostics withheld");
    assert!(ran.stderr.contains("db.py"));
}

#[test]
fn an_unreadable_reply_fails_without_waiting_for_the_timeout() {
    let good = message("result", SAID);
    let deep = structured(&("[".repeat(500) + &"]".repeat(500)));
    let mut replies = [
        good.replace("hi", r"\ud83c"),
        good.replace("\"hi\"", "NaN"),
        good.replace("}]}}", ""),
        good.replace("\"text\",", "\"hologram\","),
        good.replace("\"jsonrpc\":\"2.0\",", ""),
        format!("working...{good}"),
        message("result", &deep),
        message("result", r#"{"resultType":"input_required","requestState":"a"}"#),
        message("error", r#"{"code":1,"message":"No"}"#).replace("\"jsonrpc\":\"2.0\",", ""),
        message("error", "\"no\""),
        message("error", r#"{"code":-32700,"message":"Parse error"}"#).replace("ID", "null"),
    ]
    .map(String::into_bytes)
    .to_vec();
    replies
        .push(good.replace("hi", "~").bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect());
    for reply in replies {
        let sandbox = project(PLAIN, SAID, &calling("write", "said: text"));
        sandbox.write("replies/tools/call", &reply);
        let error = error(&sandbox.run(RUN, 1));
        assert!(
            error.starts_with("TOOL_FAILED: uncertain write") && error.contains("unusable MCP reply"),
            "{error}"
        );
        assert_eq!(heard(&sandbox, "tools/call").len(), 1);
    }
    let sandbox = project(&PLAIN.replace("\"t\"", r#""\ud83c""#), SAID, &calling("read", "said: text"));
    sandbox.refuses(RUN, "TOOL_FAILED", &["the reply cannot be read"]);
}

#[test]
fn a_log_among_the_replies_is_passed_over() {
    let sandbox = project(PLAIN, SAID, &calling("read", "said: text"));
    let log = "ready\n\n{\"level\":30,\"id\":2}\ngot {\"jsonrpc\":\"2.0\",\"method\":\"tools/call\"}\n";
    sandbox.write("replies/tools/call", log.to_owned() + &message("result", SAID));
    assert_eq!(at(&effect(&sandbox.run(RUN, 0)), "output.said"), Value::from("hi"));
}
