//! Ceilings and baselines.

use algal_contract::json;

use super::*;
use crate::sandbox::Ran;

#[test]
fn a_ceiling_admits_its_own_value_and_no_more() {
    let sandbox = with_files(&[("main.algal", &importer("./child.algal"))]);
    sandbox.write("child.algal", costing(1).replace("t0: text", "").replace("t0", "\"a\""));
    sandbox.write(
        "main.algal",
        sandbox.read("main.algal").replace("calls: 0", "calls: 1").replace("json", "text"),
    );
    let bounds = at(&sandbox.run("algalc check main.algal --format json", 0).json(), "programs.0.bounds");
    for (flag, name) in [
        ("agent-calls", "maxAgentCalls"),
        ("depth", "requiredDepth"),
        ("steps", "maxSteps"),
        ("work", "maxWork"),
    ] {
        let bound = at(&bounds, name).as_u64().unwrap();
        sandbox.run(&format!("algalc check main.algal --max-{flag} {bound}"), 0);
        let lower = format!("main.algal --max-{flag} {}", bound - 1);
        assert_eq!(found(&sandbox, &lower, 1), ["main.algal error over-ceiling"]);
    }
    assert_eq!(found(&sandbox, "main.algal --max-steps 0 --max-work 0", 1).len(), 2);
}

#[test]
fn the_last_pattern_wins_and_a_flag_wins_over_it() {
    let config = "[ceilings]\nmax_agent_calls = 1\n[ceilings.'z']\nmax_agent_calls = 2\n\
                  [ceilings.'tight.algal']\nmax_agent_calls = 0\n[ceilings.'*']\nmax_depth = 3";
    let sandbox = with_files(&[("algal.toml", config), ("a.algal", &costing(2)), ("z/b.algal", &costing(2))]);
    sandbox.write("z/tight.algal", costing(1));
    assert_eq!(found(&sandbox, "", 1), ["a.algal error over-ceiling", "z/tight.algal error over-ceiling"]);
    sandbox.run("algalc check --max-agent-calls 2", 0);
}

#[test]
fn a_ceiling_is_not_silently_waived_for_a_manifest() {
    let sandbox = with_files(&[("a.algal", &costing(2))]);
    sandbox.run("algalc compile a.algal --out a.json", 0);
    cannot_run(&sandbox, "a.json --max-agent-calls 1", "a.json is compiled");
}

#[test]
fn a_baseline_fails_a_rise_from_any_working_directory() {
    let sandbox = with_files(&[("src/a.algal", &costing(2)), ("ci/keep", "")]);
    sandbox.run("algalc check --baseline ci/b.json --update-baseline", 0);
    assert!(sandbox.read("ci/b.json").contains(r#""../src/a.algal": { "maxAgentCalls": 2,"#));
    sandbox.run("algalc check --baseline ci/b.json", 0);
    sandbox.write("src/a.algal", costing(1));
    sandbox.write("src/new.algal", costing(5));
    assert!(sandbox.run("algalc check --baseline ci/b.json", 0).stderr.contains("src/new.algal"));

    sandbox.write("src/a.algal", costing(3));
    let mut command = sandbox.command("algalc check a.algal --baseline ../ci/b.json --format json");
    let report = Ran::of(command.current_dir(sandbox.path("src")), 1).json();
    assert_eq!(listed(&report), ["a.algal error bound-rose"; 3]);
    assert!(report.to_string().contains("from 2 to 3 model calls"), "{report}");
    sandbox.run("algalc check --baseline ci/b.json --update-baseline", 0);
    assert_eq!(sandbox.run("algalc check --baseline ci/b.json", 0).stderr, "");
}

#[test]
fn a_program_that_is_moved_or_renamed_keeps_its_record() {
    let sandbox = with_files(&[("old/a.algal", &costing(2)), ("old/b.algal", &costing(4))]);
    sandbox.run("algalc check --baseline b.json --update-baseline", 0);
    std::fs::rename(sandbox.path("old"), sandbox.path("new")).unwrap();
    sandbox.run("algalc check --baseline b.json", 0);
    std::fs::remove_file(sandbox.path("new/a.algal")).unwrap();
    sandbox.write("new/c.algal", costing(3));
    let report = sandbox.run("algalc check --baseline b.json --format json", 1).json();
    assert_eq!(listed(&report), ["new/c.algal error bound-rose"; 3]);
}

#[test]
fn an_update_forgets_only_files_that_are_gone() {
    let sandbox = Sandbox::new();
    ["broken", "checked", "gone", "unchecked"]
        .iter()
        .for_each(|name| sandbox.write(&format!("{name}.algal"), clean()));
    sandbox.run("algalc check --baseline b.json --update-baseline", 0);
    std::fs::remove_file(sandbox.path("gone.algal")).unwrap();
    sandbox.write("broken.algal", broken());
    sandbox.run("algalc check broken.algal checked.algal --baseline b.json --update-baseline", 1);
    let programs = at(&json::parse(sandbox.read("b.json")).unwrap(), "programs");
    let names: Vec<_> = programs.as_map().unwrap().keys().collect();
    assert_eq!(names, ["broken.algal", "checked.algal", "unchecked.algal"]);
}

#[test]
fn a_file_that_is_no_baseline_is_refused_and_kept() {
    let sandbox = with_files(&[("a.algal", &clean())]);
    cannot_run(&sandbox, "--baseline b.json", "`--update-baseline` makes it");
    cannot_run(&sandbox, "--update-baseline", "--baseline");
    for (text, words) in [
        (r#"{"contract":"algal.baseline.v3","programs":{}}"#, "algal.baseline.v1"),
        (r#"{"contract":"algal.baseline.v1","programs":{"a.algal":{}}}"#, "`maxAgentCalls` of `a.algal`"),
        ("notes", "b.json: "),
    ] {
        sandbox.write("b.json", text);
        cannot_run(&sandbox, "--baseline b.json", words);
        cannot_run(&sandbox, "--baseline b.json --update-baseline", words);
        assert_eq!(sandbox.read("b.json"), text);
    }
}
