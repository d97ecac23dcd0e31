//! Spans, as a collector on loopback gets them in JSON. `runtime/providers/sdks/traces.py` reads the protobufs.

use std::collections::BTreeMap;

use algal_contract::{Value, value};

use super::costs::project;
use super::mock::{Mock, Response};
use super::{Provider, SECRET, always};
use crate::sandbox::{Ran, Sandbox, at};

const CAPTURE: (&str, &str) = ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true");
const SOURCE: &str = r#"record Found { fact: text }
read tool search(query: text) -> Found from "search.v1"

program ask(question: text) -> text {
  budget { max_agent_calls: 1 }
  let found = call search using { query: question }
  let reply = generate "Explain the PROMPT." using { found, question }
  assert reply == "" else "not \(reply)"
  return reply
}
"#;
const KEYS: &str = r#"credential_env = "MOCK_KEY"
price = { input = 0, output = 10000 }
[tools."search.v1"]
effect = "read"
command = "cat >/dev/null; echo '{\"fact\": \"FACT\"}'"
"#;

fn sandbox() -> (Sandbox, Mock) {
    let model = always(Provider::OpenAi.wrote("ANSWER"));
    let sandbox = project(&model, KEYS);
    sandbox.write("ask.algal", SOURCE);
    (sandbox, model)
}

fn traced(sandbox: &Sandbox, line: &str, collector: &str, more: &[(&str, &str)], status: i32) -> Ran {
    let mut command = sandbox.command(line);
    command.env("MOCK_KEY", SECRET).env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.trim_end_matches("/v1"));
    Ran::of(command.env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json").envs(more.iter().copied()), status)
}

/// By name, each with its attributes among its members.
fn spans(collector: &Mock) -> BTreeMap<String, Value> {
    let list = |value: &Value, path| at(value, path).as_list().unwrap().to_vec();
    let flat = |span: Value| {
        let add = |span: algal_contract::Map, it: &Value| {
            let value = at(it, "value").as_map().unwrap().values().next().unwrap().clone();
            span.with(at(it, "key").as_str().unwrap(), value)
        };
        let all = list(&span, "attributes").iter().fold(span.as_map().unwrap().clone(), add);
        (at(&span, "name").as_str().unwrap().to_owned(), all.into())
    };
    collector
        .received()
        .iter()
        .flat_map(|it| list(&it.body, "resourceSpans.0.scopeSpans.0.spans"))
        .map(flat)
        .collect()
}

#[test]
fn a_run_is_a_span_with_its_calls_below_it_and_none_of_its_values() {
    let ((sandbox, _model), collector) = (sandbox(), always(Response::status(200, "{}")));
    let line = "algal run ask.algal --arg question=QUESTION";
    let parent = ("TRACEPARENT", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");
    let ran =
        traced(&sandbox, line, &collector.url(), &[("OTEL_EXPORTER_OTLP_HEADERS", "x-team=tide"), parent], 1);
    let spans = spans(&collector);
    assert_eq!(Vec::from_iter(spans.keys()), ["chat small", "execute_tool search.v1", "invoke_agent ask"]);
    let [chat, tool, run] = [0, 1, 2].map(|index| spans.values().nth(index).unwrap());
    assert!([chat, tool].iter().all(|call| call.get("parentSpanId") == run.get("spanId")));
    assert_eq!(run.get("parentSpanId"), Some(&value!("b7ad6b7169203331")));
    assert_eq!(chat.get("gen_ai.usage.input_tokens"), Some(&value!("61")));
    assert_eq!(
        (chat.get("algal.cost"), run.get("error.type")),
        (Some(&value!(0.07)), Some(&value!("EXPR_FAILED")))
    );

    let sent = &collector.received()[0];
    assert!(sent.head.starts_with("POST /v1/traces ") && sent.head.contains("x-team: tide"), "{}", sent.head);
    for word in ["PROMPT", "QUESTION", "FACT", "ANSWER", SECRET] {
        assert!(!sent.body.canonical().contains(word), "{word}");
    }
    let untraced = traced(&sandbox, line, &collector.url(), &[("OTEL_SDK_DISABLED", "true")], 1);
    assert_eq!((untraced.stdout, collector.received().len()), (ran.stdout, 1));
}

#[test]
fn values_are_sent_if_asked_for_but_never_a_credential() {
    let ((sandbox, _model), collector) = (sandbox(), always(Response::status(200, "{}")));
    traced(
        &sandbox,
        &format!("algal run ask.algal --arg question=QUESTION-{SECRET}"),
        &collector.url(),
        &[CAPTURE],
        1,
    );
    let sent = collector.received()[0].body.canonical();
    for word in ["PROMPT", "QUESTION-[redacted]", "FACT", "not ANSWER"] {
        assert!(sent.contains(word), "{word}");
    }
    assert!(!sent.contains(SECRET));
}

#[test]
fn a_dispatch_is_a_span_too() {
    let ((sandbox, _model), collector) = (sandbox(), always(Response::status(200, "{}")));
    let started = traced(&sandbox, "algal process start p p.algal --format json", &collector.url(), &[], 0);
    let run = &spans(&collector)["invoke_agent three"];
    assert_eq!(run.get("algal.run.cost"), Some(&value!(0.21)));
    assert!(started.stdout.contains(run.get("algal.receipt").unwrap().as_str().unwrap()));
}

#[test]
fn a_collector_that_takes_nothing_is_a_warning() {
    let (sandbox, _model) = sandbox();
    let (refusing, broken) = (always(Response::status(401, "")), always(Response::raw("")));
    let stalling = always(Response::raw("").then_stall());
    for (address, more, reason) in [
        (refusing.url(), None, "the collector answered HTTP 401"),
        (broken.url(), None, "the collector cannot be reached"),
        (stalling.url(), None, "the collector did not take them in time"),
        ("collector:4318".into(), None, "OTEL_EXPORTER_OTLP_ENDPOINT: the URL must be a full one"),
        (refusing.url(), Some(("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")), "only http/protobuf and http/json"),
    ] {
        let ran = traced(&sandbox, "algal run p.algal", &address, more.as_slice(), 0);
        assert!(ran.stderr.contains("traces were not sent") && ran.stderr.contains(reason), "{}", ran.stderr);
    }
}
