//! Prices, `--max-cost`, and the most that a program can cost.

use algal_contract::{Value, value};

use super::mock::{Mock, Response, completion};
use super::{Provider, always, error};
use crate::sandbox::{Sandbox, at, text_at};

pub(super) const THREE: &str = r#"program three() -> text {
  budget { max_agent_calls: 3, max_context_bytes: 1000 }
  let one = generate "Begin." using "the tide"
  let two = generate "Go on." using one
  return generate "End." using two
}
"#;
/// The mock's usual reply then costs 0.07, and ten tokens 0.10.
const OUTPUT_ONLY: &str = "price = { input = 0, output = 10000 }";
const USUAL: &str = "price = { input = 3, cached_input = 0.3, output = 15 }";

pub(super) fn project(mock: &Mock, keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", THREE);
    sandbox.write(
        "algal.toml",
        format!("[executors.m]\nbase_url = \"{}\"\nmodel = \"small\"\n{keys}\n", mock.url()),
    );
    sandbox
}

fn tide() -> Mock {
    always(Provider::OpenAi.wrote("Early tide."))
}

fn using(text: &str, finish: &str, usage: Value) -> Response {
    let choices = value!([{ "finish_reason": finish, "message": { "content": text } }]);
    Response::status(
        200,
        Value::from(completion("").as_map().unwrap().with("usage", usage).with("choices", choices)),
    )
}

#[track_caller]
fn has(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in: {text}");
}

#[test]
fn a_run_says_what_it_spent_and_its_receipt_knows_no_price() {
    let usage = value!({ "prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": { "cached_tokens": 600 } });
    let mock = always(using("Early tide.", "stop", usage));
    let (sandbox, unpriced) = (project(&mock, USUAL), project(&mock, ""));
    let (ran, plain) =
        (sandbox.run("algal run p.algal --cache-effects", 0), unpriced.run("algal run p.algal", 0));
    assert_eq!(ran.stderr, "spent $0.00864: 3 calls, 3000 tokens in (1800 cached), 300 out\n");
    assert_eq!((&ran.stdout, &*plain.stderr), (&plain.stdout, ""));

    sandbox.write("r.json", &ran.stdout);
    assert_eq!(at(&sandbox.run("algal inspect r.json", 0).json(), "spent.money"), value!(0.0135));
    has(&sandbox.run("algal report r.json --source p.algal", 0).stdout, "$0.0135: 3 calls");
    unpriced.write("r.json", &ran.stdout);
    assert_eq!(unpriced.run("algal inspect r.json", 0).json().get("spent"), None);
    has(
        &unpriced.run("algal inspect r.json --format text --price input=1,output=0", 0).stdout,
        "spent $0.003: ",
    );

    // A new price leaves the cache as it is.
    sandbox.write("algal.toml", sandbox.read("algal.toml").replace("15", "16"));
    let again = sandbox.run("algal run p.algal --cache-effects", 0);
    assert!(!again.stderr.contains("spent") && mock.received().len() == 6, "{}", again.stderr);
}

#[test]
fn anthropics_cache_has_its_two_prices() {
    let usage = value!({ "input_tokens": 100, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 400, "output_tokens": 0 });
    let keys = "provider = \"anthropic\"\nprice = { input = 3, cached_input = 0.3, cache_write = 3.75, output = 15 }";
    let mock = always(Provider::Anthropic.with("usage", usage));
    has(&project(&mock, keys).run("algal run p.algal", 0).stderr, "spent $0.0063: ");
}

#[test]
fn a_limit_stops_a_run_that_can_be_resumed() {
    let mock = tide();
    let sandbox = project(&mock, &format!("{OUTPUT_ONLY}\nmax_tokens = 10"));
    let stopped = sandbox.run("algal run p.algal --max-cost 0.2", 1);
    has(
        &stopped.stderr,
        "stopped by --max-cost: the next request could cost $0.10, and $0.06 is left of $0.20",
    );
    assert_eq!((at(&stopped.json(), "outcome"), mock.received().len()), (value!("suspended"), 2));
    sandbox.write("r.json", &stopped.stdout);
    sandbox.run("algal verify r.json p.algal", 0);
    has(&sandbox.run("algal resume r.json p.algal --max-cost 0.1", 0).stderr, "spent $0.07: 1 call");
}

#[test]
fn a_limit_on_cost_limits_a_reply_that_has_no_limit() {
    let limits = |keys: &str, flags: &str| {
        let mock = tide();
        project(&mock, &format!("{OUTPUT_ONLY}\n{keys}")).run(&format!("algal run p.algal {flags}"), 0);
        mock.received().iter().map(|it| it.body.get("max_tokens").and_then(Value::as_u64)).collect::<Vec<_>>()
    };
    assert_eq!(limits("", ""), [None; 3]);
    assert_eq!(limits("", "--max-cost 100"), [Some(4096); 3]);
    assert_eq!(limits("", "--max-cost 3"), [300, 293, 286].map(Some));
    assert_eq!(limits("params = { max_completion_tokens = 9 }", "--max-cost 0.3"), [None; 3]);
}

