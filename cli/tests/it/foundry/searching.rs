//! Generators, and searches.

use super::*;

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
