//! How a run ended, in a line or two.

use std::fmt;

use algal_analysis::handled_failures;
use algal_contract::Receipt;
use algal_contract::receipt::{Outcome, Work};

use crate::run::why_suspended;
use crate::words::count;

/// It displays as the outcome and the cost, as in `complete: 1 model call, 4 steps, 1012 work units`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How the run ended.
    pub outcome: Outcome,
    /// What it used.
    pub work: Work,
    /// How many failures it went on from.
    pub handled: usize,
    /// Where and why it did not finish, in the receipt's words.
    pub obstacle: Option<String>,
}

impl Summary {
    /// Of this receipt.
    pub fn of(receipt: &Receipt) -> Summary {
        let handled = handled_failures(receipt).len();
        Summary { outcome: receipt.outcome, work: receipt.work, handled, obstacle: obstacle(receipt) }
    }
}

fn obstacle(receipt: &Receipt) -> Option<String> {
    if let Some(failure) = &receipt.failure {
        let place = failure.path.as_ref().map(|path| format!("at {path}: "));
        return Some(format!("{}{}", place.unwrap_or_default(), failure.error));
    }
    let innermost = receipt.waiting_at()?;
    (receipt.outcome == Outcome::Suspended).then(|| format!("at {innermost}: {}", why_suspended(receipt)))
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { outcome, work, handled, .. } = self;
        let used = [
            count(work.agent_calls, "model call"),
            count(work.steps, "step"),
            count(work.units, "work unit"),
        ];
        let handled = (*handled > 0).then(|| count(handled, "handled failure"));
        write!(formatter, "{outcome}: {}", Vec::from_iter(used.into_iter().chain(handled)).join(", "))
    }
}