#[test]
fn a_server_that_uses_all_that_it_may_never_passes_the_limit_or_the_bound() {
    let mock = Mock::new(|body| {
        let limit = body.get("max_tokens").unwrap();
        let usage = value!({ "prompt_tokens": body.size(), "completion_tokens": limit });
        using("Early", if limit.as_u64() < Some(4096) { "length" } else { "stop" }, usage)
    });
    let sandbox = project(&mock, USUAL);
    let spent = |limit: &str, status| {
        let ran = sandbox.run(&format!("algal run p.algal --max-cost {limit}"), status);
        // The reply that the last of the money cut off is no failure.
        assert_eq!(ran.json().get("failure"), None);
        ran.stderr.split_once("spent $").unwrap().1.split(':').next().unwrap().parse::<f64>().unwrap()
    };
    assert!((0.09..=0.1).contains(&spent("0.1", 1)));
    sandbox.write("algal.toml", sandbox.read("algal.toml") + "max_tokens = 4096\n");
    let bound = at(&sandbox.run("algalc bounds --format json", 0).json(), "programs.0.cost.maxCost");
    assert!((0.9..=1.0).contains(&(spent("1", 0) / bound.as_number().unwrap())));
}

#[test]
fn a_refused_request_is_free_and_a_broken_one_is_of_unknown_cost() {
    let spent = |response| {
        let mock = Mock::in_turn(vec![Provider::OpenAi.wrote("Early tide."), response]);
        let sandbox = project(&mock, &format!("{OUTPUT_ONLY}\nmax_retries = 0"));
        let ran = sandbox.run("algal run p.algal", 1);
        sandbox.write("r.json", &ran.stdout);
        let line = ran.stderr.lines().find(|line| line.starts_with("spent")).unwrap().to_owned();
        has(&sandbox.run("algal inspect r.json --format text", 0).stdout, &line);
        line
    };
    for status in [400, 401, 429] {
        has(&spent(error(status, "no")), "spent $0.07: 1 call");
    }
    let within = |code: u64| value!({ "error": { "code": code, "message": "nothing was sent" } });
    let begun = value!({ "choices": [{ "delta": { "content": "Early" } }] });
    for response in
        [Response::raw(""), Response::status(200, within(429)), Response::events([begun, within(502)])]
    {
        has(&spent(response), "spent $0.07 and 1 call of unknown cost: 2 calls");
    }
}

