//! Images and PDFs as parts of a message.

use std::sync::{Arc, Mutex};

use algal::options::Executor;
use algal_contract::dialogue::ANSWER_PROMPT;
use algal_contract::image::Image;
use algal_contract::{Digest, Manifest, Value, value};
use algal_providers::ChatExecutor;
use algal_runtime::{Activity, Allowance, MemoryStore, Prices, Runtime};

use super::dialogues::{dialogue, tools};
use super::mock::Mock;
use super::{PROVIDERS, Provider, always, error};
use crate::sandbox::{at, text_at};

fn digest(name: &str) -> Digest {
    Value::from(name).digest()
}

fn image(name: &str, media_type: &'static str) -> Value {
    Image { digest: digest(name), media_type }.to_value()
}

/// The message of the failure if there is one, and all that a listener is shown. An image's bytes are its name.
fn run(provider: Provider, mock: &Mock, inputs: Value) -> (Option<String>, String) {
    let (failure, shown, _) = run_and_count(provider, mock, inputs);
    (failure, shown)
}

/// The same, with the calls that it paid for. Its receipt must give as many.
fn run_and_count(provider: Provider, mock: &Mock, inputs: Value) -> (Option<String>, String, u64) {
    let provider = Some(algal::from_value(&provider.either("openai", "anthropic").into()).unwrap());
    let options =
        Executor { base_url: Some(mock.url()), model: Some("m".into()), provider, ..Executor::default() };
    let shown = Arc::new(Mutex::new(String::new()));
    let (news, bodies) = (shown.clone(), shown.clone());
    let executor =
        ChatExecutor::new("mock", &options, Arc::new(move |line: &str| *news.lock().unwrap() += line));
    let bytes = |wanted| match ["photo", "deeds"].into_iter().find(|name| digest(name) == wanted) {
        None if wanted == digest("huge") => Some(vec![0; 33 << 20]),
        name => name.map(Vec::from),
    };
    let runtime =
        Runtime::new().with_executor(executor.unwrap()).with_images(move |wanted| Ok(bytes(wanted)));
    let runtime = runtime.with_observer(move |activity| {
        if let Activity::Sent { body, .. } = activity {
            *bodies.lock().unwrap() += &body.canonical();
        }
    });
    let manifest = Manifest::parse(&dialogue(ANSWER_PROMPT, value!({ "kind": "text" }), inputs)).unwrap();
    let allowance = Allowance::default();
    let receipt = runtime
        .with_allowance(allowance.clone())
        .run(&manifest, &value!({}), &mut MemoryStore::new())
        .unwrap();
    assert_eq!(Prices::default().of(&receipt).calls, allowance.spent().calls);
    (receipt.failure.map(|it| it.error.message), shown.lock().unwrap().clone(), allowance.spent().calls)
}

#[test]
fn each_image_is_sent_once_by_the_user_and_never_shown() {
    let (photo, deeds) = (image("photo", "image/png"), image("deeds", "application/pdf"));
    let inputs = value!({
        "context": { "front": &photo, "pages": [&photo] },
        "history": { "turns": [{ "role": "user", "content": "Whose?" }], "omitted": 0 },
        "steps": [{ "tool": "shop.order", "inputs": {}, "output": { "a": &photo, "b": deeds } }],
        "tools": tools(),
    });
    let [openai, anthropic] = PROVIDERS.map(|provider| {
        let mock = always(provider.wrote("Ada's."));
        let (failure, shown) = run(provider, &mock, inputs.clone());
        assert!(
            failure.is_none() && shown.contains("<5 bytes, sha256:") && !shown.contains("cGhvdG8="),
            "{shown}"
        );
        let body = mock.received()[0].body.clone();
        assert_eq!(["cGhvdG8=", "ZGVlZHM="].map(|it| body.canonical().matches(it).count()), [1, 1]);
        body
    });
    let text = |text| value!({ "type": "text", "text": text });
    assert!(
        text_at(&openai, "messages.0.content")
            .ends_with("<front>[image 1]</front>\n<pages>[\"[image 1]\"]</pages>")
    );
    let part = value!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,cGhvdG8=" } });
    assert_eq!(at(&openai, "messages.1.content"), value!([text("[image 1]"), part, text("Whose?")]));
    assert_eq!(text_at(&openai, "messages.3.content"), r#"{"a":"[image 1]","b":"[PDF 2]"}"#);
    assert_eq!(
        text_at(&openai, "messages.4.content.1.file.file_data"),
        "data:application/pdf;base64,ZGVlZHM="
    );
    assert_eq!(text_at(&anthropic, "messages.0.content.1.source.media_type"), "image/png");
    let kinds = (0..4).map(|at| text_at(&anthropic, &format!("messages.2.content.{at}.type")));
    assert_eq!(kinds.collect::<Vec<_>>(), ["tool_result", "text", "document", "text"]);
}

#[test]
fn an_image_that_cannot_be_sent_or_seen_fails_at_once() {
    let blind =
        "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj";
    for (name, response, requests, words) in [
        ("lost", error(500, ""), 0, "the host lacks the bytes of an image"),
        ("huge", error(500, ""), 0, "the images are too large"),
        ("photo", error(500, blind), 1, "cannot see images"),
        ("photo", error(400, "image_url is only supported by certain models."), 1, "cannot see images"),
        ("photo", error(413, "Request exceeds the maximum size"), 1, "as too large"),
        ("photo", error(500, "Failed to load image"), 1, "could not read an image"),
    ] {
        let mock = always(response);
        let (failure, _, paid) =
            run_and_count(Provider::OpenAi, &mock, value!({ "context": image(name, "image/png") }));
        assert!(failure.as_ref().unwrap().contains(words), "{failure:?}");
        assert_eq!((mock.received().len(), paid), (requests, 0));
    }
}

#[test]
fn an_answer_that_an_error_quotes_cannot_pass_for_a_refusal_of_images() {
    let mock = always(error(400, "json_validate_failed: the model wrote `I am multimodal`"));
    let (failure, _, paid) =
        run_and_count(Provider::OpenAi, &mock, value!({ "context": image("photo", "image/png") }));
    assert!(failure.unwrap().ends_with("invalid JSON"));
    assert_eq!(paid, 1);
}
