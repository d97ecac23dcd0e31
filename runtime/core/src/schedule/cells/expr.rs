//! Evaluating a cell's program.

use algal_contract::expr::Language;
use algal_contract::manifest::Expression;
use algal_contract::{Error, ExprError, Map, Result, Value};

use super::Activation;
use crate::schedule::Run;

impl Run<'_> {
    /// The result of an `expr` cell. A program in the shared language gets the room that the root gives.
    pub(super) fn expr(&mut self, at: &Activation, expression: &Expression) -> Result<Value> {
        let cause = match self.evaluate(expression, &at.inputs) {
            Ok(result) => return Ok(result),
            Err(cause) => cause,
        };
        let error = Error::of_expr_cell(&cause);
        let is_cramped = expression.language() == Language::Shared && cause.is_lack_of_room();
        // The message names the limit, so a receipt that holds this one was made with no second evaluation.
        if !is_cramped || !self.has_room || self.replay.has_failed_with(at.path, &error) {
            return Err(error);
        }
        self.evaluate(&expression.extended(), &at.inputs).map_err(|cause| Error::of_expr_cell(&cause))
    }

    /// Evaluates a program, and charges its fuel.
    pub(super) fn evaluate(&mut self, expression: &Expression, inputs: &Map) -> Result<Value, ExprError> {
        let evaluation = expression.evaluate(inputs);
        self.ledger.charge(evaluation.fuel);
        evaluation.result
    }
}
