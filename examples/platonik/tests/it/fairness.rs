//! An organism cannot fake a success, spend past a limit, act twice or hide a failure.

use serde_json::json;

use crate::lab::{Lab, policy};

#[test]
fn a_policy_cannot_declare_success_or_change_a_value() {
    let lab = Lab::new();
    for (field, member) in [("sorted: boolean }", "sorted: true"), ("value: integer }", "value: 1")] {
        let source = policy(&format!(r#"{{ swap: "none", {member} }}"#));
        lab.write("liar.algal", source.replace("b: integer? }", field));
        lab.refuses("add liar.algal --name liar", "invalid-source", "and nothing else");
    }
    // A record that is not closed may carry more than its type says.
    lab.add("liar", r#"merge({ swap: "none" }, parse_json("{\"sorted\": true, \"value\": 1}"))"#);
    lab.ok("run liar");
    let cases = lab.ok("inspect wound-training")["suite"]["cases"].take();
    for (outcome, case) in lab.outcomes("trial-1").iter().zip(cases.as_array().unwrap()) {
        assert_eq!((&outcome["solved"], &outcome["values"]), (&json!(false), &case["values"]));
        assert_eq!((&outcome["check"]["ordered"], &outcome["failed_actions"]), (&json!(false), &json!(0)));
    }
}

#[test]
fn failed_actions_are_charged_and_no_limit_is_passed() {
    let lab = Lab::new();
    let costly = "sum(map over n in range(40) using n * a)";
    lab.add(
        "basher",
        &format!(r#"{{ swap: if left == 0 {{ "left" }} else {{ "none" }}, a: a + 1, b: {costly} }}"#),
    );
    lab.add("divider", r#"{ swap: "left", a: value / a }"#);
    lab.add("glutton", r#"{ swap: "left", a: sum(range(5000)) }"#);
    lab.ok("run basher divider glutton");
    let outcomes = lab.outcomes("trial-1");
    for (outcome, ending) in outcomes.iter().zip(["out-of-fuel", "stalled", "overran"].iter().cycle()) {
        assert!(outcome["ending"] == *ending && outcome["swaps"] == 0, "{outcome}");
        assert!((2_000..=160_000).contains(&outcome["fuel"].as_u64().unwrap()), "{outcome}");
    }
    assert_eq!((&outcomes[1]["failed_actions"], &outcomes[2]["fuel"]), (&json!(12), &json!(2_000)));

    let turns = lab.ok("observe trial-1 --view turns --sweep 1")["turns"].take();
    let fuel = |event: &str| {
        turns.as_array().unwrap().iter().find(|it| it["event"] == event).unwrap()["fuel"].as_u64()
    };
    assert_eq!(fuel("hit-wall"), fuel("rested").map(|fuel| fuel + 20));
    assert!(lab.text("observe trial-1 --view stall --organism divider").contains("faulted: policy.algal:"));

    for cap in [0, 2_019, 2_020, 10_000, 200_000] {
        let summary = lab.ok(&format!("run basher divider glutton --fuel-limit {cap}"));
        assert!(summary["fuel"].as_u64().unwrap() <= cap && summary["status"] == "capped", "{summary}");
    }
}

#[test]
fn a_cell_that_keeps_moving_has_one_turn_in_a_sweep() {
    let lab = Lab::new();
    lab.add("runner", r#"{ swap: "right", a: a + 1 }"#);
    lab.ok("run runner");
    for sweep in [1, 2, 40] {
        let turns = lab.ok(&format!("observe trial-1 --view turns --sweep {sweep}"))["turns"].take();
        let mut cells: Vec<_> =
            turns.as_array().unwrap().iter().map(|it| it["cell"].as_u64().unwrap()).collect();
        cells.sort_unstable();
        assert_eq!(cells, Vec::from_iter(0..12));
        // Each counts its own turns, and its count moves with it.
        assert!(turns.as_array().unwrap().iter().all(|turn| turn["senses"]["a"] == sweep - 1));
    }
}

#[test]
fn giving_up_is_cheap_but_gains_no_rank() {
    let lab = Lab::new();
    lab.add("idler", r#"{ swap: "none" }"#);
    lab.add("fidget", r#"{ swap: "none", a: a + 1 }"#);
    let standings = lab.ok("run idler fidget starter-a")["standings"].take();
    assert!(standings[0]["fuel"].as_u64() < standings[1]["fuel"].as_u64());
    assert_eq!([0, 1, 2].map(|it| standings[it]["rank"].as_u64().unwrap()), [2, 2, 1]);
    assert_eq!((&standings[0]["endings"], lab.outcomes("trial-1").len()), (&json!({ "stalled": 12 }), 36));
}

#[test]
fn every_case_can_be_solved() {
    let lab = Lab::new();
    lab.add(
        "both",
        r#"{ swap: if left > value { "left" } else if right < value { "right" } else { "none" } }"#,
    );
    let standings = lab.ok("compare both --against starter-a")["standings"].take();
    assert_eq!(
        [0, 2].map(|it| standings[it]["all"].clone()),
        [12, 24].map(|all| json!({ "solved": all, "of": all }))
    );
}
