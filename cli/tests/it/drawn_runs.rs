//! The counts in a diagram of a run, against its receipt. The browser test does the same for the report's page.

use std::collections::BTreeSet;
use std::fs;

use algal_contract::receipt::{EventKind, Status};
use algal_contract::{Receipt, Value, value};

use crate::examples::{APPLICATIONS, PLATONIK};
use crate::sandbox::{Sandbox, at, files_under, repository, text_at};

fn sandbox() -> Sandbox {
    let (sandbox, runs) = (Sandbox::with_examples(), repository().join("compiler/diagram/tests/runs"));
    for file in files_under(&runs) {
        let name = file.strip_prefix(&runs).unwrap().display();
        sandbox.write(&format!("examples/{name}"), fs::read(&file).unwrap());
    }
    sandbox
}

fn run(sandbox: &Sandbox, name: &str, status: i32) -> Receipt {
    let mut line = format!("algal run examples/{name}/main.algal --args examples/{name}/args.json");
    if sandbox.path(&format!("examples/{name}/responses.json")).exists() {
        line += &format!(" --responses examples/{name}/responses.json");
    }
    let ran = sandbox.run(&line, status);
    sandbox.write("receipt.json", &ran.stdout);
    Receipt::parse(&ran.json()).unwrap()
}

fn draw(sandbox: &Sandbox, name: &str, view: &str, format: &str) -> String {
    let flags = format!("--receipt receipt.json --view {view} --format {format}");
    sandbox.run(&format!("algal diagram examples/{name}/main.algal {flags}"), 0).stdout
}

/// Every node, each before those inside it.
fn nodes(graph: &Value) -> Vec<Value> {
    let list =
        |value: &Value, key| value.get(key).and_then(Value::as_list).map_or(Vec::new(), |all| all.to_vec());
    let with_inner =
        |node: Value| [vec![node.clone()], list(&node, "groups").iter().flat_map(nodes).collect()].concat();
    list(graph, "nodes").into_iter().flat_map(with_inner).collect()
}

fn drawn(sandbox: &Sandbox, name: &str, view: &str) -> Vec<Value> {
    nodes(&algal_contract::json::parse(draw(sandbox, name, view, "json")).unwrap())
}

fn named<'a>(nodes: &'a [Value], id: &str) -> &'a Value {
    nodes.iter().find(|node| text_at(node, "id") == id).unwrap_or_else(|| panic!("no {id}"))
}

/// A path without its items and rounds, which is how a node's id spells it.
fn unnumbered(path: &str) -> String {
    path.split('/').filter(|step| step[1..].parse::<u32>().is_err()).collect::<Vec<_>>().join("/")
}

/// The cells that a node stands for, with those of its arms.
fn cells(node: &Value) -> BTreeSet<String> {
    let id = text_at(node, "id");
    let Some(own) = node.get("cells").and_then(Value::as_list) else { return BTreeSet::from([id]) };
    let prefix = &id[..id.rfind('/').map_or(0, |at| at + 1)];
    let inner = at(node, "groups").as_list().unwrap().iter().flat_map(nodes).collect::<Vec<_>>();
    let arms = inner.iter().flat_map(cells).filter(|cell| !cell[prefix.len()..].contains('/'));
    own.iter().map(|cell| format!("{prefix}{}", cell.as_str().unwrap())).chain(arms).collect()
}

/// Checks a node's figures, and gives the words that a picture must have for them.
fn check(node: &Value, receipt: &Receipt) -> Vec<String> {
    let (id, kind, own) = (text_at(node, "id"), text_at(node, "kind"), cells(node));
    let records = || receipt.cells.iter().filter(|(path, _)| own.contains(&unnumbered(path)));
    assert_eq!(node.get("status").is_some(), records().next().is_some(), "{id}");
    if records().all(|(_, record)| record.status == Status::Skipped) || kind == "parameter" {
        return Vec::new();
    }
    let work: u64 = records().map(|(_, record)| record.work).sum();
    let is_within =
        |path: &str| own.iter().any(|cell| (unnumbered(path) + "/").starts_with(&format!("{cell}/")));
    let effects = receipt.events.iter().filter(|event| event.kind == EventKind::Effect);
    let attempts = effects.filter(|event| is_within(event.path.as_ref().unwrap())).count();
    assert_eq!([at(node, "work"), at(node, "attempts")], [Value::from(work), attempts.into()], "{id}");
    let mut words = vec![format!("work {work}")];
    words.extend((attempts > 0).then(|| format!("· {attempts} attempt")));
    if let Some((_, noun)) = [("each", "item"), ("repeat", "round")].into_iter().find(|(it, _)| *it == kind) {
        let turns = receipt.cells.keys().filter(|path| unnumbered(path) == format!("{id}/input")).count();
        assert_eq!(at(node, &format!("evidence.{noun}s")), turns.into(), "{id}");
        words.push(format!("· {turns} {noun}"));
    }
    words
}

