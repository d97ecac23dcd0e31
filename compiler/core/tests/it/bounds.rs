//! Inferred bounds against real runs.

use algal_compiler::{Cause, Code, Measure, Program};
use algal_contract::receipt::Outcome;
use algal_contract::{Receipt, value};
use algal_runtime::{MemoryStore, Runtime};
use fastrand::Rng;

use crate::fixture::{compile, project};
use crate::generate::{self, ITEMS};

fn used(receipt: &Receipt, measure: Measure) -> u64 {
    let is_index =
        |segment: &&str| segment.strip_prefix(['i', 'r']).is_some_and(|rest| rest.parse::<u8>().is_ok());
    let depth = |path: &str| path.split('/').filter(|segment| !is_index(segment)).count() as u64 - 1;
    match measure {
        Measure::AgentCalls => receipt.work.agent_calls,
        Measure::Depth => receipt.cells.keys().map(|path| depth(path)).max().unwrap(),
        Measure::Steps => receipt.work.steps,
        Measure::Work => receipt.work.units,
    }
}

/// Generated projects that fit the limits of a manifest, with their text.
fn programs(random: &mut Rng, branches: bool, count: usize) -> Vec<(String, Program)> {
    let attempt = |_| {
        let text = generate::files(random, branches);
        let compilation = compile(&text);
        let too_large = [Code::TooManyCalls, Code::TooManyCells, Code::TooDeep, Code::ExpansionTooLarge];
        assert!(
            compilation.diagnostics.iter().all(|found| too_large.contains(&found.code)),
            "{text}\n{:#?}",
            compilation.diagnostics
        );
        compilation.program.map(|program| (text, program))
    };
    let programs: Vec<_> = (0..count).filter_map(attempt).collect();
    assert!(programs.len() > count / 2, "only {} compile", programs.len());
    programs
}

#[test]
fn no_run_leaves_its_bounds() {
    let mut random = Rng::with_seed(11);
    let (mut completed, mut failed) = (0, 0);
    for (text, program) in programs(&mut random, true, 200) {
        for flakiness in [0, 0, 0, 3, 12] {
            let items = random.usize(..=ITEMS);
            let receipt = generate::run(&program, &mut random, items, flakiness);
            let complete = receipt.outcome == Outcome::Complete;
            *(if complete { &mut completed } else { &mut failed }) += 1;
            assert!(!complete || receipt.cells["result"].outputs.is_some(), "no result in {text}");
            for measure in Measure::ALL {
                let used = used(&receipt, measure);
                assert!(used <= program.bounds.get(measure), "{measure:?} {used} in {text}");
                assert!(!complete || used >= program.least.get(measure), "{measure:?} {used} in {text}");
            }
        }
    }
    assert!(completed > 200 && failed > 30, "{completed} complete, {failed} failed");
}

#[test]
fn without_branches_full_lists_reach_the_bounds_and_empty_ones_the_least() {
    let mut random = Rng::with_seed(12);
    let mut compared = 0;
    for (text, program) in programs(&mut random, false, 60) {
        for (items, expected) in [(ITEMS, program.bounds), (0, program.least)] {
            let receipt = generate::run(&program, &mut random, items, 0);
            if receipt.outcome == Outcome::Complete {
                for measure in [Measure::AgentCalls, Measure::Depth, Measure::Steps] {
                    assert_eq!(used(&receipt, measure), expected.get(measure), "{measure:?} in {text}");
                }
                compared += 1;
            }
        }
    }
    assert!(compared > 80, "only {compared} runs completed");
}

const DESK: &str = r#"import draft from "./draft.algal"
program desk(t: text, xs: [text], n: json) -> json {
  budget { max_agent_calls: 4 }
  let d = decide "Which?" using t as choice { a: "", b: "", c: "" }
  return match d.value {
    a => [],
    b => each draft over t in xs using {} max_items 3,
    c => generate "List." using t as [text],
  }
}
//- draft.algal
program draft(t: text) -> text { budget { max_agent_calls: 1 } return generate "Draft." using t }"#;

