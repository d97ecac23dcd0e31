//! A program that is checked once and evaluated many times.

use smallvec::SmallVec;

use super::machine::Machine;
use super::tree::{self, Tree};
use super::{Evaluation, ExprError, Language, Outcome, limits};
use crate::{Map, Text, Value};

/// A checked program whose operators have been found, and whose names are places in a row of values.
///
/// ```
/// use algal_contract::expr::{Language, Resolved};
/// use algal_contract::value;
///
/// let triple = Resolved::new(Language::Shared, &value!(["mul", ["get", "n"], 3]), vec![("n".into(), 1)])?;
/// assert_eq!(triple.evaluate(&[value!(null), value!(20)], 100).result, Ok(value!(60)));
/// # Ok::<(), algal_contract::ExprError>(())
/// ```
pub struct Resolved {
    language: Language,
    names: Vec<(Text, usize)>,
    /// Whether slight values under these names are sure to be within the limits on an environment.
    has_few_names: bool,
    tree: Tree,
}

impl Resolved {
    /// Checks `program` as [`Language::check`] does. Each name comes with the place of its value.
    ///
    /// # Errors
    ///
    /// The first rule broken.
    pub fn new(language: Language, program: &Value, names: Vec<(Text, usize)>) -> Result<Self, ExprError> {
        let tree = tree::read(program, language, &names)?;
        let has_few_names = names.len() <= Value::FEW && names.iter().all(|(name, _)| name.len() <= 64);
        Ok(Resolved { language, names, has_few_names, tree })
    }

    /// For the names of `env`, at the places that they have there.
    pub(crate) fn for_env(language: Language, program: &Value, env: &Map) -> Result<Self, ExprError> {
        Resolved::new(language, program, env.keys().cloned().zip(0..).collect())
    }

    /// Whether `env` has the names that [`Resolved::for_env`] was given.
    pub(crate) fn is_for(&self, env: &Map) -> bool {
        env.keys().eq(self.names.iter().map(|(name, _)| name))
    }

    /// Evaluates it in an environment that it [is for](Resolved::is_for).
    pub(crate) fn evaluate_in(&self, env: &Map, fuel: u64) -> Evaluation {
        self.evaluate_with(&SmallVec::<[Value; 8]>::from_iter(env.values().cloned()), || env.clone(), fuel)
    }

    /// What [`Language::evaluate`] gives when each name has the value at its place.
    ///
    /// # Panics
    ///
    /// If a place is past the end of `values`.
    pub fn evaluate(&self, values: &[Value], fuel: u64) -> Evaluation {
        let env = || self.names.iter().map(|(name, place)| (name.clone(), &values[*place])).collect();
        self.evaluate_with(values, env, fuel)
    }

    /// `env` gives the values by name, if they have to be measured.
    #[inline]
    fn evaluate_with(&self, values: &[Value], env: impl FnOnce() -> Map, fuel: u64) -> Evaluation {
        let is_slight = self.has_few_names && self.names.iter().all(|(_, place)| values[*place].is_slight());
        if !is_slight && let Err(error) = limits::environment(&env(), self.language) {
            return Evaluation { result: Err(error), fuel: 0 };
        }
        let mut machine = Machine::new(self.language, &self.names, values, fuel);
        let mut stages = || -> Outcome {
            limits::FUEL.check(usize::try_from(fuel).unwrap_or(usize::MAX))?;
            machine.charge(self.tree.pattern_fuel)?;
            limits::output(machine.evaluate(&self.tree.root)?, self.language)
        };
        Evaluation { result: stages(), fuel: fuel - machine.fuel_left() }
    }
}
