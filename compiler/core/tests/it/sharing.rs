//! Declarations that files share, and the forms that came with them: functions, unions, `assert` and defaults.

use algal_compiler::{Dialect, Settings};
use algal_contract::Value;

use crate::fixture::{compile, errors, objections, outcome, project, run};

const TYPES: &str = r#"//- types.algal
fn total(invoice: Invoice) -> number { sum(map over line in invoice.lines using line.cents) }
record Invoice { vendor: text, po: text?, due: date?, lines: [Line] min 1 max 3 }
record Line { name: text, cents: integer }
union Action { refund { order: text, cents: integer }, reply { body: text }, escalate }
record Done { ok: boolean }
write tool send(body: text, copy: text?, urgent: boolean = false) -> Done from "send.v1"
fn percent(part: number, whole: number = 100) -> integer {
  assert whole != 0 else "\(part) is a part of nothing."
  let share = part / whole
  yield round(share * 100)
}
"#;
const INVOICE: &str = r#"{"vendor": "V", "lines": [{"name": "a", "cents": 2}, {"name": "b", "cents": 3}]}"#;

fn program(signature: &str, body: &str) -> String {
    format!(
        "import {{ Invoice, Action as Step, total, percent, send }} from \"./types.algal\"\n\
         program p{signature} {{ budget {{ max_agent_calls: 4 }}\n{body}\n}}\n{TYPES}"
    )
}

fn value_of(expression: &str) -> String {
    outcome(&program("() -> json", &format!("return [{expression}]")), "{}")
}

fn digest(text: &str) -> String {
    compile(text).program.unwrap().manifest.digest().to_string()
}

/// The language of each `expr` cell of the root.
fn languages(text: &str) -> Vec<String> {
    let manifest = compile(text).program.unwrap().manifest.to_value();
    let cells = manifest.get("cells").unwrap().as_list().unwrap().iter();
    let names = cells.filter_map(|cell| cell.get("expr")?.get("contract").and_then(Value::as_str));
    names.map(|name| name.replace("algal.expr.", "")).collect()
}

