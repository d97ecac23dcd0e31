//! Running the candidates, and ranking them.

use super::*;

#[test]
fn a_report_has_each_run_in_order_and_its_sums() {
    let lab = Lab::of(&[knowing("t"), knowing("tv")]);
    let report = lab.report("");
    assert_eq!(each(&report, "candidates", "manifestKey"), value!(["organism:t", "organism:tv"]));
    assert_eq!(each(&report, "candidates.1.cases", "id"), value!(["t", "v", "u"]));
    assert_eq!(at(&report, "candidates.1.train"), value!({ "passed": 1, "total": 2 }));
    assert_eq!(at(&report, "candidates.1.work.steps"), 6.into());

    let address = at(&report, "candidates.1.cases.2.receiptDigest");
    let expected = value!({
        "id": "u", "split": "train", "passed": false, "outcome": "complete",
        "args": { "q": "u" }, "outputs": { "a": "?" }, "expect": { "a": "U" },
        "receiptDigest": address.clone(), "work": at(&lab.receipt(&address), "work"),
        "usage": { "tokensIn": 0, "tokensOut": 0 },
    });
    assert_eq!(at(&report, "candidates.1.cases.2"), expected);
    let claimed = at(&report, "digest");
    let checked = value!({ "ok": true, "digest": claimed.clone(), "checkedReceipts": 7, "mismatches": [] });
    assert_eq!(lab.verify("report.json", 0), checked);

    let figures = ["candidates.0", "candidates.1"].map(|path| without(&at(&report, path), "cases"));
    let summary = value!({
        "contract": "algal.foundry.v1", "digest": claimed, "promoted": digest(&knowing("tv")), "lineage": null,
        "candidates": Value::from_iter(figures), "holdout": { "passed": 0, "total": 1 },
    });
    assert_eq!(lab.sandbox.run("algal foundry inspect report.json --dir empty", 0).json(), summary);
}

/// Gives the winner's figures and the loser's, after finding that their order does not matter.
#[track_caller]
fn beats(winner: Value, loser: Value) -> [Value; 2] {
    let report =
        |pair: [&Value; 2]| Lab::of(&pair.map(Value::clone)).answering("work", "?".into()).report("");
    let (ahead, behind) = (report([&winner, &loser]), report([&loser, &winner]));
    assert_eq!([at(&ahead, "promoted"), at(&behind, "promoted")], [digest(&winner), digest(&winner)]);
    ["candidates.0", "candidates.1"].map(|path| at(&ahead, path))
}

#[test]
fn each_step_of_the_ranking_outweighs_the_next() {
    let units = |figures: &Value| at(figures, "work.units").as_u64().unwrap();
    let name = |manifest: &Value| digest(manifest).canonical();
    let blank = |number: usize| computing(&format!("blank-{number}"), "?".into());
    beats(knowing("v"), knowing("tu"));

    let right_once = Lab::of(&[blank(0), asking("ask")]).answering("work", "T".into());
    assert_eq!(at(&right_once.report(""), "promoted"), digest(&asking("ask")));

    let laborious = computing("laborious", value!(["upper", "?".repeat(5000)]));
    let [winner, loser] = beats(laborious, asking("ask"));
    assert!(units(&winner) > units(&loser));

    let slower = |number| computing(&format!("slow-{number}"), value!(["upper", "?"]));
    beats(blank(0), (0..).map(slower).find(|it| name(it) < name(&blank(0))).unwrap());

    let mut equals = [blank(0), blank(1)];
    equals.sort_by_key(name);
    let [winner, loser] = beats(equals[0].clone(), equals[1].clone());
    assert_eq!(units(&winner), units(&loser));
}

#[test]
fn only_the_winner_meets_the_holdout_and_it_decides_nothing() {
    let lab = Lab::of(&[knowing("tuh"), knowing("v")]);
    let report = lab.report("");
    assert_eq!(at(&report, "promoted"), digest(&knowing("v")));
    assert_eq!(each(&report, "holdout.cases", "passed"), value!([false]));
    assert_eq!(lab.runs(), 7);
}

#[test]
fn a_failed_run_is_a_failed_case_and_the_scorer_never_sees_it() {
    let report =
        Lab::of(&[computing("broken", value!(["div", 1, 0]))]).scoring("no boolean".into()).report("");
    assert_eq!(each(&report, "candidates.0.cases", "outcome"), value!(["failed", "failed", "failed"]));
    assert_eq!(at(&report, "holdout.cases.0.outputs"), value!({}));
    assert_eq!(at(&report, "holdout.passed"), 0.into());
}

