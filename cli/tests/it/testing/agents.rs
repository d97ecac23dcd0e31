//! `--from-receipt` and `--coverage` for agents and `ensure`.

use crate::sandbox::Sandbox;

fn reproduced(sandbox: &Sandbox) -> String {
    let test = sandbox.run("algalc test --from-receipt run.json main.algal", 0).stdout;
    sandbox.write("main.algal", sandbox.read("main.algal") + &test);
    test
}

#[test]
fn an_agents_run_is_reproduced_and_each_tool_is_an_effect() {
    let sandbox = Sandbox::with_helpdesk();
    let test = reproduced(&sandbox);
    for line in [
        "answer reply with { tool: \"get_order\", inputs: { id: \"B-2\" } }\n",
        "answer approve_refund with false, true\n",
        "answer sent with \"expired\"\n",
    ] {
        assert!(test.contains(line), "{test}");
    }
    let report = sandbox.run("algalc test main.algal --coverage", 0).stdout;
    assert!(report.contains("the agent's call of `log`\n") && report.contains("effects 7 of 8"), "{report}");
}

#[test]
fn an_ensure_that_stays_broken_is_reproduced_and_its_arms_are_followed() {
    let sandbox = Sandbox::new();
    let source = r#"program p() -> text {
  budget { max_agent_calls: 2 }
  return generate "Hi" using 1
    ensure len(it) > 3 else (if it == "" { "Empty." } else if it == "a" { "One." } else { "Short." })
    max_attempts 2
}
"#;
    sandbox.write("main.algal", source);
    sandbox.write("answers.json", r#"{ "result-ask": ["", "ab"] }"#);
    sandbox.write("run.json", sandbox.run("algal run main.algal --responses answers.json", 1).stdout);
    assert!(reproduced(&sandbox).contains("answer p with \"\", \"ab\"\n"));
    let report = sandbox.run("algalc test main.algal --coverage", 0).stdout;
    assert!(report.contains("arms 2 of 3, effects 1 of 1"), "{report}");
}