#[test]
fn every_count_agrees_with_the_receipt() {
    let (sandbox, mut checked) = (sandbox(), 0);
    for entry in fs::read_dir(sandbox.path("examples")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let left_out = ["README.md", "designer", "misspelt-name", "full-log", PLATONIK];
        if left_out.iter().chain(&APPLICATIONS).any(|it| *it == name) {
            continue;
        }
        let receipt = run(
            &sandbox,
            &name,
            ["constructs", "failing-division", "tables"].contains(&name.as_str()).into(),
        );
        for view in ["source", "exact"] {
            let [svg, chart] = ["svg", "mermaid"].map(|format| draw(&sandbox, &name, view, format));
            let boxes: Vec<_> = chart.lines().filter(|line| line.contains(":::")).collect();
            for node in drawn(&sandbox, &name, view) {
                let words = check(&node, &receipt);
                let has_words =
                    |text: &str| words.iter().all(|word| text.replace("<br/>", " ").contains(word));
                let (_, card) = svg.split_once(&format!("data-node=\"{}\"", text_at(&node, "id"))).unwrap();
                assert!(has_words(card.split_once("</title>").unwrap().0), "{name}: {words:?}");
                assert!(boxes.iter().any(|text| has_words(text)), "{name}: {words:?}");
                checked += words.len();
            }
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn a_single_round_counts_too() {
    let sandbox = sandbox();
    run(&sandbox, "translate", 0);
    let nodes = drawn(&sandbox, "translate", "source");
    let last = nodes.iter().find(|node| text_at(node, "kind") == "repeat").unwrap();
    assert_eq!(at(last, "evidence"), value!({ "rounds": 3 }));
}

#[test]
fn a_failure_is_the_one_that_was_not_handled() {
    let sandbox = sandbox();
    let failure = run(&sandbox, "constructs", 1).failure.unwrap().error.to_value();
    let nodes = drawn(&sandbox, "constructs", "source");
    assert_eq!(at(named(&nodes, "result-each/try-2"), "evidence.failure"), failure);
    assert_eq!(at(named(&nodes, "try-1"), "evidence"), value!({}));
}

#[test]
fn a_picture_names_the_item_that_failed_and_gives_the_diagnosis() {
    let sandbox = sandbox();
    run(&sandbox, "tables", 1);
    let svg = draw(&sandbox, "tables", "source", "svg");
    let title = |id: &str| {
        let (_, card) = svg.split_once(&format!("data-node=\"{id}\"")).unwrap();
        card.split_once("</title>").unwrap().0
    };
    // Both failures are recorded with one message.
    assert!(title("result-each").contains("item 12: cannot divide by `count`, which is zero"));
    assert!(title("result-each/try-1/try-1-body").contains("item 3: cannot divide by `count - 3`"));
    assert!(!draw(&sandbox, "tables", "exact", "mermaid").contains("DIV_ZERO"));
}

#[test]
fn a_step_that_a_budget_cut_short_keeps_its_attempt() {
    let sandbox = Sandbox::new();
    let budget = "budget { max_agent_calls: 1, max_steps: 2 }";
    let program = format!("program p(x: text) -> json {{ {budget} return approve \"Go?\" using x }}");
    sandbox.write("examples/p/main.algal", program);
    sandbox.write("examples/p/args.json", r#"{"input": {"x": "a"}}"#);
    sandbox.write("examples/p/responses.json", r#"{"result-approve": "approve"}"#);
    run(&sandbox, "p", 1);
    let nodes = drawn(&sandbox, "p", "source");
    let found =
        ["status", "attempts", "evidence.failure.code"].map(|path| at(named(&nodes, "result-approve"), path));
    assert_eq!(found, ["failed".into(), 1.into(), "BUDGET_EXHAUSTED".into()]);
}

#[test]
fn attempts_after_a_full_log_are_counted_or_bounded() {
    let sandbox = sandbox();
    assert!(run(&sandbox, "full-log", 0).events.iter().all(|event| event.kind != EventKind::Effect));
    let nodes = drawn(&sandbox, "full-log", "source");
    assert_eq!(at(named(&nodes, "b2-late"), "attempts"), 2.into());
    // Both items made the same request, so nothing tells which of them asked twice.
    assert_eq!(named(&nodes, "result-each").get("attempts"), None);
    assert!(draw(&sandbox, "full-log", "source", "svg").contains("at least 2 attempts"));
}
