//! Writes a plan out as a manifest, with its children named by digest.

use algal_contract::manifest::CONTRACT;
use algal_contract::{Error, ErrorCode, Manifest, Map, Result, Text, Value, value};

use crate::bounds::Meter;
use crate::db::{Db, File};
use crate::hir::{self, Budget, BudgetKey};
use crate::lower::{self, Body, Cell, Plan, Producer, Target, Times};

#[derive(Debug)]
pub struct Sealed {
    pub manifest: Manifest,
    /// The children that were generated for it.
    pub generated: Vec<Manifest>,
}

/// The manifest of a file. It means something only if the file and its imports have no errors.
// A plan that has changed nearly always gives another manifest, so comparing them would only cost time.
#[salsa::tracked(no_eq)]
pub fn seal(db: &dyn Db, file: File) -> Result<Sealed> {
    let mut generated = Vec::new();
    let budget = hir::module(db, file).program.as_ref().map(|program| &program.budget);
    let declared = |key| budget.unwrap_or(&Budget::default()).get(key);
    let manifest =
        manifest(db, file, &lower::lower(db, file).plan, BudgetKey::ALL.map(declared), &mut generated)?;
    Ok(Sealed { manifest, generated })
}

/// `budgets` are in the order of [`BudgetKey::ALL`].
fn manifest(
    db: &dyn Db,
    file: File,
    plan: &Plan,
    budgets: [u64; 6],
    generated: &mut Vec<Manifest>,
) -> Result<Manifest> {
    let end = |producer: &Producer| value!({ "cell": &plan.cells[producer.cell].id, "port": &producer.port });
    let mut edges = Vec::new();
    let mut inputs = Vec::new();
    for cell in &plan.cells {
        if let Body::Input(ports) = &cell.body {
            inputs.extend(
                ports.iter().map(|(name, _)| (name.clone(), value!({ "cell": &cell.id, "port": name }))),
            );
        }
        for wire in &cell.wires {
            let (from, to) = (end(&wire.from), value!({ "cell": &cell.id, "port": &wire.port }));
            edges.push(match &wire.guard {
                Some(label) => value!({ "from": from, "guard": { "equals": label }, "to": to }),
                None if wire.on_failure => value!({ "from": from, "on": "fail", "to": to }),
                None => value!({ "from": from, "to": to }),
            });
        }
    }
    let cells: Result<Vec<Value>> =
        plan.cells.iter().map(|cell| self::cell(db, file, cell, generated)).collect();
    let outputs: Map = plan.outputs.iter().map(|(name, producer)| (*name, end(producer))).collect();
    let budgets: Map = BudgetKey::ALL.into_iter().map(BudgetKey::manifest_field).zip(budgets).collect();
    Manifest::parse(&value!({
        "budgets": budgets,
        "cells": cells?,
        "contract": CONTRACT,
        "edges": edges,
        "interface": { "inputs": Map::from(inputs), "outputs": outputs },
        "key": &plan.key,
        "name": &plan.name,
    }))
}

fn cell(db: &dyn Db, file: File, cell: &Cell, generated: &mut Vec<Manifest>) -> Result<Value> {
    let mut members: Vec<(Text, Value)> = Vec::with_capacity(6);
    let mut add = |key: &str, value: Value| members.push((key.into(), value));
    add("id", (&cell.id).into());
    let inputs: Map =
        cell.wires.iter().filter_map(|wire| Some((wire.port.clone(), wire.declared.clone()?))).collect();
    if !inputs.is_empty() {
        add("inputs", inputs.into());
    }
    match &cell.body {
        Body::Input(ports) => {
            add("kind", "input".into());
            add("outputs", Map::from(ports.clone()).into());
        }
        Body::Expr { program, output, language } => {
            add("kind", "expr".into());
            add("expr", value!({ "contract": language.contract(), "program": program }));
            add("output", output.clone());
        }
        Body::Model { members, .. } => members.iter().for_each(|(key, value)| add(key, value.clone())),
        Body::Tool { name, .. } => {
            add("kind", "tool".into());
            add("tool", name.into());
        }
        Body::Constant(value) => {
            add("kind", "const".into());
            add("outputs", value!({ "out": { "type": "json", "value": value } }));
        }
        Body::Query => {
            add("kind", "fn".into());
            add("fn", lower::query_function().name.into());
        }
        Body::Child { target, times } => {
            add("manifest", child(db, file, target, generated)?.digest().into());
            match times {
                Times::Once => add("kind", "organism".into()),
                Times::Repeat { max_rounds } => {
                    add("kind", "repeat".into());
                    add("carry", value!({ "result": "state" }));
                    add("until", value!({ "output": "done", "equals": "yes" }));
                    add("maxRounds", (*max_rounds).into());
                }
                Times::Each { over, max_items, .. } => {
                    add("kind", "each".into());
                    add("over", over.into());
                    add("maxItems", (*max_items).into());
                }
            }
        }
    }
    Ok(Map::from(members).into())
}

/// The manifest that a cell of `caller` runs.
pub fn child(db: &dyn Db, caller: File, target: &Target, generated: &mut Vec<Manifest>) -> Result<Manifest> {
    match target {
        Target::Unknown => Err(Error::new(ErrorCode::StoreMiss, "an imported program is missing")),
        Target::File(file) => {
            seal(db, *file).as_ref().map(|sealed| sealed.manifest.clone()).map_err(Error::clone)
        }
        Target::Generated(plan) => {
            let manifest = manifest(db, caller, plan, needs(db, caller, plan), generated)?;
            generated.push(manifest.clone());
            Ok(manifest)
        }
    }
}

/// The budgets of a plan that was generated for `file`: the defaults, with the calls and depth that it needs.
fn needs(db: &dyn Db, file: File, plan: &Plan) -> [u64; 6] {
    let most = Meter::new(db, file).plan(plan).most;
    BudgetKey::ALL.map(|key| match key {
        BudgetKey::AgentCalls => most.agent_calls.min(*key.range().end()),
        BudgetKey::Depth => most.depth.min(*key.range().end()),
        BudgetKey::Steps | BudgetKey::Work | BudgetKey::ContextBytes | BudgetKey::OutputBytes => {
            Budget::default().get(key)
        }
    })
}
