//! The text report for `try`, loops, tools, approvals, typed bindings and functions.

use algal::store::MemoryStore;
use algal::{EffectKind, Executor, Reply, Request, Runtime, Tool, ToolCall};
use algal_contract::admit::ToolSignature;
use algal_contract::{Bundle, ErrorCode, Value, json, value};

use super::without_trailing_spaces;
use crate::sandbox::{Sandbox, at, text_at};

const HEAD: &str = r#"record Round { n: integer min 0, note: text max 5 }
record Found { top_hit: text, count: integer min 1 }
read tool search(query: text, round: Round) -> Found from "web.search.v1"
"#;
const SEARCH: &str = r#"return call search using { query: "tides", round: { n: x, note: "" } }"#;
const APPROVE: &str = r#"return approve "Publish this?" using { draft: x }"#;

fn signature() -> Value {
    value!({
        "inputs": { "query": "text", "round": "json" }, "outputs": { "top-hit": "text", "count": "json" },
        "effect": "read", "cost": 1, "maxOutputBytes": 64,
    })
}

/// The body of a program whose one parameter is `x`, and what its run is given.
struct Case {
    body: &'static str,
    x: Value,
    answers: Option<Value>,
    /// What [`SEARCH`] gives when `x` is 1.
    found: Value,
}

fn case(body: &'static str, x: impl Into<Value>) -> Case {
    Case { body, x: x.into(), answers: None, found: value!({}) }
}

impl Case {
    fn answered(self, answers: Value) -> Case {
        Case { answers: Some(answers), ..self }
    }

    fn sandbox(&self) -> Sandbox {
        let (sandbox, body) = (Sandbox::new(), self.body.replace('\n', "\n  "));
        let program =
            format!("program p(x: json) -> json {{\n  budget {{ max_agent_calls: 9 }}\n  {body}\n}}\n");
        sandbox.write("main.algal", format!("{HEAD}{program}"));
        sandbox.write("args.json", value!({ "input": { "x": &self.x } }).canonical());
        sandbox
    }

