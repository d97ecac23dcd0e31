//! A pure program in a manifest.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::expr::{Evaluation, Language, Resolved};
use crate::{Map, Value};

/// A statically checked program, and the language that its envelope names.
#[derive(Clone)]
pub struct Expression {
    language: Language,
    program: Value,
    /// Made by the first evaluation, so that a manifest that is only checked holds no compiled pattern.
    resolved: OnceLock<Option<Arc<Resolved>>>,
}

impl Expression {
    pub(super) fn new(language: Language, program: Value) -> Expression {
        Expression { language, program, resolved: OnceLock::new() }
    }

    /// It may be the extended one although the program calls none of its operators.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The program, out of its envelope.
    pub fn program(&self) -> &Value {
        &self.program
    }

    /// The same program, with the room of the extended language.
    pub fn extended(&self) -> Expression {
        Expression::new(Language::Extended, self.program.clone())
    }

    /// Evaluates it with the fuel that a run gives. Its names and operators are resolved once, for every later
    /// evaluation that is given the same names.
    pub fn evaluate(&self, env: &Map) -> Evaluation {
        let fuel = self.language.runtime_fuel();
        let resolve = || Resolved::for_env(self.language, &self.program, env).ok().map(Arc::new);
        match self.resolved.get_or_init(resolve) {
            Some(resolved) if resolved.is_for(env) => resolved.evaluate_in(env, fuel),
            _ => self.language.evaluate(&self.program, env, fuel),
        }
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Expression) -> bool {
        self.language == other.language && self.program == other.program
    }
}

impl Eq for Expression {}

impl fmt::Debug for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Expression").field(&self.language).field(&self.program).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    #[test]
    fn what_an_earlier_evaluation_was_given_changes_no_later_one() {
        let program = value!(["sub", ["get", "b"], ["get", ["get", "a"]]]);
        let environments = [
            value!({ "a": "c", "b": 7, "c": 2 }),
            value!({ "a": "c", "b": 1, "c": 5 }),
            value!({ "a": "c", "b": 7 }),
            value!({ "a": "aa", "aa": 3, "b": 7 }),
            value!({ "a": "c", "c": 2 }),
            value!({ "a": "c", "b": 7, "c": "x".repeat(300_000) }),
        ];
        let environments = environments.map(|it| it.as_map().unwrap().clone());
        for first in &environments {
            let expression = Expression::new(Language::Shared, program.clone());
            for env in [first].into_iter().chain(&environments) {
                assert_eq!(expression.evaluate(env), crate::expr::evaluate(&program, env, 100_000));
            }
        }
    }
}