#[test]
fn a_manifest_may_lack_an_input_and_of_two_names_the_later_wins() {
    let aliased = with(&knowing("tuv"), "interface.inputs.z", value!({ "cell": "in", "port": "q" }));
    let lab = Lab::of(&[aliased])
        .set("cases.0.args", value!({ "z": "t", "q": "x" }))
        .set("cases.2.args", value!({}));
    assert_eq!(each(&lab.report(""), "candidates.0.cases", "passed"), value!([true, false, true]));
}

#[test]
fn a_scorer_replaces_the_comparison() {
    let echoes = value!([
        "and",
        ["eq", ["get", "outputs", "a"], ["get", "args", "q"]],
        ["eq", ["get", "outputs", "a"], ["lower", ["get", "expect", "a"]]]
    ]);
    let echo = computing("echo", value!(["get", "q"]));
    let lab = Lab::of(&[knowing("tuvh"), echo.clone()]).scoring(echoes.clone());
    let report = lab.report("");
    assert_eq!((at(&report, "promoted"), at(&report, "holdout.passed")), (digest(&echo), 1.into()));
    assert_eq!(at(&report, "scorer"), at(&lab.config, "scorer"));
    lab.catches(&without(&report, "scorer"), "passed is");
    lab.catches(&with(&report, "scorer.program", 1), "no boolean");

    let search = Lab::of(&[]).searching(&[&[knowing("tuvh"), echo.clone()]]).scoring(echoes).report("");
    assert_eq!(at(&search, "generations.0.promoted"), digest(&echo));
    assert!(search.get("scorer").is_none());
}

#[test]
fn a_scorer_that_gives_no_verdict_ends_the_command() {
    for (program, words, runs) in [
        (value!(["get", "result"]), "scorer.program", 0),
        (value!(["div", 1, 0]), "case `t`, for 0.json: the scorer failed", 1),
        (value!(1), "no boolean", 1),
    ] {
        let lab = Lab::of(&[knowing("t")]).scoring(program);
        lab.refuses("SCORER_INVALID", &["config.json", words]);
        assert_eq!(lab.runs(), runs);
    }
}

#[test]
fn a_queue_goes_on_through_source_and_manifests() {
    let source = "program p(q: text) -> text {\n  budget { max_agent_calls: 1 }\n  let own = generate \"Shout.\" using q\n  return own\n}\n";
    let renamed = |key| {
        with(&asking(key), "interface.outputs", value!({ "result": { "cell": "work", "port": "out" } }))
    };
    let mut lab =
        Lab::of(&[renamed("one"), renamed("two")]).set("candidates", value!(["p.algal", "0.json", "1.json"]));
    for index in 0..4 {
        lab = lab.set(&format!("cases.{index}.expect"), value!({ "result": "4" }));
    }
    lab.sandbox.write("p.algal", source);
    let lab = lab
        .answering("own", value!(["a", "b", "c"]))
        .answering("work", value!(["1", "2", "3", "4", "5", "6", "7"]));
    let report = lab.report("--jobs 8");
    let answers = |list| each(&report, list, "outputs.result");
    assert_eq!(answers("candidates.0.cases"), value!(["a", "b", "c"]));
    assert_eq!(answers("candidates.2.cases"), value!(["4", "5", "6"]));
    assert_eq!(answers("holdout.cases"), value!(["7"]));
    assert_eq!(lab.sandbox.run(&lab.line(""), 0).stderr, "wrote report.json\n");

    let lab = lab.answering("own", value!(["a"]));
    assert!(lab.sandbox.run(&lab.line(""), 0).stderr.contains("none left, under `own`"));
}

#[test]
fn a_slot_lasts_from_one_run_to_the_next() {
    let mut manifest = computing("recall", value!(["get", "last"]));
    for (path, part) in [
        ("cells.1.inputs.last", "json".into()),
        (
            "cells.2",
            value!({ "id": "read", "kind": "slot", "name": "last", "mode": "read", "default": "none" }),
        ),
        ("cells.3", value!({ "id": "write", "kind": "slot", "name": "last", "mode": "write" })),
        (
            "edges.1",
            value!({ "from": { "cell": "read", "port": "data" }, "to": { "cell": "work", "port": "last" } }),
        ),
        (
            "edges.2",
            value!({ "from": { "cell": "in", "port": "q" }, "to": { "cell": "write", "port": "data" } }),
        ),
    ] {
        manifest = with(&manifest, path, part);
    }
    let report = Lab::of(&[manifest]).report("--jobs 8");
    assert_eq!(each(&report, "candidates.0.cases", "outputs.a"), value!(["none", "t", "v"]));
    assert_eq!(at(&report, "holdout.cases.0.outputs.a"), "u".into());
}

