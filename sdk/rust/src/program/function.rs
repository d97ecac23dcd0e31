//! A program with no effects, as a function that needs no host and leaves no receipt.

use std::fmt;

use algal_contract::admit::PortIndex;
use algal_contract::{Error, ErrorCode, Result, Value};
use algal_runtime::{Called, PureFunction};

use super::{Field, Program};

/// A pure program, ready to be called many times. Each thread needs its own clone, which is cheap.
#[derive(Clone)]
pub struct Function {
    pub(crate) program: Program,
    pure: PureFunction,
    parameters: Vec<Field>,
    /// How many arguments reach the last parameter that has no default.
    required: usize,
}

impl Program {
    /// Makes a function of a program that only computes. It may call other such programs, loop and catch failures.
    ///
    /// # Errors
    ///
    /// `TYPE_MISMATCH`, with the place, if it can call a model or a tool, ask a person or use a store.
    /// `INTERFACE_MISMATCH` for a manifest that does not declare exactly one output. Also if a host would refuse to run it.
    pub fn function(&self) -> Result<Function> {
        self.check_runnable()?;
        let (graph, parameters) = (self.admit_alone()?, self.signature().inputs);
        let [output] = graph.outputs().targets[..] else {
            let message = format!("{}: a function needs an interface with one output", self.path.display());
            return Err(Error::new(ErrorCode::InterfaceMismatch, message));
        };
        let port = |Field { target, .. }: &Field| {
            let cell = self.manifest.cells().iter().position(|cell| cell.id == target.cell)?;
            Some(PortIndex { cell, port: graph.nodes()[cell].outputs.position(&target.port)? })
        };
        let inputs = parameters.iter().filter_map(port).collect();
        let pure = PureFunction::new(graph, inputs, output).map_err(|cell| {
            let place =
                self.place(&cell).unwrap_or_else(|| format!("{}: cell `{cell}`", self.path.display()));
            Error::new(
                ErrorCode::TypeMismatch,
                format!("{place}: this has an effect, so the program is not pure"),
            )
        })?;
        let required = parameters.iter().rposition(|it| !it.optional).map_or(0, |last| last + 1);
        Ok(Function { program: self.clone(), pure, parameters, required })
    }
}

impl Function {
    /// Its parameters, in the order of the source.
    pub fn parameters(&self) -> &[Field] {
        &self.parameters
    }

    /// Gives the result, the failure and the work that a run on these arguments would have.
    ///
    /// Arguments go by position, and those at the end may be left out if they have defaults. With too many or too few,
    /// the result is an error and the work is 0.
    #[inline]
    pub fn call(&mut self, arguments: &[Value]) -> Called {
        if (self.required..=self.parameters.len()).contains(&arguments.len()) {
            self.pure.call(arguments)
        } else {
            Called::refused(self.miscount(arguments.len()))
        }
    }

    fn miscount(&self, given: usize) -> Error {
        match self.parameters.iter().skip(given).find(|it| !it.optional) {
            Some(Field { name, .. }) => {
                Error::new(ErrorCode::InputMissing, format!("there is no value for the parameter `{name}`"))
            }
            None => {
                let message = format!("too many arguments: {given} for {}", self.parameters.len());
                Error::new(ErrorCode::ParseFailed, message)
            }
        }
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Function")
            .field(&Vec::from_iter(self.parameters.iter().map(|it| &it.name)))
            .finish()
    }
}
