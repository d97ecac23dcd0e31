//! What the page's script shows. `data.d.ts` has its shape.

use std::collections::{BTreeMap, BTreeSet};

use algal_compiler::FrameKind;
use algal_compiler::semantics::PortUse;
use algal_contract::receipt::{CellRecord, Effect, EventKind};
use algal_contract::{Map, Receipt, Result, Text, Value, value};

use super::{Remarks, Replay};
use crate::subject::Subject;
use crate::view::{Category, Diagram, Graph, Node, View};

#[derive(Default)]
struct Collected {
    files: BTreeMap<Text, Value>,
    /// Items of one `each` often look alike, so each picture is kept once.
    pictures: BTreeMap<String, usize>,
    depth: usize,
}

pub(super) fn of(subject: &Subject, view: View, focus: Option<&str>, remarks: &Remarks) -> Result<Value> {
    let mut paths = BTreeSet::from(["", focus.unwrap_or_default()]);
    if let Some(receipt) = subject.receipt.filter(|_| subject.source.is_some()) {
        paths.extend(receipt.cells.keys().filter_map(|path| Some(path.rsplit_once('/')?.0)));
    }
    let mut collected = Collected::default();
    let scopes =
        paths.into_iter().map(|path| Ok((path, collected.scope(subject, path)?))).collect::<Result<Map>>()?;
    let mut pictures: Vec<_> = collected.pictures.into_iter().collect();
    pictures.sort_by_key(|(_, index)| *index);
    let depth = subject.source.map(|_| collected.depth);
    Ok(value!({
        "name": subject.manifest.name(),
        "manifestDigest": subject.manifest.digest(),
        "view": view.as_str(),
        "focus": focus.unwrap_or_default(),
        "files": collected.files.into_iter().collect::<Map>(),
        "pictures": pictures.into_iter().map(|(svg, _)| svg).collect::<Value>(),
        "scopes": scopes,
        "run": subject.receipt.map_or(Value::Null, |receipt| run(subject, receipt, depth, remarks)),
    }))
}

impl Collected {
    fn scope(&mut self, subject: &Subject, path: &str) -> Result<Value> {
        let focus = Some(path).filter(|path| !path.is_empty());
        let exact = subject.diagram(View::Exact, focus)?;
        let folded = subject.source.map(|_| subject.diagram(View::Source, focus)).transpose()?;
        let file = exact.source.as_ref().map(|(key, _)| key);
        if let Some((source, key)) = subject.source.zip(file) {
            self.files
                .entry(key.clone())
                .or_insert_with(|| Value::from(&*source.compiler.text(key).unwrap_or_default()));
        }
        let frames = exact.focus.as_ref().map_or(&[][..], |focus| &focus.frames);
        self.depth = self.depth.max(frames.len());
        let title = frames.last().map_or(exact.manifest.name().to_string(), |frame| {
            let caller = frame.caller.as_ref().map_or("call", |site| &site.cell.title);
            match (frame.kind, frame.index) {
                (FrameKind::Repeat, Some(round)) => format!("{caller}, round {}", round + 1),
                (_, Some(item)) => format!("{caller}, item {}", item + 1),
                _ => caller.to_owned(),
            }
        });
        let is_generated_call = frames.last().is_some_and(|frame| frame.kind == FrameKind::Call)
            && exact.focus.as_ref().is_some_and(|focus| focus.is_generated);
        Ok(Map::of_present([
            ("title", Some(title.into())),
            ("file", file.map(Value::from)),
            ("isPlumbing", Some(is_generated_call.into())),
            ("inputs", Some(inputs(&exact.graph))),
            ("exact", Some(self.drawing(&exact))),
            ("source", folded.map(|diagram| self.drawing(&diagram))),
        ])
        .into())
    }

    fn drawing(&mut self, diagram: &Diagram) -> Value {
        let next = self.pictures.len();
        let picture = *self.pictures.entry(diagram.to_bare_svg()).or_insert(next);
        value!({ "picture": picture, "nodes": diagram.graph.all_nodes().into_iter().map(node).collect::<Value>() })
    }
}

