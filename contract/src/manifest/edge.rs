//! What connects cells to each other, and a manifest to its callers.

use std::fmt;

use super::Expression;
use crate::expr::Evaluation;
use crate::{Map, Text, Value};

/// A port of a cell, by name. It displays as `cell.port`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// The cell's id.
    pub cell: Text,
    /// The port's name.
    pub port: Text,
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.cell, self.port)
    }
}

/// A connection from an output port to an input port.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The producer.
    pub from: Endpoint,
    /// The consumer.
    pub to: Endpoint,
    /// What a value must satisfy to be delivered.
    pub guard: Option<Guard>,
    /// Whether the edge carries the producer's failure record instead of a value.
    pub on_fail: bool,
}

/// A condition on the value that an edge carries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// The value is this label.
    Label(Text),
    /// The value is an object with a certain string in one member.
    Field {
        /// The member's key.
        field: Text,
        /// The string.
        equals: Text,
    },
    /// This program, with the value bound to `value`, gives `true`.
    Expr(Expression),
}

impl Guard {
    /// Its program, if it has one.
    pub fn expression(&self) -> Option<&Expression> {
        if let Guard::Expr(expression) = self { Some(expression) } else { None }
    }

    /// Puts a value to the test, which it passes if the result is `true`. Only a program uses fuel, or can give
    /// anything but a boolean.
    pub fn evaluate(&self, value: &Value) -> Evaluation {
        let passes = match self {
            Guard::Label(label) => value.as_text() == Some(label),
            Guard::Field { field, equals } => value.get(field).and_then(Value::as_text) == Some(equals),
            Guard::Expr(expression) => return expression.evaluate(&Map::from_iter([("value", value)])),
        };
        Evaluation { result: Ok(Value::Bool(passes)), fuel: 0 }
    }
}

/// The named ports that a manifest shows to its callers, in written order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// Each input, and the port of an `input` cell that it supplies.
    pub inputs: Vec<(Text, Endpoint)>,
    /// Each output, and the output port that it is read from.
    pub outputs: Vec<(Text, Endpoint)>,
}