    fn run(&self) -> Sandbox {
        let sandbox = self.sandbox();
        let tools = value!({ "web.search.v1": { "signature": signature(), "exec": "scripted:found.json" } });
        sandbox.write("tools.json", tools.canonical());
        sandbox.write(
            "found.json",
            value!({ r#"{"query":"tides","round":{"n":1,"note":""}}"#: &self.found }).canonical(),
        );
        let mut command = sandbox.command("algal run main.algal --args args.json --tools tools.json");
        if let Some(answers) = &self.answers {
            sandbox.write("answers.json", answers.canonical());
            command.args(["--responses", "answers.json"]);
        }
        let run = command.output().unwrap();
        assert!(!run.stdout.is_empty(), "{}\n{}", self.body, String::from_utf8_lossy(&run.stderr));
        sandbox.write("run.json", run.stdout);
        sandbox
    }

    fn run_with_no_executor(&self) -> Sandbox {
        let sandbox = self.sandbox();
        sandbox.record_with_no_executor("main.algal", "--args args.json");
        sandbox
    }

    /// Scripts can neither wait nor report an error, so this run is made in this process.
    fn run_with(&self, host: Refusing) -> Sandbox {
        let sandbox = self.sandbox();
        let bundle = Bundle::parse(&sandbox.run("algal pack main.algal", 0).json()).unwrap();
        let runtime = bundle.manifests().values().cloned().fold(Runtime::new(), Runtime::with_module);
        let signature = ToolSignature::parse(&signature(), &"tool").unwrap();
        let runtime = runtime.with_executor(host).with_tool("web.search.v1", signature, host);
        let args = json::parse(sandbox.read("args.json")).unwrap();
        let receipt = runtime.run(bundle.root(), &args, &mut MemoryStore::new()).unwrap();
        sandbox.write("run.json", receipt.to_value().canonical());
        sandbox
    }
}

/// An executor and a tool that give every request this error.
#[derive(Clone, Copy)]
struct Refusing(ErrorCode, &'static str);

const WAITING: Refusing = Refusing(ErrorCode::EffectSuspended, "queued");

impl Executor for Refusing {
    fn id(&self) -> &str {
        "desk"
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::error(self.0, self.1)
    }

    fn is_script(&self) -> bool {
        true
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }
}

impl Tool for Refusing {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::error(self.0, self.1)
    }
}

fn diagnose(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("algal diagnose run.json --source main.algal {flags}"), 0).stdout
}

fn reports(runs: impl IntoIterator<Item = Sandbox>) -> String {
    let reports: Vec<_> =
        runs.into_iter().map(|run| without_trailing_spaces(&diagnose(&run, "--format text"))).collect();
    reports.join("\n========\n\n")
}

#[test]
fn a_failure_in_the_second_round_inside_a_try_points_at_its_line() {
    let body = "return try {
  repeat last from { n: x, note: \"\" } as Round until last.n > 99 max_rounds 3 {
    let share = 6 / last.n
    yield { n: share - 3, note: \"again\" }
  }
} catch { null }";
    insta::assert_snapshot!(reports([case(body, 2).run()]));
}

#[test]
fn loops() {
    let each = "return each row in x max_items 2 {\n  let half = row.n / 2\n  yield half\n}";
    let cases = [
        case(each, value!([{ "n": 1 }, { "m": 2 }])),
        case(each, value!([1, 2, 3])),
        case(each, "row"),
        case("return repeat s from { n: x, note: \"\" } as Round until true max_rounds 2 { s }", -1),
        case("return repeat s from 1 / x as number until true max_rounds 2 { s }", 0),
        case(
            "return repeat s from x as Round until false max_rounds 3 {\n  let n = s.n - 1\n  yield { n, note: \"\" }\n}",
            value!({ "n": 1, "note": "" }),
        ),
        case("return repeat s from 0 as number until x.done max_rounds 2 { s }", value!({})),
        case("return repeat s from 1 as number until x / s > 9 max_rounds 2 { s - 1 }", 1),
    ];
    insta::assert_snapshot!(reports(cases.iter().map(Case::run)));
}

#[test]
fn a_try_does_not_handle_running_out_of_steps() {
    let sandbox = case(
        "return try { each n in x max_items 9 { let twice: number = n * 2\nyield twice } } catch { null }",
        (0..9).collect::<Value>(),
    )
    .run();
    sandbox.write("main.algal", sandbox.read("main.algal").replace("calls: 9", "calls: 9, max_steps: 12"));
    let run = sandbox.run("algal run main.algal --args args.json", 1);
    assert_eq!(run.stderr, "");
    sandbox.write("run.json", run.stdout);
    insta::assert_snapshot!(reports([sandbox]));
}

#[test]
fn typed_bindings() {
    let cases = [
        case("let round: Round = x\nreturn round", value!({ "n": 1, "note": "too long" })),
        case("let who: text = x.name\nreturn [who]", value!({ "name": 7 })),
        case("let size: text in [\"s\", \"m\"] = x\nreturn [size]", "l"),
        case("let round: Round = try { { n: x, note: \"\" } } catch { x }\nreturn round", 0.5),
        case("let all: [Round] = each n in x max_items 2 { { n, note: \"\" } }\nreturn all", value!([0, -1])),
    ];
    insta::assert_snapshot!(reports(cases.iter().map(Case::run)));
}

#[test]
fn tools() {
    let giving = |found| Case { found, ..case(SEARCH, 1) }.run();
    insta::assert_snapshot!(reports([
        case(SEARCH, -1).run(),
        case("return call search using { query: x, round: { n: 1, note: \"\" } }", 4).run(),
        case(SEARCH, 2).run(),
        giving(value!({ "top-hit": "Moon", "count": 0 })),
        giving(value!({ "top-hit": "Moon" })),
        giving(value!({ "top-hit": 4, "count": 1 })),
        giving(value!({ "top-hit": "Moon", "count": 1, "more": true })),
        giving(value!({ "top-hit": "Moon".repeat(20), "count": 1 })),
        case(SEARCH, 1).run_with(Refusing(ErrorCode::ToolFailed, "HTTP 503")),
        case(SEARCH, 1).run_with(WAITING),
    ]));
}

#[test]
fn approvals() {
    insta::assert_snapshot!(reports([
        case(APPROVE, "Sync is faster.").run_with(WAITING),
        case(APPROVE, 1).run_with_no_executor(),
        case(APPROVE, 1).answered(value!({ "result-approve": true })).run(),
    ]));
}

#[test]
fn attempts_and_routes() {
    let retried = || case(r#"return generate "Count." using x as Round max_attempts 3"#, 1);
    let answers = value!([{ "n": -1, "note": "" }, { "n": 1 }, "one"]);
    let decision = value!({ "answers": { "answer": { "choice": "c", "confidence": 1, "probabilities": { "a": 1, "b": 0 } } } });
    insta::assert_snapshot!(reports([
        retried().answered(value!({ "result": answers })).run(),
        retried().run_with(Refusing(ErrorCode::EffectFailed, "HTTP 503")),
        case(r#"return generate "Count." using x as Round route "small" max_attempts 2"#, 1)
            .run_with_no_executor(),
        case(r#"return decide "Which?" using x as choice { a: "A", b: "B" } max_attempts 2"#, 1)
            .answered(value!({ "result-decide": decision }))
            .run(),
    ]));
}

#[test]
fn functions_and_indexes() {
    let cases = [
        case("return x[2]", value!([1, 2])),
        case("return [1, 2][x]", 0.5),
        case("return { a: 1 }[x]", true),
        case("return [x.rows[0].name]", value!({ "row": [] })),
        case("return max(1, x.a, 2)", value!({ "a": "one" })),
        case("return clamp(x.a, 1 / x.b, 2)", value!({ "b": 0 })),
        case("return clamp(1, x, 2)", 3),
        case("return sum(x)", value!([1, "2"])),
        case("return [join(x, \", \")]", value!(["a", 2])),
        case("return len(x)", "abc"),
        case("return keys(x)", value!([])),
    ];
    insta::assert_snapshot!(reports(cases.iter().map(Case::run)));
}

#[test]
fn parts_of_expressions() {
    let rows = || value!([{ "n": 1, "ok": false }, { "n": 0 }]);
    let cases = [
        case("return [\"\\(to_text(x)) and \\(x[0]) give \\(1 / x[1])\"]", value!([1, 0])),
        case("return [\"\\(x[3])\"]", value!([])),
        case("return {\n  let a = x - 1\n  let b = a * 2\n  yield 8 / b\n}", 1),
        case("let k: text in [\"a\", \"b\", \"c\"] = \"c\"\nreturn match k { a => 1, else => 2 / x }", 0),
        case(
            "let ks: [text in [\"a\", \"b\", \"c\"]] = x\nreturn match ks[1] { a => approve \"Go?\" using x, else => false }",
            value!(["a"]),
        ).answered(value!({})),
        case("return any over row in x using row.ok", rows()),
        case("return all over row in x using 1 / row.n > 0", rows()),
        case("return sort over row in x using 1 / row.n", rows()),
        case("return sort over row in x using row", 1),
    ];
    insta::assert_snapshot!(reports(cases.iter().map(Case::run)));
}

#[test]
fn no_recorded_value_is_shown_when_asked_not_to() {
    let runs = [
        case(APPROVE, "secret").run_with(WAITING),
        case("return call search using { query: x, round: { n: 1, note: \"\" } }", "secret").run(),
        Case { found: value!({ "secret": 1 }), ..case(SEARCH, 1) }.run(),
        case("return repeat s from x as text until s == \"\" max_rounds 2 { [s][1] }", "secret").run(),
        case(r#"return generate "Count." using x as Round max_attempts 2"#, 1)
            .answered(value!({ "result": ["secret", 1] }))
            .run(),
    ];
    for run in &runs {
        assert!(diagnose(run, "--format text").contains("secret"));
        for flags in ["--format text --no-values", "--no-values"] {
            let report = diagnose(run, flags);
            assert!(!report.contains("secret"), "{report}");
        }
    }
}

#[test]
fn the_document_has_a_caller_for_each_child_run() {
    let body =
        "return each n in x max_items 2 { repeat s from n as number until 1 / s < 0 max_rounds 3 { s - 1 } }";
    let issue = at(&json::parse(diagnose(&case(body, value!([9, 2])).run(), "")).unwrap(), "issues.0");
    let caller = |index: usize| {
        (text_at(&issue, &format!("callers.{index}.kind")), at(&issue, &format!("callers.{index}.index")))
    };
    assert_eq!([caller(0), caller(1)], [("each".into(), 1.into()), ("repeat".into(), 1.into())]);
    assert_eq!(text_at(&issue, "location.role"), "repeat-until");
}

const FALLBACKS: &str =
    r#"return each n in x max_items 9 { try { generate "Count." using n as Round } catch { null } }"#;

#[test]
fn a_run_on_its_fallbacks_says_so() {
    let sandbox = case(FALLBACKS, value!([1, 2])).sandbox();
    sandbox.write("answers.json", "{}");
    let line = "algal run main.algal --args args.json --responses answers.json";
    insta::assert_snapshot!(sandbox.run(&format!("{line} --format text"), 0).stderr);
    sandbox.write("bundle.json", sandbox.run("algal pack main.algal", 0).stdout);
    for line in [line, &line.replace("run", "call"), &line.replace("main.algal", "bundle.json")] {
        let stderr = sandbox.run(line, 0).stderr;
        assert_eq!(stderr.matches("\nhandled[EFFECT_UNBOUND]: ").count(), 2, "{stderr}");
    }
    let stderr = sandbox.run(line, 0).stderr;
    assert_eq!(stderr.matches(r#"add an answer under "p" in answers.json"#).count(), 1, "{stderr}");
    sandbox.write("answers.json", r#"{"try-1-body": {"n": 1, "note": ""}}"#);
    assert_eq!(sandbox.run(line, 0).stderr, "");
}

#[test]
fn a_long_list_of_handled_failures_is_cut() {
    let sandbox = case(
        "return each n in x max_items 12 { try { 1 / n } catch { 0 } }",
        [0; 12].into_iter().collect::<Value>(),
    )
    .sandbox();
    let stderr = sandbox.run("algal run main.algal --args args.json", 0).stderr;
    assert!(stderr.contains("after 12 failures\n") && stderr.contains("\nand 2 more"), "{stderr}");
}

#[test]
fn a_resumed_run_lists_what_it_handled() {
    let sandbox = case("let ok = approve \"Go?\" using x\nreturn try { [ok, 1 / x] } catch { null }", 0)
        .run_with(WAITING);
    sandbox.write("answers.json", r#"{"b1-ok-approve": "approve"}"#);
    let stderr = sandbox.run("algal resume run.json main.algal --responses answers.json", 0).stderr;
    assert!(
        stderr.contains("handled[EXPR_FAILED]: cannot divide by `x`, which is zero (main.algal:7:"),
        "{stderr}"
    );
}
