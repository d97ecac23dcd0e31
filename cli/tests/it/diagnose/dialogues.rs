//! The text report for agents, `ensure`, `history`, computed labels and `within`.

use algal_contract::{Value, value};

use super::importer::{diagnose, headline};
use crate::sandbox::Sandbox;

const ASK: &str = "generate \"Hi\" using 1";
const AGENT: &str = "agent \"Hi\" using 1 tools [half, send] max_turns 2";

/// A run of `let a = REQUEST`, in which the model gives `answers`.
fn run(request: &str, x: Value, answers: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "half.algal",
        "program half(n: number) -> number {\n  budget { max_agent_calls: 0 }\n  return try { 1 / n } catch { 0 }\n}\n",
    );
    let head = "import half from \"./half.algal\"\nrecord R { n: integer }\nwrite tool send(n: integer) -> R from \"send.v1\"";
    let budget = "budget { max_agent_calls: 8, max_context_bytes: 4000 }";
    sandbox.write(
        "main.algal",
        format!("{head}\nprogram p(x: json) -> json {{\n  {budget}\n  let a = {request}\n  return [a]\n}}\n"),
    );
    sandbox.write("algal.toml", "[tools.\"send.v1\"]\ncommand = \"false\"\neffect = \"write\"\n");
    sandbox.write("args.json", value!({ "input": { "x": x } }).canonical());
    sandbox.write("answers.json", value!({ "b1-a": &answers, "b1-a-ask": &answers }).canonical());
    let run =
        sandbox.command("algal run main.algal --args args.json --responses answers.json").output().unwrap();
    assert!(!run.stdout.is_empty(), "{request}\n{}", String::from_utf8_lossy(&run.stderr));
    sandbox.write("run.json", run.stdout);
    sandbox
}

fn report(request: &str, x: Value, answers: Value) -> String {
    let report = diagnose(&run(request, x, answers), "--format text");
    report.trim_end().rsplit_once('\n').unwrap().0.to_owned()
}

fn joined<const N: usize>(reports: [String; N]) -> String {
    reports.join("\n========\n\n")
}

#[test]
fn a_broken_ensure_shows_its_condition_the_answer_and_the_attempts() {
    let two = "as R\n    ensure it.n > 0 else \"Low.\"\n    ensure it.n > x else \"\\(it.n) is low.\" max_attempts 3";
    insta::assert_snapshot!(joined([
        report(&format!("{ASK} {two}"), value!(5), value!([{ "n": 0 }, "no", { "n": 2 }])),
        report(&format!("{ASK} ensure it != \"\" else \"Empty.\""), value!(0), value!([""])),
        report(&format!("{ASK} as R ensure 1 / it.n > 0 else \"Low.\""), value!(0), value!([{ "n": 0 }])),
    ]));
}

#[test]
fn an_agents_last_turn_must_answer() {
    let call = value!({ "tool": "half", "inputs": { "n": 2 } });
    insta::assert_snapshot!(joined([
        report(&format!("{AGENT} as R"), value!(0), value!([&call, &call])),
        report(AGENT, value!(0), value!([3, 4])),
        report(AGENT, value!(0), value!([{ "tool": "send", "inputs": { "n": 1 } }])),
    ]));
}

#[test]
fn a_faulty_history_is_pointed_at() {
    let request = format!("{ASK} history x");
    let said = |role: &str, content: &str| value!([{ "role": role, "content": content }]);
    insta::assert_snapshot!(joined(
        [said("system", "a"), value!(3), said("user", &"a".repeat(5000))].map(|x| report(
            &request,
            x,
            value!(["a"])
        ))
    ));
}

#[test]
fn computed_labels_must_be_usable_and_hold_the_answer() {
    let many: Value = (0..300).map(|n| format!("l{n}")).collect();
    for (labels, expected) in [
        (value!([]), "`x` is empty, so there is no label to choose"),
        (many, "`x` has 300 labels, but a model can be offered at most 256"),
        (value!(["a", 1]), "`x` has 1 as item 2, but a label is a text of at most 512 characters"),
        (value!(["billing"]), "the model's answer is \"biling\", but must be one of `x`"),
    ] {
        assert_eq!(headline(&report(&format!("{ASK} as text in x"), labels, value!(["biling"]))), expected);
    }
    let looping = format!("{ASK} as text in x ensure it != \"\" else \"No.\" max_attempts 3");
    assert_eq!(report(&looping, value!([]), value!([])).matches("is empty").count(), 1);
}

#[test]
fn what_went_back_to_the_model_is_no_handled_failure() {
    let sandbox = Sandbox::with_helpdesk();
    insta::assert_snapshot!(diagnose(&sandbox, "--format text"));
    let hidden = diagnose(&sandbox, "--format text --no-values");
    assert!(["B-2", "90000", "<img", "31 char"].iter().all(|value| !hidden.contains(value)), "{hidden}");
    let ran =
        sandbox.run("algal run main.algal --args args.json --responses responses.json --format text", 0);
    assert!(!ran.stderr.contains("handled") && ran.stderr.contains("sent back: turn 4: `share` failed"));
}

#[test]
fn a_try_inside_a_chosen_program_still_handles() {
    let report = report(AGENT, value!(0), value!([{ "tool": "half", "inputs": { "n": 0 } }, "Done."]));
    assert!(
        report.starts_with("handled[EXPR_FAILED]") && report.contains("`agent` in turn 1 of at most 2"),
        "{report}"
    );
}
