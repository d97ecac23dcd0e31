//! Whether a case passes.

use algal::contract::expr;
use algal::{Error, ErrorCode, Map, Result, Value};
use serde::{Deserialize, Serialize};

use super::closed::{Members, require};

const NAMES: [&str; 3] = ["args", "expect", "outputs"];

/// An expression that takes the place of comparing the outputs with what is expected.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scorer {
    contract: String,
    program: Value,
}

impl Scorer {
    pub(super) fn check(&self) -> Result<()> {
        require(
            self.contract == expr::CONTRACT,
            format_args!("scorer.contract: expected {}", expr::CONTRACT),
        )?;
        expr::check(&self.program, &NAMES).map_err(|error| invalid(format!("scorer.program: {error}")))
    }

    pub(super) fn accepts(&self, args: &Members, expect: &Members, outputs: &Members) -> Result<bool> {
        let names: Map =
            NAMES.into_iter().zip([args, expect, outputs].map(algal::report::document)).collect();
        let verdict = expr::evaluate(&self.program, &names, expr::RUNTIME_FUEL).result;
        let verdict = verdict.map_err(|error| invalid(format!("the scorer failed: {error}")))?;
        let other = || invalid(format!("the scorer gave {:.200}, which is no boolean", verdict.canonical()));
        verdict.as_bool().ok_or_else(other)
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::ScorerInvalid, message)
}
