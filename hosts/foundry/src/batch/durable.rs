//! A row as a process, whose journal keeps a write from being made twice and lets it wait for a person.

use algal::contract::admit::{Graph, ToolEffect};
use algal::contract::manifest::CellKind;
use algal::process::{Process, ProcessError, ProcessOptions, Status};
use algal::{Arguments, Error, ErrorCode, Receipt, Result};

use super::{Batch, Ending, Rerun, State};
use crate::cells::{is_approval, is_write};
use crate::crew::Turn;

/// Whether a run can write, or wait for a person. A spawned manifest could do either.
pub(super) fn is_needed(graph: &Graph) -> bool {
    graph.any_cell(&|cell, _| is_approval(&cell.kind) || matches!(cell.kind, CellKind::Spawn))
        || writes(graph, None)
}

/// Whether a run has made a write, or may have. Given none, whether a run could.
pub(super) fn writes(graph: &Graph, receipt: Option<&Receipt>) -> bool {
    let has_write = |is_meant: &dyn Fn(&str) -> bool| {
        graph.any_cell(&|_, node| node.callees.iter().any(|(name, it)| is_write(it) && is_meant(name)))
    };
    match receipt {
        Some(receipt) => has_written(receipt, |tool| has_write(&|name| name == tool)),
        None => has_write(&|_| true),
    }
}

fn has_written(receipt: &Receipt, is_write: impl Fn(&str) -> bool) -> bool {
    receipt.effects.iter().any(|effect| {
        effect.is_uncertain_write() || (effect.result.is_ok() && effect.tool().is_some_and(&is_write))
    })
}

/// Moves the row's process on as far as it can go. Each retry of a failure is a process of its own.
pub(super) fn attempt(
    batch: &Batch,
    name: &str,
    arguments: &Arguments,
    turn: &Turn,
) -> Result<(Ending, Option<Receipt>)> {
    let processes =
        batch.host.processes().with(ProcessOptions { run: turn.options.clone(), ..Default::default() });
    let mut failed = None;
    for name in (1..).map(|number| format!("{name}-{number}")) {
        let process = match processes.open(&name) {
            Err(error) if error.code == ErrorCode::StoreMiss => match failed {
                Some(failed) if batch.rerun != Rerun::RetryFailed => return Ok(failed),
                _ => return ending(&as_left(processes.start(&name, batch.program, arguments.clone()))?),
            },
            found => found?,
        };
        if !process.has_ended() {
            return ending(&as_left(processes.carry_on(process))?);
        }
        let ended = ending(&process)?;
        if ended.0.stands(Rerun::RetryFailed) {
            return Ok(ended);
        }
        failed = Some(ended);
    }
    unreachable!("some name is free")
}

/// A dispatch that has left its process uncertain is that row's trouble alone.
fn as_left(moved: Result<Process, ProcessError>) -> Result<Process> {
    moved.or_else(|stopped| stopped.process.map(|process| *process).ok_or(stopped.error))
}

fn ending(process: &Process) -> Result<(Ending, Option<Receipt>)> {
    let (name, run) = (process.name(), process.run()?);
    let unknown = |message: String| Ending::refused(Error::new(ErrorCode::EffectFailed, message));
    let ending = match &run {
        Some(run) if matches!(process.status(), Status::Ran(_)) && !process.is_abandoned() => Ending::of(run),
        // It may have been abandoned with a write whose fate is unknown.
        _ if process.is_abandoned() => {
            Ending { has_written: true, ..unknown(format!("the process `{name}` was abandoned")) }
        }
        _ => {
            let message = format!(
                "a call may or may not have been made; `algal process inspect {name}` shows how to go on"
            );
            Ending { outcome: State::Uncertain, ..unknown(message) }
        }
    };
    let receipt = run.map(|run| run.into_receipt());
    let tools = process.host().tool_signatures(process.program())?;
    let is_write = |tool: &str| tools.get(tool).is_some_and(|it| it.effect == ToolEffect::Write);
    let has_written = ending.has_written || receipt.as_ref().is_some_and(|it| has_written(it, is_write));
    Ok((Ending { process: Some(name.into()), has_written, ..ending }, receipt))
}
