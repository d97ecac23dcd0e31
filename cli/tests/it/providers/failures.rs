//! Each way a request can fail: what is recorded, what is said, and how often it is sent.

use algal_contract::{Value, value};

use super::mock::{Mock, Response};
use super::{Outcome, PROVIDERS, Provider, Ran, SECRET, Sandbox, always, asking, error, summary};
use crate::sandbox::{at, text_at};
use crate::waiting::with_enough_time;

const FAILED: &str = "EFFECT_FAILED";
const EXHAUSTED: &str = "BUDGET_EXHAUSTED";
const UNPARSEABLE: &str = "EFFECT_UNPARSEABLE";
const NO_REPLY: &str = "request transport failed; external completion uncertain";
const CANCELLED: &str = "response cancelled or exceeded byte limit; external completion uncertain";

#[track_caller]
fn fails(
    provider: Provider,
    response: Response,
    flags: &str,
    error: (&str, &str),
    attempts: usize,
) -> Outcome {
    recorded(provider, meeting(provider, response, flags), error, attempts)
}

#[track_caller]
fn meeting(provider: Provider, response: Response, flags: &str) -> Outcome {
    provider.run(&summary(), always(response), &format!("--max-retries 0 {flags}"), 1)
}

/// Checks the recorded error, and that each request sent is an attempt in the receipt.
#[track_caller]
fn recorded(provider: Provider, outcome: Outcome, (code, event): (&str, &str), attempts: usize) -> Outcome {
    let message = format!("{} provider {event}", provider.either("Chat Completions", "Anthropic Messages"));
    assert_eq!(outcome.effect("0.error"), value!({ "code": code, "message": message }));
    assert_eq!(outcome.received.len(), attempts, "{event}");
    assert_eq!(outcome.receipt.get("effects").and_then(Value::as_list).unwrap().len(), attempts);
    assert_eq!(outcome.effect("0").get("retryable").cloned(), (attempts == 1).then(|| false.into()));
    outcome
}

#[test]
fn an_http_error_is_recorded_without_its_reason() {
    for provider in PROVIDERS {
        for (status, attempts) in [(400, 1), (401, 1), (404, 1), (429, 2), (500, 2), (529, 2)] {
            let event = format!("returned HTTP {status}; response body withheld");
            let outcome = fails(
                provider,
                error(status, &format!("Trouble with {SECRET}")),
                "",
                (FAILED, &event),
                attempts,
            );
            outcome.says(&format!("HTTP {status}: Trouble with [redacted]"));
            assert!(!outcome.receipt.canonical().contains("Trouble"));
        }
    }
}

#[test]
fn a_long_reason_is_cut_and_cannot_drive_the_terminal() {
    let page = format!("\x1b[2J{}{SECRET}{}", "x".repeat(574), "y".repeat(5000));
    let event = "returned HTTP 502; response body withheld";
    let outcome = fails(Provider::OpenAi, Response::status(502, page), "", (FAILED, event), 2);
    outcome.says("x[redacted]");
    assert!(!outcome.stderr.contains('\x1b') && outcome.stderr.len() < 4000, "{}", outcome.stderr);
}

#[test]
fn a_request_that_was_refused_before_any_work_is_sent_again_as_the_same_call() {
    for provider in PROVIDERS {
        let busy = |status| error(status, "Busy").header("retry-after-ms: 1");
        for statuses in [[408, 409], [429, 529]] {
            let mock =
                Mock::in_turn([statuses.map(busy).to_vec(), vec![provider.wrote("Early tide.")]].concat());
            let outcome = provider.run(&summary(), mock, "", 0);
            outcome.says("sending again in 0.0 s, as the provider asked");
            assert_eq!((outcome.received.len(), at(&outcome.receipt, "work.agentCalls")), (3, 1.into()));
            assert_eq!(outcome.received[0].body, outcome.received[2].body);
        }
        assert_eq!(provider.run(&summary(), always(busy(503)), "", 1).received.len(), 2 * 3);
    }
    let mock = Mock::in_turn(vec![error(500, "Oops"), Response::answer("Early tide.")]);
    Provider::OpenAi.run(&summary(), mock, "", 0).says("HTTP 500: Oops; sending again in 0.");
}

