//! What must never stop the server, or put its copy of a buffer out of step.

use serde_json::{Value, json};

use super::client::{Client, frame, notification};
use super::{MAIN, PROJECT, echo};

const FILE: &str = "main.algal";

/// The server's copy of a buffer shows in where it finds a mistake and in what its edits do.
fn misspell_and_rename(client: &mut Client, name: &str) -> Value {
    let sound = client.text(name);
    client.expect(name, &[]);
    client.replace(name, "+ name", "+ nmae");
    let range = client.expect(name, &["unknown-name"])[0]["range"].take();
    assert_eq!(client.slice(name, &range), "nmae");
    client.replace(name, "nmae", "name");
    let edit = client.ask("rename", name, "+ na|me", json!({ "newName": "who" }));
    assert_eq!(client.changed(&edit)[name], sound.replace("name", "who"));
    range
}

#[test]
fn columns_are_utf16_unless_the_editor_offers_utf8() {
    for (offered, chosen, column) in
        [(json!(["utf-16"]), "utf-16", 20), (json!(["utf-16", "utf-8"]), "utf-8", 25)]
    {
        let files = [(FILE, &*echo("\"é😀😀 \" + name"))];
        let mut client = Client::with(&files, json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(client.capabilities["positionEncoding"], chosen);
        client.open(FILE);
        assert_eq!(
            misspell_and_rename(&mut client, FILE)["start"],
            json!({ "line": 2, "character": column })
        );
    }
}

#[test]
fn half_an_emoji_is_one_unit() {
    let mut client = Client::start(&[(FILE, &echo("\"😀\" + name"))]);
    client.open(FILE);
    let (start, end) = (client.position(FILE, "|😀"), client.position(FILE, "😀|"));
    let changes = json!([{ "range": { "start": start, "end": end }, "text": "HALVES" }]);
    let message = client.change(FILE, changes, &echo("\"\u{fffd}\" + name"));
    client.write(message.replace("HALVES", "\\ud83d"));
    misspell_and_rename(&mut client, FILE);
}

#[test]
fn crlf_and_a_byte_order_mark_are_kept() {
    let text = format!("\u{feff}{}", echo("\"a\" + name").replace('\n', "\r\n"));
    let mut client = Client::start(&[(FILE, &text)]);
    client.open(FILE);
    misspell_and_rename(&mut client, FILE);
    let edits =
        client.ask("formatting", FILE, "", json!({ "options": { "tabSize": 2, "insertSpaces": true } }));
    assert_eq!(client.applied(FILE, &edits), text.replace("  return", "\r\n  return"));
}

#[test]
fn positions_past_the_end_are_the_end() {
    let mut client = Client::start(PROJECT);
    client.open(FILE);
    let features = "hover completion signatureHelp definition typeDefinition references documentHighlight \
                    codeAction inlayHint selectionRange";
    for (line, character) in [(7, 9000), (9000, 0), (u64::from(u32::MAX), 1_u64 << 53)] {
        let position = json!({ "line": line, "character": character });
        for feature in features.split(' ') {
            let params = json!({
                "textDocument": { "uri": client.uri(FILE) },
                "position": position,
                "positions": [position],
                "range": { "start": position, "end": { "line": 0, "character": 9000 } },
                "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
            });
            client.request(&format!("textDocument/{feature}"), params);
        }
    }
    let insert = |line: u64, text| {
        let position = json!({ "line": line, "character": 1_u64 << 53 });
        json!({ "range": { "start": position, "end": position }, "text": text })
    };
    let text = MAIN.replace("trim(greeting)", "trim(greeting) + typo") + "// end";
    let message = client.change(FILE, json!([insert(8, " + typo"), insert(9000, "// end")]), &text);
    client.write(message);
    let found = client.expect(FILE, &["unknown-name"]);
    assert_eq!(client.slice(FILE, &found[0]["range"]), "typo");
}

#[test]
fn paths_may_hold_spaces_and_accents() {
    let (main, helper) = ("mon café [1]/à faire.algal", "mon café [1]/lib/helper.algal");
    let mut client = Client::start(&[(main, MAIN), (helper, PROJECT[1].1)]);
    client.open(main);
    client.expect(main, &[]);
    // However a URI is escaped, it names the same buffer.
    let unescaped = format!("file://{}", client.sandbox.path(main).display());
    client.replace(main, "program main", "\n\nprogram main");
    let params =
        json!({ "textDocument": { "uri": unescaped }, "position": client.position(main, "{ na|me: guest") });
    let found = client.request("textDocument/definition", params);
    assert_eq!(client.show(&found[0]), format!("{helper}:2 name"));
}

#[test]
fn an_untitled_buffer_is_a_project_of_its_own() {
    let mut client = Client::start(&[]);
    client.open_with("untitled:Untitled-1", &echo("\"a\" + name"));
    let import = "import words from \"std/text/first_words.algal\"\n";
    client.open_with("untitled:Untitled-2", &format!("{import}{}", echo("name")));
    misspell_and_rename(&mut client, "untitled:Untitled-1");
    client.expect("untitled:Untitled-2", &["unused-import"]);
    client.close("untitled:Untitled-2");
    client.expect("untitled:Untitled-2", &[]);
}

#[test]
fn five_hundred_edits_in_one_write_keep_their_order() {
    let mut client = Client::start(&[(FILE, &echo("name + v0;"))]);
    client.open(FILE);
    // Each edit fits only the text that the one before it left.
    let word = |step: usize| format!("v{step}{};", "x".repeat(step % 7));
    let mut burst: String =
        (0..499).map(|step| client.replacement(FILE, &word(step), &word(step + 1))).collect();
    burst += &client.replacement(FILE, &word(499), "\n\nname");
    let params = client.at(FILE, "\n\nna|me", json!({ "newName": "who" }));
    let (id, request) = client.prepare("textDocument/rename", params);
    client.write(burst + &request);
    let edit = client.reply(id.into())["result"].take();
    assert_eq!(client.changed(&edit)[FILE], echo("name + \n\nname").replace("name", "who"));
    client.expect(FILE, &[]);
    assert!(client.published(FILE).map(|params| params["version"].as_i64()).is_sorted());
}

#[test]
fn no_edit_overtakes_a_request() {
    let mut client = Client::start(&[(FILE, &echo("name"))]);
    client.open(FILE);
    client.expect(FILE, &[]);
    let (mut burst, mut asked) = (String::new(), Vec::new());
    for _ in 0..200 {
        burst += &client.replacement(FILE, "program", "\nprogram");
        let params = client.at(FILE, "return |name", json!({}));
        let (id, request) = client.prepare("textDocument/hover", params.clone());
        burst += &request;
        asked.push((id, params["position"].clone()));
    }
    client.write(burst);
    for (id, position) in asked {
        assert_eq!(client.reply(id.into())["result"]["range"]["start"], position);
    }
}

#[test]
fn a_cancelled_request_is_answered_once() {
    let lets: String = (0..2000).map(|n| format!("  let v{n} = name + name\n")).collect();
    let mut client = Client::start(&[(FILE, &echo("name").replace("  return", &format!("{lets}  return")))]);
    client.open(FILE);
    // The edits and requests before the last one keep it waiting until its cancellation has been read.
    let (mut burst, mut ids) = (String::new(), Vec::new());
    for _ in 0..40 {
        burst += &client.replacement(FILE, "program", " program");
        let (id, request) = client.prepare("textDocument/hover", client.at(FILE, "return na|me", json!({})));
        burst += &request;
        ids.push(id);
    }
    let last = ids.pop().unwrap();
    client.write(burst + &notification("$/cancelRequest", json!({ "id": last })));
    client.notify("$/cancelRequest", json!({ "id": "never sent" }));
    assert_eq!(client.reply(last.into())["error"]["code"], -32800);
    for id in ids {
        assert!(client.reply(id.into()).get("result").is_some());
    }
    client.request("shutdown", Value::Null);
    assert!(client.heard.iter().all(|message| message.get("id").is_none()));
}

#[test]
fn a_panic_fails_one_request() {
    let mut client = Client::start(&[(FILE, &echo("\"a\" + name"))]);
    client.open(FILE);
    let error = client.exchange("algal/panic", json!({ "uri": client.uri(FILE) }))["error"].take();
    if cfg!(debug_assertions) {
        assert_eq!(error, json!({ "code": -32603, "message": "this is a bug in algalc: asked to panic" }));
    } else {
        assert_eq!(error["message"], "Method not found");
    }
    misspell_and_rename(&mut client, FILE);
}

#[test]
fn a_message_that_makes_no_sense_gets_an_error() {
    let mut client = Client::start(&[(FILE, &echo("\"a\" + name"))]);
    client.open(FILE);
    for (body, code) in [("{ not json", -32700), ("", -32700), ("[]", -32600), (r#"{"method":7}"#, -32600)] {
        client.write(frame(body));
        assert_eq!(client.reply(Value::Null)["error"]["code"], code, "{body}");
    }
    client.write("a stray line\r\n\r\n");
    assert_eq!(client.exchange("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(client.exchange("nothing/known", json!({}))["error"]["code"], -32601);
    let missing = json!({ "textDocument": { "uri": client.uri("missing.algal") } });
    assert_eq!(client.request("textDocument/documentSymbol", missing), Value::Null);
    misspell_and_rename(&mut client, FILE);
}

#[test]
fn a_buffer_past_the_size_limit_stays_in_step() {
    let mut client = Client::start(&[(FILE, &echo("\"a\" + name"))]);
    client.open(FILE);
    let padding = format!("// {}\nprogram", "x".repeat(70_000));
    client.replace(FILE, "program", &padding);
    client.expect(FILE, &["unreadable-file"]);
    assert_eq!(client.ask("hover", FILE, "+ na|me", json!({})), Value::Null);
    client.replace(FILE, &padding, "program");
    misspell_and_rename(&mut client, FILE);
}

#[test]
fn exit_is_clean_only_after_shutdown() {
    for (shutdown, status) in [(Some(Value::Null), 0), (Some(json!({})), 0), (None, 1)] {
        // It never answers the server's request to watch files, and leaves the input open.
        let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
        let mut client = Client::with(PROJECT, watching);
        client.open(FILE);
        if let Some(params) = shutdown {
            assert_eq!(client.request("shutdown", params), Value::Null);
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.status(), Some(status));
    }
}

#[test]
fn the_server_ends_with_its_input() {
    let mut client = Client::start(&[]);
    client.write("Content-Length: 99999999999\r\n\r\n{");
    client.close_input();
    assert_eq!(client.status(), Some(1));
}

#[test]
fn a_whole_session_can_come_in_one_write() {
    let mut client = Client::spawn(PROJECT);
    let (_, initialize) = client.prepare("initialize", json!({ "capabilities": {} }));
    let (id, hover) = client.prepare("textDocument/hover", client.at(FILE, "trim(gree|ting)", json!({})));
    let (_, shutdown) = client.prepare("shutdown", Value::Null);
    client.write([initialize, hover, shutdown, notification("exit", Value::Null)].concat());
    assert_eq!(client.status(), Some(0));
    assert!(client.reply(id.into())["result"]["contents"]["value"].as_str().unwrap().contains("greeting"));
}

#[test]
fn a_message_past_the_limit_is_skipped() {
    let mut client = Client::start(&[(FILE, &*echo("name"))]);
    let objects = format!("[{}0]", "{},".repeat(65_537));
    for (body, limit) in [(" ".repeat((4 << 20) + 1), "4 MiB"), (objects, "65536 opening braces")] {
        client.write(frame(&body));
        let refusal = format!("a message is larger than the limit of {limit}");
        assert_eq!(client.reply(Value::Null)["error"]["message"], refusal);
    }
    client.open(FILE);
    client.expect(FILE, &[]);
}
