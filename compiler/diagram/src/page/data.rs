//! What the page's script shows. `data.d.ts` has its shape.

use std::collections::{BTreeMap, BTreeSet};

use algal_analysis::{Frame, FrameKind};
use algal_contract::receipt::Status;
use algal_contract::{Map, Receipt, Result, Text, Value, value};

use super::{Remarks, ports, questions, revealed, run};
use crate::subject::Subject;
use crate::unseen::{self, reveal};
use crate::view::run::below;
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
        "run": subject.receipt.map_or(Value::Null, |receipt| revealed::value(&run::of(subject, receipt, depth, remarks))),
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
            ("standing", subject.receipt.and_then(|receipt| standing(subject, receipt, frames.last()?))),
            ("ports", subject.receipt.map(|receipt| ports::of(&exact.graph, receipt, path))),
            ("exact", Some(self.drawing(subject, &exact))),
            ("source", folded.map(|diagram| self.drawing(subject, &diagram))),
        ])
        .into())
    }

    fn drawing(&mut self, subject: &Subject, diagram: &Diagram) -> Value {
        let next = self.pictures.len();
        let picture = *self.pictures.entry(diagram.to_bare_svg()).or_insert(next);
        let asked = |node: &Node| questions::of(subject.cell(&diagram.manifest, &node.id)?);
        let nodes: Value = diagram.graph.all_nodes().into_iter().map(|it| node(it, asked(it))).collect();
        value!({ "picture": picture, "nodes": nodes })
    }
}

/// What sets a child run apart from those that went well.
fn standing(subject: &Subject, receipt: &Receipt, Frame { path, index, .. }: &Frame) -> Option<Value> {
    let caller =
        path.rsplit_once('/').filter(|_| index.is_some()).map_or(path.as_str(), |(caller, _)| caller);
    let prefix = format!("{path}/");
    let has = |status| {
        below(receipt, path).any(|rest| receipt.cells[format!("{prefix}{rest}").as_str()].status == status)
    };
    let word = match subject.causes().origin(caller) {
        Some(origin) if origin.starts_with(&prefix) => "failed",
        _ if has(Status::Suspended) => "suspended",
        _ if has(Status::Failed) => "handled",
        _ => return None,
    };
    Some(word.into())
}

/// Whether it is a round of the loop of an agent or an `ensure`.
fn is_turn(frame: &Frame) -> bool {
    frame.caller.as_ref().is_some_and(|site| site.cell.role == "turns")
}

fn turn_word(round: &Diagram) -> &'static str {
    let chooses = |node: &Node| node.origin.as_ref().is_some_and(|it| it.operation == "turn-choice");
    if round.graph.nodes.iter().any(chooses) { "turn" } else { "attempt" }
}

fn node(node: &Node, questions: Option<Value>) -> Value {
    let outcome = node.outcome.as_ref();
    Map::of_present([
        ("id", Some((&node.id).into())),
        ("kind", Some(node.kind.into())),
        ("name", Some(node.name().into())),
        ("head", Some((&node.head).into())),
        ("details", Some(node.details.iter().collect())),
        ("bound", node.bound().map(Value::from)),
        ("mainCell", Some((&node.main_cell).into())),
        ("cells", Some(node.cells.iter().collect())),
        ("questions", questions),
        ("innerCell", node.inner_cell.as_ref().map(Value::from)),
        ("span", node.origin.as_ref().map(|origin| origin.span.to_value())),
        ("status", outcome.map(|outcome| outcome.status.as_str().into())),
        ("summary", outcome.map(|outcome| outcome.summary().into())),
        ("code", outcome.and_then(|outcome| outcome.failure.as_ref()).map(|it| it.code.as_str().into())),
        ("cause", outcome.and_then(|outcome| outcome.cause.as_ref()).map(Value::from)),
        ("paths", Some(outcome.iter().flat_map(|outcome| &outcome.paths).collect())),
    ])
    .into()
}