#[test]
fn a_refusal_that_cannot_pass_is_sent_once() {
    let quota = value!({ "error": { "type": "insufficient_quota", "message": "Pay up" } });
    for response in [
        error(401, "No"),
        error(404, "No"),
        error(401, "Unsupported system role"),
        Response::status(429, quota),
        error(429, "You exceeded your current quota, please check your plan"),
        error(429, "Rate limit exceeded: free-models-per-day"),
        error(429, "Your team has reached its monthly spending limit"),
        Response::status(200, value!({ "error": { "code": "401", "message": "No" } })),
        Response::status(200, value!({ "error": { "code": "invalid_api_key" } })),
        Response::status(200, value!({ "object": "error", "code": 404, "message": "No" })),
        error(500, "No").header("x-should-retry: false"),
    ] {
        assert_eq!(Provider::OpenAi.run(&summary(), always(response), "", 1).received.len(), 1);
    }
}

#[test]
fn an_error_about_what_the_model_wrote_is_a_model_call() {
    let fault =
        value!({ "error": { "code": "json_validate_failed", "message": "It does not match the schema" } });
    let program = asking("json", r#"generate "Count." using "a b" as [integer]"#);
    let mock = Mock::in_turn(vec![Response::status(400, fault), Response::answer(value!([1]))]);
    let outcome = Provider::OpenAi.run(&program, mock, "", 0);
    assert_eq!(at(&outcome.receipt, "work.agentCalls"), 2.into());
    assert_eq!(at(&outcome.received[1].body, "response_format.type"), "json_schema".into());
}

#[test]
fn a_further_attempt_is_shown_a_reply_that_was_cut_off() {
    let cut = value!([{ "finish_reason": "stop", "native_finish_reason": "MAX_TOKENS", "message": { "content": "Ear" } }]);
    let mock = Mock::in_turn(vec![Provider::OpenAi.with("choices", cut), Response::answer("Early.")]);
    let again = &Provider::OpenAi.run(&summary(), mock, "", 0).received[1].body;
    assert_eq!(at(again, "messages.2.content"), "Ear".into());
    assert!(text_at(again, "messages.3.content").contains("was cut off"));
}

#[test]
fn an_error_inside_a_good_reply_is_a_failure() {
    let fault = value!({ "code": 502, "message": "Upstream is down" });
    let in_choice =
        value!([{ "finish_reason": "error", "error": &fault, "message": { "content": "Early" } }]);
    for (provider, response) in [
        (Provider::OpenAi, Provider::OpenAi.with("error", &fault)),
        (Provider::OpenAi, Provider::OpenAi.with("choices", in_choice)),
        (Provider::Anthropic, error(200, "Upstream is down")),
    ] {
        fails(provider, response, "", (FAILED, "reported an error in its reply"), 2).says("Upstream is down");
    }
}

#[test]
fn a_reply_without_the_json_that_was_asked_for_is_unparseable() {
    let program = asking("json", r#"generate "Count." using "a b" as [integer]"#);
    for (text, event) in [("Sure!", "is invalid JSON"), ("[1, 2] or [2, 3]", "is ambiguous")] {
        let outcome = Provider::OpenAi.run(&program, always(Provider::OpenAi.wrote(text)), "", 1);
        assert!(text_at(&outcome.effect("1.error"), "message").ends_with(event));
        outcome.says(text);
    }
}

#[test]
fn too_long_a_wait_ends_the_attempts() {
    for provider in PROVIDERS {
        for header in
            ["retry-after: 3600", "retry-after-ms: 61000", "retry-after: Fri, 31 Dec 9999 23:59:59 GMT"]
        {
            let event = "returned HTTP 429; response body withheld";
            fails(provider, error(429, "Quota").header(header), "", (FAILED, event), 1).says("not retrying");
        }
    }
}

#[test]
fn a_request_of_unknown_fate_is_sent_once() {
    let begun =
        |length: usize| Response::raw(format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n{{"));
    let endless = Response::raw(format!("HTTP/1.1 200 OK\r\n\r\n{}", " ".repeat(2_097_153)));
    let broken = "response transport failed; external completion uncertain";
    for provider in PROVIDERS {
        for (response, error, words) in [
            (Response::raw(""), (FAILED, NO_REPLY), "no reply from"),
            (Response::status(307, "").header("location: /v1/elsewhere"), (FAILED, NO_REPLY), "redirects"),
            (begun(100), (FAILED, broken), "broke off"),
            (begun(2_097_153), (EXHAUSTED, "response exceeds byte limit"), "longer than"),
            (endless.clone(), (EXHAUSTED, CANCELLED), "longer than"),
        ] {
            fails(provider, response, "", error, 1).says(words);
        }
        for (response, event, words) in
            [(Response::raw(""), NO_REPLY, "within LIMIT ms"), (begun(100), CANCELLED, "did not end")]
        {
            let outcome = with_enough_time(|limit| {
                let outcome = meeting(
                    provider,
                    response.clone().then_stall(),
                    &format!("--executor-timeout-ms {limit}"),
                );
                let has_stalled = outcome.stderr.contains(&words.replace("LIMIT", &limit.to_string()));
                (has_stalled && !outcome.received.is_empty()).then_some(outcome)
            });
            recorded(provider, outcome, (EXHAUSTED, event), 1);
        }
    }
}

#[test]
fn a_malformed_reply_is_unparseable() {
    for provider in PROVIDERS {
        let no_answer = provider.either("response must contain one choice", "message content must be text");
        for (response, event, words) in [
            (Response::status(200, ""), "returned invalid JSON", "not JSON"),
            (Response::status(200, format!("<p>{SECRET}")), "returned invalid JSON", "<p>[redacted]"),
            (Response::status(200, "[]"), "response must be an object", "is []"),
            (Response::status(200, "{}"), no_answer, "no single answer"),
            (provider.wrote("<think>Hm"), "gave an empty answer", "is empty"),
            (provider.with("model", 7), "returned invalid model identity", "is 7"),
            (provider.with("usage", 7), "usage must be an object", "is 7"),
        ] {
            fails(provider, response, "", (UNPARSEABLE, event), 2).says(words);
        }
    }
}

#[test]
fn a_truncated_or_refused_reply_is_no_answer() {
    let choice = |reason: &str, message: Value| {
        Provider::OpenAi.with("choices", value!([{ "finish_reason": reason, "message": message }]))
    };
    let stopped = |reason: &str| Provider::Anthropic.with("stop_reason", reason);
    let refusal =
        value!({ "content": [], "stop_reason": "refusal", "stop_details": { "explanation": "Not that" } });
    let incomplete = "did not complete the output";
    for (provider, response, event, words) in [
        (Provider::OpenAi, choice("length", value!({ "content": "{" })), incomplete, "raise max_tokens"),
        (Provider::OpenAi, choice("content_filter", value!({})), incomplete, "content_filter"),
        (
            Provider::OpenAi,
            choice("stop", value!({ "refusal": "Not that" })),
            "message content must be text",
            "refused: Not that",
        ),
        (Provider::Anthropic, stopped("max_tokens"), incomplete, "raise max_tokens"),
        (Provider::Anthropic, stopped("schema_enforcement_failed"), incomplete, "schema_enforcement_failed"),
        (Provider::Anthropic, Response::status(200, refusal), incomplete, "refused: Not that"),
    ] {
        fails(provider, response, "", (UNPARSEABLE, event), 2).says(words);
    }
}

#[test]
fn nothing_is_sent_without_a_usable_credential() {
    let (sandbox, mock) = (Sandbox::new(), always(Response::answer("")));
    sandbox.write("p.algal", summary());
    for (key, words) in [(None, "KEY is not set"), (Some(" "), "one line"), (Some("sk-1\nmore"), "one line")]
    {
        let mut run = sandbox
            .command(&format!("algal run p.algal --base-url {} --model m --credential-env KEY", mock.url()));
        let said = Ran::of(run.env_remove("KEY").envs(key.map(|key| ("KEY", key))), 2).stderr;
        assert!(said.contains("EFFECT_UNBOUND") && said.contains(words) && !said.contains("sk-1"), "{said}");
    }
    assert!(mock.received().is_empty());
}

#[test]
fn an_answer_that_holds_the_credential_is_refused() {
    for provider in PROVIDERS {
        let escaped = format!(r#"{{"value":"Key: \u0073{}"}}"#, &SECRET[1..]);
        let refusal = (UNPARSEABLE, "answered with the credential");
        fails(provider, provider.wrote(&escaped), "--cache-effects", refusal, 2).says("holds the credential");
        let outcome = provider.run(&summary(), always(provider.with("model", SECRET)), "", 0);
        assert_eq!(outcome.effect("0.usage.model"), "[redacted]".into());
    }
}

#[test]
fn a_placeholder_key_leaves_an_answer_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", summary());
    for key in ["ollama", "EMPTY", "x", "lm-studio"] {
        let mock = always(Response::answer(format!("Use {key} here.")));
        let line = format!(
            "algal run p.algal --base-url {} --model m --credential-env KEY --format text",
            mock.url()
        );
        assert_eq!(Ran::of(sandbox.command(&line).env("KEY", key), 0).stdout, format!("Use {key} here.\n"));
    }
}
