//! The evaluator's state: fuel and the values of the names in scope.

use super::call::Call;
use super::limits::{self, Limits, Tally};
use super::ops::{Apply, Giving};
use super::tree::{Application, Expr, Place, Read};
use super::{ExprError, ExprErrorCode, Language, Outcome, cost};
use crate::{Text, Value, value};

pub(super) struct Machine<'a> {
    pub(super) language: Language,
    /// The names that the program is given, each with its place in `given`.
    names: &'a [(Text, usize)],
    given: &'a [Value],
    /// Innermost last.
    bound: Vec<Value>,
    fuel_left: u64,
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        language: Language,
        names: &'a [(Text, usize)],
        given: &'a [Value],
        fuel: u64,
    ) -> Machine<'a> {
        Machine { language, names, given, bound: Vec::new(), fuel_left: fuel }
    }

    pub(super) fn evaluate(&mut self, expression: &Expr) -> Outcome {
        match expression {
            Expr::Read(read) => self.read(read),
            Expr::Literal(value) => {
                self.charge(1)?;
                limits::validate(value, self.language)?;
                Ok(value.clone())
            }
            Expr::Object(fields) => self.object(fields),
            Expr::Call(application) => match application.operator.apply {
                Apply::Choice(apply) => self.apply(application, apply),
                Apply::Truth(apply) => self.apply(application, apply).map(Value::Bool),
                Apply::Number(apply) => self.apply(application, apply).map(Value::Number),
                Apply::Any(apply) => {
                    let value = self.apply(application, apply)?;
                    if application.operator.builds {
                        self.surcharge(|| cost::holding(&value))?;
                    }
                    limits::validate(&value, self.language).map(|()| value)
                }
            },
        }
    }

    pub(super) fn evaluate_with<const N: usize>(&mut self, values: [Value; N], body: &Expr) -> Outcome {
        let outer = self.bound.len();
        self.bound.extend(values);
        let outcome = self.evaluate(body);
        self.bound.truncate(outer);
        outcome
    }

    /// Evaluates an expression that is sure to give a number. `None`, with nothing charged, for any other.
    #[inline(always)]
    pub(super) fn number(&mut self, expression: &Expr) -> Outcome<Option<f64>> {
        match expression {
            Expr::Literal(Value::Number(number)) => self.charge(1).map(|()| Some(*number)),
            Expr::Read(read) if let (&Value::Number(number), []) = (self.at(read.place), &read.keys[..]) => {
                self.charge(read.base_cost)?;
                self.charge(1).map(|()| Some(number))
            }
            Expr::Call(application) if let Apply::Number(apply) = application.operator.apply => {
                self.apply(application, apply).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The same for a truth.
    #[inline(always)]
    pub(super) fn truth(&mut self, expression: &Expr) -> Outcome<Option<bool>> {
        match expression {
            Expr::Call(application) if let Apply::Truth(apply) = application.operator.apply => {
                self.apply(application, apply).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A charge is all or nothing: one that cannot be met uses no fuel.
    #[inline]
    pub(super) fn charge(&mut self, cost: usize) -> Outcome<()> {
        let left = self.fuel_left;
        self.fuel_left = left.checked_sub(cost as u64).ok_or_else(|| out_of_fuel(cost, left))?;
        Ok(())
    }

    /// A charge that only the extended language makes, for work that the shared one keeps small by its limits.
    pub(super) fn surcharge(&mut self, cost: impl FnOnce() -> usize) -> Outcome<()> {
        if self.language == Language::Extended { self.charge(cost()) } else { Ok(()) }
    }

    pub(super) fn fuel_left(&self) -> u64 {
        self.fuel_left
    }

    /// For a name that is known only now. `visible` names the bound values.
    pub(super) fn look_up(&self, name: &str, visible: &[Text]) -> Option<&Value> {
        Place::of(name, visible, self.names).map(|place| self.at(place))
    }

    #[inline]
    fn at(&self, place: Place) -> &Value {
        match place {
            Place::Given(index) => &self.given[index],
            Place::Bound(index) => &self.bound[index],
        }
    }

    /// Charges as `get` does: for itself, and then for each argument that it reaches. What a name holds has been validated.
    fn read(&mut self, read: &Read) -> Outcome {
        self.charge(read.base_cost)?;
        self.charge(1)?;
        let (mut found, mut steps) = (Some(self.at(read.place)), 0);
        for key in &read.keys {
            let Some(holder) = found else { break };
            (found, steps) = (holder.get(key), steps + 1);
        }
        let value = found.cloned().unwrap_or_default();
        (0..steps).try_for_each(|_| self.charge(1))?;
        Ok(value)
    }

    #[inline(always)]
    fn apply<T>(&mut self, application: &Application, apply: Giving<T>) -> Outcome<T> {
        self.charge(application.base_cost)?;
        apply(&mut Call::new(self, application))
    }

    #[inline(never)]
    fn object(&mut self, fields: &[(Text, Expr)]) -> Outcome {
        self.charge(1)?;
        Limits::of(self.language).object_keys.check(fields.len())?;
        let mut tally = Tally::new(self.language);
        let mut members: Vec<(Text, Value)> = Vec::with_capacity(fields.len());
        let mut counted = 0;
        for (key, field) in fields {
            let value = self.evaluate(field)?;
            // A few brief members are far from any limit, so they are counted only once another joins them.
            let can_wait = counted == 0 && members.len() < Value::FEW && value.is_brief_under(key);
            members.push((key.clone(), value));
            if !can_wait {
                members[counted..].iter().try_for_each(|(key, value)| tally.member(key, value))?;
                counted = members.len();
            }
        }
        let map = Value::Map(members.into());
        self.surcharge(|| cost::holding(&map))?;
        if counted > 0 {
            limits::validate(&map, self.language)?;
        }
        Ok(map)
    }
}

#[cold]
fn out_of_fuel(cost: usize, left: u64) -> ExprError {
    ExprError::new(ExprErrorCode::Fuel, value!({ "cost": cost, "left": left }))
}
