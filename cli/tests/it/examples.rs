//! Every folder of `examples/` runs, and ends as its README says.

use std::fs;

use crate::sandbox::{Sandbox, at, text_at};

#[test]
fn every_example_runs_and_verifies() {
    let sandbox = Sandbox::with_examples();
    let mut ran = 0;
    for folder in fs::read_dir(sandbox.path("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        if !folder.is_dir() {
            continue;
        }
        let program = format!("examples/{name}/main.algal");
        let mut run = format!("algal run {program} --args examples/{name}/args.json");
        if folder.join("responses.json").exists() {
            run += &format!(" --responses examples/{name}/responses.json");
        }
        if name == "misspelt-name" {
            sandbox.refuses(&run, "PARSE_FAILED", &["greeting.algal:"]);
            continue;
        }
        let receipt = sandbox.run(&run, i32::from(name == "failing-division"));
        assert_eq!(receipt.stderr, "", "{name}");
        sandbox.write("receipt.json", &receipt.stdout);
        sandbox.run(&format!("algal verify receipt.json {program}"), 0);
        ran += 1;
    }
    assert!(ran >= 5);
}

#[test]
fn the_division_fails_in_the_second_item() {
    let run = "algal run examples/failing-division/main.algal --args examples/failing-division/args.json";
    let receipt = Sandbox::with_examples().run(run, 1).json();
    assert_eq!(text_at(&receipt, "failure.code"), "EXPR_FAILED");
    assert!(text_at(&receipt, "failure.path").contains("/i1/"));
}

#[test]
fn the_router_pays_for_one_branch() {
    let run = "algal run examples/router/main.algal --args examples/router/args.json \
               --responses examples/router/responses.json";
    let receipt = Sandbox::with_examples().run(run, 0).json();
    assert_eq!(at(&receipt, "work.agentCalls"), 1.into());
}
