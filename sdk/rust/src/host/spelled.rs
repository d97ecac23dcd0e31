//! A tool whose inputs and outputs go by their names in the source, and not by its ports'.

use std::sync::Arc;

use algal_analysis::Questions;
use algal_contract::manifest::Ports;
use algal_contract::names::kebab;
use algal_contract::{Digest, Result, Text};
use algal_runtime::{Reply, Tool, ToolCall};

use crate::program::Program;

pub(super) fn as_in_source(
    tool: Arc<dyn Tool>,
    declared: &algal_compiler::Tool,
    program: &Program,
) -> Arc<dyn Tool> {
    let parameters = parameters(declared, program).unwrap_or_default();
    Arc::new(Spelled { tool, parameters, outputs: declared.signature.outputs.clone() })
}

fn parameters(declared: &algal_compiler::Tool, program: &Program) -> Option<Vec<Text>> {
    let ((files, compiler), at) = (program.compiled()?, &declared.location);
    let text = files.text(&at.source)?;
    let callable =
        compiler.typing(&at.source)?.callee(text.get(std::ops::Range::<usize>::from(at.range))?)?;
    Some(callable.parameters.into_iter().map(|slot| slot.name).collect())
}

struct Spelled {
    tool: Arc<dyn Tool>,
    parameters: Vec<Text>,
    outputs: Ports,
}

impl Tool for Spelled {
    fn call(&self, call: &ToolCall) -> Reply {
        let name =
            |port: &Text| self.parameters.iter().find(|name| kebab(name) == *port).unwrap_or(port).clone();
        let mut call = call.clone();
        call.inputs = call.inputs.iter().map(|(port, value)| (name(port), value)).collect();
        let mut reply = self.tool.call(&call);
        reply.result = reply.result.map(|answer| self.outputs.respell(&answer));
        reply
    }

    fn check(&self) -> Result<()> {
        self.tool.check()
    }

    fn identity(&self) -> Option<Digest> {
        self.tool.identity()
    }

    fn is_script(&self) -> bool {
        self.tool.is_script()
    }
}
