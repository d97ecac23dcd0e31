//! Checks that each row of an `algal.query-result.v1` follows from the snapshot by the program's rules.
//!
//! No node of a proof states its tuple, so each is rebuilt: a fact's from the snapshot, and a rule's from its premises.
//! That shows the rows to be sound. It cannot show that they are all there.
//!
//! This crate does not know how a query is answered, and shares no code with the engine that does.
#![warn(clippy::disallowed_methods)]

mod claim;
mod flaw;
mod nodes;

use algal_contract::Value;

use crate::claim::Bindings;
pub use crate::flaw::Flaw;
use crate::flaw::{closed, list, member};
use crate::nodes::Nodes;

const RESULT_KEYS: [&str; 11] = [
    "baseFacts",
    "complete",
    "contract",
    "derivedFacts",
    "program",
    "proofs",
    "rounds",
    "rows",
    "snapshot",
    "witnessPolicy",
    "work",
];

/// How much was found to be sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sound {
    /// The rows.
    pub rows: usize,
    /// The nodes of their proofs.
    pub proofs: usize,
}

/// Checks every row and every node. The result's counts, and its choice among proofs, are not looked at.
///
/// # Errors
///
/// The first flaw.
pub fn check(snapshot: &Value, program: &Value, result: &Value) -> Result<Sound, Flaw> {
    closed(result, "result", &RESULT_KEYS)?;
    if member(result, "result", "contract")?.as_str() != Some("algal.query-result.v1") {
        return Err(Flaw::new("contract", "it is not algal.query-result.v1"));
    }
    for (name, input) in [("snapshot", snapshot), ("program", program)] {
        let digest = input.digest();
        if *member(result, "result", name)? != Value::from(digest) {
            return Err(Flaw::new(name, format!("the result is of another {name}; this one is {digest}")));
        }
    }
    let proofs = member(result, "result", "proofs")?.as_map();
    let proofs = proofs.ok_or_else(|| Flaw::new("proofs", "it is not an object"))?;
    let proven = Nodes::new(snapshot, program)?.rebuild(proofs)?;

    let (query, rows) = (member(program, "program", "query")?, list(result, "result", "rows")?);
    let mut seen = std::collections::BTreeSet::new();
    for (index, row) in rows.iter().enumerate() {
        let place = format!("rows[{index}]");
        closed(row, &place, &["proof", "tuple"])?;
        let claim = member(row, &place, "proof")?.as_str().and_then(|key| proven.get(key));
        let claim = claim.ok_or_else(|| Flaw::new(&place, "its proof is not among the proofs"))?;
        if !list(row, &place, "tuple")?.iter().eq(claim.tuple.iter().copied()) {
            return Err(Flaw::new(
                &place,
                format!("its tuple is not what its proof shows, which is {claim}"),
            ));
        }
        if !seen.insert(member(row, &place, "tuple")?.canonical()) {
            return Err(Flaw::new(&place, "it repeats an earlier row"));
        }
        if !Bindings::default().matches(query, claim) {
            return Err(Flaw::new(
                &place,
                format!("its proof shows {claim}, which does not match the query"),
            ));
        }
    }
    Ok(Sound { rows: rows.len(), proofs: proofs.len() })
}
