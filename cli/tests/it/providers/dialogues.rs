//! Earlier messages, earlier attempts and tools, as each protocol has them.

use algal_contract::dialogue::{ANSWER_PROMPT, TURN_PROMPT};
use algal_contract::{Map, Value, value};

use super::mock::{Mock, Response};
use super::{Outcome, PROVIDERS, Provider, always, error};
use crate::sandbox::{Sandbox, at, text_at};

/// A manifest of one request, with these inputs beside its instruction.
pub(super) fn dialogue(prompt: &str, output: Value, inputs: Value) -> Value {
    let inputs = inputs.as_map().unwrap().with("instruction", "Help.");
    let each = |port: &dyn Fn(&Value) -> Value| {
        inputs.iter().map(|(name, it)| (name.clone(), port(it))).collect::<Map>()
    };
    let given = value!({ "id": "given", "kind": "const", "outputs": each(&|it| value!({ "type": "json", "value": it })) });
    let ports = each(&|_| value!({ "type": "json" }));
    let ask = value!({ "id": "ask", "kind": "agent", "prompt": prompt, "output": output, "inputs": ports });
    let edge =
        |name| value!({ "from": { "cell": "given", "port": name }, "to": { "cell": "ask", "port": name } });
    let edges: Value = inputs.keys().map(edge).collect();
    value!({ "contract": "algal.organism.v1", "key": "organism:p", "name": "p", "cells": [given, ask], "edges": edges })
}

pub(super) fn tools() -> Value {
    let properties = value!({ "id": { "type": "integer" }, "note": { "type": "string" } });
    let parameters = value!({ "type": "object", "properties": properties, "required": ["id"], "additionalProperties": false });
    value!([{ "name": "shop.order", "parameters": parameters }])
}

fn count() -> Value {
    value!({ "type": "object", "properties": { "n": { "type": "integer" } }, "required": ["n"] })
}

fn text() -> Value {
    value!({ "type": "string" })
}

fn turn(answer: Value, steps: Value) -> String {
    let anything = value!({ "type": ["object", "array", "string", "number", "boolean", "null"] });
    let inputs = value!({ "context": "Order 7?", "steps": steps, "tools": tools(), "answer": answer });
    dialogue(TURN_PROMPT, value!({ "kind": "json", "schema": anything }), inputs).canonical()
}

fn answering(inputs: Value) -> String {
    dialogue(ANSWER_PROMPT, value!({ "kind": "text" }), inputs).canonical()
}

fn calling(provider: Provider, name: &str, arguments: &str) -> Response {
    let function = |name| value!({ "id": "x", "type": "function", "function": { "name": name, "arguments": arguments } });
    let message = value!({ "content": "Let me look.", "tool_calls": [function(name), function("second")] });
    let input = algal_contract::json::parse(arguments).unwrap_or_else(|_| arguments.into());
    let block = |name| value!({ "type": "tool_use", "id": "x", "name": name, "input": &input });
    let blocks = value!([{ "type": "text", "text": "Let me look." }, block(name), block("second")]);
    let openai = value!({ "choices": [{ "finish_reason": "tool_calls", "message": message }] });
    Response::status(200, provider.either(openai, value!({ "content": blocks, "stop_reason": "tool_use" })))
}

/// A line for each message of the last request.
fn said(outcome: &Outcome) -> Vec<String> {
    let line = |message: &Value| {
        let content = message.get("tool_calls").or(message.get("content")).unwrap();
        format!(
            "{}: {}",
            text_at(message, "role"),
            content.as_str().map_or_else(|| content.canonical(), String::from)
        )
    };
    at(&outcome.received.last().unwrap().body, "messages").as_list().unwrap().iter().map(line).collect()
}

fn chat(turns: &[(&str, &str)], omitted: u64) -> String {
    let turns: Value = turns.iter().map(|(role, text)| value!({ "role": *role, "content": *text })).collect();
    answering(value!({ "context": { "hours": "9-5" }, "history": { "turns": turns, "omitted": omitted } }))
}

