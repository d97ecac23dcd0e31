//! `algal tool-def`. A model's call to the tool is the `--args` of `algal call --interface`.

use algal_analysis::Questions;
use algal_analysis::typing::{Shape, Slot, Typing};
use algal_contract::manifest::{Port, PortType};
use algal_contract::{Map, Value, value};
use algal_runtime::DiskStore;

use super::succeed;
use crate::exit::Result;
use crate::host::HostFlags;
use crate::program::{Program, ProgramArgs};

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
        let comments = Comments::of(&program);
        let property = |name: &str, port| match &comments {
            Some(comments) => comments.describe_port(name, schema(port)),
            None => schema(port),
        };
        let properties: Map =
            graph.inputs().ports.iter().map(|(name, port)| (name.clone(), property(name, port))).collect();
        let inputs = value!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        let manifest = &program.manifest;
        let name = manifest.key().trim_start_matches("organism:").replace('-', "_");
        let written = comments.and_then(|comments| comments.of_program());
        let description = written.as_deref().unwrap_or(manifest.note().unwrap_or(manifest.name()));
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

/// The `///` comments of a program. Other comments are the author's own notes, and no model should see them.
struct Comments<'a> {
    typing: Typing<'a>,
    parameters: Vec<(&'a str, Slot)>,
}

impl<'a> Comments<'a> {
    fn of(program: &'a Program) -> Option<Comments<'a>> {
        let (findings, compiler) = program.compiled()?;
        let typing = compiler.typing(&findings.entry)?;
        let ports = program.source.as_ref()?.compiled.parameters.iter().map(|parameter| &*parameter.port);
        Some(Comments { parameters: ports.zip(typing.program()?.parameters).collect(), typing })
    }

    fn of_program(&self) -> Option<String> {
        self.typing.parse().root().program()?.description()
    }

    fn describe_port(&self, name: &str, schema: Value) -> Value {
        match self.parameters.iter().find(|(port, _)| *port == name) {
            Some((_, parameter)) => self.describe(parameter, &schema),
            None => schema,
        }
    }

    fn describe(&self, slot: &Slot, schema: &Value) -> Value {
        let schema = self.describe_parts(&slot.shape, schema);
        match schema.as_map().zip(self.typing.description(slot)) {
            Some((keywords, text)) => keywords.with("description", text).into(),
            None => schema,
        }
    }

    fn describe_parts(&self, shape: &Shape, schema: &Value) -> Value {
        let Some(keywords) = schema.as_map() else { return schema.clone() };
        if let Some((item, items)) = shape.item().zip(keywords.get("items")) {
            return keywords.with("items", self.describe_parts(&item, items)).into();
        }
        let mut properties = keywords.get("properties").and_then(Value::as_map).cloned().unwrap_or_default();
        for field in shape.fields() {
            // A `json` field has no schema of its own.
            let bare = properties.get(&field.name).cloned().unwrap_or_else(|| value!({}));
            let described = self.describe(&field, &bare);
            if described != bare {
                properties = properties.with(field.name, described);
            }
        }
        if properties.is_empty() { schema.clone() } else { keywords.with("properties", properties).into() }
    }
}
