//! `algal foundry`: selecting, searching, refusing, and verifying reports.

use algal::store::{Shelf, Store};
use algal_contract::{Digest, Manifest, Value, json, value};

use crate::providers::mock::{self, Mock, Response};
use crate::sandbox::{Sandbox, at, text_at};

const RUN: &str = "algal foundry config.json --out report.json";
const SEARCH: &str = "algal foundry search config.json --out report.json";

/// From the text `q` to the output `a`, through one cell.
fn program(key: &str, cell: Value) -> Value {
    value!({
        "contract": "algal.organism.v1", "key": format!("organism:{key}"), "name": key,
        "interface": {
            "inputs": { "q": { "cell": "in", "port": "q" } },
            "outputs": { "a": { "cell": "work", "port": "out" } },
        },
        "cells": [{ "id": "in", "kind": "input", "outputs": { "q": "text" } }, with(&cell, "id", "work")],
        "edges": [{ "from": { "cell": "in", "port": "q" }, "to": { "cell": "work", "port": "q" } }],
    })
}

fn computing(key: &str, expression: Value) -> Value {
    let expr = value!({ "contract": "algal.expr.v1", "program": expression });
    program(
        key,
        value!({ "kind": "expr", "inputs": { "q": "text" }, "expr": expr, "output": { "kind": "text" } }),
    )
}

/// It passes the cases whose `q` is one of these letters.
fn knowing(letters: &str) -> Value {
    computing(letters, value!(["if", ["scontains", letters, ["get", "q"]], ["upper", ["get", "q"]], "?"]))
}

fn asking(key: &str) -> Value {
    program(
        key,
        value!({ "kind": "agent", "inputs": { "q": "text" }, "prompt": key, "output": { "kind": "text" } }),
    )
}

/// Its cell `propose` is answered with `{list: [MANIFEST]}`.
fn generator() -> Value {
    let wire = |port: &str| value!({ "from": { "cell": "in", "port": port }, "to": { "cell": "propose", "port": port } });
    let ports = value!({ "goal": "text", "told": { "type": "json", "optional": true } });
    value!({
        "contract": "algal.organism.v1", "key": "organism:generator", "name": "Generator",
        "interface": {
            "inputs": { "goal": { "cell": "in", "port": "goal" }, "feedback": { "cell": "in", "port": "told" } },
            "outputs": { "made": { "cell": "propose", "port": "out" } },
        },
        "cells": [
            { "id": "in", "kind": "input", "outputs": ports.clone() },
            {
                "id": "propose", "kind": "agent", "inputs": ports, "prompt": "Propose.",
                "output": { "kind": "json", "schema": { "type": "object" } },
            },
        ],
        "edges": [wire("goal"), wire("told")],
    })
}

fn case(letter: &str, split: &str) -> Value {
    value!({ "id": letter, "split": split, "args": { "q": letter }, "expect": { "a": letter.to_uppercase() } })
}

/// A copy with another member at a path such as `cases.0.id`. One past the end of a list is added.
fn with(whole: &Value, path: &str, part: impl Into<Value>) -> Value {
    let (step, part) = match path.split_once('.') {
        Some((step, rest)) => (step, with(&at(whole, step), rest, part.into())),
        None => (path, part.into()),
    };
    let Some(list) = whole.as_list() else {
        return whole.as_map().unwrap().with(step.to_owned(), part).into();
    };
    let index: usize = step.parse().unwrap();
    list.iter().take(index).cloned().chain([part]).chain(list.iter().skip(index + 1).cloned()).collect()
}

fn without(object: &Value, key: &str) -> Value {
    object.as_map().unwrap().without(key).into()
}

/// The member at `path` of each item of the list at `list`.
fn each(whole: &Value, list: &str, path: &str) -> Value {
    at(whole, list).as_list().unwrap().iter().map(|item| at(item, path)).collect()
}

fn digest(manifest: &Value) -> Value {
    Manifest::parse(manifest).unwrap().digest().into()
}

