//! The marks of a receipt.

use algal_compiler::Dialect;
use algal_contract::{Receipt, Value, value};
use algal_ide::Analysis;
use algal_runtime::{MemoryStore, Runtime, ScriptedExecutor};

use crate::fixture::Fixture;

fn receipt_of(analysis: &Analysis, input: Value, answers: Value) -> Receipt {
    let compilation = analysis.compiler.compile("main.algal", Dialect::Extended);
    let program = compilation.program.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics));
    let runtime = Runtime::new().with_executor(ScriptedExecutor::new(&answers).unwrap());
    let runtime = program.modules.into_iter().fold(runtime, Runtime::with_module);
    runtime.run(&program.manifest, &value!({ "input": input }), &mut MemoryStore::new()).unwrap()
}

#[test]
fn a_receipt_marks_what_ran_what_was_skipped_and_what_failed() {
    let text = r#"import share from "./share.algal"
program p(ns: [number]) -> json {
  budget { max_agent_calls: 0 }
  let safe = try { 1 / ns[1] } catch { 0 }
  let which = if safe > 0 { call share using { n: 1 } } else { 2 }
  return each share over n in ns using {} max_items 3
}
//- share.algal
program share(n: json) -> json { budget { max_agent_calls: 0 } return 6 / n }"#;
    let fixture = Fixture::new(text);
    let analysis = fixture.analysis();
    let receipt = receipt_of(&analysis, value!({ "ns": [2, 0] }), value!({}));
    let run = analysis.receipt_marks("main.algal", &receipt).unwrap();
    let marks: Vec<String> = run
        .marks
        .iter()
        .map(|mark| format!("{}\n  {}: {}", fixture.marked(&mark.location), mark.status, mark.message))
        .collect();
    insta::assert_snapshot!(format!("{}\n{}", run.summary, marks.join("\n")));
    let edited = Fixture::new(&text.replace("6 / n", "7 / n")).analysis();
    assert!(edited.receipt_marks("main.algal", &receipt).unwrap_err().contains("compiles to"));
}

#[test]
fn every_construct_is_marked_on_the_line_where_it_starts() {
    let fixture = Fixture::new(
        r#"import twice from "./twice.algal"
import up from "./up.dl"
union Step { go, stop }
fn same(n: number) -> number { n }
program p(n: number, step: Step, facts: json) -> json {
  budget { max_agent_calls: 12 }
  let grown = repeat m from 1 as integer until m > 10 max_rounds 8 { // ran
    m * 3 // ran 3 times
  }
  let calm = try { // ran
    same(n) // ran
  } catch {
    0 // skipped
  }
  let saved = try { // ran
    1 / n // cannot divide by `n`
  } catch {
    0 // ran
  }
  let picked = match step { // ran
    go => if n > 0 { // ran
      repeat m from 1 as integer until true max_rounds 2 { m } // skipped
    } else {
      each m in [1, 2] max_items 2 { // ran
        m // ran 2 times
      }
    },
    stop => try { 1 } catch { 2 }, // skipped
  }
  assert n == 0 else "No." // ran
  let found = call up using { facts } // ran
  let reply = agent "Go." using n tools [twice] max_turns 3 // ran 2 times
  let title = generate "Go." using n ensure it != "" else "Empty." max_attempts 3 // ran
  let mood = decide "Calm?" using n as noul // ran
  let sent = approve "Send?" using reply // ran
  return [grown, calm, saved, picked, found, title, mood, sent] // ran
}
//- twice.algal
program twice(n: number) -> number { budget { max_agent_calls: 0 } return n * 2 }
//- up.dl
up(S) :- seen(S).
?- up(S)."#,
    );
    let (analysis, text) = (fixture.analysis(), &fixture.files[0].1);
    let facts = value!({ "contract": "algal.memory.v1", "facts": [] });
    let answers = value!({
        "b7-reply-ask": [{ "tool": "twice", "inputs": { "n": 1 } }, "Two."],
        "b8-title-ask": "Hi.",
        "b9-mood-decide": { "answers": { "answer": { "noul": 0.5 } } },
        "b10-sent-approve": "approve",
    });
    let receipt =
        receipt_of(&analysis, value!({ "n": 0, "step": { "kind": "go" }, "facts": facts }), answers);
    let run = analysis.receipt_marks("main.algal", &receipt).unwrap();
    assert!(run.summary.starts_with("complete"), "{}", run.summary);
    for (index, line) in text.lines().enumerate() {
        let is_here = |mark: &&algal_ide::RunMark| {
            mark.location.source == "main.algal"
                && text[..mark.location.range.start().into()].matches('\n').count() == index
        };
        let said = run.marks.iter().find(is_here).map(|mark| mark.message.split(',').next().unwrap());
        assert_eq!(said, line.split_once("// ").map(|(_, wanted)| wanted), "{line}");
    }
    for other in ["twice.algal", "up.dl"] {
        assert!(
            run.marks.iter().any(|mark| mark.location.source == other && mark.status == "ran"),
            "{other}"
        );
    }
}
