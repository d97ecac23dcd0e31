//! `algal tool-def`. A model's call to the tool is the `--args` of `algal call --interface`.

use algal::Signature;
use algal::store::Database;
use algal_contract::{Map, Value, value};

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
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load()?;
        self.host.offline(&store)?.admit(&program)?;
        let (declared, Signature { name, description, inputs, .. }) =
            (&program.interface()?.inputs, program.signature());
        let fields = declared
            .iter()
            .filter_map(|(name, target)| Some((name, inputs.iter().find(|input| input.target == *target)?)));
        let required: Value =
            fields.clone().filter(|(_, field)| !field.optional).map(|(name, _)| name).collect();
        let properties: Map = fields.map(|(name, field)| (name.clone(), &field.schema)).collect();
        let inputs = value!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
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
