//! A receipt without its values.

use std::collections::BTreeMap;

use algal_contract::receipt::{self, CellRecord, Outcome, Work};
use algal_contract::{Digest, Receipt, Text, Value};
use algal_runtime::{Prices, Spending};
use serde::Serialize;

/// What `algal inspect` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Inspection {
    contract: &'static str,
    /// The key of the manifest that was run.
    pub manifest_key: Text,
    /// How the run ended.
    pub outcome: Outcome,
    /// What it used.
    pub work: Work,
    /// The record of each cell, less its outputs, and with a count for its tool calls.
    pub cells: BTreeMap<Text, Value>,
    /// How many calls it made.
    pub effects: usize,
    /// The failure that ended it, as the receipt has it.
    pub failure: Option<Value>,
    /// The receipt's digest.
    pub digest: Digest,
    /// What it paid, if it is [priced](Self::priced) and any of its calls has a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent: Option<Spending>,
}

impl Inspection {
    /// Of this receipt.
    pub fn of(receipt: &Receipt) -> Inspection {
        Inspection {
            contract: receipt::CONTRACT,
            manifest_key: receipt.manifest_key.clone(),
            outcome: receipt.outcome,
            work: receipt.work,
            cells: receipt.cells.iter().map(|(path, cell)| (path.clone(), without_values(cell))).collect(),
            effects: receipt.effects.len(),
            failure: receipt.failure.as_ref().map(|failure| failure.to_value()),
            digest: receipt.digest,
            spent: None,
        }
    }

    /// The same, with what the run paid at these prices.
    pub fn priced(receipt: &Receipt, prices: &Prices) -> Inspection {
        let spent = Some(prices.paid_in(receipt)).filter(|spent| spent.money.is_some());
        Inspection { spent, ..Inspection::of(receipt) }
    }
}

fn without_values(cell: &CellRecord) -> Value {
    let record = CellRecord { outputs: None, tool_calls: None, ..cell.clone() }.to_value();
    let mut record = record.as_map().cloned().unwrap_or_default();
    if cell.work == 0 {
        record = record.without("work");
    }
    match cell.tool_calls.as_ref().map_or(0, |calls| calls.len()) {
        0 => record.into(),
        calls => record.with("toolCalls", calls).into(),
    }
}
