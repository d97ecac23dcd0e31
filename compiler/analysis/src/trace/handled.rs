//! The failures that a run went on from. None of this needs source.

use std::collections::BTreeMap;

use algal_compiler::hir::BudgetKey;
use algal_contract::receipt::EventKind;
use algal_contract::{Error, Reason, Receipt, Text};

use super::run::{below, events};

/// The failures that a run went on from, each with the path of its cell, in the order in which they happened.
/// Those of [`sent_back_failures`] are not among them.
pub fn handled_failures(receipt: &Receipt) -> Vec<(&Text, &Error)> {
    survived(receipt).into_iter().filter(|(path, error)| !is_sent_back(receipt, path, error)).collect()
}

/// The failures that only used up one of an agent's turns, or an attempt to meet an `ensure`.
pub fn sent_back_failures(receipt: &Receipt) -> Vec<(&Text, &Error)> {
    survived(receipt).into_iter().filter(|(path, error)| is_sent_back(receipt, path, error)).collect()
}

/// Whether it reached a cell `X-turns/rN/X-…`, which the compiler makes only for such a loop.
fn is_sent_back(receipt: &Receipt, path: &str, error: &Error) -> bool {
    let segments: Vec<&str> = path.split('/').collect();
    segments.windows(3).enumerate().any(|(at, ids)| {
        let is_in_loop =
            ids[0].strip_suffix("turns").is_some_and(|own| own.ends_with('-') && ids[2].starts_with(own))
                && ids[1].strip_prefix('r').is_some_and(|round| round.parse::<u64>().is_ok());
        let record = || receipt.cells.get(segments[..at + 3].join("/").as_str());
        let is_noted = || {
            let steps = format!("{}/{}steps", segments[..at + 2].join("/"), ids[0].trim_end_matches("turns"));
            receipt.cells.contains_key(steps.as_str())
        };
        is_in_loop && record().is_some_and(|it| it.failure.as_ref() == Some(error)) && is_noted()
    })
}

fn survived(receipt: &Receipt) -> Vec<(&Text, &Error)> {
    let fatal = receipt.failure.as_ref();
    let failed = receipt.cells.iter().filter_map(|(path, record)| Some((path, record.failure.as_ref()?)));
    // A failure is recorded again on each cell around it, so only the innermost record counts.
    let own = failed.filter(|(path, error)| {
        let prefix = format!("{path}/");
        // A `try` takes "no steps left" like any failure, and then has no step for its `catch`.
        let ends_run = fatal.is_some_and(|fatal| {
            fatal.path.as_ref().is_some_and(|at| at == *path || at.starts_with(&prefix))
                || (fatal.error == **error
                    && matches!(Reason::of(error), Some(Reason::NoStepsLeft | Reason::NoWorkLeft)))
        });
        !ends_run && below(receipt, path).all(|(_, record)| record.failure.as_ref() != Some(error))
    });
    // No real run has more failures than steps.
    let mut own: Vec<_> = own.take(*BudgetKey::Steps.range().end() as usize).collect();
    if own.len() > 1 {
        let order: BTreeMap<&Text, usize> = events(receipt, EventKind::CellFail).collect();
        own.sort_by_key(|(path, _)| order.get(path).copied().unwrap_or(usize::MAX));
    }
    own
}
