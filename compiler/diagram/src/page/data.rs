//! What the page's script shows. `data.d.ts` has its shape.

use std::collections::{BTreeMap, BTreeSet};

use algal_analysis::{Frame, FrameKind};
use algal_contract::manifest::{Cell, CellKind, Role};
use algal_contract::receipt::{CellRecord, Effect};
use algal_contract::{Manifest, Map, Receipt, Result, Text, Value, value};

use super::{Remarks, Replay, inputs, revealed, turns};
use crate::subject::Subject;
use crate::unseen::{self, reveal};
use crate::view::attempts::Attempts;
use crate::view::{Diagram, Node, View};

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
        "name": reveal(subject.manifest.name()),
        "manifestDigest": subject.manifest.digest(),
        "view": view.as_str(),
        "focus": focus.unwrap_or_default(),
        "files": collected.files.into_iter().map(|(key, file)| (reveal(&key), file)).collect::<Map>(),
        "pictures": pictures.into_iter().map(|(svg, _)| svg).collect::<Value>(),
        "scopes": revealed::value(&scopes.into()),
        "run": subject.receipt.map_or(Value::Null, |receipt| revealed::value(&run(subject, receipt, depth, remarks))),
        // What it quotes may be spelled already.
        "explanation": unseen::replace(remarks.explanation.as_deref().unwrap_or_default(), unseen::spelled),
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
                .or_insert_with(|| revealed::file(&source.compiler.text(key).unwrap_or_default()));
        }
        let frames = exact.focus.as_ref().map_or(&[][..], |focus| &focus.frames);
        self.depth = self.depth.max(frames.len());
        let title = frames.last().map_or(exact.manifest.name().to_string(), |frame| {
            let caller = frame.caller.as_ref().map_or("call", |site| &site.cell.title);
            match (frame.kind, frame.index) {
                (_, Some(turn)) if is_turn(frame) => format!("{caller}, {} {}", turn_word(&exact), turn + 1),
                _ if let [.., turn, call, _] = frames
                    && is_turn(turn)
                    && let Some(site) = &call.caller
                    && frame.caller.is_none() =>
                {
                    site.cell.title.to_string()
                }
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
            ("isPlumbing", Some((is_generated_call || frames.last().is_some_and(is_turn)).into())),
            ("inputs", subject.receipt.map(|receipt| inputs::of(&exact.graph, receipt, path))),
            ("questions", Some(questions(&exact.manifest))),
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

/// Whether it is a round of the loop of an agent or an `ensure`.
fn is_turn(frame: &Frame) -> bool {
    frame.caller.as_ref().is_some_and(|site| site.cell.role == "turns")
}

fn turn_word(round: &Diagram) -> &'static str {
    let chooses = |node: &Node| node.origin.as_ref().is_some_and(|it| it.operation == "turn-choice");
    if round.graph.nodes.iter().any(chooses) { "turn" } else { "attempt" }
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
        ("innerCell", node.inner_cell.as_ref().map(Value::from)),
        ("span", node.origin.as_ref().map(|origin| origin.span.to_value())),
        ("status", outcome.map(|outcome| outcome.status.as_str().into())),
        ("summary", outcome.map(|outcome| outcome.summary().into())),
        ("failure", outcome.and_then(|outcome| outcome.failure.as_ref()).map(|failure| failure.to_value())),
        ("paths", Some(outcome.iter().flat_map(|outcome| &outcome.paths).collect())),
    ])
    .into()
}

/// The whole question of each approval. A picture has room only for its start.
fn questions(manifest: &Manifest) -> Value {
    let question = |cell: &Cell| match &cell.kind {
        CellKind::Agent(agent) if agent.role == Role::Gate => Some((cell.id.clone(), agent.prompt.clone())),
        _ => None,
    };
    manifest.cells().iter().filter_map(question).collect::<Map>().into()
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
    let events = receipt.events.iter().map(|event| {
        Map::of_present([
            ("kind", Some(event.kind.as_str().into())),
            ("path", event.path.as_ref().map(Value::from)),
        ])
    });
    let replay = remarks.replay.as_ref().map(|replay| match replay {
        Replay::Same => value!({ "verdict": "same", "reasons": [] }),
        Replay::Different(mismatches) => value!({ "verdict": "different", "reasons": mismatches.clone() }),
        Replay::Impossible(reason) => value!({ "verdict": "impossible", "reasons": [reason] }),
    });
    let cost = |effect| {
        let mut costs = receipt.effects.iter().zip(&remarks.costs);
        costs.find(|(own, _)| std::ptr::eq(*own, effect)).and_then(|(_, cost)| Some((*cost)?.to_string()))
    };
    let turns = subject
        .source
        .iter()
        .flat_map(|source| algal_analysis::turns(source.compiler, source.entry, receipt));
    Map::of_present([
        ("digest", Some(receipt.digest.into())),
        ("outcome", Some(receipt.outcome.as_str().into())),
        ("budgets", Some(used.into_iter().flatten().collect())),
        ("events", Some(events.collect())),
        (
            "attempts",
            Some(
                Attempts::of(receipt)
                    .placed
                    .into_iter()
                    .map(|(path, effect)| attempt(path, effect, cost(effect)))
                    .collect(),
            ),
        ),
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
        ("turns", Some(turns.map(|turn| turns::of(&turn)).collect())),
        ("replay", replay),
        ("spent", remarks.spent.as_ref().map(Value::from)),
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

fn attempt(path: &str, effect: &Effect, cost: Option<String>) -> Value {
    let usage = effect.usage.clone().unwrap_or_default();
    Map::of_present([
        ("path", Some(path.into())),
        ("executor", Some((&effect.executor).into())),
        ("output", effect.result.as_ref().ok().cloned()),
        ("error", effect.result.as_ref().err().map(|error| error.to_value())),
        ("model", usage.model.map(Value::from)),
        ("tokensIn", usage.tokens_in.map(Value::from)),
        ("tokensOut", usage.tokens_out.map(Value::from)),
        ("cost", cost.map(Value::from)),
        ("cached", Some(effect.cached.into())),
    ])
    .into()
}
