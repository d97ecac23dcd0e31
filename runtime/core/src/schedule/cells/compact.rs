//! Keeping an agent's tool log short.

use algal_contract::manifest::{AgentCell, Compact, QuestionKind};
use algal_contract::{Map, Text, Value, value};

use super::Activation;
use super::ask::{Purpose, Query};
use super::decide::{Answers, noul};
use crate::schedule::{Run, Step};

const STUB_CONTRACT: &str = "algal.tool-output-ref.v1";

pub(super) fn with_log(context: &Map, log: &[Value]) -> Value {
    if log.is_empty() { context.into() } else { context.with("toolLog", Value::from_iter(log)).into() }
}

/// The context with the oldest outputs of a copy of the log replaced by stubs, as far as is needed to fit.
pub(super) fn elided(context: &Map, log: &[Value], compact: &Compact, max_context_bytes: usize) -> Value {
    let mut copy = log.to_vec();
    for index in 0..unpinned(log, compact) {
        if Value::from_iter(&copy).size() <= compact.max_log_bytes
            && with_log(context, &copy).size() <= max_context_bytes
        {
            break;
        }
        if let Some(shorter) = stubbed(&copy[index]) {
            copy[index] = shorter;
        }
    }
    with_log(context, &copy)
}

fn stubbed(entry: &Value) -> Option<Value> {
    let output = entry.get("output")?;
    if output.get("contract").and_then(Value::as_str) == Some(STUB_CONTRACT) {
        return None;
    }
    let stub = value!({ "bytes": output.size(), "contract": STUB_CONTRACT, "source": output.digest() });
    (stub.size() < output.size()).then_some(entry.as_map()?.with("output", stub).into())
}

fn unpinned(log: &[Value], compact: &Compact) -> usize {
    log.len().saturating_sub(compact.keep_recent.unwrap_or(0))
}

impl Run<'_> {
    /// If the log is too long, asks a model which of its older entries to keep.
    pub(super) fn triage(
        &mut self,
        at: &Activation,
        agent: &AgentCell,
        compact: &Compact,
        log: Vec<Value>,
        turn: usize,
    ) -> Step<Vec<Value>> {
        let (whole, older) = (Value::from_iter(&log), &log[..unpinned(&log, compact)]);
        if older.is_empty() || whole.size() <= compact.max_log_bytes {
            return Ok(log);
        }
        let names: Vec<Text> = (0..older.len()).map(|index| format!("keep_{index}").into()).collect();
        let questions = names.iter().cloned().zip(older.iter().enumerate().map(keep_question));
        let answers = Answers::to(names.iter().map(|name| (name, QuestionKind::Noul)));
        let prompt = format!(
            "Tool-log triage for cell \"{}\". The log exceeds {}B; for each indexed entry decide whether the call \
             and its result must be preserved verbatim for the remaining work. Task: {}",
            at.id(),
            compact.max_log_bytes,
            agent.prompt
        );
        let query = Query {
            purpose: Purpose::Compaction,
            prompt: prompt.into(),
            context: value!({ "inputs": at.viewed_inputs(&agent.view), "toolLog": whole, "turn": turn }),
            output: answers.contract(),
            route: at.declared(&["compact", "route"]).or_else(|| at.declared(&["route"])),
            details: Some(Value::Map(questions.collect())),
        };
        let (response, _) = self.ask(at, &agent.dispatch, query, |response| answers.bind(response))?;
        let stays = |index: usize| names.get(index).is_none_or(|name| noul(&response, name) >= 0.5);
        Ok(log.into_iter().enumerate().filter(|(index, _)| stays(*index)).map(|(_, entry)| entry).collect())
    }
}

fn keep_question((index, entry): (usize, &Value)) -> Value {
    let tool = entry.get("fn").and_then(Value::as_str).unwrap_or_default();
    let instructions = format!(
        "Retain context.toolLog[{index}] verbatim — the \"{tool}\" call and its result. \
         Is it still needed for the remaining task?"
    );
    value!({ "instructions": instructions, "type": "noul" })
}
