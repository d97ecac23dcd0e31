//! What the extensions do when they run.

use std::sync::{Arc, Mutex};

use algal_compiler::Program;
use algal_contract::receipt::Outcome;
use algal_contract::{ErrorCode, Manifest, Receipt, Value, value};
use algal_runtime::{MemoryStore, Runtime, ScriptedExecutor, ToolCall};

use crate::fixture::{compile, errors};

const TOOLS: &str = r#"record Done { echoed_text: text, extra: json? }
write tool note(text: text) -> Done from "note.v1"
write tool send(box: cap "mail") -> Done from "send.v1"
"#;

fn compiled(text: &str) -> Program {
    let compilation = compile(text);
    compilation.program.unwrap_or_else(|| panic!("{text}\n{:#?}", compilation.diagnostics))
}

fn program(signature: &str, body: &str) -> Program {
    compiled(&format!("{TOOLS}program p{signature} {{ budget {{ max_agent_calls: 64 }}\n{body}\n}}"))
}

struct Ran {
    receipt: Receipt,
    /// What the tools were given, in order.
    notes: Vec<String>,
}

impl Ran {
    fn result(&self) -> Value {
        let outputs = self.receipt.cells.get("result").and_then(|cell| cell.outputs.as_ref());
        outputs.unwrap_or_else(|| panic!("{:?}", self.receipt.failure)).values().next().unwrap().clone()
    }

    fn failure(&self) -> (ErrorCode, &str) {
        let failure = self.receipt.failure.as_ref().expect("the run fails");
        (failure.error.code, failure.path.as_deref().unwrap())
    }
}

/// Runs and verifies. The tools echo their text, and give nothing for "mute".
fn run_manifest(program: &Program, manifest: &Manifest, input: Value, answers: Value) -> Ran {
    let notes: Arc<Mutex<Vec<String>>> = Arc::default();
    let mut runtime = Runtime::new().with_executor(ScriptedExecutor::new(&answers).unwrap());
    for tool in &program.tools {
        let notes = notes.clone();
        runtime = runtime.with_tool(&tool.name, tool.signature.clone(), move |call: &ToolCall| {
            let text = call.inputs.get("text").and_then(Value::as_str).unwrap_or("sent");
            notes.lock().unwrap().push(text.to_owned());
            Ok(if text == "mute" { value!({}) } else { value!({ "echoed-text": text }) })
        });
    }
    let runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
    let mut store = MemoryStore::new();
    let receipt = runtime.run(manifest, &value!({ "input": input }), &mut store).unwrap();
    assert!(runtime.verify(&receipt, manifest, &store).unwrap().is_ok());
    let notes = notes.lock().unwrap().clone();
    Ran { receipt, notes }
}

fn run(program: &Program, input: Value, answers: Value) -> Ran {
    run_manifest(program, &program.manifest, input, answers)
}

