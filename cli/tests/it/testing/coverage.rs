//! `--coverage`.

use super::*;

/// The text of each spot in one of the report's lists.
fn listed(sandbox: &Sandbox, paths: &str, list: &str) -> Vec<String> {
    let report = sandbox.run(&format!("algalc test {paths} --coverage --format json"), 0).json();
    let text = |spot: &Value| {
        let [start, end] =
            ["start", "end"].map(|end| at(spot, &format!("span.{end}.offset")).as_u64().unwrap() as usize);
        sandbox.read(&text_at(spot, "source"))[start..end].to_owned()
    };
    list_at(&report, &format!("coverage.{list}")).iter().map(text).collect()
}

#[test]
fn pure_arms_are_followed_through_lists_and_short_circuits() {
    let source = r#"program p(xs: [number], k: text in ["a", "b", "c"]) -> json {
  budget { max_agent_calls: 0 }
  let signs = map over x in xs using if x < 0 { "minus" } else if x == 0 { "zero" } else { "plus" }
  let cut = len(xs) > 0 || (if k == "a" { true } else { false })
  return [signs, cut, match k { a => 1, b => 2, c => 3 }]
}
test "one" using { xs: [-1, 1], k: "a" } {}
test "two" using { xs: [1], k: "c" } {}"#;
    assert_eq!(
        listed(&with_files(&[("main.algal", source)]), "", "missed"),
        ["\"zero\"", "true", "false", "2"]
    );
}

#[test]
fn arms_after_a_failure_are_not_reached() {
    let source = r#"program p(n: number) -> json {
  budget { max_agent_calls: 0 }
  return [if n == 0 { 1 / n } else { 2 }, if n == 0 { 3 } else { 4 }]
}
test "it" using { n: 0 } { expect outcome == "failed" }"#;
    assert_eq!(listed(&with_files(&[("main.algal", source)]), "", "missed"), ["2", "3", "4"]);
}

#[test]
fn effects_and_catches_count_in_imported_files_over_all_tests() {
    let helper = r#"program helper(loud: boolean) -> text {
  budget { max_agent_calls: 1 }
  return if loud { try { generate "Shout." using 1 } catch { "hoarse" } } else { "quiet" }
}
test "quiet" using { loud: false } {}"#;
    let main = r#"import helper from "./helper.algal"
program main(ask: boolean) -> text {
  budget { max_agent_calls: 1 }
  return if ask { generate "Ask." using 1 } else { call helper using { loud: true } }
}
test "loud" using { ask: false } { answer helper.helper with "HEY" }"#;
    let sandbox = with_files(&[("main.algal", main), ("helper.algal", helper)]);
    let ask = "generate \"Ask.\" using 1";
    assert_eq!(listed(&sandbox, "main.algal", "missed"), ["\"hoarse\"", "\"quiet\"", ask, ask]);
    assert_eq!(listed(&sandbox, "", "missed"), ["\"hoarse\"", ask, ask]);
}

#[test]
fn an_arm_that_cannot_be_watched_is_not_called_missed() {
    let deep = format!("(if true {{ 1 }} else {{ 2 }}){}", " + 0".repeat(14));
    let source = format!("{}test \"it\" {{}}", crate::sandbox::pure("() -> json", &deep));
    let sandbox = with_files(&[("main.algal", &source)]);
    assert_eq!(listed(&sandbox, "", "untracked"), ["1", "2"]);
    assert!(listed(&sandbox, "", "missed").is_empty());
}

#[test]
fn arms_count_in_the_functions_that_the_program_calls() {
    let library = "fn outside(n: number) -> number { if n > 0 { 7 } else { 8 } }";
    let main = r#"import { outside } from "./library.algal"
union Shape { dot, line { length: number }, box { side: number } }
fn sign(n: number) -> text { if n < 0 { "minus" } else if n == 0 { "zero" } else { "plus" } }
fn tried(n: number) -> number { if n > 0 { 5 } else { 6 } }
program p(shape: Shape, n: number = 1) -> json {
  budget { max_agent_calls: 0 }
  assert (if n > 0 { true } else { false }) else "Too small."
  return [upper(sign(n)), sign(-n), outside(n), match shape { dot => 0, line => shape.length, box => shape.side }]
}
test "line" using { shape: { kind: "line", length: 2 } } {}
test "function" { expect tried(1) == 5 }"#;
    let sandbox = with_files(&[("main.algal", main), ("library.algal", library)]);
    assert_eq!(listed(&sandbox, "main.algal", "missed"), ["\"zero\"", "false", "0", "shape.side"]);
    assert!(listed(&sandbox, "main.algal", "untracked").is_empty());
}

#[test]
fn arms_are_followed_in_a_cell_that_needed_more_room() {
    let source = format!(
        r#"program p(part: text) -> json {{
  budget {{ max_agent_calls: 0, max_context_bytes: 100000 }}
  return if len(part + part + part + part) > 0 {{ 1 }} else {{ 2 }}
}}
test "it" using {{ part: "{}" }} {{ expect result == 1 }}"#,
        "a".repeat(17_000)
    );
    assert_eq!(listed(&with_files(&[("main.algal", &source)]), "", "missed"), ["2"]);
}