#[test]
fn a_limit_needs_a_price_from_every_model_and_none_from_a_script() {
    let mock = tide();
    let sandbox = project(&mock, USUAL);
    for flag in ["", "--cache-effects"] {
        let refusal = project(&mock, "").run(&format!("algal run p.algal --max-cost 5 {flag}"), 2).stderr;
        has(&refusal, "p.algal:3:13: this needs a model, and the executor `m` has no `price`");
    }
    // The project's price is not that of an endpoint which takes its place.
    let flags = format!("--base-url {} --model other --max-cost 5", mock.url());
    has(
        &sandbox.run(&format!("algal run p.algal {flags}"), 2).stderr,
        "--max-cost needs a price for --model",
    );
    assert!(mock.received().is_empty());
    has(
        &sandbox.run(&format!("algal run p.algal {flags} --price input=0,output=1"), 0).stderr,
        "spent $0.000021",
    );
    sandbox.write("answers.json", r#"{"one": "a", "two": "b", "result": "c"}"#);
    sandbox.run("algal run p.algal --responses answers.json --max-cost 0", 0);
    has(&sandbox.run("algal run p.algal --max-cost -1", 2).stderr, "expected an amount of money");
}

#[test]
fn a_process_remembers_its_price_and_a_worker_stops_at_its_limit() {
    let mock = tide();
    let sandbox = project(&mock, "");
    let flags =
        format!("--base-url {} --model other --max-tokens 10 --price input=0,output=10000", mock.url());
    has(
        &sandbox.run(&format!("algal process start p p.algal {flags} --max-cost 0.1"), 0).stderr,
        "spent $0.07: 1 call",
    );
    sandbox.run("algal process abandon p", 0);
    sandbox.run(&format!("algal process create q p.algal {flags}"), 0);
    has(&sandbox.run("algal worker --max-cost 0.2", 1).stderr, "stopped by --max-cost");
    has(&sandbox.run("algal process tick q", 0).stderr, "spent $0.07: 1 call");
    has(&sandbox.run("algal report q", 0).stdout, "$0.21: 3 calls");
}

#[test]
fn a_process_keeps_its_limit_until_someone_gives_it_more() {
    let mock = tide();
    let sandbox = project(&mock, &format!("{OUTPUT_ONLY}\nmax_tokens = 10"));
    let asking = THREE.replace("calls: 3", "calls: 4").replace(
        r#"let two = generate "Go on." using one"#,
        r#"let may = approve "Go on?" using one; let two = if may { generate "Go on." using one } else { "no" }"#,
    );
    sandbox.write("p.algal", asking);
    let started = sandbox.run("algal process start p p.algal --max-cost 0.15", 0).json();
    let approve = format!("algal process approve p --proposal {}", text_at(&started, "pending.proposal"));
    has(&sandbox.run(&approve, 0).stderr, "`tick --max-cost AMOUNT` gives it more");
    for line in ["tick p", "schedule", "schedule --max-cost 5"] {
        sandbox.run(&format!("algal process {line}"), 0);
    }
    assert_eq!(mock.received().len(), 1);
    has(&sandbox.run("algal process inspect p --format text", 0).stdout, "add --max-cost AMOUNT");

    for (line, requests) in [("tick p --max-cost 0.1", 2), ("tick p", 2), ("tick p --max-cost 0.1", 3)] {
        sandbox.run(&format!("algal process {line}"), 0);
        assert_eq!(mock.received().len(), requests, "{line}");
    }
    sandbox.run("algal process verify p", 0);
    sandbox.run("algal store check", 0);
}

#[test]
fn a_mistake_in_a_price_has_its_place() {
    for (price, message) in [
        ("{ input = -3, output = 1 }", "algal.toml:4:19: `input` must be an amount of money"),
        ("{ input = 3 }", "algal.toml:4:1: `price` needs `output`"),
        ("{ input = 3, ouput = 1 }", "did you mean `output`"),
        ("3", "algal.toml:4:9: `price` must be a table"),
    ] {
        has(&project(&tide(), &format!("price = {price}")).run("algalc check", 2).stderr, message);
    }
}

#[test]
fn the_bound_follows_routes_branches_and_loops() {
    let sandbox = project(&tide(), &format!("{OUTPUT_ONLY}\nmax_tokens = 10"));
    let more = "[executors.big]\nmodel = \"ollama/b\"\nmax_tokens = 100\nprice = { input = 0, output = 10000 }\n\
        [executors.other]\nmodel = \"ollama/o\"\n[routes]\nsmart = \"big\"\n";
    sandbox.write("algal.toml", sandbox.read("algal.toml") + more);
    let source = r#"program p(items: [text], hard: boolean) -> text {
  budget { max_agent_calls: 9 }
  let all = each item in items max_items 4 { generate "Say." using item max_attempts 2 }
  return if hard { generate "Think." using all route "smart" } else { generate "Guess." using all }
}
"#;
    sandbox.write("p.algal", source);
    let cost = || at(&sandbox.run("algalc bounds --format json", 0).json(), "programs.0.cost");
    assert_eq!(at(&cost(), "maxCost"), value!(1.8));
    assert_eq!([0, 1].map(|index| at(&cost(), &format!("causes.{index}.amount"))), [value!(0.8), value!(1)]);
    sandbox.run("algalc check --max-cost 1.8", 0);
    has(
        &sandbox.run("algalc check --max-cost 1.79", 1).stderr,
        "a run can cost $1.80, and the ceiling is $1.79",
    );

    sandbox.write("p.algal", source.replace("smart", "other"));
    assert_eq!((at(&cost(), "maxCost"), at(&cost(), "unpriced")), (value!(0.9), value!(["other"])));
    sandbox.write("algal.toml", sandbox.read("algal.toml") + "[ceilings]\nmax_cost = 50\n");
    has(&sandbox.run("algalc check", 1).stderr, "there is no price for the route `other`");
}

#[test]
fn a_baseline_has_a_new_version_only_once_it_holds_a_cost() {
    let sandbox = project(&tide(), "max_tokens = 10");
    let (check, update) =
        ("algalc check --baseline b.json", "algalc check --baseline b.json --update-baseline");
    sandbox.run(update, 0);
    has(&sandbox.read("b.json"), "algal.baseline.v1");
    let priced = sandbox.read("algal.toml") + OUTPUT_ONLY;
    sandbox.write("algal.toml", &priced);
    has(&sandbox.run(check, 0).stderr, "b.json has no cost of 1 program");
    sandbox.run(update, 0);
    has(&sandbox.read("b.json"), "algal.baseline.v2");
    assert_eq!(sandbox.run(check, 0).stderr, "");
    sandbox.write("algal.toml", priced.replace("max_tokens = 10", "max_tokens = 11"));
    has(&sandbox.run(check, 1).stderr, "the most that a run can cost rose from $0.30 to $0.33");
    sandbox.write("algal.toml", "");
    has(&sandbox.run(check, 1).stderr, "the cost cannot be held to $0.30");
}
