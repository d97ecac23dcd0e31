//! Text that comes in pieces, as an observer hears it.

use std::sync::{Arc, Mutex};

use algal::options::Executor;
use algal::{Activity, Event, Host, Options, Run, RunOptions};
use algal_contract::{Value, value};

use super::mock::{Mock, Response};
use super::{PROVIDERS, Provider, always, error, summary};
use crate::sandbox::at;

/// The run, and each piece of text and each count that was heard.
fn listen(provider: Provider, mock: &Mock, whole_answers: bool) -> (Run, Vec<String>) {
    let (mut options, heard) = (Options::default(), Arc::new(Mutex::new(Vec::new())));
    let provider = Some(algal::from_value(&provider.either("openai", "anthropic").into()).unwrap());
    options.overrides.executor =
        Executor { base_url: Some(mock.url()), model: Some("m".into()), provider, ..Executor::default() };
    let log = heard.clone();
    let host = Host::builder(options).on_event(move |event| match event {
        Event::Call(Activity::Text { text, .. }) => log.lock().unwrap().push(text.to_owned()),
        Event::Call(Activity::Counted { cached, reasoning, .. }) => {
            log.lock().unwrap().push(format!("{cached}/{reasoning}"))
        }
        _ => {}
    });
    let host = host.build().unwrap();
    let program = host.compile("p.algal", vec![("p.algal", summary())]).unwrap();
    let run = host.run(&program, (), &RunOptions { whole_answers, ..RunOptions::default() }).unwrap();
    (run, heard.lock().unwrap().clone())
}

fn events(provider: Provider, pieces: &[&str], stop: &str) -> Vec<Value> {
    let (start, piece, end): (_, fn(&&str) -> Value, _) = match provider {
        Provider::OpenAi => (
            value!({ "model": "small-q4", "choices": [{ "delta": { "role": "assistant", "reasoning_content": "Hm." } }] }),
            |text| value!({ "choices": [{ "delta": { "content": *text }, "finish_reason": Value::Null }] }),
            vec![
                value!({ "choices": [{ "delta": {}, "finish_reason": stop }] }),
                value!({ "choices": [], "usage": { "prompt_tokens": 61, "completion_tokens": 7,
                    "prompt_tokens_details": { "cached_tokens": 50 }, "completion_tokens_details": { "reasoning_tokens": 2 } } }),
            ],
        ),
        Provider::Anthropic => (
            value!({ "type": "message_start", "message": { "model": "small-q4", "content": [], "stop_reason": Value::Null,
                "usage": { "input_tokens": 11, "cache_read_input_tokens": 50, "output_tokens": 1 } } }),
            |text| value!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": *text } }),
            vec![
                value!({ "type": "message_delta", "delta": { "stop_reason": stop },
                    "usage": { "output_tokens": 7, "output_tokens_details": { "thinking_tokens": 2 } } }),
                value!({ "type": "message_stop" }),
            ],
        ),
    };
    [start].into_iter().chain(pieces.iter().map(piece)).chain(end).collect()
}

#[test]
fn a_stream_gives_the_receipt_that_a_whole_reply_does() {
    for provider in PROVIDERS {
        let stream =
            Response::events(events(provider, &["<th", "ink>Hm</think>\n", "Early ", "tide."], "stop"));
        let mock = Mock::new(move |body| {
            if body.get("stream").is_some() { stream.clone() } else { provider.wrote("Early tide.") }
        });
        let ((streamed, heard), (whole, counted)) =
            (listen(provider, &mock, false), listen(provider, &mock, true));
        assert_eq!(
            (heard, counted),
            (vec!["Early ".into(), "tide.".into(), "50/2".into()], vec!["0/0".into()])
        );
        assert_eq!(streamed.receipt(), whole.receipt());
    }
}

#[test]
fn a_stream_that_does_not_end_well_is_no_answer() {
    for provider in PROVIDERS {
        let begun = events(provider, &["Early "], "stop")[..2].to_vec();
        let failed =
            [begun.clone(), vec![value!({ "type": "error", "error": { "message": "Overloaded" } })]].concat();
        for (events, words) in [
            (begun, "external completion uncertain"),
            (failed, "reported an error in its reply"),
            (events(provider, &["Early "], "max_tokens"), "did not complete the output"),
        ] {
            let (run, _) = listen(provider, &always(Response::events(events)), false);
            assert!(
                run.receipt().failure.as_ref().unwrap().error.message.ends_with(words),
                "{:?}",
                run.receipt().failure
            );
        }
    }
}

#[test]
fn nor_is_one_that_reports_its_trouble_in_another_way() {
    let begun = events(Provider::OpenAi, &["Early "], "stop")[1].canonical();
    let stop = |word: &str| value!({ "choices": [{ "finish_reason": word }] }).canonical();
    for trouble in [
        "Overloaded\r\nevent: error".into(),
        r#"{"object":"error","message":"It died"}"#.into(),
        r#"{"choices":[],"x_groq":{"error":"over_capacity"}}"#.into(),
        stop("length"),
    ] {
        let stream = Response::events([&begun, &trouble, &stop("stop"), "[DONE]"]);
        assert!(listen(Provider::OpenAi, &always(stream), false).0.receipt().failure.is_some(), "{trouble}");
    }
    let stream = Response::events([&begun, "", &stop("eot"), "[DONE]"]);
    assert_eq!(listen(Provider::OpenAi, &always(stream), false).0.output(), Ok("Early".to_owned()));
}

#[test]
fn a_server_may_refuse_a_stream_or_ignore_the_wish() {
    let refusals =
        ["Unknown field: stream_options", "Your organization must be verified to stream this model"];
    let mock = Mock::in_turn(
        refusals.map(|words| error(400, words)).into_iter().chain([Response::answer("Fine.")]).collect(),
    );
    assert_eq!(listen(Provider::OpenAi, &mock, false).0.output(), Ok("Fine.".to_owned()));
    assert_eq!(mock.received()[2].body.get("stream"), None);
    let mock = always(Response::answer("Fine."));
    assert_eq!(listen(Provider::OpenAi, &mock, false).0.output(), Ok("Fine.".to_owned()));
    assert_eq!(at(&mock.received()[0].body, "stream"), true.into());
}

#[test]
fn a_long_stream_is_passed_on_whole_in_growing_pieces() {
    let stream = Response::events(events(Provider::OpenAi, &["a"; 5_000], "stop"));
    let heard = listen(Provider::OpenAi, &always(stream), false).1;
    assert_eq!(heard.concat(), "a".repeat(5_000) + "50/2");
    assert!(heard.len() < 1_000, "{}", heard.len());
}