#[test]
fn a_history_is_sent_as_turns() {
    let run = |provider: Provider, source: &str| provider.run(source, always(provider.wrote("Yes.")), "", 0);
    let source = chat(&[("assistant", "Hello."), ("user", " "), ("user", "Open?")], 3);
    let data = "<hours>9-5</hours>\n\nEarlier messages of this conversation are left out for lack of room.";
    assert_eq!(
        said(&run(Provider::OpenAi, &source)),
        [&format!("system: Help.\n\n{data}"), "assistant: Hello.", "user: (empty)", "user: Open?"]
    );
    let outcome = run(Provider::Anthropic, &source);
    assert_eq!(said(&outcome)[..2], ["user: (The conversation starts.)", "assistant: Hello."]);
    assert_eq!((said(&outcome).len(), at(&outcome.received[0].body, "system.1.text")), (3, data.into()));

    let data = "user: <hours>9-5</hours>";
    assert_eq!(said(&run(Provider::OpenAi, &chat(&[], 0))), ["system: Help.", data]);
    let source = chat(&[("user", "Hi."), ("assistant", "Hello.")], 0);
    assert_eq!(
        said(&run(Provider::OpenAi, &source)),
        ["system: Help.", "user: Hi.", "assistant: Hello.", data]
    );
}

#[test]
fn without_a_system_role_the_roles_alternate() {
    let mock =
        Mock::in_turn(vec![error(400, "Conversation roles must alternate"), Provider::OpenAi.wrote("Yes.")]);
    let source = chat(&[("user", "Hi."), ("assistant", "A"), ("assistant", "B"), ("user", "Open?")], 0);
    assert_eq!(
        said(&Provider::OpenAi.run(&source, mock, "", 0)),
        ["user: Help.\n\n<hours>9-5</hours>\n\nHi.", "assistant: A\n\nB", "user: Open?"]
    );
}

#[test]
fn refused_answers_are_shown_with_what_was_wrong() {
    let steps = value!([
        { "answer": { "n": 1 }, "error": "It must be even." },
        { "answer": { "n": "x" }, "error": "expected integer" },
        { "error": "It must be even.", "elided": true },
        { "error": "no reply" },
    ]);
    let output = value!({ "kind": "json", "schema": count() });
    let source = dialogue(ANSWER_PROMPT, output, value!({ "context": "Two.", "steps": steps })).canonical();
    let said = said(&Provider::OpenAi.run(&source, always(Response::answer(value!({ "n": 2 }))), "", 0));
    assert_eq!(
        said[2..].iter().map(|it| it.lines().next().unwrap()).collect::<Vec<_>>(),
        [
            r#"assistant: {"value":{"n":1}}"#,
            "user: That answer cannot be used: It must be even.",
            r#"assistant: {"value":{"n":"x"}}"#,
            r#"user: That answer cannot be used: `value.n` must be integer, and is "x"."#,
            "assistant: (This answer is left out for lack of room.)",
            "user: That answer cannot be used: It must be even.",
            "assistant: (no answer)",
            "user: That answer cannot be used: no reply.",
        ]
    );
}

#[test]
fn each_later_attempt_of_ensure_is_shown_a_reply_that_could_not_be_read() {
    let source = r#"program p() -> integer {
      budget { max_agent_calls: 3 }
      return generate "Count." using "a b" as integer ensure it == 2 else "Count again." max_attempts 3
    }"#;
    for provider in PROVIDERS {
        let replies = ["Some, I think.", "3", "2"].map(|text| provider.wrote(text));
        let said = said(&provider.run(source, Mock::in_turn(replies.into()), "", 0));
        assert_eq!(
            said[said.len() - 4..].iter().map(|it| it.lines().next().unwrap()).collect::<Vec<_>>(),
            [
                "assistant: Some, I think.",
                "user: That answer cannot be used: the reply holds no JSON in that form.",
                r#"assistant: {"value":3}"#,
                "user: That answer cannot be used: Count again.",
            ]
        );
    }
}

