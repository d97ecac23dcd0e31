//! Each request of a run to a model, a person or a tool: who answered, and why an answer was not taken.

use std::collections::BTreeMap;

use algal_analysis::Values;
use algal_contract::manifest::{CellKind, Labels, Output};
use algal_contract::money::Money;
use algal_contract::receipt::Effect;
use algal_contract::{ErrorCode, Map, Receipt, Value};

use crate::subject::Subject;
use crate::view::attempts::Attempts;

/// By the path of the cell that made them, in order. `costs` has an entry for each of the receipt's effects.
pub(super) fn of(subject: &Subject, receipt: &Receipt, costs: &[Option<Money>]) -> Value {
    let costs: BTreeMap<*const Effect, &Option<Money>> =
        receipt.effects.iter().map(std::ptr::from_ref).zip(costs).collect();
    let mut by_cell: BTreeMap<&str, Vec<&Effect>> = BTreeMap::new();
    for (path, effect) in Attempts::of(receipt).placed {
        by_cell.entry(path).or_default().push(effect);
    }
    let of_cell = |(path, made): (&str, Vec<&Effect>)| {
        let failure = receipt.cells.get(path).and_then(|record| record.failure.as_ref());
        let attempts = made.iter().enumerate().map(|(index, effect)| {
            let is_refused = match made.get(index + 1) {
                Some(next) => next.request_digest == effect.request_digest,
                None => failure.is_some_and(|error| error.code == ErrorCode::EffectUnparseable),
            };
            let cost = costs.get(&std::ptr::from_ref(*effect)).and_then(|cost| **cost);
            attempt(effect, verdict(subject, path, effect, is_refused), cost)
        });
        (path.to_owned(), attempts.collect::<Value>())
    };
    by_cell.into_iter().map(of_cell).collect::<Map>().into()
}

/// A word for what came of it and, unless it was answered well, why.
fn verdict(
    subject: &Subject,
    path: &str,
    effect: &Effect,
    is_refused: bool,
) -> (&'static str, Option<String>) {
    let diagnosed = || Some(subject.faults()?.attempt(path, effect)?.to_text(Values::Shown));
    match &effect.result {
        Err(error) if effect.is_suspension() => ("waiting", Some(error.message.clone())),
        Err(error) => ("failed", diagnosed().or_else(|| Some(error.message.clone()))),
        Ok(answer) if is_refused => {
            let unknown = || "the answer is too large, or not of the form that was asked for".into();
            ("refused", Some(diagnosed().or_else(|| misfit(subject, path, answer)).unwrap_or_else(unknown)))
        }
        Ok(_) => ("answered", None),
    }
}

/// What the manifest alone can say against an answer.
fn misfit(subject: &Subject, path: &str, answer: &Value) -> Option<String> {
    let CellKind::Agent(agent) = &subject.cell(subject.manifest, path)?.kind else { return None };
    match &agent.output {
        Output::Text => answer.as_text().is_none().then(|| "the answer is not text".into()),
        Output::Json(schema) => schema.explain(answer, "answer"),
        Output::Choice { labels: Labels::Fixed(labels), .. } => answer
            .as_text()
            .is_none_or(|label| !labels.contains(label))
            .then(|| format!("the answer is not one of {}", labels.join(", "))),
        Output::Choice { .. } => Some("the answer is not one of the labels".into()),
    }
}

fn attempt(effect: &Effect, (verdict, reason): (&str, Option<String>), cost: Option<Money>) -> Value {
    let usage = effect.usage.clone().unwrap_or_default();
    Value::of_present([
        ("executor", Some((&effect.executor).into())),
        ("output", effect.result.as_ref().ok().cloned()),
        ("verdict", Some(verdict.into())),
        ("reason", reason.map(Value::from)),
        ("model", usage.model.map(Value::from)),
        ("tokensIn", usage.tokens_in.map(Value::from)),
        ("tokensOut", usage.tokens_out.map(Value::from)),
        ("cost", cost.map(|cost| cost.to_string().into())),
        ("cached", Some(effect.cached.into())),
    ])
}
