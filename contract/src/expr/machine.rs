//! The evaluator's state: fuel and the names in scope.

use super::call::Call;
use super::limits::{self, Limits, Tally};
use super::tree::Expr;
use super::{ExprError, ExprErrorCode, Language, Outcome, cost};
use crate::{Map, Text, Value, value};

pub(super) struct Machine<'a> {
    pub(super) language: Language,
    env: &'a Map,
    /// Innermost last.
    bound: Vec<(&'a str, Value)>,
    fuel_left: u64,
}

impl<'a> Machine<'a> {
    pub(super) fn new(language: Language, env: &'a Map, fuel: u64) -> Machine<'a> {
        Machine { language, env, bound: Vec::new(), fuel_left: fuel }
    }

    pub(super) fn evaluate(&mut self, expression: &Expr<'a>) -> Outcome {
        let value = match expression {
            Expr::Literal(value) => self.charge(1).map(|()| Value::clone(value))?,
            Expr::Object(fields) => self.object(fields)?,
            Expr::Call(application) => {
                self.charge(application.operator.base_cost(application.arguments.len()))?;
                let value = (application.operator.apply)(&mut Call::new(self, application))?;
                if application.operator.builds {
                    self.surcharge(|| cost::holding(&value))?;
                }
                value
            }
        };
        limits::validate(&value, self.language)?;
        Ok(value)
    }

    pub(super) fn evaluate_with(
        &mut self,
        bindings: impl Iterator<Item = (&'a str, Value)>,
        body: &Expr<'a>,
    ) -> Outcome {
        let outer = self.bound.len();
        self.bound.extend(bindings);
        let outcome = self.evaluate(body);
        self.bound.truncate(outer);
        outcome
    }

    /// A charge is all or nothing: one that cannot be met uses no fuel.
    pub(super) fn charge(&mut self, cost: usize) -> Outcome<()> {
        let left = self.fuel_left;
        self.fuel_left = left
            .checked_sub(cost as u64)
            .ok_or_else(|| ExprError::new(ExprErrorCode::Fuel, value!({ "cost": cost, "left": left })))?;
        Ok(())
    }

    /// A charge that only the extended language makes, for work that the shared one keeps small by its limits.
    pub(super) fn surcharge(&mut self, cost: impl FnOnce() -> usize) -> Outcome<()> {
        if self.language == Language::Extended { self.charge(cost()) } else { Ok(()) }
    }

    pub(super) fn fuel_left(&self) -> u64 {
        self.fuel_left
    }

    pub(super) fn look_up(&self, name: &str) -> Option<&Value> {
        let innermost = self.bound.iter().rfind(|(bound, _)| *bound == name);
        innermost.map(|(_, value)| value).or_else(|| self.env.get(name))
    }

    fn object(&mut self, fields: &[(&Text, Expr<'a>)]) -> Outcome {
        self.charge(1)?;
        Limits::of(self.language).object_keys.check(fields.len())?;
        let mut tally = Tally::new(self.language);
        let mut members = Vec::with_capacity(fields.len());
        for (key, field) in fields {
            let value = self.evaluate(field)?;
            tally.member(key, &value)?;
            members.push((Text::clone(key), value));
        }
        let map = Value::Map(members.into());
        self.surcharge(|| cost::holding(&map))?;
        Ok(map)
    }
}
