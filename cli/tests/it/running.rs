//! `algal.toml`'s executors and routes, `--jobs`, reusing answers, and `replay`.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use algal_contract::{Value, value};

use crate::providers::mock::{Mock, Response, data};
use crate::sandbox::{Sandbox, at, text_at};

const EACH: &str = r#"program p(items: [text]) -> text {
  budget { max_agent_calls: 17 }
  let notes = each item in items max_items 8 { generate "Note this." using item max_attempts 2 }
  return generate "Join these." using notes
}"#;

fn context(body: &Value) -> Value {
    let data = data(body);
    algal_contract::json::parse(&data).unwrap_or_else(|_| data.into())
}

/// Answers with what it was shown.
fn echo() -> Mock {
    Mock::new(|body| Response::answer(format!("re {}", context(body))))
}

fn project(mock: &Mock, items: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "algal.toml",
        format!("[executors.local]\nbase_url = \"{}\"\nmodel = \"small\"\n", mock.url()),
    );
    sandbox.write("p.algal", EACH);
    sandbox.write("args.json", value!({ "input": { "items": items.to_vec() } }).canonical());
    sandbox
}

fn members(receipt: &Value, member: &str) -> Vec<Value> {
    at(receipt, "effects")
        .as_list()
        .unwrap()
        .iter()
        .map(|effect| effect.get(member).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn a_project_names_its_executors_and_routes() {
    let mock = echo();
    let sandbox = project(&mock, &[]);
    let more = "[executors.shell]\ncommand = 'touch started; cat > /dev/null; echo \\\"hi\\\"'\n[routes]\ncheap = \"shell\"\n";
    sandbox.write("algal.toml", sandbox.read("algal.toml") + more);
    let body = r#"let a = generate "A" using 1 route "cheap"  return generate "B" using a"#;
    let test = r#"test "t" using {} { answer a with "x" answer p with "y" expect result == "y" }"#;
    sandbox.write(
        "sub/p.algal",
        format!("program p() -> text {{ budget {{ max_agent_calls: 2 }} {body} }} {test}"),
    );
    sandbox.write("receipt.json", sandbox.run("algal run sub/p.algal", 0).stdout);
    let receipt = algal_contract::json::parse(sandbox.read("receipt.json")).unwrap();
    assert_eq!(members(&receipt, "executor"), ["shell", "local"].map(Value::from));

    std::fs::remove_file(sandbox.path("started")).unwrap();
    sandbox.write("answers.json", r#"{"b1-a": "x", "result": "y"}"#);
    for line in [
        "algalc check",
        "algalc test",
        "algal check sub/p.algal",
        "algal verify receipt.json sub/p.algal",
        "algal replay receipt.json --with sub/p.algal",
        "algal report receipt.json --source sub/p.algal",
        "algal run sub/p.algal --responses answers.json",
    ] {
        sandbox.run(line, 0);
    }
    assert!(!sandbox.path("started").exists());
    assert_eq!(mock.received().len(), 1);
}

#[test]
fn mistakes_in_the_file_are_placed() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", crate::sandbox::pure("() -> json", "1"));
    for (text, words) in [
        ("[executors.a]\nmodle = 'm'", "2:1: unknown key `modle`; did you mean `model`?"),
        ("[executors.a]\nmodel = 'm'\napi_key = 'secret'", "3:1: a credential does not belong"),
        ("[executors.a]\nmodel = 'm'", "1:12: a model needs the base URL"),
        ("[executors.a]\ncommand = 'x'\ntimeout_ms = 0", "3:14: `timeout_ms` must be a whole number from 1"),
        ("[routes]\nsmall = 'b'", "2:9: there is no `[executors.b]`"),
        ("[tools.web.search]\ncommand = 'x'", "in quotes"),
        ("[tools.t]\ncommand = 'x'", "needs an `effect`"),
        ("[tools.t]\ncommand = 'x'\neffect = 'read'\ninputs = { a = 'txt' }\noutputs = {}", "1:8: t.inputs"),
    ] {
        sandbox.write("algal.toml", text);
        let error = sandbox.refuses("algal run p.algal", "PARSE_FAILED", &["algal.toml:", words]);
        assert!(!error.canonical().contains("secret"));
    }
}

#[test]
fn jobs_give_the_same_receipt_and_say_what_was_wasted() {
    static IS_TOGETHER: AtomicBool = AtomicBool::new(false);
    static ITEMS: Barrier = Barrier::new(4);
    let mock = Mock::new(|body| {
        let is_bad = context(body) == value!("bad");
        // No item is answered until all four are under way. The last request holds their answers.
        if IS_TOGETHER.load(Ordering::SeqCst) && !data(body).contains("re ") {
            ITEMS.wait();
        }
        if is_bad { Response::status(400, "{}") } else { Response::answer(format!("re {}", context(body))) }
    });
    for (items, status, wasted) in [(["a", "b", "c", "d"], 0, 0), (["a", "bad", "c", "d"], 1, 2)] {
        let sandbox = project(&mock, &items);
        let [alone, together] = [1, 4].map(|jobs| {
            IS_TOGETHER.store(jobs > 1, Ordering::SeqCst);
            sandbox.run(&format!("algal run p.algal --args args.json --jobs {jobs}"), status)
        });
        assert_eq!(alone.stdout, together.stdout);
        assert_eq!(
            together.stderr.matches("fetched early and not used").count(),
            wasted,
            "{}",
            together.stderr
        );
    }
}

#[test]
fn the_cache_sends_equal_requests_once_and_keeps_no_bad_answer() {
    let first = AtomicUsize::new(0);
    let mock = Mock::new(move |body| {
        match context(body) == value!("b") && first.fetch_add(1, Ordering::SeqCst) == 0 {
            true => Response::answer(7),
            false => Response::answer("fine"),
        }
    });
    let sandbox = project(&mock, &["a", "b", "a"]);
    let run = || sandbox.run("algal run p.algal --args args.json --cache-effects --jobs 8", 0);
    let cached = |receipt: &Value| {
        members(receipt, "cached").iter().map(|cached| !cached.is_null()).collect::<Vec<_>>()
    };
    assert_eq!(cached(&run().json()), [false, false, false, true, false]);
    let again = run();
    assert_eq!((cached(&again.json()), mock.received().len()), (vec![true; 4], 4));
    assert!(again.stderr.contains("4 answers reused"));
    sandbox.write("receipt.json", again.stdout);
    sandbox.run("algal verify receipt.json p.algal", 0);
}

#[test]
fn a_last_attempt_that_breaks_an_ensure_is_asked_for_again() {
    for (attempts, clause) in [(1, ""), (2, "max_attempts 2")] {
        let asked = AtomicUsize::new(0);
        let mock = Mock::new(move |_| Response::answer("x".repeat(asked.fetch_add(1, Ordering::SeqCst) + 1)));
        let sandbox = project(&mock, &["a"]);
        let demand = |length: usize| {
            let source = format!(
                r#"program p(items: [text]) -> text {{
                  budget {{ max_agent_calls: {attempts} }}
                  let least = len(items) * {length}
                  return generate "Go on." using items ensure len(it) >= least else "Longer." {clause}
                }}"#
            );
            sandbox.write("p.algal", source);
        };
        let run = |flag: &str, status| {
            let ran = sandbox.run(&format!("algal run p.algal --args args.json {flag}"), status);
            sandbox.write("last.json", ran.stdout);
            mock.received().len() - attempts
        };
        demand(attempts + 1);
        assert_eq!([1, 0, 0].map(|status| run("--cache-effects", status)), [0, 1, 1]);
        // The conditions are no part of the request, so what was kept is tested again.
        demand(attempts + 2);
        assert_eq!(run("--cache-effects", 0), 2);
        demand(attempts + 3);
        assert_eq!(run("--responses-from last.json", 0), 3);
    }
}