fn node(node: &Node) -> Value {
    let outcome = node.outcome.as_ref();
    Map::of_present([
        ("id", Some((&node.id).into())),
        ("kind", Some(node.kind.into())),
        ("name", Some(node.name().into())),
        ("head", Some((&node.head).into())),
        ("details", Some(node.details.iter().collect())),
        ("bound", node.bound().map(Value::from)),
        ("mainCell", Some((&node.main_cell).into())),
        ("span", node.origin.as_ref().map(|origin| origin.span.to_value())),
        ("status", outcome.map(|outcome| outcome.status.as_str().into())),
        ("summary", outcome.map(|outcome| outcome.summary().into())),
        ("paths", Some(outcome.iter().flat_map(|outcome| &outcome.paths).collect())),
    ])
    .into()
}

/// For each cell, where its values come from. A port that the compiler numbered takes its producer's name.
fn inputs(graph: &Graph) -> Value {
    let of_cell = |(index, consumer): (usize, &Node)| {
        let wires = graph.edges.iter().filter(|edge| edge.to == index).filter_map(|edge| {
            let (producer, (wire, _)) = (&graph.nodes[edge.from], edge.wire.as_ref()?);
            let name: &str = match PortUse::of(&wire.to.port) {
                _ if consumer.origin.is_none() => &wire.to.port,
                PortUse::Named => &wire.to.port,
                PortUse::Arm | PortUse::Turn => return None,
                PortUse::Numbered if producer.category == Category::Input => &wire.from.port,
                PortUse::Numbered => &producer.label,
            };
            Some(value!({ "name": name, "cell": &wire.from.cell, "port": &wire.from.port, "isFailure": wire.on_fail }))
        });
        (consumer.id.clone(), wires.collect::<Value>())
    };
    graph.nodes.iter().enumerate().map(of_cell).collect::<Map>().into()
}

fn run(subject: &Subject, receipt: &Receipt, depth: Option<usize>, remarks: &Remarks) -> Value {
    let (work, budgets) = (receipt.work, subject.manifest.budgets());
    let budget =
        |name: &str, used: u64, declared: u64| value!({ "name": name, "used": used, "declared": declared });
    let used = [
        Some(budget("model calls", work.agent_calls, budgets.max_agent_calls)),
        Some(budget("steps", work.steps, budgets.max_steps)),
        Some(budget("work units", work.units, budgets.max_work)),
        depth.map(|depth| budget("depth", depth as u64, budgets.max_depth as u64)),
    ];
    let mut effects = receipt.effects.iter();
    let events = receipt.events.iter().map(|event| {
        let answer = (event.kind == EventKind::Effect).then(|| effects.next()).flatten();
        let path = event.path.as_ref().map(Value::from);
        Map::of_present([
            ("kind", Some(event.kind.as_str().into())),
            ("path", path),
            ("effect", answer.map(effect)),
        ])
    });
    let replay = remarks.replay.as_ref().map(|replay| match replay {
        Replay::Same => value!({ "verdict": "same", "reasons": [] }),
        Replay::Different(mismatches) => value!({ "verdict": "different", "reasons": mismatches.clone() }),
        Replay::Impossible(reason) => value!({ "verdict": "impossible", "reasons": [reason] }),
    });
    Map::of_present([
        ("digest", Some(receipt.digest.into())),
        ("outcome", Some(receipt.outcome.as_str().into())),
        ("budgets", Some(used.into_iter().flatten().collect())),
        ("events", Some(events.collect())),
        (
            "cells",
            Some(
                receipt
                    .cells
                    .iter()
                    .map(|(path, record)| (path.clone(), cell(record)))
                    .collect::<Map>()
                    .into(),
            ),
        ),
        ("replay", replay),
        ("explanation", remarks.explanation.as_ref().map(Value::from)),
    ])
    .into()
}

fn cell(record: &CellRecord) -> Value {
    Map::of_present([
        ("status", Some(record.status.as_str().into())),
        ("outputs", record.outputs.as_ref().map(Value::from)),
        ("failure", record.failure.as_ref().map(|failure| failure.to_value())),
    ])
    .into()
}

fn effect(effect: &Effect) -> Value {
    let usage = effect.usage.clone().unwrap_or_default();
    Map::of_present([
        ("executor", Some((&effect.executor).into())),
        ("output", effect.result.as_ref().ok().cloned()),
        ("error", effect.result.as_ref().err().map(|error| error.to_value())),
        ("model", usage.model.map(Value::from)),
        ("tokensIn", usage.tokens_in.map(Value::from)),
        ("tokensOut", usage.tokens_out.map(Value::from)),
        ("cached", Some(effect.cached.into())),
    ])
    .into()
}
