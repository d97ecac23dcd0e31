//! `--responses`, keyed by the names that a test has.

use algal_contract::{Value, value};

use crate::sandbox::{Ran, Sandbox, at, text_at};

const HELPER: &str = r#"program helper(q: text) -> text {
  budget { max_agent_calls: 1 }
  return generate "Answer." using q
}"#;

fn project(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("helper.algal", HELPER);
    let head = "import help from \"./helper.algal\"\nprogram main() -> json {\nbudget { max_agent_calls: 8 }";
    sandbox.write("main.algal", format!("{head}\n{body}\n}}"));
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, script: Value, status: i32) -> Ran {
    sandbox.write("answers.json", script.canonical());
    sandbox.run("algal run main.algal --responses answers.json", status)
}

fn result(ran: &Ran) -> Value {
    at(&ran.json(), "cells.result.outputs.out")
}

#[test]
fn names_and_ids_give_the_same_receipt() {
    let sandbox = project(
        r#"let kind = decide "Which?" using "x" as choice { a: "A", b: "B" }
        let fine = approve "Fine?" using kind.value
        let all = each help over q in ["1", "2"] using {} max_items 2
        return { kind: kind.value, fine, all }"#,
    );
    let named = run(&sandbox, value!({ "kind": "b", "fine": true, "help.helper": ["x", "y"] }), 0);
    assert_eq!(
        (result(&named), &*named.stderr),
        (value!({ "kind": "b", "fine": true, "all": ["x", "y"] }), "")
    );
    let decision = at(&named.json(), "effects.0.output");
    let by_id = value!({ "b1-kind-decide": &decision, "b2-fine-approve": "approve", "result": ["x", "y"] });
    assert_eq!(run(&sandbox, by_id, 0).stdout, named.stdout);
    let whole = value!({ "kind": decision, "fine": "approve", "help.helper": ["x", "y"] });
    assert_eq!(run(&sandbox, whole, 0).stdout, named.stdout);
    let request = text_at(&named.json(), "effects.3.requestDigest");
    let mixed =
        value!({ "kind": "b", "fine": false, "help.helper": "x" }).as_map().unwrap().with(request, "z");
    assert_eq!(
        result(&run(&sandbox, mixed.into(), 0)),
        value!({ "kind": "b", "fine": false, "all": ["x", "z"] })
    );
}

#[test]
fn result_is_an_id_until_its_cell_is_answered_by_name() {
    let sandbox = project(
        r#"let result = generate "Own." using "x" let other = call help using { q: "" } return [result, other]"#,
    );
    for script in
        [value!({ "b1-result": "own", "result": "its" }), value!({ "result": "own", "help.helper": "its" })]
    {
        assert_eq!(result(&run(&sandbox, script, 0)), value!(["own", "its"]));
    }
    assert!(run(&sandbox, value!({ "result": "its" }), 1).stderr.contains("under \"b1-result\""));
}

#[test]
fn a_stray_key_and_a_missing_answer_are_pointed_out() {
    let told = run(
        &project(r#"let said = call help using { q: "" } return [said]"#),
        value!({ "help.helpr": "x" }),
        1,
    )
    .stderr;
    assert!(
        told.contains("answers.json: the program has no effect `help.helpr`; did you mean `help.helper`?"),
        "{told}"
    );
    assert!(told.contains("add an answer under \"help.helper\" in answers.json"), "{told}");
}

#[test]
fn a_queue_goes_on_after_a_wait() {
    let sandbox = project(
        r#"let first = call help using { q: "1" }
        let fine = approve "Fine?" using first
        let second = if fine { call help using { q: "2" } } else { "" }
        return [first, second]"#,
    );
    sandbox.write("answers.json", r#"{"help.helper": ["x", "y"]}"#);
    let started = sandbox.run("algal process start p main.algal --responses answers.json", 0).json();
    let approve = format!("algal process approve p --proposal {}", text_at(&started, "pending.proposal"));
    assert_eq!(at(&sandbox.run(&approve, 0).json(), "outputs.result"), value!(["x", "y"]));
}
