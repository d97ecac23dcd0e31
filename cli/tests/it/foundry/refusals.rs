//! Configs that are refused.

use super::*;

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