#[test]
fn an_answer_of_the_wrong_type_is_shown_to_the_next_attempt_of_ensure_with_its_field() {
    let source = r#"record R { due: date, n: integer }
    program p() -> R {
      budget { max_agent_calls: 2 }
      return generate "Read." using 1 as R ensure it.n > 0 else "More." max_attempts 2
    }"#;
    for provider in PROVIDERS {
        let replies = [r#"{"n": 1}"#, r#"{"due": "2026-01-01", "n": 1}"#].map(|text| provider.wrote(text));
        let said = said(&provider.run(source, Mock::in_turn(replies.into()), "", 0));
        let [.., answer, correction] = &said[..] else { panic!("{said:?}") };
        assert!(
            answer.ends_with(r#"{"value":{"n":1}}"#) && correction.contains("`value.due` is missing"),
            "{said:?}"
        );
    }
}

#[test]
fn ensure_sends_no_request_again_that_a_plain_attempt_would_not() {
    let source = r#"program p() -> text {
      budget { max_agent_calls: 3 }
      return generate "Go." using 1 ensure it != "" else "More." max_attempts 3
    }"#;
    for provider in PROVIDERS {
        let outcome = provider.run(source, always(error(401, "bad key")), "", 1);
        assert_eq!(outcome.receipt.get("effects").and_then(Value::as_list).unwrap().len(), 1);
    }
}

#[test]
fn an_agent_goes_on_after_bad_calls_and_an_empty_reply() {
    let source = r#"
    record Order { state: text }
    read tool order(id: integer) -> Order from "shop.order.v1"
    program p() -> text {
      budget { max_agent_calls: 5 }
      return agent "Help." using "Order 7?" tools [order] max_turns 5
    }"#;
    let provider = Provider::OpenAi;
    let mock = Mock::in_turn(vec![
        calling(provider, "order", "{id"),
        provider.wrote(""),
        calling(provider, "order", r#"{"id":"x"}"#),
        calling(provider, "order", r#"{"id":7}"#),
        provider.wrote("It is sent."),
    ]);
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", source);
    let command = r#"command = """echo '{"state":"sent"}'""""#;
    sandbox.write("algal.toml", format!("[tools.\"shop.order.v1\"]\neffect = \"read\"\n{command}"));
    let receipt = sandbox.run(&format!("algal run p.algal --base-url {} --model m", mock.url()), 0).json();
    let said = said(&Outcome { receipt, stderr: String::new(), received: mock.received() });
    for (at, words) in [
        (3, "were: {id"),
        (5, "the reply is empty"),
        (7, "`id` must be integer"),
        (9, r#"tool: {"state":"sent"}"#),
    ] {
        assert!(said[at].contains(words), "{said:#?}");
    }
}

#[test]
fn earlier_calls_go_through_the_providers_tool_calling() {
    let steps = value!([
        { "tool": "shop.order", "inputs": { "id": 7 }, "output": { "state": "sent" } },
        { "tool": "shop.order", "inputs": { "id": 8 }, "error": "denied" },
    ]);
    let source = turn(count(), steps);
    let [openai, anthropic] = PROVIDERS.map(|provider| {
        let mock = always(calling(provider, "shop_order", r#"{"id":9,"note":null}"#));
        let outcome = provider.run(&source, mock, "--show-requests", 0);
        assert_eq!(outcome.effect("0.output"), value!({ "tool": "shop.order", "inputs": { "id": 9 } }));
        outcome.says("call00002");
        outcome.received[0].body.clone()
    });
    assert_eq!(at(&openai, "tools.0.function.parameters"), at(&tools(), "0.parameters"));
    assert_eq!((openai.get("response_format"), at(&openai, "parallel_tool_calls")), (None, false.into()));
    let function = value!({ "name": "shop_order", "arguments": r#"{"id":7}"# });
    assert_eq!(
        at(&openai, "messages.2.tool_calls"),
        value!([{ "id": "call00001", "type": "function", "function": function }])
    );
    assert_eq!(
        at(&openai, "messages.3"),
        value!({ "role": "tool", "tool_call_id": "call00001", "content": r#"{"state":"sent"}"# })
    );
    assert_eq!(at(&anthropic, "tool_choice"), value!({ "type": "auto", "disable_parallel_tool_use": true }));
    assert_eq!(at(&anthropic, "messages.3.content.0.input"), value!({ "id": 8 }));
    let result = at(&anthropic, "messages.4.content.0");
    assert_eq!(
        [at(&result, "is_error"), at(&result, "content")],
        [true.into(), "The call failed: denied".into()]
    );
}

#[test]
fn the_model_is_told_what_was_wrong_with_a_call_and_what_is_left_out() {
    let invalid =
        |tool, inputs: Value| value!({ "tool": tool, "inputs": inputs, "error": "bad", "invalid": true });
    let cases = [
        (invalid("re fund", value!({})), r#"there is no tool "re fund". The tools are: shop_order"#),
        (invalid("shop.order", value!({})), "`id` is missing"),
        (invalid("shop.order", value!({ "id": "x" })), "`id` must be integer"),
        (invalid("shop.order", value!({ "id": 1, "to": 2 })), "`to` is not expected"),
        (invalid("shop.order", "{id".into()), "must be one JSON object, and were: {id"),
        (value!({ "tool": "shop.order", "elided": true }), "The arguments of this call are left out"),
        (value!({ "tool": "shop.order", "inputs": {}, "output": "[1,", "elided": true }), "[1,\n[The rest"),
        (value!({ "answer": "{\"n\": ", "error": "expected object" }), "the JSON is malformed"),
        (invalid("", "{\"n\": 1}".into()), "it is cut short"),
    ];
    let source = turn(count(), cases.iter().map(|(step, _)| step).collect());
    let said = said(&Provider::OpenAi.run(&source, always(Response::answer(value!({ "n": 2 }))), "", 0));
    for (pair, (_, words)) in said[2..].chunks(2).zip(&cases) {
        assert!(pair[1].contains(words), "{pair:?}");
    }
    assert!(said[2].contains("re_fund") && said[10].contains(r#""arguments":"{}""#), "{said:?}");
}

#[test]
fn nothing_that_the_model_writes_fails_a_turn() {
    let sent_back = |text| value!({ "tool": "", "inputs": text });
    for provider in PROVIDERS {
        let cut_off = provider.either(
            provider
                .with("choices", value!([{ "finish_reason": "length", "message": { "content": "It wa" } }])),
            Response::status(200, value!({ "stop_reason": "max_tokens", "content": "It wa" })),
        );
        for (answer, response, expected) in [
            (
                count(),
                calling(provider, "shop_order", "{id"),
                value!({ "tool": "shop.order", "inputs": "{id" }),
            ),
            (count(), calling(provider, "other", ""), value!({ "tool": "other", "inputs": {} })),
            (count(), provider.wrote("No idea."), "No idea.".into()),
            (count(), provider.wrote(r#"{"value":{"n":"2"}}"#), value!({ "n": 2 })),
            (text(), provider.wrote("Sent."), "Sent.".into()),
            (text(), provider.wrote(""), sent_back("")),
            (text(), provider.wrote(r#"{"tool": "shop"#), sent_back(r#"{"tool": "shop"#)),
            (text(), cut_off, sent_back("It wa")),
        ] {
            assert_eq!(
                provider.run(&turn(answer, value!([])), always(response), "", 0).effect("0.output"),
                expected
            );
        }
    }
}

#[test]
fn an_answer_from_a_model_that_was_not_shown_its_tools_is_not_taken() {
    for (supports_tools, expected) in
        [(true, "Early tide.".into()), (false, value!({ "tool": "", "inputs": {} }))]
    {
        let properties = value!({ "chat_template_caps": { "supports_tools": supports_tools } });
        let mock = Mock::in_turn(vec![
            Provider::OpenAi.with("timings", value!({})),
            Response::status(200, properties),
        ]);
        let outcome = Provider::OpenAi.run(&turn(text(), value!([])), mock, "", 0);
        assert!(outcome.received[1].head.starts_with("GET /props "));
        assert_eq!(outcome.effect("0.output"), expected);
    }
}

#[test]
fn the_last_turn_must_answer() {
    let source = answering(value!({ "context": "Order 7?", "steps": [], "tools": tools() }));
    for provider in PROVIDERS {
        let outcome = provider.run(&source, always(calling(provider, "shop_order", "{}")), "", 1);
        assert_eq!(outcome.effect("0.error.code"), "EFFECT_UNPARSEABLE".into());
        outcome.says("called the tool `shop_order` on its last turn");
        let choice = provider.either("none".into(), value!({ "type": "none" }));
        assert_eq!(at(&outcome.received[0].body, "tool_choice"), choice);
        assert!(said(&outcome).last().unwrap().ends_with("Give your answer now, from what you have."));
    }
}

#[test]
fn tools_are_described_in_words_to_a_server_that_refuses_them() {
    let source = turn(text(), value!([{ "tool": "shop.order", "inputs": { "id": 7 }, "output": "sent" }]));
    for (provider, refusal) in [
        (Provider::OpenAi, error(400, "small does not support tools")),
        (Provider::OpenAi, error(500, "tools param requires --jinja flag")),
        (Provider::Anthropic, error(400, "Expected `thinking` or `redacted_thinking`, but found `tool_use`")),
    ] {
        let call = provider.wrote(r#"I will look. {"tool": "shop_order", "inputs": {"id": 8}}"#);
        let outcome = provider.run(&source, Mock::in_turn(vec![refusal, call]), "", 0);
        assert_eq!(outcome.effect("0.output"), value!({ "tool": "shop.order", "inputs": { "id": 8 } }));
        let (body, said) = (&outcome.received[1].body, said(&outcome));
        assert!(body.get("tools").is_none() && body.canonical().contains("You have these tools"));
        assert_eq!(said[said.len() - 2], r#"assistant: {"tool":"shop_order","inputs":{"id":7}}"#);
        assert!(said[said.len() - 1].contains("<result>sent</result>"));
    }
}
