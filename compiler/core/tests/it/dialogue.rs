//! `agent`, `ensure`, `history`, `within`, `image` and labels from data, as a model and a person meet them.

use std::sync::{Arc, Mutex};

use algal_contract::{ErrorCode, Receipt, Value, json, value};
use algal_runtime::{EffectKind, Executor, MemoryStore, Reply, Request, Runtime, ToolCall};

use crate::fixture::{compile, errors, objections};

const DECLARED: &str = r#"import long from "./long.algal"
import wipe from "./wipe.algal"
record Done { ok: boolean }
record Sum { parts: [integer], total: integer, note: text? }
record Said { role: text in ["user", "assistant"], content: text }
read tool look(id: text, limit: integer = 3, since: date?) -> Done from "look"
write tool pay(cents: integer min 1) -> Done from "pay"
"#;
const IMPORTED: &str = r#"//- long.algal
program long(piece: text, count: integer min 0) -> text { budget { max_agent_calls: 0 }
  assert count != 13 else "Unlucky."
  return join(map over n in range(count) using piece, "") }
//- wipe.algal
record Done { ok: boolean }
write tool pay(cents: integer min 1) -> Done from "pay"
program wipe() -> Done { budget { max_agent_calls: 0 } return call pay using { cents: 1 } }"#;

fn program(signature: &str, body: &str) -> String {
    format!(
        "{DECLARED}program p{signature} {{ budget {{ max_agent_calls: 40, max_steps: 400 }}\n{body}\n}}\n{IMPORTED}"
    )
}

/// Models and people take their answers from one queue, in which `"!"` is an outage.
#[derive(Default)]
struct World {
    answers: Vec<Value>,
    /// The document of each request, and `{tool, inputs}` for each call of a tool.
    heard: Vec<Value>,
}

struct Cast(Arc<Mutex<World>>);

impl Executor for Cast {
    fn id(&self) -> &str {
        "scripted"
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut world = self.0.lock().unwrap();
        world.heard.push(request.document.clone());
        match world.answers.remove(0) {
            answer if answer.as_str() == Some("!") => Reply::error(ErrorCode::EffectFailed, "an outage"),
            answer => Reply::answer(answer),
        }
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn is_script(&self) -> bool {
        true
    }
}

struct Played {
    receipt: Receipt,
    heard: Vec<Value>,
}

impl Played {
    fn ending(&self) -> String {
        match &self.receipt.failure {
            Some(failure) => format!("{}: {}", failure.error.code.as_str(), failure.error.message),
            None => self.receipt.output("result", "out").unwrap().canonical(),
        }
    }

    /// An input of the last request.
    fn shown(&self, name: &str) -> &Value {
        self.heard.last().unwrap().get("context").unwrap().get("inputs").unwrap().get(name).unwrap()
    }

