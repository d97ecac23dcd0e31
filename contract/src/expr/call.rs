//! What an operator sees while it runs: its unevaluated arguments, and the means to pay and to fail.

use super::constant::Constant;
use super::limits::{Limits, Tally};
use super::machine::Machine;
use super::tree::{Application, Expr};
use super::{ExprError, ExprErrorCode, Language, Outcome, cost};
use crate::{List, Map, Text, Value, value};

pub(super) struct Call<'m, 'a> {
    machine: &'m mut Machine<'a>,
    application: &'m Application,
}

impl<'m, 'a> Call<'m, 'a> {
    pub(super) fn new(machine: &'m mut Machine<'a>, application: &'m Application) -> Self {
        Call { machine, application }
    }

    pub(super) fn language(&self) -> Language {
        self.machine.language
    }

    pub(super) fn limits(&self) -> &'static Limits {
        Limits::of(self.language())
    }

    pub(super) fn constant(&self) -> Option<&'m Constant> {
        self.application.constant.as_deref()
    }

    pub(super) fn argument_count(&self) -> usize {
        self.application.arguments.len()
    }

    /// Evaluates one argument and checks its type at once.
    #[inline]
    pub(super) fn argument<T: Operand>(&mut self, position: usize) -> Outcome<T> {
        match T::directly(self.machine, &self.application.arguments[position])? {
            Some(operand) => Ok(operand),
            None => self.value(position).and_then(|value| self.cast(position, value)),
        }
    }

    /// Evaluates one argument of any type.
    #[inline]
    pub(super) fn value(&mut self, position: usize) -> Outcome {
        self.machine.evaluate(&self.application.arguments[position])
    }

    /// [`Call::all`] for two arguments. They go to `numbers` if they are plainly that, and else to `values`.
    #[inline]
    pub(super) fn both<T>(
        &mut self,
        numbers: impl FnOnce(&mut Self, f64, f64) -> Outcome<T>,
        values: impl FnOnce(&mut Self, Value, Value) -> Outcome<T>,
    ) -> Outcome<T> {
        let first = self.machine.number(&self.application.arguments[0])?;
        if let Some(first) = first
            && let Some(second) = self.machine.number(&self.application.arguments[1])?
        {
            return numbers(self, first, second);
        }
        let (first, second) = self.two_values(first)?;
        values(self, first, second)
    }

    /// It measures only what may be large. `first` is the first argument, if that has been evaluated.
    fn two_values(&mut self, first: Option<f64>) -> Outcome<(Value, Value)> {
        let first = first.map_or_else(|| self.value(0), |number| Ok(number.into()))?;
        if !first.is_brief() {
            self.tally(&[&first])?;
        }
        let second = self.value(1)?;
        if !first.is_brief() || !second.is_brief() {
            self.tally(&[&first, &second])?;
        }
        Ok((first, second))
    }

    fn tally(&self, arguments: &[&Value]) -> Outcome<()> {
        let mut tally = Tally::new(self.language());
        arguments.iter().try_for_each(|argument| tally.argument(argument))
    }

    /// Evaluates the first two arguments, each checked as soon as it has a value.
    pub(super) fn pair<A: Operand, B: Operand>(&mut self) -> Outcome<(A, B)> {
        Ok((self.argument(0)?, self.argument(1)?))
    }

    /// Evaluates an argument that counts or indexes items.
    pub(super) fn index(&mut self, position: usize, role: &str) -> Outcome<Index> {
        match Index::from_value(self.argument(position)?) {
            Ok(index) => Ok(index),
            Err(other) => Err(self.not_an_index(position, role, Index::WANT, &other)),
        }
    }

    /// In the extended language a type error always means a wrong kind.
    pub(super) fn not_an_index(&self, position: usize, role: &str, want: &str, got: &Value) -> ExprError {
        match (self.language(), got) {
            (Language::Extended, Value::Number(_)) => {
                self.explained_error(ExprErrorCode::Arg, &format!("{role} must be a whole number, 0 or more"))
            }
            _ => self.type_error(position, want, kind(got)),
        }
    }

    /// Refuses a fraction. It saturates, which is past any length or date.
    pub(super) fn whole(&self, number: f64, role: &str) -> Outcome<i64> {
        if number.fract() != 0.0 {
            return Err(self.explained_error(ExprErrorCode::Arg, &format!("{role} must be a whole number")));
        }
        Ok(number as i64)
    }

    /// Evaluates every argument, limiting their total size, and only then checks their types.
    pub(super) fn all<T: Operand>(&mut self) -> Outcome<Vec<T>> {
        let mut tally = Tally::new(self.language());
        let mut values = Vec::with_capacity(self.argument_count());
        for argument in &self.application.arguments {
            let value = self.machine.evaluate(argument)?;
            tally.argument(&value)?;
            values.push(value);
        }
        self.cast_all(values)
    }

    /// Evaluates the last argument with the binders bound to `values`.
    pub(super) fn body<const N: usize>(&mut self, values: [Value; N]) -> Outcome {
        let arguments = &self.application.arguments;
        self.machine.evaluate_with(values, &arguments[arguments.len() - 1])
    }

    pub(super) fn look_up(&self, name: &str) -> Outcome {
        self.machine.look_up(name, &self.application.visible).cloned().ok_or_else(|| ExprError::unbound(name))
    }

    pub(super) fn charge(&mut self, cost: usize) -> Outcome<()> {
        self.machine.charge(cost)
    }

    /// Pays for text: by the byte in the shared language, and by the block in the extended one.
    pub(super) fn charge_text(&mut self, bytes: usize) -> Outcome<()> {
        self.charge(self.language().pick(bytes, cost::blocks(bytes)))
    }

    /// A charge that only the extended language makes.
    pub(super) fn surcharge(&mut self, cost: impl FnOnce() -> usize) -> Outcome<()> {
        self.machine.surcharge(cost)
    }

    #[inline]
    pub(super) fn cast<T: Operand>(&self, position: usize, value: Value) -> Outcome<T> {
        T::from_value(value).map_err(|value| self.type_error(position, T::WANT, kind(&value)))
    }

    /// Checks a run of values. An error gives the index within the run as the argument number.
    pub(super) fn cast_all<T: Operand>(&self, values: impl IntoIterator<Item = Value>) -> Outcome<Vec<T>> {
        values.into_iter().enumerate().map(|(index, value)| self.cast(index, value)).collect()
    }

    #[cold]
    pub(super) fn type_error(&self, position: usize, want: &str, got: &str) -> ExprError {
        let details = value!({ "op": self.name(), "arg": position, "want": want, "got": got });
        ExprError::new(ExprErrorCode::Type, details)
    }

    pub(super) fn error(&self, code: ExprErrorCode) -> ExprError {
        ExprError::new(code, value!({ "op": self.name() }))
    }

    pub(super) fn explained_error(&self, code: ExprErrorCode, what: &str) -> ExprError {
        ExprError::explained(code, self.name(), what)
    }

    fn name(&self) -> &'static str {
        self.application.operator.name
    }
}