#[test]
fn pure_forms_give_their_values() {
    let cases = [
        (r#""\(t)|\(j.n)|\(j.s)|\(1 + 1)|\([t])|\(j.none)""#, r#""é|2|x|2|[\"é\"]|null""#),
        ("\"\"\"\r\n    a\r\n      \\(t)\r\n    \"\"\"", r#""a\n  é""#),
        (r#"[xs[1], j["a b"], j.list[0], j[j.s], { k: 1 }["z"]]"#, "[1,7,5,null,null]"),
        (r#"[len(t), len(xs), len(j.list), contains(t, "é"), contains(xs, 9)]"#, "[1,3,1,true,false]"),
        (
            "[min(3, 1), max(xs[0], 9), abs(-2), floor(1.5), ceil(1.5), round(-4.5), clamp(9, 0, 5), sum(xs)]",
            "[1,9,2,1,2,-4,5,7]",
        ),
        (
            r#"[upper("aé"), ascii_upper("aé"), lower("A"), trim(" a "), join(split("a,b", ","), "+"), to_text(t)]"#,
            r#"["AÉ","Aé","a","a","a+b","\"é\""]"#,
        ),
        (
            r#"[starts_with("ab", "a"), ends_with("ab", "a"), has(j, "n"), is_text(t), is_number(t), is_boolean(true), is_list(xs), is_record(j)]"#,
            "[true,false,true,true,false,true,true,true]",
        ),
        (
            "[take(xs, 1), drop(xs, 2), reverse(xs), unique(xs), sort(xs), concat(xs, [0]), flat([[1], [2]])]",
            "[[3],[3],[3,1,3],[3,1],[1,3,3],[3,1,3,0],[1,2]]",
        ),
        (
            "[keys({ b: 1, a: 2 }), values({ b: 1, a: 2 }), merge({ a: 1, t }, { a: 2 })]",
            r#"[["a","b"],[2,1],{"a":2,"t":"é"}]"#,
        ),
        (
            "[any over x in xs using x < 2, all over x in xs using x < 2, any over x in [] using x, all over x in [] using x]",
            "[true,false,false,true]",
        ),
        (r#"sort over w in ["bb", "c", "aa", "a"] using -len(w)"#, r#"["bb","aa","c","a"]"#),
        ("map over x in xs using { let twice = x * 2 let more = twice + x yield more }", "[9,3,9]"),
        ("if j.n == 1 { 10 } else if j.n == 2 { 20 } else { 30 }", "20"),
        (
            r#"[match k { a => 1, else => 2 }, match k { "b-c" => 1, else => 2 }, { from: 1 }.from]"#,
            "[2,1,1]",
        ),
    ];
    let input =
        value!({ "t": "é", "xs": [3, 1, 3], "k": "b-c", "j": { "n": 2, "s": "x", "a b": 7, "list": [5] } });
    for (expression, expected) in cases {
        let signature = r#"(t: text, xs: [integer], j: json, k: text in ["a", "b-c", "d"]) -> json"#;
        let ran = run(&program(signature, &format!("return [{expression}]")), input.clone(), value!({}));
        assert_eq!(ran.result().canonical(), format!("[{expected}]"), "{expression}");
    }
}

#[test]
fn a_typed_let_makes_a_dynamic_value_text_or_fails_there() {
    let program = program(
        "(j: json) -> text max 5",
        "let who: text = j.name let kind: text in [\"a\"] = j.kind return who + kind",
    );
    assert_eq!(
        run(&program, value!({ "j": { "name": "Al", "kind": "a" } }), value!({})).result(),
        value!("Ala")
    );
    for (j, path) in [
        (value!({ "name": 1 }), "b1-who"),
        (value!({ "name": "", "kind": "b" }), "b2-kind"),
        (value!({ "name": "Alison", "kind": "a" }), "result"),
    ] {
        assert_eq!(run(&program, value!({ "j": j }), value!({})).failure(), (ErrorCode::TypeMismatch, path));
    }
}

#[test]
fn constrained_text_can_be_read_merged_and_captured() {
    let body = r#"let s = generate "Name it." using null as slug
        return if j { try { generate s using s } catch { s } } else { generate "Again." using s as text max 9 }"#;
    let answers = value!({ "b1-s": "a-b", "branch-1-arm-2": "again" });
    let program = program("(j: boolean) -> text", body);
    assert_eq!(run(&program, value!({ "j": true }), answers.clone()).result(), value!("a-b"));
    assert_eq!(run(&program, value!({ "j": false }), answers).result(), value!("again"));
}

#[test]
fn try_catches_failures_and_bad_values_and_runs_nothing_in_an_inactive_arm() {
    let body = r#"return if go {
        let n: integer = try { generate "Count." using null as json max_attempts 2 } catch error { len(error.code) }
        yield n
    } else { -1 }"#;
    let program = program("(go: boolean) -> integer", body);
    let result = |go: bool, answers: Value| run(&program, value!({ "go": go }), answers);
    assert_eq!(result(true, value!({ "try-1-body-value": 4 })).result(), value!(4));
    assert_eq!(result(true, value!({ "try-1-body-value": "four" })).result(), value!("TYPE_MISMATCH".len()));
    let unanswered = result(true, value!({}));
    assert_eq!(
        (unanswered.result(), unanswered.receipt.work.agent_calls),
        (value!("EFFECT_UNBOUND".len()), 2)
    );
    let inactive = result(false, value!({}));
    assert_eq!((inactive.result(), inactive.receipt.work.steps), (value!(-1), 4));
}

#[test]
fn repeat_stops_on_its_condition_or_its_bound() {
    let body = "return if limit < 0 { null } else { repeat n from 1 as integer max 50 until n >= limit max_rounds 4 { n * by } }";
    let program = program("(limit: number, by: number) -> json", body);
    let ran = |limit: i32, by: i32| run(&program, value!({ "limit": limit, "by": by }), value!({}));
    assert_eq!(ran(0, 2).result(), value!({ "value": 2, "done": true }));
    assert_eq!(ran(5, 2).result(), value!({ "value": 8, "done": true }));
    assert_eq!(ran(99, 2).result(), value!({ "value": 16, "done": false }));
    assert_eq!(ran(99, 8).failure(), (ErrorCode::TypeMismatch, "branch-1-arm-2-repeat/r1/repeat-1-body"));
    assert!(ran(-1, 2).receipt.cells.keys().all(|path| !path.contains('/')));
}

#[test]
fn each_runs_its_block_for_every_item_with_the_outer_names() {
    let body = r#"return each row in rows max_items 2 { each cell in row max_items 2 { try { base / cell } catch { 0 } } }"#;
    let program = program("(rows: [[number]], base: number) -> [[number]]", body);
    let ran = |rows: Value| run(&program, value!({ "rows": rows, "base": 6 }), value!({}));
    assert_eq!(ran(value!([[1, 0], []])).result(), value!([[6, 0], []]));
    assert_eq!(ran(value!([[], [], []])).failure().0, ErrorCode::BudgetExhausted);
}

#[test]
fn tools_and_approvals_keep_source_order_whatever_the_order_of_cells() {
    let text = format!(
        r#"import mail from "./mail.algal" import ping from "./ping.algal"
        {TOOLS}program p(go: boolean, box: cap "mail") -> text {{ budget {{ max_agent_calls: 1 }}
          let a = call note using {{ text: "a" }}
          let b = if go {{ let inner = call note using {{ text: "b" }} yield 1 }} else {{ 0 }}
          let c = call mail using {{ box }}
          let d = each x in ["d", "e"] max_items 2 {{ call note using {{ text: x }} }}
          let f = try {{ call ping using {{}} }} catch {{ null }}
          let g = call ping using {{}}
          let ok = approve "Go on?" using null
          let h = repeat n from 0 as integer until true max_rounds 1 {{ let said = call note using {{ text: "h" }} yield n }}
          return a.echoed_text
        }}
//- mail.algal
        {TOOLS}program mail(box: cap "mail") -> Done {{ budget {{ max_agent_calls: 0 }} return call send using {{ box }} }}
//- ping.algal
        {TOOLS}program ping() -> Done {{ budget {{ max_agent_calls: 0 }} return call note using {{ text: "ping" }} }}"#
    );
    let program = compiled(&text);
    let document = program.manifest.to_value();
    let cells: Value = document.get("cells").unwrap().as_list().unwrap().iter().rev().collect();
    let reversed = Manifest::parse(&document.as_map().unwrap().with("cells", cells).into()).unwrap();
    let handle = format!("cap:mail:{}", Value::Null.digest());
    for manifest in [&program.manifest, &reversed] {
        let ran = |go: bool, answers| {
            run_manifest(&program, manifest, value!({ "go": go, "box": &handle }), answers)
        };
        let all = ran(true, value!({ "b7-ok-approve": "deny" }));
        assert_eq!((all.result(), all.notes.join(" ")), (value!("a"), "a b sent d e ping ping h".into()));
        let unanswered = ran(false, value!({}));
        assert_eq!(
            (unanswered.receipt.outcome, unanswered.notes.join(" ")),
            (Outcome::Failed, "a sent d e ping ping".into())
        );
    }
}

#[test]
fn a_tool_that_omits_a_required_output_fails_the_run() {
    let program = program("(t: text) -> Done", "return call note using { text: t }");
    assert_eq!(run(&program, value!({ "t": "hi" }), value!({})).result(), value!({ "echoed_text": "hi" }));
    assert_eq!(
        run(&program, value!({ "t": "mute" }), value!({})).failure(),
        (ErrorCode::TypeMismatch, "result/tool-1")
    );
    // The input cell, five steps for the call, and one for its argument.
    assert_eq!(program.bounds.steps, 7);
}

#[test]
fn two_files_must_agree_on_a_tool() {
    let text = format!(
        "import other from \"./other.algal\"\n{TOOLS}program p() -> json {{ budget {{ max_agent_calls: 0 }}
         let a = call note using {{ text: \"a\" }} return call other using {{}} }}\n//- other.algal\n{}
         program other() -> json {{ budget {{ max_agent_calls: 0 }} return call note using {{ text: \"b\" }} }}",
        TOOLS.replace("write", "read")
    );
    assert_eq!(errors(&text), ["invalid-tool note"]);
}
