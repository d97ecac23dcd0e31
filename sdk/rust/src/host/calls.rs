//! Saying why a call of a pure program fails.

use algal_contract::{Map, Value};
use algal_options::Options;

use super::{Host, RunOptions};
use crate::program::Function;
use crate::run::Problem;

impl Function {
    /// Why the [call](Self::call) with these arguments fails, at its place and in the words of the source. It makes a
    /// whole run, and so is for showing one failure.
    pub fn diagnose(&self, arguments: &[Value]) -> Option<Problem> {
        let named: Map = self.parameters().iter().map(|it| it.name.as_str()).zip(arguments).collect();
        let host = Host::builder(Options::default()).build().ok()?;
        host.run(&self.program, Value::from(named), &RunOptions::default()).ok()?.diagnosis()?.ending
    }
}
