//! Asking for and reading what schema version 100 adds.

use algal_contract::guide::{Guide, Layout};
use algal_contract::{Map, Value, json, value};
use algal_prompt::{Alternative, Enforcer, Source, Task, Token, in_order};

const ACTION: &str = r#"{"type":["object","null"],"anyOf":[
    {"type":"object","required":["cents","kind"],"properties":{"cents":{"type":"integer"},"note":{"type":"string"},
        "due":{"type":["string","null"],"format":"date"},"kind":{"type":"string","enum":["refund"]}}},
    {"required":["kind","value"],"properties":{"kind":{"type":"string","enum":["reply"]}}},
    {"type":"object","required":["kind"],"properties":{"kind":{"type":"string","enum":["escalate"]}}}]}"#;

fn task(schema: &str, answer: Layout, enforcer: Option<Enforcer>) -> Task {
    let output = value!({ "kind": "json", "schemaVersion": 100, "schema": json::parse(schema).unwrap() });
    Task::new(&value!({ "prompt": "Go.", "output": output }), &Guide { answer, ..Guide::default() }, enforcer)
}

/// The answer as canonical JSON, or the reason why there is none or why it does not fit.
fn read(schema: &str, enforcer: Option<Enforcer>, reply: &str) -> String {
    let task = task(schema, Layout::default(), enforcer);
    match task.read(reply, &[]) {
        Ok(answer) => task.misfit(&answer.value).unwrap_or_else(|| answer.value.canonical()),
        Err(refusal) => refusal.reason,
    }
}

fn sent(schema: &str, enforcer: Enforcer) -> Value {
    let whole = task(schema, Layout::default(), Some(enforcer)).schema().unwrap();
    whole.get("properties").unwrap().get("value").unwrap().clone()
}

fn layout(description: Option<&str>, fields: &[&str]) -> Layout {
    let fields = fields.iter().map(|&name| (name.into(), Layout::default())).collect();
    Layout { description: description.map(String::from), fields, ..Layout::default() }
}

fn action_layout() -> Layout {
    let variants = vec![
        ("escalate".into(), layout(Some("A person must look."), &[])),
        ("refund".into(), layout(None, &["note", "cents", "due"])),
    ];
    Layout { variants, ..layout(Some("What to do."), &[]) }
}

fn labels(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("topic_{number}"))
}

