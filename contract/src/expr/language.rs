//! The two versions of the expression language.

use super::{Evaluation, ExprError, Resolved, limits, ops};
use crate::{Map, Value};

/// A version of the expression language.
///
/// ```
/// use algal_contract::expr::Language;
/// use algal_contract::{Map, value};
///
/// let program = value!(["unicodeUpper", "straße"]);
/// let language = Language::needed_by(&program);
/// assert_eq!(language.contract(), "algal.expr.ext.v1");
/// assert_eq!(language.evaluate(&program, &Map::new(), 10).result, Ok(value!("STRASSE")));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// `algal.expr.v1`, which the reference implementation runs too.
    Shared,
    /// `algal.expr.ext.v1`: more operators, room for any value that fits a port, and text paid for by the block.
    Extended,
}

impl Language {
    /// Both, the smaller first.
    pub const ALL: [Language; 2] = [Language::Shared, Language::Extended];

    /// The name that a manifest gives beside a program.
    pub fn contract(self) -> &'static str {
        self.pick(super::CONTRACT, "algal.expr.ext.v1")
    }

    /// The language with this name.
    pub fn from_contract(name: &str) -> Option<Language> {
        Language::ALL.into_iter().find(|language| language.contract() == name)
    }

    /// The first language that has every operator which `program` calls. Its size is not looked at.
    pub fn needed_by(program: &Value) -> Language {
        if calls_an_added_operator(program) { Language::Extended } else { Language::Shared }
    }

    /// The most canonical bytes in a program, quoted data included.
    pub fn program_bytes(self) -> usize {
        self.pick(super::MAX_PROGRAM_BYTES, 262_144)
    }

    /// The most JSON nodes in a program, operator and binder names included.
    pub fn program_nodes(self) -> usize {
        self.pick(super::MAX_PROGRAM_NODES, 16_384)
    }

    /// How deeply expressions may nest. The root has depth 1.
    pub fn program_depth(self) -> usize {
        self.pick(super::MAX_PROGRAM_DEPTH, 48)
    }

    /// The fuel that a run gives each evaluation.
    pub fn runtime_fuel(self) -> u64 {
        self.pick(super::RUNTIME_FUEL, super::MAX_FUEL)
    }

    /// The fuel that an operator costs before its arguments and its data do. `None` if there is no such operator.
    pub fn base_fuel(self, operator: &str, arguments: usize) -> Option<u64> {
        ops::find(operator, self).map(|operator| operator.base_cost(arguments) as u64)
    }

    /// Checks a program's size, operators, argument counts and names, in every branch. It checks no types.
    ///
    /// # Errors
    ///
    /// The first rule broken.
    pub fn check(self, program: &Value, names: &[&str]) -> Result<(), ExprError> {
        Resolved::new(self, program, names.iter().map(|&name| name.into()).zip(0..).collect()).map(drop)
    }

    /// Checks `program` against the names in `env`, then evaluates it with at most `fuel`.
    pub fn evaluate(self, program: &Value, env: &Map, fuel: u64) -> Evaluation {
        match Resolved::for_env(self, program, env) {
            Ok(resolved) => resolved.evaluate_in(env, fuel),
            // A fault of the environment is the first to be reported.
            Err(error) => Evaluation { result: limits::environment(env, self).and(Err(error)), fuel: 0 },
        }
    }

    pub(super) fn pick<T>(self, shared: T, extended: T) -> T {
        match self {
            Language::Shared => shared,
            Language::Extended => extended,
        }
    }
}

fn calls_an_added_operator(program: &Value) -> bool {
    match program {
        Value::Map(fields) => fields.values().any(calls_an_added_operator),
        Value::List(parts) => match &parts[..] {
            [Value::Text(name), arguments @ ..] if name != "quote" => {
                ops::added(name).is_some() || arguments.iter().any(calls_an_added_operator)
            }
            _ => false,
        },
        _ => false,
    }
}
