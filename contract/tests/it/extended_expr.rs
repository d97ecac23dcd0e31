//! What the vectors of the extended expression language cannot show: its properties, its room and its place in a manifest.

use algal_contract::expr::{self, Evaluation, ExprErrorCode, Language};
use algal_contract::{Error, ErrorCode, Manifest, Map, Reason, Value, json, value};
use fastrand::Rng;

use crate::random;

const PORT_BYTES: usize = 262_144;

fn evaluate(program: &Value, x: impl Into<Value>) -> Evaluation {
    Language::Extended.evaluate(program, &Map::new().with("x", x), Language::Extended.runtime_fuel())
}

#[track_caller]
fn result(program: &Value, x: impl Into<Value>) -> Value {
    evaluate(program, x).result.unwrap_or_else(|error| panic!("{program}: {error}"))
}

fn text_of(rng: &mut Rng, characters: &[char], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| random::pick(rng, characters)).collect()
}

#[test]
fn only_a_call_of_an_added_operator_needs_it() {
    for (program, language) in [
        (value!({ "a": ["list", 1, ["range", 2]] }), Language::Extended),
        (value!(["quote", ["range", 2]]), Language::Shared),
        (value!(["list", "range", { "range": 2 }]), Language::Shared),
        (value!(["sort", ["list"]]), Language::Shared),
    ] {
        assert_eq!(Language::needed_by(&program), language, "{program}");
    }
    assert_eq!(expr::check(&value!(["range", 2]), &[]).unwrap_err().code(), ExprErrorCode::Op);
}

#[test]
fn chunks_are_never_empty_or_too_long_and_make_up_the_text() {
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let (text, size) =
            (text_of(rng, &['a', 'b', 'é', '🚢', ' ', '\n', '\r', '\u{3000}'], 40), rng.usize(1..12));
        let chunks = result(&value!(["chunks", ["get", "x"], size]), &text);
        let chunks: Vec<&str> =
            chunks.as_list().unwrap().iter().map(|chunk| chunk.as_str().unwrap()).collect();
        assert_eq!(chunks.concat(), text);
        assert!(chunks.iter().all(|chunk| (1..=size).contains(&chunk.chars().count())), "{chunks:?}");
    }
}

#[test]
fn sorting_by_a_key_is_stable_and_agrees_with_sort() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let pairs: Value = (0..rng.usize(..60)).map(|place| value!([random::value(rng, 1), place])).collect();
        let by_key = result(&value!(["sortBy", ["get", "x"], "pair", ["get", "pair", 0]]), &pairs);
        // Sorting the whole pairs breaks each tie by the first place.
        let whole =
            expr::evaluate(&value!(["sort", ["get", "x"]]), &Map::new().with("x", pairs), expr::RUNTIME_FUEL);
        assert_eq!(Ok(by_key), whole.result);
    }
}

fn pattern(rng: &mut Rng, depth: usize) -> String {
    const ATOMS: &[&str] =
        &["a", "b", "ab", "é", ".", "", "[^a]", "[a-c🚢]", r"\s", r"\b", r"\B", "^", "$", "(?m:^)", "(?i:A)"];
    const REPEATS: &[&str] = &["*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}?"];
    match if depth == 0 { 0 } else { rng.u8(..5) } {
        0 => random::pick(rng, ATOMS).to_owned(),
        1 => format!("({}){}", pattern(rng, depth - 1), random::pick(rng, REPEATS)),
        2 => format!("(?:{}|{})", pattern(rng, depth - 1), pattern(rng, depth - 1)),
        _ => pattern(rng, depth - 1) + &pattern(rng, depth - 1),
    }
}

#[test]
fn patterns_find_what_the_regex_crate_finds() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let pattern = pattern(rng, 4);
        let texts: Vec<String> =
            (0..8).map(|_| text_of(rng, &['a', 'a', 'b', 'é', '🚢', ' ', '\n'], 9)).collect();
        let library = regex::Regex::new(&pattern).unwrap();
        let expected = |text: &String| {
            let found: Value = library.find_iter(text).map(|found| found.as_str()).collect();
            value!([text, library.is_match(text), found])
        };
        let each = value!([
            "list",
            ["get", "t"],
            ["matches", ["get", "t"], &pattern],
            ["findAll", ["get", "t"], &pattern]
        ]);
        let got = result(&value!(["map", ["get", "x"], "t", each]), texts.clone());
        assert_eq!(got, texts.iter().map(expected).collect(), "{pattern}");
    }
}

#[test]
fn a_bad_pattern_is_refused_in_one_line() {
    assert_eq!(expr::check_pattern(r"(?i)\bTODO\b"), Ok(()));
    assert_eq!(expr::check_pattern("a\n[").unwrap_err(), "invalid pattern: unclosed character class");
    let nested = format!("{}a{}", "(".repeat(2000), ")".repeat(2000));
    assert!(expr::check_pattern(&nested).unwrap_err().contains("nested"));
}