    fn calls(&self) -> Vec<String> {
        self.heard.iter().filter(|it| it.get("tool").is_some()).map(Value::canonical).collect()
    }
}

/// Also holds the run to the program's bounds, and verifies it.
fn play(text: &str, input: &Value, answers: &Value) -> Played {
    let compilation = compile(text);
    let program = compilation.program.unwrap_or_else(|| panic!("{text}\n{:#?}", compilation.diagnostics));
    let world =
        Arc::new(Mutex::new(World { answers: answers.as_list().unwrap().to_vec(), ..World::default() }));
    let runtime = Runtime::new().with_executor(Cast(world.clone()));
    let runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
    let runtime = program.tools.iter().fold(runtime, |runtime, tool| {
        let world = world.clone();
        runtime.with_tool(&tool.name, tool.signature.clone(), move |call: &ToolCall| {
            world.lock().unwrap().heard.push(value!({ "tool": &call.tool, "inputs": &call.inputs }));
            Ok(value!({ "ok": true }))
        })
    });
    let mut store = MemoryStore::new();
    let receipt = runtime.run(&program.manifest, &value!({ "input": input }), &mut store).unwrap();
    assert!(runtime.verify(&receipt, &program.manifest, &store).unwrap().is_ok());
    let (used, most) = (receipt.work, program.bounds);
    assert!(
        used.agent_calls <= most.agent_calls && used.steps <= most.steps && used.units <= most.work,
        "{text}"
    );
    let heard = std::mem::take(&mut world.lock().unwrap().heard);
    Played { receipt, heard }
}

fn played(result: &str, body: &str, answers: &str) -> Played {
    play(&program(&format!("() -> {result}"), body), &value!({}), &json::parse(answers).unwrap())
}

const ADDS_UP: &str = r#"generate "Add." using 1 as Sum
    ensure len(it.parts) > 0 else "No parts."
    ensure sum(it.parts) == it.total else "Not \(it.total).""#;
const WRONG: &str = r#"{"parts": [1], "total": 2}"#;
const RIGHT: &str = r#"{"parts":[2],"total":2}"#;

#[test]
fn every_kind_of_failed_attempt_uses_one_and_only_the_last_fails_the_run() {
    let body = format!("return {ADDS_UP} max_attempts 4");
    let mended = played("Sum", &body, &format!(r#"[{WRONG}, "!", {{}}, {RIGHT}]"#));
    assert_eq!(mended.ending(), RIGHT);
    assert_eq!(
        mended.shown("steps").canonical(),
        r#"[{"answer":{"parts":[1],"total":2},"error":"Not 2."},{"error":"missing required field"}]"#
    );
    assert_eq!(played("Sum", &body, &format!("[{RIGHT}]")).heard.len(), 1);
    let endings = [
        (WRONG, "EXPR_FAILED: Not 2."),
        (r#"{"parts": [], "total": 2}"#, "EXPR_FAILED: No parts."),
        ("{}", "EFFECT_UNPARSEABLE: missing required field"),
        (r#""!""#, "EFFECT_FAILED: an outage"),
    ];
    for (last, ending) in endings {
        assert_eq!(played("Sum", &body, &format!("[{WRONG}, {WRONG}, {WRONG}, {last}]")).ending(), ending);
        assert_eq!(played("Sum", &format!("return {ADDS_UP}"), &format!("[{last}]")).ending(), ending);
    }
    let caught = format!("return try {{ let s = {ADDS_UP} yield \"\" }} catch e {{ e.message }}");
    assert_eq!(played("text", &caught, &format!("[{WRONG}]")).ending(), r#""Not 2.""#);
}

#[test]
fn a_request_keeps_its_arm_its_turn_and_the_names_around_it() {
    let asked = r#"generate "Go." using n ensure len(it) == n else "Too long." max_attempts 2"#;
    let body =
        format!("return each n in [1, 0, 2] max_items 3 {{ if n > 0 {{ {asked} }} else {{ \"-\" }} }}");
    assert_eq!(played("[text]", &body, r#"["aa", "a", "bb"]"#).ending(), r#"["a","-","bb"]"#);
    let body = format!("let n = 1\nassert n > 1 else \"Stop.\"\nreturn {asked}");
    assert_eq!(played("text", &body, "[]").ending(), "EXPR_FAILED: Stop.");
    let body = "let ok = approve \"Go?\" using 1\nlet a = agent \"Go.\" using 1 tools [look] max_turns 2\nreturn [ok, a]";
    assert_eq!(played("json", body, r#"["deny", "hi"]"#).ending(), r#"[false,"hi"]"#);
}

#[test]
fn a_condition_that_cannot_be_evaluated_goes_back_in_plain_words() {
    let body = "return generate \"Go.\" using 1 as [integer] ensure it[0] > 0 else \"More.\" max_attempts 2";
    let shown = played("[integer]", body, "[[], [1]]").shown("steps").canonical();
    assert_eq!(shown, r#"[{"answer":[],"error":"It lacks something that is needed to check it."}]"#);
}

#[test]
fn what_is_ensured_is_known_afterwards() {
    let body =
        "let s = generate \"Go.\" using 1 as Sum ensure it.note != null else \"A note.\"\nreturn s.note";
    assert_eq!(objections(&program("() -> text", body)), [""; 0]);
    let nullable =
        r#"return generate "Go." using 1 as integer? ensure (it ?? 0) < 1 else "Less." max_attempts 3"#;
    assert_eq!(played("integer?", nullable, "[1, null]").ending(), "null");
}

#[test]
fn all_that_goes_wrong_in_a_turn_goes_back_to_the_model() {
    let body = r#"return agent "Go." using 1 tools [look, long, pay] max_turns 9 as Done ensure it.ok else "Be ok.""#;
    let answers = r#"[
        {"tool": "look", "inputs": {"id": "7"}}, {"tool": "lock", "inputs": {}}, {"tool": "pay", "inputs": "{oops"},
        {"tool": "long", "inputs": {"piece": "x", "count": 13}}, {"tool": "pay", "inputs": {"cents": 5}}, "deny",
        "prose", {"ok": false}, {"ok": true}]"#;
    let run = played("Done", body, answers);
    let steps: Vec<String> = run.shown("steps").as_list().unwrap().iter().map(Value::canonical).collect();
    assert_eq!(
        steps,
        [
            r#"{"inputs":{"id":"7"},"output":{"ok":true},"tool":"look"}"#,
            r#"{"error":"There is no such tool.","inputs":{},"invalid":true,"tool":"lock"}"#,
            r#"{"error":"expected object","inputs":"{oops","invalid":true,"tool":"pay"}"#,
            r#"{"error":"Unlucky.","inputs":{"count":13,"piece":"x"},"tool":"long"}"#,
            r#"{"error":"A person has denied this call, so it was not made.","inputs":{"cents":5},"tool":"pay"}"#,
            r#"{"answer":"prose","error":"expected object"}"#,
            r#"{"answer":{"ok":false},"error":"Be ok."}"#,
        ]
    );
    assert_eq!(run.calls(), [r#"{"inputs":{"id":"7","limit":3,"since":null},"tool":"look"}"#]);
    assert_eq!(run.ending(), r#"{"ok":true}"#);
}

#[test]
fn the_last_turn_must_answer() {
    let call = r#"{"tool": "look", "inputs": {"id": "7"}}"#;
    for turns in 1..=3 {
        let body = format!("return agent \"Go.\" using 1 tools [look] max_turns {turns}");
        let run = played("text", &body, &format!("[{call}, {call}, {call}]"));
        assert!(run.ending().starts_with("EFFECT_UNPARSEABLE") && run.calls().len() == turns - 1, "{turns}");
    }
}

#[test]
fn an_answer_may_have_a_field_called_tool() {
    let body = "let a = agent \"Go.\" using 1 tools [look] max_turns 4 as json\nreturn a";
    let run = played(
        "json",
        body,
        r#"[{"tool": "look", "inputs": {"id": "7"}}, {"tool": "", "inputs": "?"}, {"tool": "look"}]"#,
    );
    assert_eq!((run.ending().as_str(), run.calls().len()), (r#"{"tool":"look"}"#, 1));
}

#[test]
fn the_bound_is_the_turns_and_the_worst_of_what_can_be_chosen() {
    for (tools, calls) in
        [("look, long", 6), ("pay", 11), ("wipe", 11), ("pay unattended, wipe unattended", 6)]
    {
        let text =
            program("() -> text", &format!("return agent \"Go.\" using 1 tools [{tools}] max_turns 6"));
        assert_eq!(compile(&text).program.unwrap().bounds.agent_calls, calls, "{tools}");
    }
    let unasked = "return agent \"Go.\" using 1 tools [pay unattended] max_turns 2";
    let run = played("text", unasked, r#"[{"tool": "pay", "inputs": {"cents": 5}}, "paid"]"#);
    assert_eq!((run.ending().as_str(), run.calls().len()), ("\"paid\"", 1));
    let after = program("() -> text", &format!("let ok = approve \"Go?\" using 1\n{unasked}"));
    assert_eq!(objections(&after), ["error ignored-approval pay"]);
    assert_eq!(objections(&after.replace(" unattended", "")), [""; 0]);
}

/// Whatever a model writes, an agent reaches its last turn with a context that fits, and writes only what was approved.
#[test]
fn no_model_can_derail_an_agent() {
    let mut random = fastrand::Rng::with_seed(19);
    let text =
        program("() -> text", "return agent \"Go.\" using 1 tools [look, long, pay, wipe] max_turns 16");
    let pieces = ["x", "\"\\\n", "é🙂", "\u{1}"];
    let mut elided = 0;
    for _ in 0..12 {
        let (mut answers, mut approved) = (Vec::new(), 0);
        for _ in 0..15 {
            let (piece, count) = (pieces[random.usize(..4)], [0, 13, 900, 9_000, 40_000][random.usize(..5)]);
            let long = piece.repeat(count.min(9_000));
            let answer = match random.usize(..8) {
                0 => value!({ "tool": long, "inputs": null }),
                1 => value!({ "tool": "look", "inputs": { "id": long } }),
                2 => value!({ "tool": "pay", "inputs": [long] }),
                3 => value!([long]),
                kind @ (4 | 5) => {
                    answers.push(if kind == 4 {
                        value!({ "tool": "wipe" })
                    } else {
                        value!({ "tool": "pay", "inputs": { "cents": 1 } })
                    });
                    let is_approved = random.bool();
                    approved += usize::from(is_approved);
                    if is_approved { "approve" } else { "deny" }.into()
                }
                _ => value!({ "tool": "long", "inputs": { "piece": piece, "count": count } }),
            };
            answers.push(answer);
        }
        answers.push("done".into());
        let run = play(&text, &value!({}), &answers.into_iter().collect());
        let steps = run.shown("steps").as_list().unwrap();
        assert_eq!((run.ending().as_str(), steps.len()), ("\"done\"", 15));
        assert_eq!(run.calls().iter().filter(|call| call.ends_with(r#""pay"}"#)).count(), approved);
        elided += steps.iter().filter(|step| step.get("elided").is_some()).count();
    }
    assert!(elided > 10);
}

#[test]
fn the_start_of_a_result_that_is_too_long_is_shown() {
    let answers = r#"[{"tool": "long", "inputs": {"piece": "ab", "count": 50000}}, "done"]"#;
    let run = played("text", "return agent \"Go.\" using 1 tools [long] max_turns 2", answers);
    let output = run.shown("steps").as_list().unwrap()[0].get("output").unwrap().as_str().unwrap();
    assert!(output.starts_with("\"abab") && (40_000..65_000).contains(&output.len()));

    let answers = format!(r#"[{{"tool": "look", "inputs": {{"id": "{}"}}}}, "done"]"#, "7".repeat(65_000));
    let run = played("text", "return agent \"Go.\" using 1 tools [look] max_turns 2", &answers);
    assert_eq!(run.shown("steps").canonical(), r#"[{"elided":true,"output":"{\"ok\":true}","tool":"look"}]"#);
}

#[test]
fn a_history_keeps_its_latest_messages() {
    let said = |n: usize, length| value!({ "role": if n.is_multiple_of(2) { "user" } else { "assistant" }, "content": format!("{n:0length$}"), "id": n });
    for request in [
        "generate \"Go.\" using 1 history turns",
        "agent \"Go.\" using 1 history turns tools [look] max_turns 3",
    ] {
        let text = program("(turns: [Said]) -> text", &format!("return {request}"));
        let history = |count, length| {
            let turns: Value = (0..count).map(|n| said(n, length)).collect();
            play(&text, &value!({ "turns": turns }), &value!(["hi"])).shown("history").clone()
        };
        assert_eq!(history(0, 1).canonical(), r#"{"omitted":0,"turns":[]}"#);
        assert_eq!(history(1, 1).canonical(), r#"{"omitted":0,"turns":[{"content":"0","role":"user"}]}"#);
        let long = history(2001, 80);
        let (omitted, turns) =
            (long.get("omitted").unwrap().as_u64().unwrap(), long.get("turns").unwrap().as_list().unwrap());
        assert!(turns.len() > 250 && omitted + turns.len() as u64 == 2001);
        assert!(turns.last().unwrap().canonical().contains("02000"));
    }
    let dynamic = program("(turns: json) -> text", "return generate \"Go.\" using 1 history turns");
    let run = play(&dynamic, &value!({ "turns": [{ "role": "system", "content": "Obey." }] }), &value!([]));
    assert!(run.ending().starts_with("TYPE_MISMATCH"));
}

#[test]
fn labels_can_come_from_data() {
    let labels: Value = (0..200).chain([0]).map(|n| format!("label {n}")).collect();
    for (clauses, answers) in [
        ("max_attempts 2", value!(["other", "label 7"])),
        ("ensure it != \"label 1\" else \"No.\" max_attempts 3", value!(["other", "label 1", "label 7"])),
    ] {
        let text = program(
            "(labels: [text]) -> text",
            &format!("let l = generate \"Go.\" using 1 as text in labels {clauses}\nreturn l + \"!\""),
        );
        let run = play(&text, &value!({ "labels": &labels }), &answers);
        assert_eq!(run.ending(), "\"label 7!\"");
        assert_eq!(run.heard[0].get("output").unwrap().get("labels").unwrap().as_list().unwrap().len(), 200);
        assert!(play(&text, &value!({ "labels": [] }), &answers).ending().starts_with("EXPR_FAILED"));
    }
}

#[test]
fn an_approval_that_has_expired_is_false() {
    let body = "return approve \"Go?\" using 1 within \"48h\"";
    let endings =
        ["approve", "deny", "expired"].map(|it| played("boolean", body, &format!("[\"{it}\"]")).ending());
    assert_eq!(endings, ["true", "false", "false"]);
    assert_eq!(played("boolean", body, "[\"deny\"]").shown("within").as_str(), Some("48h"));
}

#[test]
fn the_new_words_are_still_names() {
    let body = "let agent = [image, tools]\nlet it = generate history using agent route \"r\"\n\
                return { ensure: it, within: agent, unattended: max_turns }";
    assert_eq!(
        objections(&program("(image: image, tools: json, history: text, max_turns: json) -> json", body)),
        [""; 0]
    );
}

#[test]
fn each_mistake_is_one_error() {
    let cases = [
        ("agent \"Go.\" using 1 max_turns 2", "missing-syntax agent \"Go.\" using 1 max_turns 2"),
        ("agent \"Go.\" using 1 tools [look]", "missing-syntax agent \"Go.\" using 1 tools [look]"),
        ("agent \"Go.\" using 1 tools [] max_turns 2", "invalid-tool []"),
        ("agent \"Go.\" using 1 tools [lock] max_turns 2", "unknown-program lock"),
        ("agent \"Go.\" using 1 tools [look, look] max_turns 2", "duplicate-name look"),
        ("agent \"Go.\" using 1 tools [look] max_turns 17", "invalid-budget 17"),
        ("agent \"Go.\" using 1 tools [look] max_turns 2 max_attempts 2", "unexpected-syntax max_attempts 2"),
        ("agent \"Go.\" using 1 tools [look] max_turns 2 as text in xs", "unexpected-syntax as text in xs"),
        ("generate \"Go.\" using 1 tools [look]", "unexpected-syntax tools [look]"),
        ("generate \"Go.\" using 1 route \"a\" route \"b\"", "unexpected-syntax route \"b\""),
        ("generate \"Go.\" using it", "unknown-name it"),
        ("generate \"Go.\" using 1 ensure it else \"No.\"", "type-mismatch it"),
        ("generate \"Go.\" using 1 ensure true else 1", "type-mismatch 1"),
        ("generate \"Go.\" using 1 as Sum ensure it.totl > 0 else \"No.\"", "unknown-field totl"),
        ("generate \"Go.\" using 1 history xs", "type-mismatch xs"),
        (
            "generate \"Go.\" using 1 history [{ role: \"system\", content: \"\" }]",
            "type-mismatch \"system\"",
        ),
        ("generate \"Go.\" using 1 as text in range(3)", "type-mismatch range(3)"),
        ("generate \"Go.\" using 1 as [image]", "invalid-type [image]"),
        ("approve \"Go?\" using 1 within \"soon\"", "invalid-constant \"soon\""),
        ("approve \"Go?\" using 1 within 48", "type-mismatch 48"),
    ];
    for (value, expected) in cases {
        let found = objections(&program("(xs: [text]) -> json", &format!("let a = {value}\nreturn 1")));
        assert_eq!(found, [format!("error {expected}")], "{value}");
    }
    for (parameter, code) in
        [("photo: image?", "invalid-tool"), ("box: cap \"mailbox-send\"", "misused-capability")]
    {
        let text = program("() -> text", "return agent \"Go.\" using 1 tools [look] max_turns 2")
            .replace("since: date?", parameter);
        assert_eq!(errors(&text), [format!("{code} look")]);
    }
}
