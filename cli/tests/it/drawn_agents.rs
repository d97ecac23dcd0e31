//! Agents, `ensure`, `history`, `within` and computed labels in diagrams.

use std::collections::BTreeSet;

use algal_contract::Value;

use crate::sandbox::{Sandbox, at, text_at};

#[test]
fn an_agent_is_one_step_with_its_tools() {
    let line = "algal diagram main.algal --view source --receipt run.json";
    insta::assert_snapshot!(Sandbox::with_helpdesk().run(line, 0).stdout);
}

#[test]
fn the_source_view_has_every_cell_and_the_exact_view_names_the_tools() {
    let sandbox = Sandbox::with_helpdesk();
    let nodes = |view: &str| {
        let graph = sandbox.run(&format!("algal diagram main.algal --format json --view {view}"), 0).json();
        at(&graph, "nodes").as_list().unwrap().to_vec()
    };
    let (source, exact) = (nodes("source"), nodes("exact"));
    let folded = source.iter().flat_map(|node| at(node, "cells").as_list().unwrap().to_vec());
    let folded: BTreeSet<String> = folded.map(|id| id.as_str().unwrap().to_owned()).collect();
    assert_eq!(folded, exact.iter().map(|node| text_at(node, "id")).collect());
    let turns = exact.iter().find(|node| text_at(node, "id") == "b1-reply-turns").unwrap();
    for detail in ["tool get_order", "tool refund: waits for a person", "tool log: unattended"] {
        assert!(at(turns, "details").as_list().unwrap().contains(&Value::from(detail)), "{detail}");
    }
}

#[test]
fn one_turn_can_be_drawn_by_itself() {
    let line = "algal diagram main.algal --view source --receipt run.json --focus b1-reply-turns/r6";
    insta::assert_snapshot!(Sandbox::with_helpdesk().run(line, 0).stdout);
}