fn resealed(report: &Value) -> Value {
    let report =
        report.get("result").map_or(report.clone(), |result| with(report, "result", resealed(result)));
    with(&report, "digest", without(&report, "digest").digest())
}

struct Lab {
    sandbox: Sandbox,
    config: Value,
}

impl Lab {
    /// `t` and `u` are for training, `v` is for validation, and `h` is held back.
    fn of(candidates: &[Value]) -> Lab {
        let sandbox = Sandbox::new();
        let save = |(at, manifest): (usize, &Value)| {
            sandbox.write(&format!("{at}.json"), manifest.canonical());
            Value::from(format!("{at}.json"))
        };
        let config = value!({
            "contract": "algal.foundry.config.v1",
            "candidates": candidates.iter().enumerate().map(save).collect::<Value>(),
            "cases": [case("t", "train"), case("h", "holdout"), case("v", "validation"), case("u", "train")],
        });
        sandbox.write("config.json", config.canonical());
        Lab { sandbox, config }
    }

    fn set(mut self, path: &str, part: impl Into<Value>) -> Lab {
        self.config = with(&self.config, path, part);
        self.sandbox.write("config.json", self.config.canonical());
        self
    }

    /// With a generator, whose answers are in `answers.json`.
    fn proposing(self, generations: &[&[Value]]) -> Lab {
        let answer = |list: &&[Value]| value!({ "list": list.iter().cloned().collect::<Value>() });
        let answers = value!({ "propose": generations.iter().map(answer).collect::<Value>() });
        self.sandbox.write("answers.json", answers.canonical());
        self.sandbox.write("generator.json", generator().canonical());
        let args = value!({ "goal": "Shout." });
        self.set(
            "generator",
            value!({ "manifest": "generator.json", "args": args, "output": "made", "field": "list" }),
        )
    }

    fn searching(self, generations: &[&[Value]]) -> Lab {
        let search = value!({ "maxGenerations": generations.len(), "feedbackInput": "feedback" });
        self.proposing(generations).set("search", search)
    }

    fn scoring(self, program: Value) -> Lab {
        self.set("scorer", value!({ "contract": "algal.expr.v1", "program": program }))
    }

    fn answering(self, key: &str, answer: Value) -> Lab {
        let earlier = std::fs::read(self.sandbox.path("answers.json")).unwrap_or("{}".into());
        self.sandbox.write("answers.json", with(&json::parse(earlier).unwrap(), key, answer).canonical());
        self
    }

    fn line(&self, flags: &str) -> String {
        let command = if self.config.get("search").is_some() { SEARCH } else { RUN };
        let answers =
            if self.sandbox.path("answers.json").exists() { "--responses answers.json" } else { "" };
        format!("{command} {answers} {flags}")
    }

    fn action(&self, name: &str) -> String {
        format!("algal foundry {}{name}", if self.config.get("search").is_some() { "search-" } else { "" })
    }

    /// Every report that is written must verify.
    #[track_caller]
    fn report(&self, flags: &str) -> Value {
        let report = self.sandbox.run(&self.line(flags), 0).json();
        assert_eq!(self.sandbox.read("report.json"), report.canonical());
        assert_eq!(report, resealed(&report));
        assert_eq!(at(&self.verify("report.json", 0), "mismatches"), value!([]));
        report
    }

    #[track_caller]
    fn verify(&self, file: &str, status: i32) -> Value {
        let tools = if self.sandbox.path("tools.json").exists() { "--tools tools.json" } else { "" };
        self.sandbox.run(&format!("{} {file} {tools}", self.action("verify")), status).json()
    }

    #[track_caller]
    fn refuses(&self, code: &str, words: &[&str]) {
        self.sandbox.refuses(&self.line(""), code, words);
        assert!(!self.sandbox.path("report.json").exists());
    }

