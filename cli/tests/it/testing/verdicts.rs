//! What passes, what fails, and what is said about it.

use algal_contract::value;

use super::*;

/// The failures of the one test in `source`.
#[track_caller]
fn failures(source: &str) -> Vec<Value> {
    list_at(
        &with_files(&[("main.algal", source)]).run("algalc test --format json", 1).json(),
        "tests.0.failures",
    )
}

#[track_caller]
fn kinds(source: &str) -> Vec<String> {
    failures(source).iter().map(|failure| text_at(failure, "kind")).collect()
}

#[track_caller]
fn passes(files: &[(&str, &str)]) {
    with_files(files).run("algalc test", 0);
}

#[test]
fn a_false_conjunct_is_shown_with_both_sides() {
    let source =
        titled(r#"answer draft with " Moon " expect outcome == "complete" && result == "Sun" && false"#);
    let [failure] = &failures(&source)[..] else { panic!() };
    assert_eq!(text_at(failure, "text"), r#"result == "Sun""#);
    let sides = value!([{ "text": "result", "value": "Moon" }, { "text": "\"Sun\"", "value": "Sun" }]);
    assert_eq!(at(failure, "operands"), sides);
}

#[test]
fn other_conditions_show_the_values_in_them() {
    let source = titled(
        r#"answer draft with "Moon"
  expect contains(result, "Sun") || len(calls.draft) > 1
  expect calls.draft[3].context == "Tides""#,
    );
    let printed = with_files(&[("main.algal", &source)]).run("algalc test", 1).stdout;
    for line in
        ["result is \"Moon\"", "len(calls.draft) is 1", "cannot be judged: index 3", "calls.draft is [{"]
    {
        assert!(printed.contains(line), "no `{line}` in:\n{printed}");
    }
}

#[test]
fn an_answer_too_few_or_too_many_fails() {
    assert_eq!(kinds(&titled("expect result == \"\"")), ["unanswered"]);
    assert_eq!(kinds(&titled("answer draft with fail expect outcome == \"failed\"")), ["unanswered"]);
    assert_eq!(kinds(&titled("answer draft with wait")), ["unanswered"]);
    assert_eq!(kinds(&titled("answer draft with \"a\", \"b\"")), ["unused-answer"]);
}

#[test]
fn a_catch_does_not_hide_a_missing_answer() {
    let source = r#"program p() -> text {
  budget { max_agent_calls: 1 }
  return try { generate "Speak." using null } catch { "silence" }
}
test "it" { expect result == "silence" }"#;
    assert_eq!(kinds(source), ["unanswered"]);
    passes(&[("main.algal", &source.replace("{ expect", "{ answer p with fail expect"))]);
}

#[test]
fn a_failed_run_passes_only_if_its_outcome_is_read() {
    let unread = titled("answer draft with fail, 7 expect result == null");
    let [failure] = &failures(&unread)[..] else { panic!() };
    assert_eq!(text_at(failure, "kind"), "run-failed");
    assert_eq!(text_at(failure, "diagnosis.outcome"), "failed");
    let printed = with_files(&[("main.algal", &unread)]).run("algalc test", 1).stdout;
    assert!(printed.contains("error[EFFECT_UNPARSEABLE]") && printed.contains("main.algal:3:"), "{printed}");

    let read = r#"result == null && outcome == "failed" && failure.code == "EFFECT_UNPARSEABLE""#;
    passes(&[("main.algal", &unread.replace("result == null", read))]);
}

#[test]
fn a_resume_repeats_nothing_and_waits_are_not_listed() {
    let source = r#"record Sent { message_id: text }
record Mail { id: text }
write tool send(mail_box: cap "mailbox-send", body_text: text) -> Sent from "mailbox.send.v1"
write tool receive(box: cap "mailbox-receive") -> Mail from "mailbox.receive.v1"
program ask(the_question: text, out: cap "mailbox-send", box: cap "mailbox-receive") -> boolean {
  budget { max_agent_calls: 1 }
  let sent = call send using { mail_box: out, body_text: the_question }
  let mail = call receive using { box }
  return approve "Accept?" using [sent.message_id, mail.id]
}
test "it" using { the_question: "Lunch?" } {
  answer send with { message_id: "m1" }
  answer receive with wait, wait
  answer receive with { id: "m2" }
  answer ask with wait, false
  expect !result && len(calls.send) == 1 && len(calls.receive) == 1
  expect calls.send[0].body_text == "Lunch?" && starts_with(calls.send[0].mail_box, "cap:mailbox-send:")
  expect calls.ask == [{ context: ["m1", "m2"] }]
}"#;
    passes(&[("main.algal", source)]);
}

#[test]
fn every_decision_has_its_constant() {
    let source = r#"program p() -> json {
  budget { max_agent_calls: 4 }
  let sure = decide "?" using 1 as choice { a: "A", b: "B" }
  let unsure = decide "?" using 2 as choice { a: "A", b: "B" }
  let odds = decide "?" using 3 as noul
  let mark = decide "?" using 4 as score { "low", "high" }
  return [sure.probability("b"), sure.probability("a"), unsure.value, unsure.confidence, odds, mark.score]
}
test "it" {
  answer sure with "b"
  answer unsure with { value: "a", confidence: 0.6, probabilities: { a: 0.6, b: 0.4 } }
  answer odds with 1 / 4
  answer mark with { score: 0.8, confidence: 1, probabilities: { low: 0.2, high: 0.8 } }
  expect result == [1, 0, "a", 0.6, 0.25, 0.8] && calls.odds == [{ context: 3 }]
}"#;
    passes(&[("main.algal", source)]);
}

#[test]
fn each_alias_has_one_queue_for_all_its_calls() {
    let middle = r#"import title from "./title.algal"
program middle(article: text) -> text { budget { max_agent_calls: 2 } return call title using { article } }"#;
    let main = r#"import first from "./title.algal"
import second from "./title.algal"
import middle from "./middle.algal"
program main() -> json {
  budget { max_agent_calls: 8 }
  let a = each first over article in ["x", "y"] using {} max_items 2
  let b = call second using { article: "z" }
  let c = call middle using { article: "w" }
  return [a, b, c]
}
test "it" {
  answer middle.title.draft with "4"
  answer second.draft with "3"
  answer first.draft with "1", "2"
  expect result == [["1", "2"], "3", "4"]
  expect calls.first.draft[1].context == "y" && len(calls.middle.title.draft) == 1
  expect keys(calls) == ["first", "middle", "second"]
}"#;
    passes(&[("main.algal", main), ("middle.algal", middle), ("title.algal", TITLE)]);
}

#[test]
fn data_may_be_larger_than_a_cell_could_hold() {
    let numbers = (0..300).map(|number| number.to_string()).collect::<Vec<_>>().join(", ");
    let long = "a".repeat(20_000);
    let source = format!(
        "program p(xs: json, t: text) -> json {{ budget {{ max_agent_calls: 0 }} return [xs, t] }}
test \"it\" using {{ xs: [{numbers}], t: \"{long}\" }} {{ expect result == [[{numbers}], \"{long}\"] }}"
    );
    passes(&[("main.algal", &source)]);
}

#[test]
fn a_new_project_passes_its_test() {
    let sandbox = Sandbox::new();
    sandbox.run("algalc init", 0);
    assert!(sandbox.run("algalc test --coverage", 0).stdout.contains("arms 2 of 2, effects 3 of 3"));
}
