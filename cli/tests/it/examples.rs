//! Every folder of `examples/` runs, and ends as its README says.

use std::fs;

use crate::sandbox::{Sandbox, at, text_at};

/// These are applications, with no one program to run. The tests under `app` drive them.
pub(crate) const APPLICATIONS: [&str; 2] = ["inventory", "workspace"];

/// This is a crate that embeds the library, and has its own tests.
pub(crate) const PLATONIK: &str = "platonik";

/// A change to one of these digests is a change to the lowering of an extension, which callers' digests rest on.
const EXTENDED: [(&str, &str); 13] = [
    ("impact", "sha256:febe88e721d5b4bcb9475a17c19ef0a2de2d296e12ea316ce402706d029a327a"),
    ("expenses", "sha256:33097b363dafdd3661104d6e6c8aa1082bd40412be3a30cbf8d00cacff7edd40"),
    ("translate", "sha256:3652746ce38fd82851cc6dc632ef4ac0db0b3695bcd876eadd788317cc04d38e"),
    ("triage", "sha256:98c5a2f93a05eed31660a45a225caa404c4ddcc39beea9ba0a20695864751a9f"),
    ("polish", "sha256:3f11fd57e3ec4f3f0ec05b6c64f51cec4bd9775f7f79792ccc8335c4549428fc"),
    ("release", "sha256:0291e974ef882bf6d5a5fabddfe0be6e3191bc8f7e9e86bd76bb4c31009c320e"),
    ("research", "sha256:9d2d4303a9dc5a93b916768028e7ac6d65e94321b0ae9426a98e4eee2e991026"),
    ("scan", "sha256:4a34d6a144413f19bfea87aac1f5e17ee25f3a620bd0f5ce9cd92a34a8294166"),
    ("retrieval", "sha256:947b199ad84d8d2eac550fd21a387dcf950325186e4ce546fc06d44c94b54e08"),
    ("support", "sha256:0a259726c01d7530b0ddd991d450720049b8a3b2d798d771b00d3f02c16913ba"),
    ("price", "sha256:f1542f09f0a8908822221a041c6b5ffc77ef9a6dae28224e11a35d2384dc05a7"),
    ("review", "sha256:79b982e6778e2c85ab033831a0795a7aab6fa540ad63fc009756b8e2a4bd3639"),
    ("invoice", "sha256:3981507e58174b7732633967dcc13d070fa2fb2d29e772cea9b11bc346ab0d5c"),
];

#[test]
fn every_example_runs_and_verifies() {
    let sandbox = Sandbox::with_examples();
    let mut ran = 0;
    for folder in fs::read_dir(sandbox.path("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        if !folder.is_dir() || APPLICATIONS.contains(&name) || name == PLATONIK {
            continue;
        }
        let main = if folder.join("main.algal").exists() { "main.algal" } else { "main.algal.json" };
        let program = format!("examples/{name}/{main}");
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
    assert!(ran >= 8);
}

#[test]
fn the_examples_with_extensions_keep_their_digests_and_pass_their_tests() {
    let sandbox = Sandbox::with_examples();
    for (name, digest) in EXTENDED {
        let manifest = sandbox.run(&format!("algalc compile examples/{name}/main.algal"), 0).json();
        assert_eq!(manifest.digest().to_string(), digest, "{name}");
        sandbox.run(&format!("algalc check examples/{name} --deny-warnings"), 0);
        assert!(sandbox.read(&format!("examples/{name}/main.algal")).contains("\ntest \""), "{name}");
        sandbox.run(&format!("algalc test examples/{name}"), 0);
    }
}

#[test]
fn the_scripted_answers_are_heard_and_no_fallback_is_taken() {
    let sandbox = Sandbox::with_examples();
    let result = |name: &str| {
        let files = format!("--args examples/{name}/args.json --responses examples/{name}/responses.json");
        let receipt = sandbox.run(&format!("algal run examples/{name}/main.algal {files}"), 0).json();
        (at(&receipt, "cells.result.outputs.out"), at(&receipt, "work.agentCalls"))
    };
    let ((routed, _), (polished, calls)) = (result("triage"), result("polish"));
    assert_eq!(text_at(&routed, "queue"), "bug");
    assert_eq!((text_at(&polished, "status").as_str(), calls), ("accepted", 4.into()));
}

#[test]
fn the_price_is_as_stated() {
    let run = "algal run examples/price/main.algal --args examples/price/args.json";
    assert_eq!(at(&Sandbox::with_examples().run(run, 0).json(), "cells.result.outputs.out"), 6020.into());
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

#[test]
fn the_designers_manifest_runs_and_a_slot_keeps_its_digest() {
    let sandbox = Sandbox::with_examples();
    let run = "algal run examples/designer/main.algal.json --args examples/designer/args.json \
               --responses examples/designer/responses.json --write";
    let receipt = sandbox.run(run, 0).json();
    assert_eq!(at(&receipt, "cells.trial/convert.outputs.out"), 68.into());
    assert_eq!(at(&receipt, "cells.trial.outputs.data.fahrenheit"), 68.into());

    sandbox.write("design.json", at(&receipt, "cells.designer.outputs.out").canonical());
    let digest = at(&sandbox.run("algal digest design.json", 0).json(), "digest");
    assert_eq!(sandbox.run("algal slot get latest-design", 0).json(), digest);
    let kept = sandbox.run(&format!("algal manifest {}", digest.as_str().unwrap()), 0).json();
    assert_eq!(text_at(&kept, "key"), "organism:fahrenheit");
    assert_eq!(at(&sandbox.run(&format!("algal verify {}", receipt.digest()), 0).json(), "ok"), true.into());
}
