//! What goes into a run and what it gave, in the form that every output here has.

use algal::contract::receipt::{MAX_ARGS_BYTES, MAX_DEPTH};
use algal::{Arguments, Error, ErrorCode, Outcome, Program, Run, Value};
use serde::{Deserialize, Serialize};

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    /// One of the codes that receipts have.
    pub code: String,
    /// For a person, with the place in the source if there is any.
    pub message: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { code: error.code.as_str().into(), message: error.message }
    }
}

/// A manifest may complete with no result, which counts as a failure.
pub(crate) fn of(run: &Run) -> Result<Value, Failure> {
    let declared = run.program().manifest().interface().map(|it| it.outputs.len());
    match &run.outputs()[..] {
        // The usual case needs no conversion.
        [(_, only)] if declared == Some(1) && run.outcome() == Outcome::Complete => Ok((*only).clone()),
        _ => Ok(run.output()?),
    }
}

/// Finds the arguments on which a run would fail at once, or not start.
pub(crate) fn check_arguments(arguments: &Arguments, program: &Program) -> algal::Result<()> {
    if let Some(misfit) = arguments.misfits(&program.parameters()).next() {
        return Err(Error::new(ErrorCode::TypeMismatch, misfit));
    }
    let measures = Value::from(arguments.as_map()).measures();
    if measures.size > MAX_ARGS_BYTES || measures.depth > MAX_DEPTH - 2 {
        let message =
            format!("the arguments take more than {} MiB, or nest too deeply", MAX_ARGS_BYTES >> 20);
        return Err(Error::new(ErrorCode::BudgetExhausted, message));
    }
    Ok(())
}
