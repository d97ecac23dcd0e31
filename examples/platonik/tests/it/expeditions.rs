//! Export and replay, and the golden fixture that holds the rules still.

use platonik::address::Address;
use serde_json::{Value, json};

use crate::lab::Lab;

/// It is never made anew for a version of the rules: a change that it notices needs a new version.
const GOLDEN: &str = include_str!("../golden/v1.json");

#[test]
fn the_golden_expedition_replays_with_no_save_and_its_commands_give_its_outcomes() {
    let (lab, elsewhere) = (Lab::new(), Lab::empty());
    lab.ok("breed moth --seed 1 --name mutant");
    lab.add("clumsy", r#"{ swap: if a > 200 { "left" } else { "right" }, a: a - 3, b: 100 / (value % 4) }"#);
    lab.ok("run mutant starter-a clumsy --fuel-limit 2200000");
    let golden: Value = serde_json::from_str(GOLDEN).unwrap();
    assert_eq!(Value::from(lab.outcomes("trial-1")), golden["outcomes"]);

    elsewhere.write("v1.json", format!("\u{feff}{golden:#}").replace('\n', "\r\n"));
    let replayed = elsewhere.ok("replay v1.json");
    assert_eq!((&replayed["summary"], &replayed["matched"]), (&golden["summary"], &json!(36)));
}

#[test]
fn a_paused_or_capped_trial_replays_as_that() {
    let lab = Lab::new();
    for (flag, status) in
        [("--chunk 2", "paused"), ("--fuel-limit 90000", "capped"), ("--fuel-limit 0 --chunk 1", "capped")]
    {
        let trial = lab.ok(&format!("compare moth {flag}"))["trial"].take();
        let exported = lab.ok(&format!("export {trial} --output e.json --force"));
        let replayed = lab.ok("replay e.json");
        assert!(replayed["summary"]["status"] == status && replayed["digest"] == exported["digest"]);
    }
}

#[test]
fn an_altered_file_is_refused_even_with_new_digests() {
    let lab = Lab::new();
    lab.ok("run starter-a");
    lab.ok("export trial-1 --output e.json");
    let original: Value = serde_json::from_str(&lab.read("e.json")).unwrap();
    let failed =
        original["outcomes"].as_array().unwrap().iter().position(|it| it["solved"] == false).unwrap();
    let without_failure = |list: &str| {
        let mut items = original.pointer(list).unwrap().as_array().unwrap().clone();
        items.remove(failed);
        Value::from(items)
    };
    let (source, cases) = ("/experiment/organisms/0/genomes/0/source", "/experiment/suites/0/cases");
    let other_source =
        original.pointer(source).unwrap().as_str().unwrap().replace("right < value", "right > value");
    let outcomes = original["outcomes"].as_array().unwrap();
    let alterations: [(&[(&str, Value)], &str); 14] = [
        (&[(source, json!(other_source))], "does not compile to its recorded program"),
        (&[("/experiment/organisms/0/body", json!("AZ"))], "does not fit its policies"),
        (&[("/experiment/organisms", json!([]))], "1 to 8 organisms"),
        (&[("/experiment/world_seed", json!(8))], "not those of the world"),
        (&[("/experiment/suites/0/cases/1/wound", Value::Null)], "not those of the world"),
        (
            &[(cases, without_failure(cases)), ("/outcomes", without_failure("/outcomes"))],
            "not those of the world",
        ),
        (&[("/outcomes", without_failure("/outcomes"))], "does not run as recorded"),
        (&[("/outcomes", json!(outcomes[..failed]))], "does not follow from the outcomes"),
        (&[("/outcomes", json!([&outcomes[..], &outcomes[..1]].concat()))], "more outcomes than cases"),
        (&[(&format!("/outcomes/{failed}/solved"), json!(true))], "`solved` is false, but true was recorded"),
        (&[("/outcomes/0/fuel", json!(1))], "but 1 was recorded"),
        (&[("/experiment/fuel_limit", json!(5_000))], "does not run as recorded"),
        (&[("/experiment/rules/cost_model", json!("platonik.cost.v2"))], "under rules"),
        (&[("/summary/standings/0/all/solved", json!(12))], "does not follow from the outcomes"),
    ];
    for (edits, words) in alterations {
        let mut altered = original.clone();
        edits.iter().for_each(|(pointer, value)| *altered.pointer_mut(pointer).unwrap() = value.clone());
        lab.write("altered.json", altered.to_string());
        lab.refuses("replay altered.json", "mismatch", "altered.json: ");
        for part in ["experiment", "outcomes"] {
            altered["summary"][part] = json!(Address::of(&altered[part]).unwrap());
        }
        lab.write("altered.json", altered.to_string());
        lab.refuses("replay altered.json", "mismatch", words);
    }
    let misfit = lab.read("e.json").replace(r#""world_seed":7"#, r#""world_seed":-7"#);
    for (text, words) in
        [("{", "line 1"), ("[]", "not a file of the format"), (&misfit, "experiment.world_seed")]
    {
        lab.write("altered.json", text);
        lab.refuses("replay altered.json", "storage", words);
    }
}

#[test]
fn no_organism_passes_for_a_starter_or_a_parent_and_no_name_for_a_line() {
    let lab = Lab::new();
    lab.add("idle", r#"{ swap: "none" }"#);
    lab.ok("breed moth --seed 1 --name child");
    lab.ok("compare child --against idle,starter-a --chunk 3");
    lab.ok("export trial-1 --output e.json");
    assert!(lab.text("replay e.json").contains("only 3 of its 108 cases"));
    for (name, words) in
        [("starter-b", "not that starter"), ("moth", "not the parent"), (r"a\nb", "is no name")]
    {
        let mut altered: Value =
            serde_json::from_str(&lab.read("e.json").replace("\"idle\"", &format!("\"{name}\""))).unwrap();
        for part in ["experiment", "outcomes"] {
            altered["summary"][part] = json!(Address::of(&altered[part]).unwrap());
        }
        lab.write("altered.json", altered.to_string());
        lab.refuses("replay altered.json", "mismatch", words);
    }
}

#[test]
fn export_replaces_another_file_only_when_told_to() {
    let lab = Lab::new();
    lab.ok("run starter-a --chunk 1");
    lab.write("mine.json", "mine");
    lab.refuses("export trial-1 --output mine.json", "exists", "--force");
    assert_eq!(lab.read("mine.json"), "mine");
    assert_eq!(
        lab.ok("export trial-1 --output mine.json --force"),
        lab.ok("export trial-1 --output mine.json")
    );
    lab.refuses("export trial-1 --output gone/e.json", "storage", "gone/e.json: it cannot be written");
    lab.refuses("export trial-1 --output .platonik/sqlite/store.db --force", "usage", "a part of a save");
    lab.refuses("export trial-1 --output . --force", "storage", "not a plain file");
}
