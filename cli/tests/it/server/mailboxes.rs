//! Mail can stand for a decision, so it needs a token that may approve.

use super::*;

const LISTEN: &str = r#"record Letter { id: text, message: json }
write tool receive(mailbox: cap "mailbox-receive") -> Letter from "mailbox.receive.v1"
program listen(inbox: cap "mailbox-receive") -> json {
  budget { max_agent_calls: 0 }
  let letter = call receive using { mailbox: inbox }
  return letter.message
}"#;
const RUNNER: &str = "Authorization: Bearer runs";
const MESSAGES: &str = "/v1/mailboxes/desk/messages";

#[test]
fn a_message_wakes_a_process_and_a_handle_alone_grants_nothing() {
    let sandbox = project();
    sandbox.write("listen.algal", LISTEN);
    let server = Server::start(&sandbox, "");
    let desk = server.post("/v1/mailboxes", r#"{"name":"desk"}"#).json(200);
    server.post("/v1/mailboxes", r#"{"name":"desk","maxMessages":2}"#).refuses(409, "exists");
    assert!(!server.ask("GET /v1/mailboxes", &[RUNNER], "").body.contains("cap:"));
    server
        .post("/v1/programs/listen/processes?name=watch", value!({ "inbox": at(&desk, "receive") }))
        .json(202);
    assert_eq!(text_at(&server.once("watch", "suspended"), "waitsFor"), "mail");

    let (letter, route) = (value!({ "message": "high tide" }), format!("POST {MESSAGES}"));
    server.ask(&route, &[&format!("Authorization: Bearer {}", text_at(&desk, "send"))], &letter).json(401);
    for change in [&route, "POST /v1/mailboxes", &format!("DELETE {MESSAGES}/any")] {
        server.ask(change, &[RUNNER], &letter).refuses(403, "change mail");
    }
    server.ask(&route, &["Authorization: Bearer approves"], &letter).json(200);
    assert_eq!(text_at(&server.once("watch", "complete"), "result"), "high tide");
}

#[test]
fn a_message_is_sent_once_for_a_key_and_stays_until_it_is_removed() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    server.post("/v1/mailboxes", r#"{"name":"desk","maxMessages":1}"#).json(200);
    assert_eq!(server.get(MESSAGES), value!({}));
    let send = |text: &str| {
        server.ask(&format!("POST {MESSAGES}"), &["Idempotency-Key: 1"], value!({ "message": text }))
    };
    let id = text_at(&send("a").json(200), "id");
    assert_eq!(text_at(&send("a").json(200), "id"), id);
    send("b").json(409);
    server.post(MESSAGES, r#"{"message":null}"#).refuses(429, "full");
    server.post(MESSAGES, "{}").refuses(422, "message");
    let remove = |id: &str| server.ask(&format!("DELETE {MESSAGES}/{id}"), &[], "");
    remove("other").json(404);
    for _ in 0..2 {
        assert_eq!(at(&server.get(MESSAGES), "oldest"), value!({ "id": &id, "message": "a" }));
    }
    remove(&id).json(200);
    assert_eq!(server.get(MESSAGES), value!({}));
}
