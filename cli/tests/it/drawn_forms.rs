//! Assertions, defaults and unions in diagrams and the report.

use std::fs;

use algal_contract::{Value, value};

use crate::sandbox::{Sandbox, at, repository, text_at};

fn desk() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in ["main.algal", "args.json", "responses.json"] {
        sandbox
            .write(file, fs::read(repository().join("compiler/diagram/tests/runs/desk").join(file)).unwrap());
    }
    sandbox
}

fn run(sandbox: &Sandbox, status: i32) -> Value {
    let ran = sandbox.run("algal run main.algal --args args.json --responses responses.json", status);
    sandbox.write("run.json", &ran.stdout);
    ran.json()
}

fn graph(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("algal diagram main.algal --format json {flags}"), 0).json()
}

fn node(graph: &Value, id: &str) -> Value {
    at(graph, "nodes").as_list().unwrap().iter().find(|node| text_at(node, "id") == id).expect(id).clone()
}

#[test]
fn the_source_view_has_a_step_for_an_assertion_and_none_for_a_default() {
    insta::assert_snapshot!(desk().run("algalc diagram main.algal --view source", 0).stdout);
}

#[test]
fn the_cells_of_a_default_belong_to_its_parameter() {
    let sandbox = desk();
    let receipt = run(&sandbox, 0);
    let graph = graph(&sandbox, "--view source --receipt run.json");
    let locale = node(&graph, "input.locale");
    assert_eq!(at(&locale, "cells"), value!(["input", "defaults", "default-locale"]));
    assert_eq!(at(&locale, "work"), at(&receipt, "cells.default-locale.work"));
    assert_eq!(at(&node(&graph, "input.lines"), "cells"), value!(["input"]));
    assert_eq!(text_at(&node(&graph, "b1-assert"), "kind"), "assert");
}

#[test]
fn the_exact_view_says_the_same_of_its_cells() {
    let sandbox = desk();
    let graph = graph(&sandbox, "");
    for (id, detail) in [
        ("default-locale", "default \"en\""),
        ("default-note", "default null"),
        ("b1-assert", "total(lines) >= 0"),
        ("branch-1-arm-2", "requires len(action.body) > 0"),
        ("branch-1-select", "variants: refund, reply, escalate"),
    ] {
        assert!(at(&node(&graph, id), "details").as_list().unwrap().contains(&detail.into()), "{id}");
    }
    // Into the cell of the default, and from there to its two readers.
    assert_eq!(sandbox.run("algal diagram main.algal", 0).stdout.matches("|\"locale\"|").count(), 3);
}

#[test]
fn a_failed_assertion_is_marked_and_its_message_is_never_markup() {
    let sandbox = desk();
    sandbox.write("args.json", sandbox.read("args.json").replace("400", "-400"));
    let receipt = run(&sandbox, 1);
    let graph = graph(&sandbox, "--view source --receipt run.json");
    assert_eq!(at(&node(&graph, "b1-assert"), "evidence.failure.message"), at(&receipt, "failure.message"));
    assert_eq!(text_at(&node(&graph, "input.locale"), "status"), "committed");
    for view in ["source", "exact"] {
        for format in ["svg", "mermaid", "html"] {
            let line = format!("algal diagram main.algal --receipt run.json --view {view} --format {format}");
            let drawn = sandbox.run(&line, 0).stdout;
            assert!(drawn.contains("-400") && !drawn.contains("<b>-400"), "{view} {format}");
        }
    }
    sandbox.run("algal report run.json --source main.algal --out run.html", 0);
    let page = sandbox.read("run.html");
    assert!(page.contains("assertion failed: The total") && !page.contains("<b>-400"));
}

#[test]
fn a_file_with_no_program_is_not_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write("types.algal", "record Line { name: text }\n");
    assert!(sandbox.run("algalc diagram types.algal", 1).stderr.contains("this file has no program"));
    sandbox.refuses("algal diagram types.algal", "PARSE_FAILED", &["this file has no program"]);
}
