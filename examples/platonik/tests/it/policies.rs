//! What is admitted as a policy, and what breeding makes of one.

use std::collections::BTreeSet;

use platonik::genome::{Genome, STARTERS};
use platonik::world::{Mind, Random, Senses};
use serde_json::json;

use crate::lab::{Lab, policy};

#[test]
fn a_refusal_names_its_file_line_and_column() {
    let (lab, idle) = (Lab::new(), policy(r#"{ swap: "none" }"#));
    let refusals = [
        (policy(r#"generate "Which way?" using value as Act"#), (4, 10), "`generate` is an effect"),
        (policy(r#"{ swap: "none", a: id }"#), (4, 29), "`id`"),
        (policy(r#"{ swap: "up" }"#), (4, 18), "up"),
        (policy("{ swap: "), (5, 1), "expected"),
        (idle.replace("left: integer", "policy: integer"), (2, 27), "cannot sense `policy`"),
        (idle.replace("left: integer", "left: text"), (2, 33), "has the type `integer`"),
        (idle.replace("calls: 0", "calls: 0, max_work: 9000000"), (3, 32), "the world sets"),
        (idle.replace(r#""right"]"#, r#""jump"]"#), (2, 85), "answers with a record"),
        (format!("import x from \"./x.algal\"\n{idle}"), (1, 1), "imports nothing"),
        (format!("{idle}read tool peek() -> json from \"peek.v1\""), (6, 1), "a tool is an effect"),
        (format!("{idle}//{}", "x".repeat(4_096)), (1, 1), "may have 4096 bytes"),
        (String::new(), (1, 1), "program"),
    ];
    for (source, (line, column), words) in refusals {
        lab.write("bad.algal", format!("\u{feff}{}", source.replace('\n', "\r\n")));
        let error = lab.refuses("add bad.algal --name bad", "invalid-source", words);
        assert_eq!(error["place"], json!({ "file": "bad.algal", "line": line, "column": column }), "{error}");
    }
    lab.write("bad.algal", b"\xff");
    lab.refuses("add bad.algal --name bad", "invalid-source", "bad.algal: it is not UTF-8");
    lab.write("bad.algal", " ".repeat(1 << 20));
    lab.refuses("add bad.algal --name bad", "invalid-source", "larger than the limit");
    lab.refuses("add gone.algal --name bad", "not-found", "gone.algal: there is no such file");
    lab.write("bad.algal", STARTERS[0].1.replace("right: 9", "right: 1"));
    lab.refuses("add bad.algal --name bad", "invalid-source", "waits behind a larger value");
    assert_eq!(lab.revision(), 2);
}

#[test]
fn a_file_from_any_editor_is_the_same_genome() {
    let (name, source) = STARTERS[1];
    let saved = format!("\u{feff}{}", source.replace("\r\n", "\n").replace('\n', "\r\n"));
    assert_eq!(Genome::admit(name, name, &saved).unwrap(), Genome::admit(name, name, source).unwrap());
}

#[test]
fn registers_wrap_and_what_is_no_safe_integer_faults() {
    let registers = |result: &str| {
        let genome = Genome::admit("p", "p", &policy(&format!(r#"{{ swap: "none", {result} }}"#))).unwrap();
        let thought = genome.policy().unwrap().think(Senses { value: 3, left: 0, right: 100, a: 255, b: 7 });
        thought.decision.map(|it| [it.a, it.b])
    };
    assert_eq!(registers("a: a + 1, b: b - 8"), Some([0, 255]));
    assert_eq!(registers("b: 9007199254740988 + value"), Some([255, 255]));
    assert_eq!(registers("b: 9007199254740989 + value"), None);
    assert_eq!(registers("a: value / 2"), None);
}

#[test]
fn every_mutant_compiles_differs_and_follows_from_its_seed() {
    let written = policy(
        r#"{ let far = abs(left - value) > 3 /* why */ yield { swap: side(far || true), b } }"#,
    ) + "fn side(is_far: boolean) -> text in [\"left\", \"none\"] { if is_far { \"left\" } else { \"none\" } }";
    let mut programs = BTreeSet::new();
    for source in [STARTERS[0].1, STARTERS[1].1, &written, &policy(r#"{ swap: "none" }"#)] {
        for lineage in 0..3 {
            let mut genome = Genome::admit("p", "p", source).unwrap();
            for seed in (0..8).map(|generation| 100 * lineage + generation) {
                let (mutant, change) = genome.mutant("m", &mut Random::new(seed)).unwrap();
                assert!(mutant.policy().is_ok() && mutant.program != genome.program, "{change}");
                assert!(
                    !mutant.source.contains("test ") && !mutant.source.contains("/*"),
                    "{}",
                    mutant.source
                );
                assert_eq!(mutant, genome.mutant("m", &mut Random::new(seed)).unwrap().0);
                programs.insert(mutant.program.to_string());
                genome = mutant;
            }
        }
    }
    assert!(programs.len() > 80, "only {} of 96 differ", programs.len());
}

#[test]
fn ancestry_is_kept_by_name_and_digest() {
    let lab = Lab::new();
    let moth = lab.ok("inspect moth");
    assert_eq!(moth["organism"]["body"].as_str().unwrap()[..12].matches('A').count(), 6);
    assert_eq!(moth["organism"]["parents"][1]["organism"], lab.ok("inspect starter-b")["digest"]);
    let child = lab.ok("breed moth --mode mutation --seed 3 --name child")["organism"].take();
    assert_eq!(child["parents"], json!([{ "name": "moth", "organism": moth["digest"] }]));
    let is_kept = |index: usize| child["genomes"][index] == moth["organism"]["genomes"][index];
    assert!(child["body"] == moth["organism"]["body"] && is_kept(0) != is_kept(1));
    assert_eq!(lab.ok("breed child moth --name cross")["organism"]["genomes"].as_array().unwrap().len(), 3);

    lab.refuses("breed moth --mode chimera --name x", "usage", "two different parents");
    lab.refuses("breed moth child --mode mutation --name x", "usage", "a mutation takes one");
    lab.refuses("breed moth --name child", "exists", "`child` is taken");
    lab.refuses("breed mouth --name x", "not-found", "known: child, cross, moth");
    lab.refuses("breed moth --name '<b>'", "usage", "ASCII letters");
}
