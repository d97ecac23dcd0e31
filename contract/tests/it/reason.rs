//! Reading the messages of failures.

use algal_contract::expr::{self, RUNTIME_FUEL};
use algal_contract::manifest::Port;
use algal_contract::unworked::Unworked;
use algal_contract::{Error, ErrorCode, Map, Reason, Value, value};

#[test]
fn every_reason_is_read_back_from_its_error() {
    let (cell, digest, size, max) = ("b1-ask", value!(1).digest(), 70, 64);
    for reason in [
        Reason::NoStepsLeft,
        Reason::NoCallsLeft,
        Reason::NoWorkLeft,
        Reason::ContextTooLarge { size, max },
        Reason::OtherContextTooLarge { purpose: "recall rerank", size, max },
        Reason::AnswerTooLarge { size, max },
        Reason::ToolOutputTooLarge { cell, size, max },
        Reason::EachNeedsList { cell, port: "item" },
        Reason::TooManyItems { cell, items: 9, max },
        Reason::AnswerNotALabel { cell, answer: r#""\": output  is not a declared label""# },
        Reason::ValueNotALabel { place: "pick.out[2]", label: "é\" not in declared labels" },
        Reason::UndeclaredOutput { cell, port: "a\"b" },
        Reason::Cancelled,
        Reason::CutOff,
        Reason::NoExecutor,
        Reason::AnswerNotScripted { cell, request: digest },
        Reason::OutputNotScripted { tool: "mail.v1", inputs: r#"{"a":": no scripted output for inputs "# },
        Reason::UnknownTool { mention: "main.algal: cell \"send\" references", tool: "mail.v1" },
        Reason::ValueMissing { place: "input.doc", digest },
        Reason::ChildMissing { cell, digest },
        Reason::BundleMissing { cell, transport: "hub", digest },
        Reason::TransportMissing { cell, digest, transport: "hub" },
    ] {
        assert_eq!(Reason::of(&reason.into()), Some(reason));
    }
}

#[test]
fn another_code_or_wording_has_no_reason() {
    for (code, message) in [
        (ErrorCode::EffectFailed, "maxSteps exhausted"),
        (ErrorCode::BudgetExhausted, "maxSteps exhausted twice"),
        (ErrorCode::BudgetExhausted, "effect output manyB exceeds maxOutputBytes 64B"),
        (ErrorCode::BudgetExhausted, "effect output 70B exceeds maxOutputBytes 64"),
        (ErrorCode::InputMissing, "input.doc: ref sha256:00 not in store"),
        (ErrorCode::ToolUnknown, ""),
    ] {
        assert_eq!(Reason::of(&Error::new(code, message)), None, "{message}");
    }
}

#[test]
fn the_value_that_a_message_quotes_is_found() {
    let past_the_end = expr::evaluate(&value!(["nth", ["list", 1], 7]), &Map::new(), RUNTIME_FUEL).result;
    let undeclared = Error::from(Reason::UndeclaredOutput { cell: "output", port: "secret" });
    for (error, quoted) in [
        (Reason::AnswerNotALabel { cell: "ask", answer: "[1]" }.into(), Some("[1]")),
        (Reason::ValueNotALabel { place: "pick.out", label: "blue" }.into(), Some("\"blue\"")),
        (Error::of_expr_cell(&past_the_end.expect_err("there is one item")), Some("7")),
        (Error::of_uncertain_write("mail.v1", value!(1).digest(), &undeclared), Some("secret")),
        (undeclared, Some("secret")),
        (Reason::NoWorkLeft.into(), None),
    ] {
        assert_eq!(error.quoted_value().map(|at| &error.message[at]), quoted, "{error}");
    }
}

#[test]
fn a_refused_value_names_its_port() {
    let refusal = |place| Port::REF.check(&Value::Null, &place).expect_err("null is no ref");
    assert!(refusal("load.doc").is_about_port("load", "doc"));
    assert!(refusal("load.doc[3]").is_about_port("load", "doc"));
    assert!(!refusal("load.docs").is_about_port("load", "doc"));
}

#[test]
fn only_a_whole_message_shows_that_no_model_worked() {
    let read = |message: String| Unworked::of(&Error::new(ErrorCode::EffectFailed, message));
    for (words, why) in [
        ("returned HTTP 429; response body withheld", Unworked::Status(429)),
        ("could not be reached; nothing was sent", Unworked::Unreachable),
        ("asked for a wait past maxEffectMs", Unworked::WaitTooLong),
        ("has a model that cannot see images or PDFs", Unworked::BlindToEither),
    ] {
        for subject in ["Chat Completions provider ", "Anthropic Messages provider "] {
            assert_eq!(read(format!("{subject}{words}")), Some(why));
            assert_eq!(read(format!("it said: {subject}{words}")), None);
            assert_eq!(read(format!("{subject}said that its provider {words}")), None);
        }
    }
}