#[test]
fn the_dearest_arm_takes_exactly_the_steps_inferred() {
    let program = compile(DESK).program.unwrap();
    let mut random = Rng::with_seed(13);
    let steps: Vec<u64> =
        (0..30).map(|_| generate::run(&program, &mut random, ITEMS, 0).work.steps).collect();
    assert_eq!(steps.iter().max(), Some(&program.bounds.steps));
    assert_eq!(steps.iter().min(), Some(&program.least.steps));
}

#[test]
fn the_worst_case_is_traced_through_arms_and_children() {
    fn draw(causes: &[Cause], indent: &str) -> String {
        let line = |cause: &Cause| {
            format!(
                "{indent}{} = {}\n{}",
                cause.what,
                cause.amount,
                draw(&cause.parts, &format!("{indent}  "))
            )
        };
        causes.iter().map(line).collect()
    }
    let causes = project(DESK).worst_case("main.algal", Measure::Steps).unwrap();
    assert_eq!(causes.iter().map(|cause| cause.amount).sum::<u64>(), 17);
    insta::assert_snapshot!(draw(&causes, ""), @r"
    d: decide = 1
    return: the arm `b` = 12
      return: each draft × 3 = 10
        return: generate = 1
        2 pure cells = 2
      2 pure cells = 2
    4 pure cells = 4
    ");
}

#[test]
fn an_agents_approval_goes_by_the_name_that_a_test_has_for_it() {
    fn titles(causes: &[Cause]) -> Vec<String> {
        causes.iter().flat_map(|it| [it.what.to_string()].into_iter().chain(titles(&it.parts))).collect()
    }
    let text = r#"record Done { ok: boolean }
        write tool send(body: text) -> Done from "send.v1"
        program p() -> text {
          budget { max_agent_calls: 3 }
          let reply = agent "Go." using {} tools [send] max_turns 2
          return reply
        }"#;
    let titles = titles(&project(text).worst_case("main.algal", Measure::AgentCalls).unwrap());
    assert!(titles.contains(&"approve_send: approve send".into()), "{titles:?}");
}

#[test]
fn only_the_byte_budgets_of_the_root_price_an_attempt() {
    let work = |root: &str, child: &str| {
        let text = DESK
            .replace("calls: 4", &format!("calls: 4{root}"))
            .replace("calls: 1", &format!("calls: 1{child}"));
        compile(&text).program.unwrap().bounds.work
    };
    assert_eq!(work("", ", max_output_bytes: 536"), work("", ""));
    assert_eq!(work(", max_output_bytes: 536", ""), work("", "") - 4 * 65_000);
    assert_eq!(work(", max_work: 1", ""), work("", ""));
}

#[test]
fn a_larger_context_can_be_used_within_the_bound_on_work() {
    let text = r#"import wrap from "./wrap.algal"
program main(t: text) -> json {
  budget { max_agent_calls: 0, max_context_bytes: 200000 }
  let doc = { body: t + "!" }
  let parts = each wrap over t in [doc.body, "b"] using {} max_items 2
  return { parts, words: len(split(t, " ")) }
}
//- wrap.algal
program wrap(t: text) -> text { budget { max_agent_calls: 0 } return "<" + t + ">" }"#;
    let program = compile(text).program.unwrap();
    let runtime = program.modules.iter().cloned().fold(Runtime::new(), Runtime::with_module);
    let args = value!({ "input": { "t": " ".repeat(120_000) } });
    let receipt = runtime.run(&program.manifest, &args, &mut MemoryStore::new()).unwrap();
    assert_eq!(receipt.failure, None);
    assert!((program.least.work..=program.bounds.work).contains(&receipt.work.units));
    let cramped = compile(&text.replace("200000", "65536")).program.unwrap();
    assert!(cramped.bounds.work < program.bounds.work);
}