#[test]
fn an_edit_pays_only_for_what_it_changed() {
    let mock = echo();
    let sandbox = project(&mock, &["a"]);
    let program = |first: &str, last: &str| {
        format!(
            r#"program p(items: [text]) -> text {{ budget {{ max_agent_calls: 2 }} {first} let a = generate "A" using items  return {last} }}"#
        )
    };
    sandbox.write("p.algal", program("", r#"generate "B" using a"#));
    sandbox.write("old.json", sandbox.run("algal run p.algal --args args.json", 0).stdout);
    for (last, verdict) in
        [(r#"generate "C" using a"#, "unanswered"), ("a", "different"), (r#"generate "B" using (a)"#, "same")]
    {
        sandbox.write("p.algal", program("", last));
        let comparison =
            sandbox.run("algal replay old.json --with p.algal", i32::from(verdict != "same")).json();
        assert_eq!(text_at(&comparison, "verdict"), verdict);
    }
    sandbox.write("p.algal", program("let n = 1", r#"generate "C" using [a, n]"#));
    let receipt = sandbox.run("algal run p.algal --args args.json --responses-from old.json", 0).json();
    assert_eq!((members(&receipt, "cached"), mock.received().len()), (vec![true.into(), Value::Null], 3));
    sandbox.write("new.json", receipt.canonical());
    sandbox.run("algal verify new.json p.algal", 0);
}

#[test]
fn doctor_probes_only_when_asked() {
    let mock = Mock::new(|_| Response::status(200, r#"{"data": [{"id": "small"}]}"#));
    let sandbox = project(&mock, &[]);
    assert!(sandbox.run("algal doctor", 0).json().get("executors").is_none() && mock.received().is_empty());
    assert_eq!(at(&sandbox.run("algal doctor --probe", 0).json(), "executors.0.ok"), value!(true));
    sandbox.write("algal.toml", sandbox.read("algal.toml") + "credential_env = 'ALGAL_TEST_UNSET'\n");
    assert!(sandbox.run("algal doctor --probe --format text", 1).stdout.contains("local: FAILED"));
}

#[test]
fn a_denied_lint_stops_every_run_but_a_rehearsal_of_what_the_reference_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("none.json", "{}");
    let source = |result: &str| {
        format!(
            "record R {{ n: number? }}\nprogram p(r: R) -> json {{ budget {{ max_agent_calls: 0 }} return {result} }}"
        )
    };
    let (run, rehearse) =
        ("algal run p.algal --arg-json r={}", "algal run p.algal --arg-json r={} --responses none.json");
    sandbox.write("p.algal", source("r != 3"));
    sandbox.refuses(run, "PARSE_FAILED", &["never equals"]);
    assert!(sandbox.run(rehearse, 0).stderr.contains("[impossible-comparison]"));
    for (result, words) in [("[r][0] != 3", "never equals"), ("r.n + 1", "may be null")] {
        sandbox.write("p.algal", source(result));
        sandbox.refuses(rehearse, "PARSE_FAILED", &[words]);
    }
}
