//! A file's tests as data, with their names resolved and their constants evaluated. Running them is for others.

mod expectation;
mod suite;
mod target;
mod term;

use algal_contract::{Map, Text, Value};

pub use expectation::{Expectation, Observation, Operand, Unmet};
pub(crate) use suite::{findings, tests};
pub use target::{alias, own_name};

use crate::diagnostic::Location;

/// One `test` declaration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Test {
    /// Its title, which no other test of the file has.
    pub title: Text,
    /// The whole declaration.
    pub location: Location,
    /// The arguments, named as in the source. Capabilities are left out.
    pub arguments: Map,
    /// Every answer, in the order written.
    pub answers: Vec<Answer>,
    /// Unless it only tries out functions.
    pub runs_program: bool,
    /// Its `expect` statements, in order.
    pub expectations: Vec<Expectation>,
}

/// What one attempt is told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The dotted name of the effect or tool that it is for.
    pub target: Text,
    /// What it says.
    pub response: Response,
    /// Where it is written.
    pub location: Location,
}

/// The three sorts of answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    /// `fail`.
    Fail,
    /// `wait`.
    Wait,
    /// A constant, as the source has it.
    Value(Value),
}
