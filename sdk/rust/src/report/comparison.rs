//! `algal.replay-comparison.v1`: what a changed program made of a recorded run's answers.

use std::collections::BTreeMap;

use algal_contract::receipt::{Effect, EventKind, Outcome};
use algal_contract::{Digest, Receipt, Text, Value};
use serde::Serialize;

use crate::run::Run;

/// What `algal replay` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    contract: &'static str,
    /// What it comes to.
    pub verdict: Verdict,
    /// The earlier run.
    pub recorded: Side,
    /// The changed program's.
    pub replayed: Side,
    /// How many recorded answers that used.
    pub reused: usize,
    /// The cells whose requests the receipt cannot answer.
    pub unanswered: Vec<Text>,
    /// Each cell that differs in status or value.
    pub cells: BTreeMap<Text, Change>,
}

/// How a changed program did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It ended as before, with the same result.
    Same,
    /// It did not.
    Different,
    /// It asked something new.
    Unanswered,
}

/// One of the two runs.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Side {
    /// Its program.
    pub manifest_digest: Digest,
    /// Its receipt.
    pub receipt_digest: Digest,
    /// How it ended.
    pub outcome: Outcome,
}

/// What became of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// Only the new run has it.
    Added,
    /// Only the earlier one has.
    Removed,
    /// Its status or its value differs.
    Changed,
}

impl Comparison {
    /// `run` is what [`Host::replay`](crate::Host::replay) made of `recorded`.
    pub fn of(recorded: &Receipt, run: &Run) -> Comparison {
        let replayed = run.receipt();
        let is_answered = |effect: &&Effect| effect.executor != "unbound";
        let mut answers = replayed.effects.iter().peekable();
        let mut unanswered = Vec::new();
        for event in replayed.events.iter().filter(|event| event.kind == EventKind::Effect) {
            // A tool call that finds no answer leaves no record.
            let answer = answers.next_if(|effect| Some(effect.request_digest) == event.digest);
            if !answer.is_some_and(|effect| is_answered(&effect) || recorded.effects.contains(effect)) {
                unanswered.extend(event.path.clone());
            }
        }
        let cells = changes(recorded, replayed);
        let results_agree = match run.program().manifest().interface().map(|interface| &interface.outputs) {
            Some(outputs) if !outputs.is_empty() => outputs.iter().all(|(_, at)| {
                earlier_output(recorded, &at.cell, &at.port) == replayed.output(&at.cell, &at.port)
            }),
            _ => cells.is_empty(),
        };
        let ending = |receipt: &Receipt| (receipt.outcome, receipt.failure.as_ref().map(|it| it.error.code));
        let verdict = match results_agree && ending(recorded) == ending(replayed) {
            _ if !unanswered.is_empty() => Verdict::Unanswered,
            true => Verdict::Same,
            false => Verdict::Different,
        };
        let side = |it: &Receipt| Side {
            manifest_digest: it.manifest_digest,
            receipt_digest: it.digest,
            outcome: it.outcome,
        };
        Comparison {
            contract: "algal.replay-comparison.v1",
            verdict,
            recorded: side(recorded),
            replayed: side(replayed),
            reused: replayed.effects.iter().filter(is_answered).count(),
            unanswered,
            cells,
        }
    }
}

/// A result keeps its cell through an edit, but the port's name follows the form: `out`, or `result` for a `call`.
fn earlier_output<'a>(recorded: &'a Receipt, cell: &str, port: &str) -> Option<&'a Value> {
    let outputs = recorded.cells.get(cell)?.outputs.as_ref()?;
    outputs.get(port).or_else(|| outputs.iter().next().filter(|_| outputs.len() == 1).map(|(_, only)| only))
}

fn changes(recorded: &Receipt, replayed: &Receipt) -> BTreeMap<Text, Change> {
    let change = |path: &Text| match (recorded.cells.get(path), replayed.cells.get(path)) {
        (Some(old), Some(new)) if (old.status, &old.outputs) == (new.status, &new.outputs) => None,
        (Some(_), Some(_)) => Some((path.clone(), Change::Changed)),
        (old, _) => Some((path.clone(), if old.is_some() { Change::Removed } else { Change::Added })),
    };
    recorded.cells.keys().chain(replayed.cells.keys()).filter_map(change).collect()
}