    /// Although the forger has made the digests right.
    #[track_caller]
    fn catches(&self, forged: &Value, words: &str) {
        self.sandbox.write("forged.json", resealed(forged).canonical());
        let checked = self.verify("forged.json", 1);
        assert_eq!(at(&checked, "ok"), false.into());
        assert!(at(&checked, "mismatches").canonical().contains(words), "no `{words}` in {checked}");
    }

    fn receipt(&self, address: &Value) -> Value {
        let address = Digest::parse(address.as_str().unwrap()).unwrap();
        self.sandbox.store().receipt(address).unwrap().unwrap().to_value()
    }

    fn runs(&self) -> usize {
        self.sandbox.store().list(Shelf::Runs).unwrap().len()
    }
}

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

#[test]
fn proposals_follow_the_listed_candidates() {
    let lab = Lab::of(&[knowing("t")]).proposing(&[&[knowing("u"), knowing("v")]]);
    let report = lab.report("");
    assert_eq!(
        each(&report, "candidates", "manifestKey"),
        value!(["organism:t", "organism:u", "organism:v"])
    );
    assert_eq!(at(&report, "lineage.generatorDigest"), digest(&generator()));
    let receipt = lab.receipt(&at(&report, "lineage.receiptDigest"));
    assert_eq!(at(&receipt, "args"), value!({ "in": { "goal": "Shout." } }));
    assert_eq!(at(&lab.verify("report.json", 0), "checkedReceipts"), 11.into());

    // `field` counts only for an object.
    let lab = lab.answering("propose", value!([[knowing("u")]]));
    lab.sandbox
        .write("generator.json", with(&generator(), "cells.1.output.schema.type", "array").canonical());
    assert_eq!(each(&lab.report(""), "candidates", "manifestKey"), value!(["organism:t", "organism:u"]));
}

fn many(count: usize) -> Vec<Value> {
    (0..count).map(|number| computing(&format!("n{number}"), "?".into())).collect()
}

#[test]
fn nothing_that_a_generator_proposes_is_skipped_or_repaired() {
    let unknown = program("unknown", value!({ "kind": "fn", "fn": "none.v1" }));
    for (proposals, code, words) in [
        (vec![], "PARSE_FAILED", "made.list: expected a list"),
        (vec![knowing("u"), "text".into()], "PARSE_FAILED", "made.list[1]"),
        (vec![knowing("t")], "PARSE_FAILED", "proposal 0: an earlier candidate"),
        (vec![without(&knowing("u"), "interface")], "PARSE_FAILED", "no interface"),
        (vec![unknown], "FN_UNKNOWN", "proposal 0"),
        (many(32), "BUDGET_EXHAUSTED", "33 candidates"),
        (many(33), "BUDGET_EXHAUSTED", "33 proposals"),
    ] {
        let lab = Lab::of(&[knowing("t")]).proposing(&[&proposals]);
        lab.refuses(code, &["config.json", words]);
        assert_eq!(lab.runs(), 1);
    }
    Lab::of(&[]).proposing(&[]).refuses("PARSE_FAILED", &["generator.json", "did not complete"]);
    Lab::of(&[]).searching(&[&[knowing("v")], &many(32)]).refuses("BUDGET_EXHAUSTED", &["generation 1"]);
}

fn three_generations() -> Lab {
    let (tv, u) = (knowing("tv"), knowing("u"));
    Lab::of(&[knowing("t")]).searching(&[
        &[knowing("v"), knowing("t")],
        &[u.clone(), tv, u],
        &[knowing("uh")],
    ])
}

