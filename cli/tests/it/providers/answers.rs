//! What is sent, and what the replies become.

use algal_contract::{Value, json, value};

use super::mock::task;
use super::{PROVIDERS, Provider, SECRET, always, asking, summary};
use crate::sandbox::{at, manifest, text_at};

#[test]
fn each_protocol_gets_its_own_request() {
    for provider in PROVIDERS {
        let outcome = provider.run(&summary(), always(provider.wrote(r#"{"value":"Early tide."}"#)), "", 0);
        assert_eq!(outcome.effect("0.output"), "Early tide.".into());
        assert_eq!(
            outcome.effect("0.usage"),
            value!({ "model": "small-q4", "tokensIn": 61, "tokensOut": 7 })
        );
        let [request] = &outcome.received[..] else { panic!("not one request") };
        assert!(
            request.head.starts_with(provider.either("POST /v1/chat/completions ", "POST /v1/messages "))
        );
        assert!(request.head.contains(&format!("authorization: Bearer {SECRET}\r\n")));
        assert_eq!(request.head.contains("anthropic-version: "), provider == Provider::Anthropic);
        let keys: Vec<_> = request.body.as_map().unwrap().keys().map(|key| key.as_str()).collect();
        let expected = provider.either(
            "max_tokens messages model response_format temperature",
            "max_tokens messages model output_config system",
        );
        assert_eq!(keys.join(" "), expected);
        assert_eq!(text_at(&task(&request.body), "context.inputs.context"), "High water 06:10");
        assert_eq!(sent_schema(provider, &request.body), value!({ "type": "string" }));
    }
}

fn sent_schema(provider: Provider, body: &Value) -> Value {
    let format = provider.either("response_format.json_schema", "output_config.format");
    at(body, &format!("{format}.schema.properties.value"))
}

#[test]
fn looser_formats_send_no_schema() {
    for (format, sent) in [("json_object", Some(value!({ "type": "json_object" }))), ("prompt", None)] {
        let mock = always(Provider::OpenAi.wrote(r#"{"value":"Early tide."}"#));
        let outcome = Provider::OpenAi.run(&summary(), mock, &format!("--response-format {format}"), 0);
        assert_eq!(outcome.received[0].body.get("response_format"), sent.as_ref());
    }
}

fn contact() -> String {
    let record = "record Contact { age: integer min 0, extra: json, phone: text? }\n";
    format!("{record}{}", asking("Contact", r#"generate "Extract." using "Ada, 36" as Contact"#))
}

#[test]
fn a_schema_is_fitted_to_strict_mode_and_the_answer_fitted_back() {
    for provider in PROVIDERS {
        let text = r#"{"value":{"age":36,"extra":"{\"a\":[1]}","phone":null}}"#;
        let outcome = provider.run(&contact(), always(provider.wrote(text)), "", 0);
        assert_eq!(outcome.effect("0.output"), value!({ "age": 36, "extra": { "a": [1] } }));
        let schema = sent_schema(provider, &outcome.received[0].body);
        assert_eq!(at(&schema, "additionalProperties"), false.into());
        assert_eq!(
            at(&schema, "required"),
            provider.either(value!(["age", "extra", "phone"]), value!(["age", "extra"]))
        );
        assert_eq!(text_at(&schema, "properties.extra.type"), "string");
        let phone = provider.either(
            value!({ "anyOf": [{ "type": "string" }, { "type": "null" }] }),
            value!({ "type": "string" }),
        );
        assert_eq!(at(&schema, "properties.phone"), phone);
        let age = provider.either(
            value!({ "type": "integer", "minimum": 0 }),
            value!({ "type": "integer", "description": r#"Must also satisfy {"minimum":0}"# }),
        );
        assert_eq!(at(&schema, "properties.age"), age);
    }
}

#[test]
fn the_real_schema_is_still_checked() {
    let mock = always(Provider::Anthropic.wrote(r#"{"value":{"age":-1,"extra":"1"}}"#));
    let outcome = Provider::Anthropic.run(&contact(), mock, "", 1);
    assert_eq!(text_at(&outcome.receipt, "failure.message"), "number below minimum");
}

fn deciding(form: &str) -> String {
    asking("json", &format!(r#"decide "Well?" using "High water 06:10" as {form}"#))
}

const CHOICE: &str = r#"choice { yes: "It is", no: "It is not" }"#;
const SCORE: &str = r#"score { "yes", "no" }"#;

#[test]
fn token_probabilities_become_a_decision() {
    let token = |text: &str, probability: f64| value!({ "token": text, "logprob": probability.ln() });
    let pick = token("no", 0.6)
        .as_map()
        .unwrap()
        .with("top_logprobs", vec![token("no", 0.6), token("yes", 0.2), token("Hm", 0.1)]);
    let tokens = value!([token(r#"{"value":{"answer":""#, 1.0), pick, token(r#""}}"#, 1.0)]);
    let choices = value!([{ "message": { "content": r#"{"value":{"answer":"no"}}"# }, "logprobs": { "content": tokens } }]);
    for (form, answer) in [
        ("noul", r#"{"noul":0.25}"#),
        (CHOICE, r#"{"choice":"no","confidence":0.75,"probabilities":{"no":0.75,"yes":0.25}}"#),
        (SCORE, r#"{"score":1.75,"confidence":0.75,"probabilities":{"no":0.75,"yes":0.25}}"#),
    ] {
        let outcome =
            Provider::OpenAi.run(&deciding(form), always(Provider::OpenAi.with("choices", &choices)), "", 0);
        assert_eq!(outcome.effect("0.output.answers.answer"), json::parse(answer).unwrap());
        assert_eq!(at(&outcome.received[0].body, "logprobs"), true.into());
        assert!(!outcome.stderr.contains("no token probabilities"));
    }
}

#[test]
fn several_questions_take_one_request_and_without_probabilities_the_pick_has_all_the_weight() {
    let program = manifest(
        r#""edges":[],"cells":[{"id":"d","kind":"decide","inputs":{},"questions":{
            "late":{"type":"noul","instructions":"Late?"},
            "tide":{"type":"choice","instructions":"Which?","criteria":{"high":null,"low":"Ebb"}},
            "risk":{"type":"score","instructions":"How bad?","criteria":["none","none","some"]}}}]"#,
    );
    for provider in PROVIDERS {
        let picks = r#"{"value":{"late":"yes","risk":"some","tide":"low"}}"#;
        let outcome = provider.run(&program, always(provider.wrote(picks)), "", 0);
        let answers = value!({
            "late": { "noul": 1 },
            "risk": { "score": 3, "confidence": 1, "probabilities": { "none": 0, "some": 1 } },
            "tide": { "choice": "low", "confidence": 1, "probabilities": { "high": 0, "low": 1 } },
        });
        assert_eq!(outcome.effect("0.output.answers"), answers);
        assert_eq!(outcome.received.len(), 1);
        outcome.says("no token probabilities");
    }
}

#[test]
fn a_pick_must_be_a_label() {
    for provider in PROVIDERS {
        let outcome =
            provider.run(&deciding(CHOICE), always(provider.wrote(r#"{"value":{"answer":"maybe"}}"#)), "", 1);
        assert_eq!(outcome.effect("1.error.code"), "EFFECT_UNPARSEABLE".into());
        outcome.says("maybe");
    }
}

#[test]
fn a_fence_or_a_thought_around_the_reply_is_dropped() {
    let reply = r#"{"value":"``` </think>"}"#;
    for (text, status) in [
        (format!("```json\n{reply}\n```\n"), 0),
        (format!("<think>{{Hm}}</think>\n```\n{reply}\n```"), 0),
        (format!("Here it is: {reply}"), 1),
    ] {
        let mock = always(Provider::OpenAi.wrote(&text));
        let outcome = Provider::OpenAi.run(&summary(), mock, "--response-format prompt", status);
        assert_eq!(outcome.effect("0").get("output"), (status == 0).then(|| "``` </think>".into()).as_ref());
    }
}
