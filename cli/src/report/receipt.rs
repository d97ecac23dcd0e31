//! What a receipt says, for people.

use algal_analysis::handled_failures;
use algal_contract::receipt::Outcome;
use algal_contract::{Manifest, Receipt, Value};

use crate::terminal::{count, mask_line};

/// How the run ended and what it cost, in one line; for an unfinished run, a second line says where and why.
pub(crate) fn summary(receipt: &Receipt) -> String {
    obstacle(receipt)
        .iter()
        .fold(headline(receipt), |headline, obstacle| headline + "\n" + &mask_line(obstacle))
}

pub(crate) fn headline(receipt: &Receipt) -> String {
    let work = receipt.work;
    let mut tally = vec![
        count(work.agent_calls, "model call"),
        count(work.steps, "step"),
        count(work.units, "work unit"),
    ];
    match handled_failures(receipt).len() {
        0 => {}
        handled => tally.push(count(handled, "handled failure")),
    }
    format!("{}: {}", receipt.outcome, tally.join(", "))
}

fn obstacle(receipt: &Receipt) -> Option<String> {
    if let Some(failure) = &receipt.failure {
        let place = failure.path.as_ref().map(|path| format!("at {path}: "));
        return Some(format!("{}{}", place.unwrap_or_default(), failure.error));
    }
    let innermost = receipt.waiting_at()?;
    (receipt.outcome == Outcome::Suspended).then(|| format!("at {innermost}: waiting for an answer"))
}

/// The values that the manifest's interface names, as far as the run produced them.
pub(crate) fn interface_outputs<'a>(receipt: &'a Receipt, manifest: &Manifest) -> Vec<(String, &'a Value)> {
    let outputs = manifest.interface().into_iter().flat_map(|interface| &interface.outputs);
    outputs.filter_map(|(name, at)| Some((name.to_string(), receipt.output(&at.cell, &at.port)?))).collect()
}

/// The program's result: its interface's outputs or, lacking those, the outputs of cells that feed nothing.
pub(crate) fn result(receipt: &Receipt, manifest: &Manifest) -> Option<String> {
    let has_outputs = manifest.interface().is_some_and(|interface| !interface.outputs.is_empty());
    let outputs =
        if has_outputs { interface_outputs(receipt, manifest) } else { loose_ends(receipt, manifest) };
    match outputs.as_slice() {
        [] => None,
        [(_, only)] => Some(readable(only)),
        several => {
            let named = several.iter().map(|(name, value)| format!("{name}: {}", readable(value)));
            Some(named.collect::<Vec<_>>().join("\n"))
        }
    }
}

fn loose_ends<'a>(receipt: &'a Receipt, manifest: &Manifest) -> Vec<(String, &'a Value)> {
    let mut ends = Vec::new();
    for cell in manifest.cells() {
        let feeds_nothing = manifest.edges().iter().all(|edge| edge.from.cell != cell.id);
        let outputs = receipt.cells.get(&cell.id).and_then(|record| record.outputs.as_ref());
        if let Some(outputs) = outputs.filter(|_| feeds_nothing) {
            ends.extend(outputs.iter().map(|(port, value)| (format!("{}.{port}", cell.id), value)));
        }
    }
    ends
}

/// Text as it is, anything else as indented JSON.
pub(crate) fn readable(value: &Value) -> String {
    match value.as_str() {
        Some(text) => text.to_owned(),
        None => serde_json::to_string_pretty(value).unwrap_or_else(|_| value.canonical()),
    }
}

/// A headline, then each mismatch on a line of its own.
pub(crate) fn mismatches(headline: &str, mismatches: &[String]) -> String {
    mismatches.iter().fold(headline.to_owned(), |text, mismatch| text + "\n  " + &mask_line(mismatch))
}