#[test]
fn a_search_keeps_the_winner_and_tells_the_generator_only_figures() {
    let lab = three_generations().set("generator.args.feedback", "overridden");
    let report = lab.report("");
    let keys = |list| each(&report, list, "manifestKey").canonical().replace("organism:", "");
    assert_eq!(keys("generations.0.candidates"), r#"["t","v"]"#);
    assert_eq!(keys("generations.1.candidates"), r#"["v","u","tv"]"#);
    assert_eq!(keys("result.candidates"), r#"["tv","uh"]"#);
    assert_eq!(
        at(&report, "generations.1.proposed"),
        ["u", "tv", "u"].map(|it| digest(&knowing(it))).into_iter().collect()
    );

    let told = |generation| {
        at(&lab.receipt(&at(&report, &format!("generations.{generation}.receiptDigest"))), "args.in")
    };
    assert_eq!(told(0), value!({ "goal": "Shout.", "told": null }));
    let figures =
        [0, 1].map(|index| without(&at(&report, &format!("generations.0.candidates.{index}")), "cases"));
    let feedback = value!({ "generation": 1, "promoted": digest(&knowing("v")), "candidates": Value::from_iter(figures) });
    assert_eq!(at(&told(1), "told"), feedback);

    // Five candidates on three cases, three runs of the generator, and the holdout once.
    assert_eq!(lab.runs(), 5 * 3 + 3 + 1);
    assert_eq!(at(&lab.verify("report.json", 0), "checkedReceipts"), (8 + 11 + 8 + 8).into());
    let outline = |generation: u32, proposed: u32, population: u32, winner| value!({ "generation": generation, "proposed": proposed, "population": population, "promoted": digest(&knowing(winner)) });
    let summary = value!({
        "contract": "algal.search.v1", "digest": at(&report, "digest"), "generatorDigest": digest(&generator()),
        "generations": [outline(0, 2, 2, "v"), outline(1, 3, 3, "tv"), outline(2, 1, 2, "tv")],
        "promoted": digest(&knowing("tv")), "holdout": { "passed": 0, "total": 1 },
    });
    assert_eq!(lab.sandbox.run("algal foundry search-inspect report.json", 0).json(), summary);
    lab.sandbox.write("result.json", at(&report, "result").canonical());
    lab.sandbox.run("algal foundry verify result.json", 0);
}

#[test]
fn a_search_verifies_when_new_answers_change_its_last_ranking() {
    let lab = Lab::of(&[]).searching(&[&[knowing("t"), asking("ask")]]);
    let report = lab.answering("work", value!(["T", "V", "U", "?", "?", "?"])).report("");
    assert_eq!(at(&report, "generations.0.promoted"), digest(&asking("ask")));
    assert_eq!(at(&report, "result.promoted"), digest(&knowing("t")));
}

#[test]
fn a_bad_config_is_refused_with_its_place_before_any_run() {
    let lab = Lab::of(&[knowing("t")]).proposing(&[&[knowing("u")]]);
    lab.sandbox.write("bare.json", without(&knowing("u"), "interface").canonical());
    let refuses = |line: &str, config: &Value, code, words| {
        lab.sandbox.write("config.json", config.canonical());
        lab.sandbox.refuses(&format!("{line} --responses answers.json"), code, &["config.json: ", words]);
    };
    let search = value!({ "maxGenerations": 1, "feedbackInput": "feedback" });
    for (path, part, words) in [
        ("contract", "algal.foundry.v1".into(), "`contract`"),
        ("extra", value!(1), "extra"),
        ("budget", value!({}), "budget: a habitat budget is not supported"),
        ("search", search.clone(), "only `foundry search`"),
        ("candidates", Value::Null, "candidates: leave it out"),
        ("candidates.0", "".into(), "candidates[0]"),
        ("candidates.0", "x".repeat(513).into(), "candidates[0]"),
        ("candidates.1", "0.json".into(), "the same digest"),
        ("candidates.1", "bare.json".into(), "bare.json: the manifest declares no interface"),
        ("cases.1", value!(["h", "holdout", { "q": "h" }, { "a": "H" }]), "cases[1]: expected an object"),
        ("cases.1.note", "".into(), "cases[1].note"),
        ("cases.1.id", "t".into(), "cases[1].id: an earlier"),
        ("cases.1.id", "a--b".into(), "cases[1].id"),
        ("cases.1.id", "A".into(), "cases[1].id"),
        ("cases.1.id", "a".repeat(65).into(), "cases[1].id"),
        ("cases.1.split", "test".into(), "cases[1].split"),
        ("cases.1.split", "train".into(), "none has the split \"holdout\""),
        ("cases.1.args", value!([]), "cases[1].args"),
        ("cases.1.args.x", value!(1), "case `h`, for 0.json: `x` is no interface input"),
        ("cases.1.expect.x", value!(1), "`x` is no interface output"),
        ("cases.1.expect", value!({}), "lacks the output `a`"),
        ("cases.1.expect.a", (0..64).fold(value!(0), |inner, _| value!([inner])), "levels deep"),
        ("scorer", value!({ "contract": "algal.expr.ext.v1", "program": true }), "scorer.contract"),
        ("scorer", value!({ "contract": "algal.expr.v1" }), "program"),
        ("generator.manifest", "bare.json".into(), "generator: bare.json"),
        ("generator.args.x", value!(1), "generator.args"),
        ("generator.output", "x".into(), "generator.output"),
        ("generator.extra", value!(1), "generator.extra"),
        ("generator.args.goal", "x".repeat(1 << 20).into(), "1 MiB"),
    ] {
        refuses(RUN, &with(&lab.config, path, part), "PARSE_FAILED", words);
    }
    let listed = without(&lab.config, "generator");
    refuses(RUN, &with(&listed, "candidates", value!([])), "PARSE_FAILED", "`candidates` or a `generator`");
    refuses(
        RUN,
        &with(&listed, "candidates", vec![value!("0.json"); 33]),
        "BUDGET_EXHAUSTED",
        "33 candidates",
    );
    refuses(RUN, &with(&listed, "cases", vec![case("t", "train"); 257]), "BUDGET_EXHAUSTED", "257 cases");

    refuses(SEARCH, &lab.config, "PARSE_FAILED", "needs `search`");
    refuses(SEARCH, &with(&listed, "search", search.clone()), "PARSE_FAILED", "needs a `generator`");
    for (path, part) in [
        ("search.maxGenerations", value!(0)),
        ("search.maxGenerations", value!(9)),
        ("search.maxGenerations", value!(1.5)),
        ("search.feedbackInput", value!("told")),
    ] {
        refuses(
            SEARCH,
            &with(&with(&lab.config, "search", search.clone()), path, part),
            "PARSE_FAILED",
            path,
        );
    }

    lab.sandbox.write("config.json", "{\r\n  \"contract\" 1\r\n}");
    lab.refuses("PARSE_FAILED", &["config.json", "line 2"]);
    let lab = lab.set("candidates.1", "absent.json");
    lab.refuses("PARSE_FAILED", &["absent.json"]);
    lab.sandbox.write("broken.algal", "program");
    let lab = lab.set("candidates.1", "broken.algal");
    lab.refuses("PARSE_FAILED", &["broken.algal:1:"]);
    let lab = lab.set("candidates", value!(["0.json"]));
    for input in ["config.json", "0.json", "generator.json", "answers.json"] {
        lab.sandbox.refuses(&lab.line(&format!("--out {input}")), "PARSE_FAILED", &["also an input"]);
    }
    assert_eq!(lab.runs(), 0);
}

/// The path of every number, text and boolean.
fn leaves(value: &Value, path: &str) -> Vec<String> {
    let below =
        |step: &dyn std::fmt::Display, part| leaves(part, format!("{path}.{step}").trim_start_matches('.'));
    match value {
        Value::Map(map) => map.iter().flat_map(|(key, part)| below(key, part)).collect(),
        Value::List(list) => list.iter().enumerate().flat_map(|(index, part)| below(&index, part)).collect(),
        _ => vec![path.into()],
    }
}

#[test]
fn a_change_to_any_figure_or_digest_is_caught() {
    let cases = value!([case("t", "train"), case("v", "validation"), case("h", "holdout")]);
    let lab = Lab::of(&[]).set("cases", cases).searching(&[&[knowing("tvh")]]);
    let report = lab.report("");
    // No run depends on a case's id, and a lone case has no other to be held against.
    let is_checked = |path: &String| !path.ends_with("digest") && path != "result.holdout.cases.0.id";
    let paths = Vec::from_iter(leaves(&report, "").into_iter().filter(is_checked));
    assert!(paths.len() > 80);
    for path in paths {
        let other: Value = match at(&report, &path) {
            Value::Bool(truth) => (!truth).into(),
            Value::Number(number) => (number + 1.0).into(),
            Value::Text(text) if text.starts_with("sha256:") => Value::Null.digest().into(),
            Value::Text(text) if text == "complete" => "failed".into(),
            _ => "other".into(),
        };
        lab.sandbox.write("forged.json", resealed(&with(&report, &path, other)).canonical());
        let ended = lab.sandbox.command("algal foundry search-verify forged.json").output().unwrap();
        assert!(matches!(ended.status.code(), Some(1 | 2)), "{path}");
    }
}

#[test]
fn a_forged_foundry_is_caught() {
    let lab = Lab::of(&[knowing("t")]).proposing(&[&[knowing("v"), knowing("u")]]);
    let report = lab.report("");
    let moved = |to: &str, from: &str| with(&report, to, at(&report, from));
    for (forged, words) in [
        (moved("promoted", "candidates.0.manifestDigest"), "promoted does not win"),
        (moved("candidates.2", "candidates.0"), "candidates[2] is there twice"),
        (moved("candidates.0.manifestKey", "candidates.1.manifestKey"), "candidates[0].manifestKey"),
        (moved("candidates.0.cases.0", "candidates.1.cases.0"), "is of another manifest"),
        (
            moved("candidates.0.cases.0.receiptDigest", "candidates.0.cases.1.receiptDigest"),
            "other arguments",
        ),
        (moved("candidates.1.cases.3", "holdout.cases.0"), "cases[3] is of the holdout"),
        (moved("holdout.cases.0", "candidates.1.cases.1"), "is not of the holdout"),
        (moved("holdout.cases.0.id", "candidates.1.cases.1.id"), "`v` is there twice"),
        (
            with(&report, "candidates.2.cases.0.expect.a", "other"),
            "candidates[2] did not meet the same cases",
        ),
        (with(&report, "holdout.cases.0.expect", value!({})), "lacks the output"),
        (with(&report, "holdout.passed", 1), "holdout.passed is 1"),
        (with(&report, "candidates", value!([at(&report, "candidates.1")])), "did not propose"),
    ] {
        lab.catches(&forged, words);
    }

    lab.sandbox.write("forged.json", with(&report, "digest", Value::Null.digest()).canonical());
    let checked = lab.verify("forged.json", 1);
    assert_eq!(at(&checked, "digest"), Value::Null.digest().into());
    assert!(text_at(&checked, "mismatches.0").contains("digest"));
    assert!(
        lab.sandbox
            .run("algal foundry verify report.json --dir empty", 1)
            .stdout
            .contains("not in the store")
    );

    // A receipt that agrees with the report, and not with its program.
    let receipt = lab.receipt(&at(&report, "holdout.cases.0.receiptDigest"));
    let address = lab
        .sandbox
        .store()
        .put(Shelf::Runs, &resealed(&with(&receipt, "cells.work.outputs.out", "H")))
        .unwrap();
    let mut forged = with(&with(&report, "holdout.passed", 1), "holdout.cases.0.receiptDigest", address);
    forged = with(&with(&forged, "holdout.cases.0.passed", true), "holdout.cases.0.outputs.a", "H");
    lab.catches(&forged, "does not replay");
}

#[test]
fn a_forged_search_is_caught() {
    let lab = three_generations();
    let report = lab.report("");
    let moved = |to: &str, from: &str| with(&report, to, at(&report, from));
    let only = |list: &str, kept: &[usize]| {
        with(
            &report,
            list,
            Value::from_iter(kept.iter().map(|index| at(&report, &format!("{list}.{index}")))),
        )
    };
    for (forged, words) in [
        (only("generations.1.candidates", &[1, 2]), "generations[1] has other candidates"),
        (only("generations.0.candidates", &[1]), "generations[0] has other candidates"),
        (only("generations.0.candidates", &[1, 0]), "the feedback"),
        (only("generations.1.proposed", &[0, 1]), "generations[1] names a run that did not propose"),
        (only("generations", &[0, 1]), "result.lineage is not"),
        (only("result.candidates", &[1, 0]), "result has other candidates"),
        (moved("generations.2.promoted", "generations.2.proposed.0"), "generations[2].promoted does not win"),
        (moved("generatorDigest", "result.promoted"), "another generator"),
    ] {
        lab.catches(&forged, words);
    }
    let forged = with(&report, "result.digest", Value::Null.digest());
    lab.sandbox
        .write("forged.json", with(&forged, "digest", without(&forged, "digest").digest()).canonical());
    assert!(text_at(&lab.verify("forged.json", 1), "mismatches.0").starts_with("result: "));
}

#[test]
fn a_malformed_report_is_an_error() {
    let lab = three_generations();
    let report = lab.report("");
    for (path, part, words) in [
        ("extra", value!(1), "extra"),
        ("digest", value!("x"), "algal.search.v1"),
        ("generations", value!([]), "generations: expected 1 to 8"),
        ("generations.1.generation", value!(0), "generations[1].generation"),
        ("generations.1.proposed", value!([]), "generations[1].proposed"),
        ("result.candidates", value!([]), "result: candidates: expected 1 to 32"),
        ("result.candidates.0.cases", value!([]), "candidates[0].cases"),
        ("result.candidates.0.train", value!({ "passed": 0, "total": 0 }), "candidates[0].train"),
        ("result.candidates.0.validation.passed", value!(2), "candidates[0].validation"),
        ("result.candidates.0.work.units", value!(-1), "work.units"),
        ("result.candidates.0.usage.extra", value!(0), "usage.extra"),
        ("result.holdout.total", value!(2), "holdout.cases"),
        ("result.holdout.cases.0.outcome", value!("suspended"), "outcome"),
        ("result.lineage", Value::Null, "lineage"),
    ] {
        lab.sandbox.write("bad.json", with(&report, path, part).canonical());
        for action in ["verify", "inspect", "pack --out bundles"] {
            lab.sandbox.refuses(
                &format!("{} bad.json", lab.action(action)),
                "PARSE_FAILED",
                &["bad.json", words],
            );
        }
    }
    lab.sandbox.refuses("algal foundry verify report.json", "PARSE_FAILED", &["algal.foundry.v1"]);
}

#[test]
fn only_the_winner_of_a_report_that_verifies_is_packed() {
    let winner = knowing("tv");
    for (lab, member) in
        [(Lab::of(&[knowing("t"), winner.clone()]), "foundry"), (three_generations(), "search")]
    {
        let (report, pack) = (lab.report(""), lab.action("pack"));
        lab.sandbox.refuses(
            &format!("{pack} report.json --out out --dir empty"),
            "RECEIPT_MISMATCH",
            &["report.json"],
        );
        assert!(!lab.sandbox.path("out").exists());

        let file = format!("out/{}.bundle.json", &digest(&winner).as_str().unwrap()["sha256:".len()..]);
        let expected = with(
            &value!({ "bundle": file.as_str(), "root": digest(&winner) }),
            member,
            at(&report, "digest"),
        );
        assert_eq!(lab.sandbox.run(&format!("{pack} report.json --out out"), 0).json(), expected);
        lab.sandbox.write("winner.json", winner.canonical());
        assert_eq!(lab.sandbox.read(&file), lab.sandbox.run("algal pack winner.json", 0).json().canonical());
    }
}