/// The kind of a value, as errors spell it.
pub(super) fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::Text(_) => "text",
        Value::List(_) => "list",
        Value::Map(_) => "map",
    }
}

/// A type that an operator can ask of an argument.
pub(super) trait Operand: Sized {
    /// What a type error says was wanted.
    const WANT: &'static str;

    /// Gives the value back when it is of another type.
    fn from_value(value: Value) -> Result<Self, Value>;

    /// Evaluates an expression that is sure to be of this type. `None`, with nothing charged, for any other.
    #[inline]
    fn directly(_: &mut Machine, _: &Expr) -> Outcome<Option<Self>> {
        Ok(None)
    }
}

/// A whole number from zero up, of any magnitude.
#[derive(Clone, Copy)]
pub(super) struct Index(pub(super) f64);

impl Index {
    /// Saturates, which is past the end of any list.
    pub(super) fn position(self) -> usize {
        self.0 as usize
    }
}

macro_rules! operands {
    ($($operand:ty, $want:literal: $pattern:pat $(if $guard:expr)? => $taken:expr $(, $directly:ident)?;)*) => {$(
        impl Operand for $operand {
            const WANT: &'static str = $want;

            #[inline]
            fn from_value(value: Value) -> Result<Self, Value> {
                match value {
                    $pattern $(if $guard)? => Ok($taken),
                    other => Err(other),
                }
            }

            $(#[inline]
            fn directly(machine: &mut Machine, expression: &Expr) -> Outcome<Option<Self>> {
                machine.$directly(expression)
            })?
        }
    )*};
}

operands! {
    bool, "bool": Value::Bool(truth) => truth, truth;
    f64, "number": Value::Number(number) => number, number;
    Index, "nonneg integer": Value::Number(number) if number >= 0.0 && number.fract() == 0.0 => Index(number);
    Text, "string": Value::Text(text) => text;
    List, "list": Value::List(list) => list;
    Map, "map": Value::Map(map) => map;
}

impl Operand for Value {
    const WANT: &'static str = "any";

    fn from_value(value: Value) -> Result<Self, Value> {
        Ok(value)
    }
}
