//! What is sent, and what the replies become.

use algal_contract::{Value, json, value};

use super::{PROVIDERS, Provider, SECRET, always, asking, summary};
use crate::sandbox::{Sandbox, at, manifest, text_at};

#[test]
fn each_protocol_gets_its_own_request() {
    for provider in PROVIDERS {
        let outcome = provider.run(&summary(), always(provider.wrote("Early tide.")), "", 0);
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
        assert_eq!(keys.join(" "), provider.either("messages model", "max_tokens messages model system"));
        let user = value!({ "role": "user", "content": "<data>High water 06:10</data>" });
        let messages =
            provider.either(value!([{ "role": "system", "content": "Summarise." }, &user]), value!([&user]));
        assert_eq!(at(&request.body, "messages"), messages);
        let cached =
            value!([{ "type": "text", "text": "Summarise.", "cache_control": { "type": "ephemeral" } }]);
        assert_eq!(request.body.get("system"), provider.either(None, Some(&cached)));
    }
}

pub(super) fn sent_schema(provider: Provider, body: &Value) -> Value {
    let format = provider.either("response_format.json_schema", "output_config.format");
    at(body, &format!("{format}.schema.properties.value"))
}

#[test]
fn looser_formats_send_no_schema() {
    for (format, sent) in [("json_object", Some(value!({ "type": "json_object" }))), ("prompt", None)] {
        let mock = always(Provider::OpenAi.wrote(r#"Here: {"age": "36", "extra": "[1]", "phone": null}"#));
        let outcome = Provider::OpenAi.run(&contact(), mock, &format!("--response-format {format}"), 0);
        assert_eq!(outcome.received[0].body.get("response_format"), sent.as_ref());
        assert_eq!(outcome.effect("0.output"), value!({ "age": 36, "extra": "[1]" }));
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
    outcome.says("`value.age` must be integer (at least 0), and is -1");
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
        ("noul", r#"{"noul":0.3}"#),
        (CHOICE, r#"{"choice":"no","confidence":0.7,"probabilities":{"no":0.7,"yes":0.3}}"#),
        (SCORE, r#"{"score":1.7,"confidence":0.7,"probabilities":{"no":0.7,"yes":0.3}}"#),
    ] {
        let outcome =
            Provider::OpenAi.run(&deciding(form), always(Provider::OpenAi.with("choices", &choices)), "", 0);
        assert_eq!(outcome.effect("0.output.answers.answer"), json::parse(answer).unwrap());
        assert_eq!(at(&outcome.received[0].body, "logprobs"), true.into());
        assert_eq!(outcome.effect("0.output.sources.answer"), "tokens".into());
        assert!(!outcome.stderr.contains("no token probabilities"));
    }
}

#[test]
fn several_questions_take_one_request_and_without_token_probabilities_the_model_states_them() {
    let program = manifest(
        r#""edges":[],"cells":[{"id":"d","kind":"decide","inputs":{},"questions":{
            "late":{"type":"noul","instructions":"Late?"},
            "tide":{"type":"choice","instructions":"Which?","criteria":{"high":null,"low":"Ebb"}},
            "risk":{"type":"score","instructions":"How bad?","criteria":["none","none","some"]}}}]"#,
    );
    for provider in PROVIDERS {
        let picks = r#"{"value":{"late":"yes","risk":"some","tide":"low","late_probabilities":{"yes":0.9,"no":0.1},
            "risk_probabilities":{"none":0.25,"some":0.75},"tide_probabilities":{"low":0.6}}}"#;
        let outcome = provider.run(&program, always(provider.wrote(picks)), "", 0);
        let answers = value!({
            "late": { "noul": 0.9 },
            "risk": { "score": 2.5, "confidence": 0.75, "probabilities": { "none": 0.25, "some": 0.75 } },
            "tide": { "choice": "low", "confidence": 0.8, "probabilities": { "high": 0.2, "low": 0.8 } },
        });
        assert_eq!(outcome.effect("0.output.answers"), answers);
        assert_eq!(outcome.received.len(), 1);
        assert_eq!(outcome.effect("0.output.sources.tide"), "stated".into());
        outcome.says("those that the model states");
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
fn with_no_probabilities_only_a_program_that_reads_no_number_goes_on() {
    let judge = format!(
        "program judge(x: text) -> json {{ budget {{ max_agent_calls: 1 }} return decide \"Well?\" using x as {CHOICE} }}"
    );
    let own = format!(r#"decide "Well?" using "x" as {CHOICE}"#);
    for (decision, result, goes_on) in [
        (&*own, "d.value", true),
        (&own, r#"match d.value { yes => "y", no => "n" }"#, true),
        (&format!("if true {{ {own} }} else {{ {own} }}"), "d.value", true),
        (r#"call judge using { x: "x" }"#, "d.value", true),
        (r#"call judge using { x: "x" }"#, "d.confidence", false),
        (&own, r#"d.value == "yes" && d.confidence < 0.5"#, false),
        (&own, r#"d.probability("no")"#, false),
        (&own, "{ d }", false),
        (&own, "d", false),
    ] {
        let (sandbox, mock) =
            (Sandbox::new(), always(Provider::OpenAi.wrote(r#"{"value":{"answer":"Yes"}}"#)));
        sandbox.write("judge.algal", &judge);
        let head = "import judge from \"./judge.algal\"\nprogram p() -> json { budget { max_agent_calls: 1 }";
        let result = if result == "d" { result.to_owned() } else { format!("[{result}]") };
        sandbox.write("p.algal", format!("{head}\nlet d = {decision}\nreturn {result} }}"));
        let ran = sandbox
            .run(&format!("algal run p.algal --base-url {} --model m", mock.url()), i32::from(!goes_on));
        assert_eq!(
            mock.received()[0].body.canonical().contains("answer_probabilities"),
            !goes_on,
            "{result}"
        );
        if goes_on {
            let output = at(&ran.json(), "effects.0.output");
            assert_eq!(
                (at(&output, "answers.answer.confidence"), at(&output, "sources.answer")),
                (0.into(), "none".into())
            );
        } else {
            assert!(
                text_at(&ran.json(), "failure.message")
                    .ends_with("gave no probabilities, and the program reads one")
            );
        }
    }
}

#[test]
fn a_decision_without_numbers_is_not_reused_where_they_are_read() {
    let (sandbox, mock) = (Sandbox::new(), always(Provider::OpenAi.wrote("yes")));
    let run = |field: &str, more: &str, status| {
        let body = format!("let d = decide \"Well?\" using \"x\" as {CHOICE}\nreturn [d.{field}]");
        sandbox
            .write("p.algal", format!("program p() -> json {{ budget {{ max_agent_calls: 1 }}\n{body} }}"));
        sandbox.run(
            &format!("algal run p.algal --base-url {} --model m --cache-effects {more}", mock.url()),
            status,
        )
    };
    sandbox.write("first.json", run("value", "", 0).stdout);
    run("value", "--responses-from first.json", 0);
    assert_eq!(mock.received().len(), 1);
    run("confidence", "--responses-from first.json", 1);
    assert_eq!(mock.received().len(), 2);
}

#[test]
fn servers_may_send_parts_and_have_their_own_word_for_a_stop() {
    let parts = value!([{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": "Early " }, { "type": "text", "text": "tide." }]);
    for stop in ["eos", "STOP", "end_turn"] {
        let reply = Provider::OpenAi
            .with("choices", value!([{ "finish_reason": stop, "message": { "content": &parts } }]));
        assert_eq!(
            Provider::OpenAi.run(&summary(), always(reply), "", 0).effect("0.output"),
            "Early tide.".into()
        );
    }
}

#[test]
fn cached_and_reasoning_tokens_are_counted() {
    for (provider, usage, totals) in [
        (
            Provider::Anthropic,
            value!({ "input_tokens": 10, "cache_read_input_tokens": 400, "cache_creation_input_tokens": 50, "output_tokens": 5 }),
            [460, 5],
        ),
        (
            Provider::OpenAi,
            value!({ "prompt_tokens": 9, "completion_tokens": 80, "total_tokens": 89, "prompt_tokens_details": { "cached_tokens": 8 } }),
            [9, 80],
        ),
        (
            Provider::OpenAi,
            value!({ "prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 114 }),
            [9, 105],
        ),
    ] {
        let outcome = provider.run(&summary(), always(provider.with("usage", usage)), "", 0);
        assert_eq!(
            ["In", "Out"].map(|side| outcome.effect(&format!("0.usage.tokens{side}"))),
            totals.map(Value::from)
        );
    }
}
