use algal_ide::CompletionKind as Kind;

use super::PROJECT;
use crate::completion::{check, labels, named, of_kind};

fn in_body(statements: &str) -> String {
    let [start, end] = ["  let limit", "\n}\n\ntest"].map(|text| PROJECT.find(text).unwrap());
    format!("{}  {statements}{}", &PROJECT[..start], &PROJECT[end..])
}

fn in_test(statement: &str) -> String {
    PROJECT.replace("answer sent with true", statement)
}

#[test]
fn each_form_offers_the_clauses_that_it_still_allows() {
    check(
        |text| labels(&in_body(&format!("return {text}"))),
        &[
            ("agent \"Go.\" $0", "using"),
            ("agent \"Go.\" using 1 $0", "tools | max_turns | as | history | ensure | route"),
            ("agent \"Go.\" using 1 max_turns 2 as Reply tools [jot] $0", "history | ensure | route"),
            ("generate \"Go.\" using 1 history past $0", "as | ensure | route | max_attempts"),
            ("generate \"Go.\" using 1 ensure it != \"\" $0", "else"),
            (
                "generate \"Go.\" using 1 ensure true else \"a\" $0",
                "as | history | ensure | route | max_attempts",
            ),
            ("generate \"Go.\" using 1 as text in topics $0", "history | ensure | route | max_attempts"),
            ("approve \"Go?\" using 1 $0", "within | route"),
            ("approve \"Go?\" using 1 within delay $0", "route"),
        ],
    );
    let shadowed = in_body("let agent = 1\n  return approve \"Go?\" using agent $0");
    assert_eq!(labels(&shadowed), "within | route");
    assert!(named("agent", &in_body("return $0")).snippet.unwrap().contains("max_turns"));
}

#[test]
fn an_agent_is_offered_what_it_lacks_and_can_call() {
    let tools = |list: &str| in_body(&format!("return agent \"Go.\" using 1 tools {list}"));
    let own = |list: &str| labels(&tools(list)).split(" | ").take(3).collect::<Vec<_>>().join(" | ");
    check(
        own,
        &[
            ("[$0] max_turns 2", "notify | find | refund"),
            ("[notify, $0", "find | refund | jot"),
            ("[re$0, find]", "notify | refund | jot"),
            ("[refund $0]", "unattended"),
            ("[notify un$0] max_turns 2", "unattended"),
            ("[find $0]", ""),
            ("[refund unattended $0]", ""),
        ],
    );
    assert_eq!(named("refund", &tools("[$0]")).snippet, None);
    assert_eq!(named("top_k", &tools("[$0]")).extra_edits.len(), 1);
    assert_eq!(
        of_kind(Kind::Tool, &tools("[$0]").replace("jot(line: text", "jot(line: [image]")),
        "find | refund"
    );
}

#[test]
fn it_is_in_scope_only_in_an_ensure() {
    let request = |rest: &str| in_body(&format!("return generate \"Go.\" using 1 {rest}"));
    let outer = "photo | delay | topics | past";
    check(
        |rest| of_kind(Kind::Variable, &request(rest)),
        &[
            ("ensure $0", &format!("it | {outer}")),
            ("ensure true else $0", &format!("it | {outer}")),
            ("ensure true else \"\\($0)\"", &format!("it | {outer}")),
            ("ensure true else \"a\" history p$0", "topics | past | photo | delay"),
            ("as text in $0", outer),
        ],
    );
    check(
        |rest| labels(&request(rest)),
        &[
            ("as Reply ensure it.$0", "body"),
            ("ensure it.$0 != \"\" else \"a\" as Reply", "body"),
            ("as Reply ensure true else \"\\(it.$0)\"", "body"),
            ("as Turn ensure it.role == \"$0\"", "assistant | user"),
            ("history [{ $0 }]", "role | content | role, content"),
            ("history [{ role: \"$0\" }]", "assistant | user"),
        ],
    );
}

#[test]
fn an_image_is_a_type_with_two_fields() {
    assert_eq!(labels(&in_body("return photo?.$0")), "image | media_type");
    assert_eq!(named("image", "record A { a: $0 }").kind, Kind::Type);
    let commented = "fn f(\n  /// Mine.\n  a: image\n) -> text { a.$0 }";
    assert_eq!(named("media_type", commented).documentation, None);
}

#[test]
fn a_test_is_offered_an_agents_tools_approvals_and_choices() {
    let own = "reply | find | refund | jot | approve_notify | approve_refund | topic | sent";
    check(
        |statement| labels(&in_test(statement)),
        &[
            ("answer $0", &format!("{own} | notify.draft | notify.post")),
            ("expect calls.reply[0].$0", "instruction | context | history | steps"),
            ("expect calls.sent[0].$0", "context | within"),
            ("answer reply with { tool: \"$0\" }", "find | notify | refund | jot"),
            ("answer reply with { tool: \"jot\", $0 }", "inputs"),
            ("answer reply with { tool: \"refund\", inputs: { $0 } }", "cents"),
        ],
    );
    named("{ tool: \"notify\", inputs: { note: \"\" } }", &in_test("answer reply with $0"));
    let hasty = in_test("answer $0").replace("max_turns 4", "max_turns 1");
    assert_eq!(labels(&hasty), "reply | topic | sent");
}