#[test]
fn a_function_is_called_wherever_a_pure_expression_stands() {
    let body = r#"let all = map over line in [1, 2] using total(invoice) * line
        return "\(all) \(percent(1, total(invoice))) \(percent(percent(1, 2)))""#;
    let text = program("(invoice: Invoice) -> text", body);
    assert_eq!(objections(&text), [""; 0]);
    assert_eq!(outcome(&text, &format!(r#"{{"invoice": {INVOICE}}}"#)), "\"[5,10] 20 50\"");
    assert_eq!(value_of("percent(7, 0)"), "EXPR_FAILED: 7 is a part of nothing.");
}

#[test]
fn a_function_checks_what_the_compiler_cannot() {
    let text = program("(invoice: json) -> number", "return total(invoice)");
    assert_eq!(outcome(&text, &format!(r#"{{"invoice": {INVOICE}}}"#)), "5");
    assert!(outcome(&text, r#"{"invoice": {"lines": []}}"#).contains("missing required field"));
}

#[test]
fn a_declared_function_hides_a_built_in_one() {
    let text = "fn len(len: text) -> text { len }\nprogram p() -> text { budget { max_agent_calls: 0 } return len(\"a\") }";
    assert_eq!(outcome(text, "{}"), "\"a\"");
}

#[test]
fn where_a_declaration_stands_and_what_it_is_called_enter_no_digest() {
    let main = "program p(a: A) -> B { budget { max_agent_calls: 0 } return f(a) }\n";
    let (records, function) =
        ("record A { b: B }\nunion B { x, y { n: number } }\n", "fn f(a: A) -> B { a.b }\n");
    let imported = format!(
        "import {{ Outer as A, B, pick as f }} from \"./t.algal\"\n{main}//- t.algal\n\
         union B {{ y {{ n: number }}, x }} record Outer {{ b: B }} fn pick(o: Outer) -> B {{ o.b }}"
    );
    assert_eq!(digest(&format!("{main}{function}{records}")), digest(&imported));
}

#[test]
fn faulty_declarations_and_imports_are_one_error_each() {
    let main = "program p() -> json { budget { max_agent_calls: 0 } return 1 }";
    let cases = [
        ("fn f(n: number) -> number { g(n) } fn g(n: number) -> number { f(n) }", "recursion f(n)"),
        ("record A { b: [B] } record B { a: A? }", "recursion A"),
        ("union U { a { kind: text } }", "invalid-name kind"),
        ("union U { a, a }", "duplicate-name a"),
        ("union U {}", "invalid-type U"),
        ("fn f() -> text { generate \"Go.\" using 1 }", "misplaced-effect generate \"Go.\" using 1"),
        ("fn f() -> text { 1 }", "type-mismatch 1"),
        ("fn f() -> text { \"\" } fn f() -> text { \"\" }", "duplicate-name f"),
        ("fn f(n: number = len([])) -> number { n }", "invalid-constant len([])"),
        ("fn f(n: integer min 1 = 0) -> number { n }", "type-mismatch 0"),
        ("fn f(n: number) -> number { n } fn g() -> number { f(1, 2) }", "argument-count f(1, 2)"),
        ("fn f(s: text) -> boolean { matches(s, \"(\") }", "invalid-constant \"(\""),
        ("fn f(s: text) -> boolean { matches(s, s) }", "invalid-constant s"),
        ("fn f() -> date { add_days(\"2026-02-30\", 1) }", "type-mismatch \"2026-02-30\""),
        ("fn f() -> [text] min 1 { [] }", "type-mismatch []"),
        (
            "import { Invoise } from \"./types.algal\" fn f(i: Invoise) -> json { i }",
            "unknown-import Invoise",
        ),
        (
            "import { A, f } from \"./none.algal\" fn g(a: A) -> json { f(a) }",
            "unreadable-file \"./none.algal\"",
        ),
        ("import { Line, Done as Line } from \"./types.algal\"", "duplicate-name Line"),
        ("import { Line } from \"./types.algal\" record Line { a: text }", "duplicate-name Line"),
        ("import types from \"./types.algal\"", "no-program types"),
        (
            "import { A } from \"./main.algal\" record B { a: A }",
            "import-cycle import { A } from \"./main.algal\"",
        ),
    ];
    for (declarations, expected) in cases {
        assert_eq!(errors(&format!("{declarations}\n{main}\n{TYPES}")), [expected], "{declarations}");
    }
}

#[test]
fn functions_that_copy_each_other_are_refused_at_once() {
    let doubling: String =
        (1..60).map(|n| format!("fn f{n}(x: number) -> number {{ f{0}(x) + f{0}(x) }}\n", n - 1)).collect();
    let text = format!(
        "fn f0(x: number) -> number {{ x }}\n{doubling}program p() -> number {{ budget {{ max_agent_calls: 0 }} return f59(1) }}"
    );
    assert_eq!(errors(&text), ["expression-too-large f59(1)"]);
    assert_eq!(outcome(&text.replace("return f59", "return f8"), "{}"), "256");
}

#[test]
fn a_file_of_declarations_is_checked_and_tested_but_not_run() {
    let text = "fn double(n: number) -> number { n * 2 }\ntest \"t\" { expect double(2) == 4 expect double(1) == 3 }";
    let compiler = project(text);
    assert!(compiler.check("main.algal", &Settings::default()).diagnostics.is_empty());
    assert_eq!(compiler.tests("main.algal")[0].unmet().len(), 1);
    assert_eq!(errors(text), ["no-program "]);
    assert!(compiler.compile("main.algal", Dialect::Strict).program.is_none());
}

#[test]
fn a_match_narrows_a_union() {
    let pure = r#"return match step { refund => step.order + "\(step.cents)", reply => step.body, escalate => "up" }"#;
    let effectful =
        r#"return match step { reply => try { step.body } catch { "" }, else => step?.order ?? "up" }"#;
    let by_tag = r#"return if step.kind == "refund" { step.order } else if step.kind != "reply" { "up" } else { step.body }"#;
    for body in [pure, effectful, by_tag] {
        let text = program("(step: Step) -> text", body);
        assert_eq!(objections(&text), [""; 0], "{body}");
        assert_eq!(outcome(&text, r#"{"step": {"kind": "reply", "body": "hi"}}"#), "\"hi\"");
        assert_eq!(outcome(&text, r#"{"step": {"kind": "escalate"}}"#), "\"up\"");
    }
    let cases = [
        ("step.order", "unknown-field order"),
        ("match step { refund => step.body, else => \"\" }", "unknown-field body"),
        ("match step { refund => \"\", reply => \"\" }", "missing-arm step"),
    ];
    for (expression, expected) in cases {
        assert_eq!(errors(&program("(step: Step) -> text", &format!("return {expression}"))), [expected]);
    }
}

#[test]
fn every_boundary_checks_a_variant() {
    let literals = [
        (r#"{ kind: "refund", order: "o" }"#, "missing-field"),
        (r#"{ kind: "refnud" }"#, "type-mismatch"),
        (r#"{ kind: "escalate", body: "b" }"#, "unknown-field"),
        (r#"{ body: "b" }"#, "missing-field"),
    ];
    for (literal, code) in literals {
        let found = errors(&program("() -> Step", &format!("return {literal}")));
        assert!(matches!(&found[..], [only] if only.starts_with(code)), "{literal}: {found:?}");
    }
    let wrong = r#"{"kind": "refund", "body": "b"}"#;
    for (signature, body) in [
        ("(v: Step) -> json", "return v"),
        ("(v: json) -> Step", "return v"),
        ("(v: json) -> json", "let s: Step = v return s"),
    ] {
        assert!(
            outcome(&program(signature, body), &format!(r#"{{"v": {wrong}}}"#)).starts_with("TYPE_MISMATCH"),
            "{signature}"
        );
    }
    let asking =
        program("() -> json", "let step = generate \"Go.\" using 1 as Step max_attempts 2 return step");
    let receipt = run(&asking, "{}", &format!(r#"{{"b1-step": [{wrong}, {{"kind": "escalate"}}]}}"#));
    assert_eq!((receipt.failure, receipt.work.agent_calls), (None, 2));
}

#[test]
fn an_assertion_comes_before_every_later_effect_of_its_block() {
    let later = [
        "let a = generate \"Go.\" using 1",
        "let a = { let b = generate \"Go.\" using 1 yield b }",
        "let a = if n > 5 { \"\" } else { generate \"Go.\" using 1 }",
        "let a = each x in [1] max_items 1 { generate \"Go.\" using x }",
        "let a = call send using { body: \"b\" }",
    ];
    for statement in later {
        let text = program(
            "(n: number) -> json",
            &format!("assert n > 0 else \"\\(n) is too few.\"\n{statement}\nreturn [a]"),
        );
        let manifest = compile(&text).program.unwrap().manifest.to_value().canonical();
        assert!(manifest.contains(r#""from":{"cell":"b1-assert""#), "{statement}");
        let receipt = run(&text, r#"{"n": 0}"#, "{}");
        assert_eq!(
            (receipt.failure.unwrap().error.message.as_str(), receipt.effects.len()),
            ("0 is too few.", 0)
        );
    }
    let caught = "return try { assert n > 0 else \"No.\" let a = call send using { body: \"b\" } yield \"sent\" } catch e { e.message }";
    let caught = program("(n: number) -> text", caught);
    assert_eq!([r#"{"n": 0}"#, r#"{"n": 1}"#].map(|input| outcome(&caught, input)), ["\"No.\"", "\"sent\""]);
}

#[test]
fn a_parameter_with_a_default_may_be_left_out() {
    let signature =
        r#"(locale: text = "en", tone: text in ["a", "b"] = "b", tags: [text] = ["x"], note: text?) -> json"#;
    let text = program(signature, "return [locale + tone, tags, note]");
    assert_eq!(outcome(&text, "{}"), r#"["enb",["x"],null]"#);
    assert_eq!(outcome(&text, r#"{"locale": "", "tone": "a", "tags": [], "note": "n"}"#), r#"["a",[],"n"]"#);
    assert!(outcome(&text, r#"{"locale": null}"#).starts_with("TYPE_MISMATCH"));
    assert_ne!(digest(&text), digest(&text.replace("\"en\"", "\"de\"")));
    let caller = "import p from \"./p.algal\"\nprogram c(c: boolean) -> json { budget { max_agent_calls: 4 } \
                  return if c { call p using {} } else { call p using { note: \"n\" } } }";
    let caller = format!("{caller}\n//- p.algal\n{text}");
    assert_eq!(outcome(&caller, r#"{"c": true}"#), r#"["enb",["x"],null]"#);
    assert_eq!(outcome(&caller, r#"{"c": false}"#), r#"["enb",["x"],"n"]"#);
}

#[test]
fn a_label_set_may_have_256_members() {
    let each =
        |form: &str| (0..256).map(|n| form.replace('#', &n.to_string())).collect::<Vec<_>>().join(", ");
    let signature = format!("(k: text in [{}]) -> json", each("\"l#\""));
    assert_eq!(
        outcome(
            &program(&signature, &format!("return match k {{ {} }}", each("l# => #"))),
            r#"{"k": "l200"}"#
        ),
        "200"
    );
    let effectful = program(&signature, "return match k { l7 => try { 7 } catch { 0 }, else => len(k) }");
    assert_eq!([r#"{"k": "l7"}"#, r#"{"k": "l255"}"#].map(|input| outcome(&effectful, input)), ["7", "4"]);
    assert!(outcome(&effectful, r#"{"k": "l256"}"#).starts_with("TYPE_MISMATCH"));

    let body = format!(
        "let d = decide \"Which?\" using 1 as choice {{ {} }}\nreturn [d.value + \"!\", d.probability(d.value)]",
        each("l#: \"\"")
    );
    let answer =
        format!(r#"{{"choice": "l99", "confidence": 1, "probabilities": {{{}}}}}"#, each("\"l#\": 0.5"));
    let receipt = run(
        &program("() -> json", &body),
        "{}",
        &format!(r#"{{"b1-d-decide": {{"answers": {{"answer": {answer}}}}}}}"#),
    );
    assert_eq!(receipt.output("result", "out").unwrap().canonical(), r#"["l99!",0.5]"#);
}

#[test]
fn the_new_functions_give_their_values() {
    let cases = [
        (
            r#"upper("Müller ß"), lower("ÉΣ"), trim("\u00a0x\u3000"), ascii_upper("Müller")"#,
            r#"["MÜLLER SS","éς","x","MüLLER"]"#,
        ),
        (r#"replace("a-b-", "-", "+"), slice("é🙂xy", 1, 3), slice("abc", -2, 9)"#, r#"["a+b+","🙂x","bc"]"#),
        (r#"lines("a\r\nb\n"), chunks("one two three", 8)"#, r#"[["a","b"],["one two ","three"]]"#),
        (
            r#"{ let digits = "\\d+" yield find_all("a1 b22", digits) }, matches("abc", "^b")"#,
            r#"[["1","22"],false]"#,
        ),
        (r#"to_number(" 1.5 "), to_number("1,5"), parse_json("{\"a\": 1}").a"#, "[1.5,null,1]"),
        (r#"range(3), zip(["a", "b"], range(5))"#, r#"[[0,1,2],[["a",0],["b",1]]]"#),
        (r#"days_between("2024-02-28", "2024-03-01"), add_days("2024-12-31", 1)"#, r#"[2,"2025-01-01"]"#),
    ];
    for (expression, expected) in cases {
        assert_eq!(value_of(expression), expected);
    }
}

#[test]
fn a_cell_is_extended_only_when_it_needs_to_be() {
    let body = "let a = upper(s) let b = a + \"!\" let c = lines(s) let d = take(c, 1) let e = total(i) return i.po ?? ascii_trim(b)";
    assert_eq!(
        languages(&program("(s: text, i: Invoice) -> text", body)),
        ["ext.v1", "v1", "ext.v1", "ext.v1", "v1", "v1"]
    );
    let sorting = program("(xs: [number]) -> json", "return sort over x in xs using -x");
    let roomy = sorting.replace("calls: 4", "calls: 4, max_context_bytes: 200000");
    assert_eq!([languages(&sorting), languages(&roomy)], [["v1"], ["ext.v1"]]);
    let rows: Value = (0..5000).collect();
    assert!(outcome(&roomy, &format!(r#"{{"xs": {rows}}}"#)).starts_with("[4999,4998,"));
}

#[test]
fn a_diff_of_200_kilobytes_can_be_split() {
    let body = "let parts = chunks(diff, 8000)\nlet sizes = each part in take(parts, 32) max_items 32 { len(part) }\nreturn sum(sizes)";
    let input = format!(r#"{{"diff": "{}"}}"#, "+ a changed line\\n".repeat(12_000));
    assert_eq!(outcome(&program("(diff: text) -> number", body), &input), "204000");
}

#[test]
fn a_large_value_passes_through_any_cell_of_a_program_that_can_make_one() {
    let body = "let all = try { lines(diff) } catch { [] }\nlet clean = replace(diff, \"+\", \"-\")\n\
                return [len(all), len(split(clean, \"changed\")), len(diff)]";
    let input = format!(r#"{{"diff": "{}"}}"#, "+ a changed line\\n".repeat(12_000));
    assert_eq!(outcome(&program("(diff: text = \"\") -> json", body), &input), "[12000,12001,204000]");
}
