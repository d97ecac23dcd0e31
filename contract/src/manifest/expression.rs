//! A pure program in a manifest.

use crate::expr::{Evaluation, Language};
use crate::{Map, Value};

/// A statically checked program, and the language that its envelope names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expression {
    /// It may be the extended one although the program calls none of its operators.
    pub language: Language,
    /// The program, out of its envelope.
    pub program: Value,
}

impl Expression {
    /// Evaluates it with the fuel that a run gives.
    pub fn evaluate(&self, env: &Map) -> Evaluation {
        self.language.evaluate(&self.program, env, self.language.runtime_fuel())
    }
}