/// Receipts hold these results. Other tables need a new version of the language, not a new digest here.
#[test]
fn the_unicode_versions_are_those_of_the_specification() {
    assert_eq!(expr::check_pattern(r"\p{Age=16.0}"), Ok(()));
    assert!(expr::check_pattern(r"\p{Age=17.0}").is_err());
    let both_cases = value!(["list", ["unicodeUpper", ["get", "x"]], ["unicodeLower", ["get", "x"]]]);
    // No later plane has letters with case.
    let characters: Vec<char> = ('\0'..='\u{1ffff}').collect();
    let mapped: Value =
        characters.chunks(16_384).map(|part| result(&both_cases, String::from_iter(part))).collect();
    assert_eq!(mapped.digest().hex(), "7fac8da3b135e29ae271e92379c136a9022d07f4b601db07ea9e33e484753a5f");
}

#[test]
fn every_port_may_be_full() {
    let text = Value::from("a".repeat(PORT_BYTES - 2));
    let env: Map = (0..32).map(|port| (format!("{port:p>64}"), &text)).collect();
    let last = Language::Extended.evaluate(&value!(["get", format!("{:p>64}", 31)]), &env, 10);
    assert_eq!(last.result, Ok(text));

    let list: Value = (0..PORT_BYTES / 2 - 1).map(|_| 0).collect();
    assert_eq!(result(&value!(["reverse", ["get", "x"]]), &list), list);
    let map = Value::from((0..20_000).map(|key| (format!("k{key}"), 0)).collect::<Map>());
    assert_eq!(result(&value!(["merge", ["get", "x"], {}]), &map), map);
}

#[test]
fn ordinary_work_on_large_values_takes_a_part_of_a_runs_budget() {
    let text = "+    let Größe = items.iter().map(Item::size).sum(); // TODO\n".repeat(4_000);
    let lower = value!(["unicodeLower", ["get", "x"]]);
    let search = value!([
        "list",
        ["len", ["filter", ["lines", &lower], "line", ["starts", ["get", "line"], "+"]]],
        ["len", ["split", &lower, " "]],
        ["scontains", &lower, "fixme"],
        ["len", ["findAll", ["get", "x"], r"\bTODO\b"]],
    ]);
    let records: Value = (0..10_000).map(|id| value!({ "id": id, "n": id * 7919 % 1000 })).collect();
    for (program, x) in [(search, text.into()), (value!(["sort", ["get", "x"]]), records)] {
        let Evaluation { result, fuel } = evaluate(&program, x);
        assert!(result.is_ok() && fuel < 250_000, "{program} used {fuel}");
    }
}

#[test]
fn a_manifest_may_hold_it_wherever_it_holds_a_program() {
    let document = |[cell, guard, query, labels]: [&str; 4]| {
        let envelope = |contract| value!({ "contract": contract, "program": true });
        value!({
            "contract": "algal.organism.v1", "key": "organism:a", "name": "A",
            "cells": [
                { "id": "e", "kind": "expr", "expr": envelope(cell), "output": { "kind": "text" } },
                { "id": "r", "kind": "recall", "inputs": { "q": "text" }, "query": envelope(query) },
                { "id": "c", "kind": "classifier", "prompt": "Pick.",
                  "output": { "kind": "choice", "labelsExpr": envelope(labels) } },
            ],
            "edges": [{ "from": { "cell": "e", "port": "out" }, "to": { "cell": "r", "port": "q" },
                        "guard": { "expr": envelope(guard) } }],
        })
    };
    let shared = Manifest::parse(&document([expr::CONTRACT; 4])).unwrap();
    assert!(!shared.uses_extended_expressions());
    for place in 0..4 {
        let mut contracts = [expr::CONTRACT; 4];
        contracts[place] = Language::Extended.contract();
        let manifest = Manifest::parse(&document(contracts)).unwrap();
        assert!(Manifest::parse(&manifest.to_value()).unwrap().uses_extended_expressions());
        assert_ne!(manifest, shared);

        let calling = document(contracts).canonical().replace("true", r#"["range",1]"#);
        assert!(Manifest::parse(&json::parse(calling).unwrap()).unwrap_err().message.contains("EXPR_OP"));
    }
}

#[test]
fn a_programs_own_message_is_never_read_as_the_runtimes() {
    let failure = |text: &str| Error::of_expr_cell(&evaluate(&value!(["fail", text]), 0).result.unwrap_err());
    assert_eq!(failure(""), Error::new(ErrorCode::ExprFailed, "assertion failed"));
    for text in ["maxWork exhausted", "the run was cancelled", "load.doc: \"blue\" not in declared labels"] {
        let error = failure(text);
        assert_eq!(error, Error::new(ErrorCode::ExprFailed, text));
        assert_eq!(Reason::of(&error), None);
        assert!(!error.is_about_port("load", "doc"));
        assert_eq!(error.quoted_value(), Some(0..text.len()));
    }
}
