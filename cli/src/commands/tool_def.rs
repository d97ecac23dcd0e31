//! `algal tool-def`. A model's call to the tool is the `--args` of `algal call --interface`.

use algal_contract::manifest::{Port, PortType};
use algal_contract::{Map, Value, value};
use algal_runtime::DiskStore;

use super::succeed;
use crate::exit::Result;
use crate::host::HostFlags;
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Whose shape of tool definition to print
    #[arg(long, default_value = "openai")]
    format: Provider,
    #[command(flatten)]
    host: HostFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Provider {
    Openai,
    Anthropic,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let mut program = self.program.load()?;
        let graph = self.host.admit(&mut program, &store)?;
        let required: Value = program.interface()?.inputs.iter().map(|(name, _)| name).collect();
        let properties: Map =
            graph.inputs().ports.iter().map(|(name, port)| (name.clone(), schema(port))).collect();
        let inputs = value!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let manifest = &program.manifest;
        let name = manifest.key().trim_start_matches("organism:").replace('-', "_");
        let description = manifest.note().unwrap_or(manifest.name());
        succeed(&match self.format {
            Provider::Openai => {
                value!({ "type": "function", "function": { "name": name, "description": description, "parameters": inputs } })
            }
            Provider::Anthropic => {
                value!({ "name": name, "description": description, "input_schema": inputs })
            }
        })
    }
}

/// The JSON Schema of an input cell's port, which always holds one value.
fn schema(port: &Port) -> Value {
    match &port.ty {
        PortType::Json(None) => value!({}),
        PortType::Json(Some(schema)) => schema.document().clone(),
        PortType::Choice(Some(labels)) => {
            value!({ "type": "string", "enum": labels.iter().collect::<Value>() })
        }
        PortType::Ref => value!({ "type": "string", "pattern": "^sha256:[0-9a-f]{64}$" }),
        PortType::Text | PortType::Choice(None) | PortType::Cap(_) => value!({ "type": "string" }),
    }
}