#[test]
fn variants_are_alternatives_with_their_kind_first() {
    let form = r#"{"value": {"kind": "refund", "cents": integer, "note": string | null, "due": string | null (a date, as YYYY-MM-DD)} | {"kind": "reply", "value": any JSON} | {"kind": "escalate"} | null}"#;
    let words = task(ACTION, Layout::default(), None).joined();
    assert!(words.contains(form), "{words}");
    for (enforcer, required) in [
        (Enforcer::OpenAi, value!(["kind", "cents", "note", "due"])),
        (Enforcer::Anthropic, value!(["kind", "cents"])),
    ] {
        let schema = sent(ACTION, enforcer);
        let [refund, reply, escalate, null] = &schema.get("anyOf").unwrap().as_list().unwrap()[..] else {
            panic!("{schema}")
        };
        assert_eq!((schema.get("type"), null), (None, &value!({ "type": "null" })));
        assert_eq!(refund.get("required"), Some(&required));
        for variant in [refund, reply, escalate] {
            assert!(in_order(variant.get("properties").unwrap()).starts_with(r#"{"kind":"#), "{variant}");
            assert_eq!(variant.get("additionalProperties"), Some(&false.into()));
        }
    }
}

#[test]
fn the_guide_orders_and_describes_variants_and_their_fields() {
    let form = r#"// What to do.
{"value": one of (
  // A person must look.
  | {
    "kind": "escalate"
  }
  | {
    "kind": "refund",
    "note": string | null,
    "cents": integer,"#;
    let words = task(ACTION, action_layout(), None).joined();
    assert!(words.contains(form), "{words}");
    let context = value!({ "inputs": { "context": [{ "cents": 1, "kind": "refund", "note": "x" }] } });
    let guide = Guide { context: action_layout(), ..Guide::default() };
    let words = Task::new(&value!({ "context": context }), &guide, None).joined();
    assert_eq!(words, r#"<data>[{"kind":"refund","note":"x","cents":1}]</data>"#);
    assert_ne!(
        guide.to_value(),
        Guide { context: layout(Some("What to do."), &[]), ..Guide::default() }.to_value()
    );
}

#[test]
fn a_variant_is_read_as_leniently_as_a_record() {
    for (reply, answer) in [
        (
            r#"{"value":{"kind":"Refund","cents":"5","note":null,"due":null}}"#,
            r#"{"cents":5,"due":null,"kind":"refund"}"#,
        ),
        (r#"Given {"id": 7}: {"kind":"escalate"}."#, r#"{"kind":"escalate"}"#),
        (r#"{"value":"Escalate"}"#, r#"{"kind":"escalate"}"#),
        (r#"{"kind":"reply","value":{"a":1}}"#, r#"{"kind":"reply","value":{"a":1}}"#),
        (r#"{"value":null}"#, "null"),
        (r#"{"value":{"kind":"refund"}}"#, "`value.cents` is missing"),
        (r#"{"value":{"cents":1}}"#, "`value.kind` is missing"),
        (
            r#"{"value":{"kind":"wait"}}"#,
            r#"`value.kind` must be "refund" | "reply" | "escalate", and is "wait""#,
        ),
        (
            r#"{"kind":"refund","cents":1,"due":"2023-02-29"}"#,
            r#"`value.due` must be string | null (a date, as YYYY-MM-DD), and is "2023-02-29""#,
        ),
    ] {
        assert_eq!(read(ACTION, None, reply), answer, "{reply}");
    }
    let enforced = |text: &str| {
        read(
            ACTION,
            Some(Enforcer::OpenAi),
            &value!({ "value": { "kind": "reply", "value": text } }).canonical(),
        )
    };
    assert_eq!(enforced("[1]"), r#"{"kind":"reply","value":[1]}"#);
    assert!(enforced(r#"{"a":"#).contains("`value.value` is malformed"));
}

#[test]
fn null_is_an_alternative_and_stays_null() {
    let label = r#"{"type":["string","null"],"enum":["warm",null]}"#;
    assert_eq!(
        sent(label, Enforcer::OpenAi),
        value!({ "anyOf": [{ "type": "string", "enum": ["warm"] }, { "type": "null" }] })
    );
    let record = r#"{"type":["object","null"],"required":["a"],"properties":{"a":{"type":"number"}}}"#;
    for schema in
        [label, record, r#"{"type":["integer","null"]}"#, r#"{"type":["string","null"],"format":"date"}"#]
    {
        for reply in ["null", r#"{"value":null}"#, r#"{"value":"null"}"#, "```json\nnull\n```"] {
            assert_eq!(read(schema, None, reply), "null", "{schema} {reply}");
        }
    }
    assert_eq!(read(r#"{"type":["string","null"]}"#, None, r#"{"value":"null"}"#), r#""null""#);
}

#[test]
fn counts_and_dates_are_enforced_where_a_provider_can() {
    let days = r#"{"type":"array","minItems":1,"maxItems":2,"items":{"type":"string","format":"date"}}"#;
    assert_eq!(sent(days, Enforcer::OpenAi), json::parse(days).unwrap());
    let schema = sent(days, Enforcer::Anthropic);
    assert_eq!((schema.get("minItems"), schema.get("maxItems")), (Some(&1.into()), None));
    assert_eq!(schema.get("description"), Some(&r#"Must also satisfy {"maxItems":2}"#.into()));
    assert_eq!(
        read(days, None, "[]"),
        "`value` must be [string (a date, as YYYY-MM-DD), ...] (1 to 2 items), and is []"
    );
}

#[test]
fn a_long_enum_is_asked_and_read_as_a_short_choice_is() {
    let all: Value = labels(77).map(Value::from).collect();
    let schema = value!({ "type": "string", "enum": &all }).canonical();
    let choice = value!({ "prompt": "Go.", "output": { "kind": "choice", "labels": all } });
    let choice = Task::new(&choice, &Guide::default(), Some(Enforcer::OpenAi));
    let long = task(&schema, Layout::default(), Some(Enforcer::OpenAi));
    assert_eq!((long.joined(), long.schema()), (choice.joined(), choice.schema()));
    assert_eq!(read(&schema, None, "Answer: **Topic_76**."), r#""topic_76""#);
    assert_eq!(
        read(&schema, None, r#""topic_77""#),
        r#"`value` must be one of the 77 allowed values, and is "topic_77""#
    );
}

fn deciding(form: &str) -> Task {
    let criteria = match form {
        "score" => labels(256).map(Value::from).collect(),
        _ => Value::from(labels(256).map(|label| (label, Value::Null)).collect::<Map>()),
    };
    let question = value!({ "type": form, "instructions": "Which?", "criteria": criteria });
    Task::new(&value!({ "questions": { "q": question } }), &Guide::default(), Some(Enforcer::OpenAi))
}

fn decision(form: &str, stated: &str, tokens: &[Token]) -> Option<(Value, Source)> {
    let answer =
        deciding(form).read(&format!(r#"{{"q":"topic_9","q_probabilities":{stated}}}"#), tokens).ok()?;
    Some((answer.value.get("answers")?.get("q")?.clone(), answer.source?))
}

fn probability(answer: &Value, label: &str) -> f64 {
    answer.get("probabilities").unwrap().get(label).unwrap().as_number().unwrap()
}

#[test]
fn of_many_labels_only_the_likeliest_are_stated() {
    let words = deciding("choice").joined();
    assert_eq!(words.matches("topic_255").count(), 1);
    assert!(
        words.contains(r#"[{"likely_label": string, "probability": number}, ...] (1 to 5 items)"#),
        "{words}"
    );
    let entry = |label, probability| format!(r#"{{"likely_label":"{label}","probability":{probability}}}"#);
    let listed = format!("[{0},{1},{0}]", entry("topic_9", 0.3), entry("Topic_19", 0.1));
    for stated in [&listed, r#"{"topic_9":"30%","topic_19":10}"#] {
        let (answer, source) = decision("choice", stated, &[]).unwrap();
        assert_eq!((answer.get("confidence"), source), (Some(&0.3.into()), Source::Stated));
        assert_eq!(
            ["topic_9", "topic_19", "topic_255"].map(|label| probability(&answer, label)),
            [0.3, 0.1, 0.0]
        );
    }
    assert_eq!(decision("score", &listed, &[]).unwrap().0.get("score"), Some(&12.5.into()));
    for stated in ["[]", "null", "[1]", &format!("[{}]", entry("other", 1.0))] {
        assert_eq!(decision("choice", stated, &[]), None, "{stated}");
    }
}

#[test]
fn tokens_tell_a_label_from_the_many_that_start_with_it() {
    let one = |&(text, probability): &(&str, f64)| Alternative { bytes: text.into(), probability };
    let steps: [&[_]; 3] =
        [&[(r#"{"q":"topic_"#, 1.0)], &[("9", 0.75), ("255", 0.25)], &[("\",", 0.5), ("1", 0.5)]];
    let tokens =
        steps.map(|step| Token { written: one(&step[0]), likeliest: step.iter().map(one).collect() });
    let (answer, source) = decision("choice", "[]", &tokens).unwrap();
    assert_eq!(source, Source::Tokens);
    let labels = ["topic_9", "topic_91", "topic_255", "topic_92"];
    assert_eq!(labels.map(|label| probability(&answer, label)), [0.375, 0.375, 0.25, 0.0]);
}
