//! `algal foundry`: selecting, searching, refusing, and verifying reports.

mod refusals;
mod searching;
mod selecting;
mod verifying;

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

fn many(count: usize) -> Vec<Value> {
    (0..count).map(|number| computing(&format!("n{number}"), "?".into())).collect()
}

fn three_generations() -> Lab {
    let (tv, u) = (knowing("tv"), knowing("u"));
    Lab::of(&[knowing("t")]).searching(&[
        &[knowing("v"), knowing("t")],
        &[u.clone(), tv, u],
        &[knowing("uh")],
    ])
}
