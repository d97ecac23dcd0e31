//! Verifying a report, and packing its winner.

use super::*;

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