#[test]
fn a_gate_is_scripted_or_else_approved() {
    let output = value!({ "kind": "choice", "labels": ["deny", "approve"] });
    let gate = program(
        "gate",
        value!({ "kind": "gate", "inputs": { "q": "text" }, "prompt": "May I?", "output": output }),
    );
    let verdicts = |lab: &Lab| each(&lab.report(""), "candidates.0.cases", "outputs.a");
    let lab = Lab::of(&[gate]);
    assert_eq!(verdicts(&lab), value!(["approve", "approve", "approve"]));
    let lab = lab.answering("work", value!(["deny", "approve", "deny", "deny"]));
    assert_eq!(verdicts(&lab), value!(["deny", "approve", "deny"]));
}

#[test]
fn a_scripted_tool_answers_and_a_live_write_is_never_made() {
    let calling = |tool: &str| program(tool, value!({ "kind": "tool", "tool": tool }));
    let entry = |effect: &str, exec: &str| {
        let signature = value!({ "inputs": { "q": "text" }, "outputs": { "out": "text" }, "effect": effect, "cost": 5, "maxOutputBytes": 64 });
        value!({ "signature": signature, "exec": exec })
    };
    let lab = Lab::of(&["look", "post", "live"].map(calling));
    let tools = value!({
        "look": entry("read", "scripted:outputs.json"),
        "post": entry("write", "scripted:outputs.json"),
        "live": entry("write", "cmd:echo > written"),
    });
    lab.sandbox.write("tools.json", tools.canonical());
    lab.sandbox.write("outputs.json", r#"{"{\"q\":\"t\"}": {"out": "T"}}"#);
    let report = lab.report("--tools tools.json");
    assert_eq!(each(&report, "candidates", "cases.0.outputs.a"), value!(["T", "T", ""]));
    assert!(!lab.sandbox.path("written").exists());
    assert!(lab.sandbox.run("algal foundry verify report.json", 1).stdout.contains("look"));
    lab.sandbox.refuses("algal foundry verify report.json --tools none.json", "PARSE_FAILED", &["none.json"]);
}

#[test]
fn source_goes_by_its_own_names_and_verifies_from_the_store_alone() {
    let sandbox = Sandbox::new();
    let shout =
        "program shout(word: text) -> text {\n  budget { max_agent_calls: 0 }\n  return upper(word)\n}\n";
    let main = r#"import shout from "./shout.algal"
record Noted { id: text }
write tool note(line: text) -> Noted from "note.v1"
program main(The_Word: text) -> text {
  budget { max_agent_calls: 0 }
  let noted = call note using { line: The_Word }
  let loud = call shout using { word: The_Word }
  return loud + noted.id
}
"#;
    let case = |id: &str, name: &str| value!({ "id": id, "split": id, "args": with(&value!({}), name, "a"), "expect": { "result": "A" } });
    let cases =
        value!([case("train", "The_Word"), case("validation", "the-word"), case("holdout", "The_Word")]);
    let config =
        value!({ "contract": "algal.foundry.config.v1", "candidates": ["main.algal"], "cases": cases });
    sandbox.write("lab/shout.algal", shout);
    sandbox.write("lab/main.algal", main);
    let line = "algal foundry lab/config.json --out report.json";
    for (args, words) in
        [(value!({}), "`The_Word`"), (value!({ "The_Word": "a", "the-word": "a" }), "two names")]
    {
        sandbox.write("lab/config.json", with(&config, "cases.2.args", args).canonical());
        sandbox.refuses(line, "PARSE_FAILED", &["case `holdout`", words]);
    }
    sandbox.write("lab/config.json", format!("\u{feff}{}\r\n", config.canonical().replace(',', ",\r\n")));
    let report = sandbox.run(line, 0).json();
    assert_eq!(at(&report, "holdout.cases.0.args"), value!({ "the-word": "a" }));
    assert_eq!(at(&report, "holdout.passed"), 1.into());

    let bundle = sandbox.run("algal pack lab/main.algal", 0).json();
    std::fs::remove_dir_all(sandbox.path("lab")).unwrap();
    sandbox.run("algal store gc --cache", 0);
    sandbox.run("algal foundry verify report.json", 0);
    let packed = sandbox.run("algal foundry pack report.json --out bundles", 0).json();
    assert_eq!(sandbox.read(&text_at(&packed, "bundle")), bundle.canonical());
}

#[test]
fn children_come_from_bundles_modules_and_transports() {
    let child = knowing("tuvh");
    let parent = program("parent", value!({ "kind": "organism", "manifest": digest(&child) }));
    let parent = with(&parent, "interface.outputs.a.port", "a");
    let lab = |parent: &Value| {
        let lab = Lab::of(std::slice::from_ref(parent));
        lab.sandbox.write("modules/child.algal.json", child.canonical());
        lab
    };
    let passes = |lab: &Lab, flags| {
        assert_eq!(at(&lab.report(flags), "holdout.passed"), 1.into());
        lab.sandbox.run("algal foundry pack report.json --out packed", 0);
    };
    lab(&parent).refuses("STORE_MISS", &["0.json"]);
    passes(&lab(&parent), "--modules modules");

    let bundled = lab(&parent);
    bundled.sandbox.write("0.json", bundled.sandbox.run("algal pack 0.json --modules modules", 0).stdout);
    passes(&bundled, "");

    let remote = lab(&with(&parent, "cells.1.via", "shelf"));
    remote.sandbox.run("algal pack modules/child.algal.json --out shelf", 0);
    remote.sandbox.write("transports.json", r#"{"shelf": "shelf"}"#);
    passes(&remote, "--transports transports.json");
}

#[test]
fn questions_written_out_of_order_still_replay() {
    let question = value!({ "type": "noul", "instructions": "Is it?" });
    let questions = value!({ "first": question.clone(), "second": question });
    let manifest =
        program("decide", value!({ "kind": "decide", "inputs": { "q": "text" }, "questions": questions }));
    let lab = Lab::of(std::slice::from_ref(&manifest));
    lab.sandbox.write("0.json", manifest.canonical().replace("first", "third"));
    let answers = value!({ "answers": { "second": { "noul": 1 }, "third": { "noul": 0 } } });
    assert_eq!(at(&lab.answering("work", answers).report(""), "holdout.cases.0.work.agentCalls"), 1.into());
}

#[test]
fn a_model_is_asked_in_order_and_again_unless_answers_are_cached() {
    let (lab, model) = (Lab::of(&[asking("ask")]), Mock::new(|_| Response::answer("T")));
    let report = |flags: &str| lab.report(&format!("--base-url {} --model small {flags}", model.url()));
    let first = report("");
    let asked = Vec::from_iter(model.received().iter().map(|it| mock::data(&it.body)));
    assert!(
        asked.iter().zip(["t", "v", "u", "h"]).all(|(data, q)| data.lines().any(|it| it == q)),
        "{asked:?}"
    );
    let tokens = |path| at(&first, path).as_u64().unwrap();
    assert!(tokens("holdout.cases.0.usage.tokensIn") > 0);
    assert_eq!(tokens("candidates.0.usage.tokensIn"), 3 * tokens("holdout.cases.0.usage.tokensIn"));

    assert_eq!(report("--jobs 4"), first);
    assert_eq!(model.received().len(), 8);
    report("--cache-effects");
    report("--cache-effects");
    assert_eq!(model.received().len(), 12);
}

#[test]
fn there_is_no_report_past_the_allowance_or_of_a_dead_service() {
    let (lab, model) = (Lab::of(&[asking("ask")]), Mock::new(|_| Response::status(401, "{}")));
    let line = lab.line(&format!("--base-url {} --model small", model.url()));
    let priced = format!("{line} --price input=1000,output=1000 --max-tokens 100 --max-cost 0.01");
    lab.sandbox.refuses(&priced, "BUDGET_EXHAUSTED", &["budget"]);
    assert!(model.received().is_empty());
    lab.sandbox.refuses(&line, "EFFECT_FAILED", &["gives no answers"]);
    lab.refuses("EFFECT_UNBOUND", &["0.json"]);
}

#[cfg(unix)]
#[test]
fn a_suspended_case_ends_the_command() {
    let lab = Lab::of(&[asking("ask")]);
    let ran = crate::sandbox::Ran::of(lab.sandbox.command(RUN).args(["--executor-cmd", "exit 75"]), 2);
    assert!(ran.stderr.contains("EFFECT_SUSPENDED") && ran.stderr.contains("case `t`"), "{}", ran.stderr);
    assert!(ran.stdout.is_empty() && !lab.sandbox.path("report.json").exists());
}
