//! `algal replay`.

use std::path::PathBuf;

use algal_compiler::Dialect;
use algal_contract::receipt::{Effect, EventKind};
use algal_contract::{Map, Receipt, Text, Value, value};
use algal_runtime::{DiskStore, Overlay};

use crate::destination::Destination;
use crate::exit::{Exit, Result};
use crate::files;
use crate::host::{HostFlags, explain_unknown_tool};
use crate::program::{Program, RootFlag};
use crate::report::columns::paragraphs;
use crate::report::divergence;
use crate::terminal::{count, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A receipt file, or the address of a stored receipt
    receipt: PathBuf,
    #[command(flatten)]
    revision: Revision,
}

#[derive(clap::Args)]
pub(crate) struct Revision {
    /// The changed program
    #[arg(long, value_name = "PROGRAM")]
    with: PathBuf,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    root: RootFlag,
    #[command(flatten)]
    host: HostFlags,
}

struct Comparison<'a> {
    recorded: &'a Receipt,
    replayed: &'a Receipt,
    /// `same`, `different`, or `unanswered` if the program asked something new.
    verdict: &'static str,
    /// The cells whose requests the receipt cannot answer.
    unanswered: Vec<&'a Text>,
    reused: usize,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        self.revision.compare(&files::receipt(&self.receipt, &store)?, vec![self.receipt], &store)
    }
}

impl Revision {
    pub(crate) fn compare(&self, recorded: &Receipt, inputs: Vec<PathBuf>, store: &DiskStore) -> Result {
        let mut program = Program::load(&self.with, &self.root, Dialect::Extended)?;
        let mut store = Overlay::new(store);
        program.put_values(&mut store)?;
        let replayed = self.host.offline(&mut program)?.replay(recorded, &program.manifest, &store);
        let replayed = replayed.map_err(|error| explain_unknown_tool(&program, error))?;
        let comparison = Comparison::of(recorded, &replayed, &program);
        let inputs = [inputs, program.files(), self.host.inputs()].concat();
        self.destination.send(|| comparison.to_value(), || comparison.to_text(&program), &inputs)?;
        Ok(Exit::answer(comparison.verdict == "same"))
    }
}

impl<'a> Comparison<'a> {
    fn of(recorded: &'a Receipt, replayed: &'a Receipt, program: &Program) -> Comparison<'a> {
        let is_answered = |effect: &&Effect| effect.executor != "unbound";
        let mut answers = replayed.effects.iter().peekable();
        let mut unanswered = Vec::new();
        for event in replayed.events.iter().filter(|event| event.kind == EventKind::Effect) {
            // A tool call that finds no answer leaves no record.
            let answer = answers.next_if(|effect| Some(effect.request_digest) == event.digest);
            if !answer.is_some_and(|effect| is_answered(&effect) || recorded.effects.contains(effect)) {
                unanswered.extend(&event.path);
            }
        }
        let results_agree = match program.manifest.interface().map(|interface| &interface.outputs) {
            Some(outputs) if !outputs.is_empty() => outputs.iter().all(|(_, at)| {
                earlier_output(recorded, &at.cell, &at.port) == replayed.output(&at.cell, &at.port)
            }),
            _ => changes(recorded, replayed).is_empty(),
        };
        let failure = |receipt: &Receipt| receipt.failure.as_ref().map(|failure| failure.error.code);
        let verdict = match results_agree
            && recorded.outcome == replayed.outcome
            && failure(recorded) == failure(replayed)
        {
            _ if !unanswered.is_empty() => "unanswered",
            true => "same",
            false => "different",
        };
        Comparison {
            recorded,
            replayed,
            verdict,
            unanswered,
            reused: replayed.effects.iter().filter(is_answered).count(),
        }
    }

    fn to_value(&self) -> Value {
        let side = |receipt: &Receipt| value!({ "manifestDigest": receipt.manifest_digest, "receiptDigest": receipt.digest, "outcome": receipt.outcome.as_str() });
        value!({
            "contract": "algal.replay-comparison.v1",
            "verdict": self.verdict,
            "recorded": side(self.recorded),
            "replayed": side(self.replayed),
            "reused": self.reused,
            "unanswered": self.unanswered.iter().copied().collect::<Value>(),
            "cells": changes(self.recorded, self.replayed),
        })
    }

    fn to_text(&self, program: &Program) -> String {
        let reused =
            format!("{} of {} used", self.reused, count(self.recorded.effects.len(), "recorded answer"));
        let headline = match (self.verdict, self.unanswered.first()) {
            ("same", _) => return format!("same: the changed program gives the same result ({reused})\n"),
            (_, Some(path)) => format!(
                "unanswered: {} asks something that the receipt cannot answer ({reused})\n\
                 help: `algal run --responses-from` pays only for the new requests\n",
                mask_line(path)
            ),
            _ => format!("different: the changed program ends otherwise ({reused})\n"),
        };
        let parting =
            divergence::first(self.recorded, self.replayed).map(|found| found.draw(Some((program, 1))));
        paragraphs([anstream::adapter::strip_str(&parting.unwrap_or_default()).to_string(), headline])
    }
}

/// A result keeps its cell through an edit, but the port's name follows the form: `out`, or `result` for a `call`.
fn earlier_output<'a>(recorded: &'a Receipt, cell: &str, port: &str) -> Option<&'a Value> {
    let outputs = recorded.cells.get(cell)?.outputs.as_ref()?;
    outputs.get(port).or_else(|| outputs.iter().next().filter(|_| outputs.len() == 1).map(|(_, only)| only))
}

/// Each path that is `added`, `removed` or `changed` in status or value.
fn changes(recorded: &Receipt, replayed: &Receipt) -> Map {
    let change = |path: &Text| match (recorded.cells.get(path), replayed.cells.get(path)) {
        (Some(old), Some(new)) if (old.status, &old.outputs) == (new.status, &new.outputs) => None,
        (Some(_), Some(_)) => Some((path.clone(), "changed")),
        (old, _) => Some((path.clone(), if old.is_some() { "removed" } else { "added" })),
    };
    recorded.cells.keys().chain(replayed.cells.keys()).filter_map(change).collect()
}
