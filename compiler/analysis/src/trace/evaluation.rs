//! Evaluating a cell again, as the run did.

use algal_compiler::bounds;
use algal_compiler::lower::Body;
use algal_contract::expr::{Evaluation, Language};
use algal_contract::{Error, Map, Value};

use super::run::{Run, Scene};

/// With the fuel that a run gives.
pub(super) fn evaluate(language: Language, program: &Value, names: &Map) -> Evaluation {
    language.evaluate(program, names, language.runtime_fuel())
}

impl Run<'_> {
    pub(super) fn gives_extended_room(self) -> bool {
        bounds::gives_extended_room(self.db, self.entry)
    }
}

impl Scene<'_> {
    /// The evaluation that settled an `expr` cell, and the language that it was in.
    pub(super) fn evaluation(self) -> Option<(Language, Evaluation)> {
        let Body::Expr { program, language, .. } = &self.stop.cell.body else { return None };
        let inputs = self.inputs();
        let first = evaluate(*language, program, &inputs);
        // A receipt that holds the first failure was made with no second evaluation.
        let was_repeated = *language == Language::Shared
            && first.result.as_ref().is_err_and(|error| {
                error.is_lack_of_room()
                    && self.run.gives_extended_room()
                    && self.failure() != Some(&Error::of_expr_cell(error))
            });
        Some(match was_repeated {
            true => (Language::Extended, evaluate(Language::Extended, program, &inputs)),
            false => (*language, first),
        })
    }

    pub(super) fn failure(&self) -> Option<&Error> {
        self.run.receipt.cells.get(self.stop.scope.path(&self.stop.cell.id).as_str())?.failure.as_ref()
    }
}
