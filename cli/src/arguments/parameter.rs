//! A program's parameters: what they are called, and how their values are typed on the command line.

use algal_contract::manifest::{CellKind, Endpoint, Port, PortType};
use algal_contract::{Manifest, Result, Text, Value, json};

use crate::exit::usage;
use crate::program::Program;
use crate::terminal;

/// A port of an input cell.
pub(super) struct Parameter<'a> {
    /// What `--arg` calls it.
    pub(super) name: String,
    pub(super) target: Endpoint,
    pub(super) port: &'a Port,
}

/// How a port's value is written on the command line.
enum Spelling {
    Text,
    Number,
    Boolean,
    Json,
}

impl Spelling {
    fn of(port: &Port) -> Spelling {
        let PortType::Json(schema) = &port.ty else { return Spelling::Text };
        match schema.as_ref().and_then(|schema| schema.document().get("type")?.as_str()) {
            Some("string") => Spelling::Text,
            Some("number" | "integer") => Spelling::Number,
            Some("boolean") => Spelling::Boolean,
            _ => Spelling::Json,
        }
    }
}

impl Parameter<'_> {
    /// The flag that would give it a value.
    pub(super) fn flag(&self) -> String {
        let name = &self.name;
        match Spelling::of(self.port) {
            Spelling::Text => format!("--arg {name}=TEXT"),
            Spelling::Number => format!("--arg {name}=NUMBER"),
            Spelling::Boolean => format!("--arg {name}=true|false"),
            Spelling::Json => format!("--arg-json {name}=JSON"),
        }
    }

    /// A file may use its port's name too.
    pub(super) fn is_called(&self, key: &str) -> bool {
        self.name == key || self.target.port == key
    }

    /// What `--arg` means by `text`. Bounds and labels are left to the run, which records their breach.
    pub(super) fn read(&self, text: &str) -> Result<Value> {
        let Parameter { name, target, port } = self;
        let refuse = |wanted| usage(format_args!("--arg {name}: expected {wanted}, found `{text}`"));
        match Spelling::of(port) {
            Spelling::Number if json::is_rounded(text.trim()) => Err(usage(format_args!(
                "--arg {name}: a number cannot hold all the digits of {text:.40}; \
                 declare the parameter as `text`, and in JSON put the digits in double quotes"
            ))),
            Spelling::Number => json::parse(text)
                .ok()
                .filter(|value| value.as_number().is_some())
                .ok_or_else(|| refuse("a number")),
            Spelling::Boolean => {
                text.parse::<bool>().map(Value::from).map_err(|_| refuse("`true` or `false`"))
            }
            Spelling::Json if port.check(&text.into(), target).is_err() => {
                terminal::warn(format_args!(
                    "`{name}` does not take this text; to pass JSON, use --arg-json"
                ));
                Ok(text.into())
            }
            Spelling::Text | Spelling::Json => Ok(text.into()),
        }
    }
}

/// Each goes by its name in the source, else in the interface, else by its port, with the cell if need be.
pub(super) fn parameters(program: &Program) -> Vec<Parameter<'_>> {
    let ports = input_ports(&program.manifest);
    let interface = program.manifest.interface().map_or(&[][..], |interface| &interface.inputs);
    let in_source = program.source.as_ref().map_or(&[][..], |source| &source.compiled.parameters);
    let name = |target: &Endpoint| {
        if let Some(parameter) = in_source.iter().find(|parameter| parameter.port == target.port) {
            return parameter.name.to_string();
        }
        if let Some((name, _)) = interface.iter().find(|(_, exposed)| exposed == target) {
            return name.to_string();
        }
        let shared = ports.iter().any(|(other, _)| other.port == target.port && other.cell != target.cell)
            || interface.iter().any(|(name, _)| *name == target.port);
        if shared { target.to_string() } else { target.port.to_string() }
    };
    ports
        .iter()
        .map(|(target, port)| Parameter { name: name(target), target: target.clone(), port })
        .collect()
}

fn input_ports(manifest: &Manifest) -> Vec<(Endpoint, &Port)> {
    let mut ports = Vec::new();
    for cell in manifest.cells() {
        if let CellKind::Input { outputs } = &cell.kind {
            let endpoint = |port: &Text| Endpoint { cell: cell.id.clone(), port: port.clone() };
            ports.extend(outputs.iter().map(|(name, port)| (endpoint(name), port)));
        }
    }
    ports
}

/// Says that `name` is not among the `known`, and which was probably meant.
pub(super) fn unknown<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.collect();
    known.dedup();
    let lower = name.to_lowercase();
    let distances = known.iter().map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known));
    let advice = match distances.min() {
        None => "it has none".to_owned(),
        Some((distance, nearest)) if distance <= nearest.len().div_ceil(3) => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("it has `{}`", known.join("`, `")),
    };
    format!("the program has no {noun} `{name}`; {advice}")
}
