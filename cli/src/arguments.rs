//! A run's arguments, from a file or from `--arg`, and what is likely wrong with them.
//!
//! The runtime ignores an argument that names no port, and skips the cells that lack one. That looks like
//! success, so the mistakes are caught here.

use std::path::PathBuf;

use algal_contract::manifest::{CellKind, Endpoint, Port, PortType};
use algal_contract::{Error, ErrorCode, Manifest, Map, Result, Text, Value, json};

use crate::exit::usage;
use crate::program::Program;
use crate::{files, terminal};

const MAX_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct ArgumentFlags {
    /// A text, number or boolean parameter, named as in the source
    #[arg(long, value_name = "NAME=TEXT")]
    arg: Vec<String>,
    /// A parameter of any other type
    #[arg(long, value_name = "NAME=JSON")]
    arg_json: Vec<String>,
    /// All arguments as JSON, {"input": {PORT: value}}; - is standard input
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
}

/// A port of an input cell.
struct Parameter<'a> {
    /// What `--arg` calls it.
    name: String,
    target: Endpoint,
    port: &'a Port,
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
    /// What `--arg` means by `text`. Bounds and labels are left to the run, which records their breach.
    fn read(&self, text: &str) -> Result<Value> {
        let Parameter { name, target, port } = self;
        let refuse = |wanted| usage(format_args!("--arg {name}: expected {wanted}, found `{text}`"));
        match Spelling::of(port) {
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

impl ArgumentFlags {
    /// The arguments by cell and port. A named one replaces the file's.
    pub(crate) fn read(&self, program: &Program) -> Result<Value> {
        self.complete(self.file(by_cell)?, program)
    }

    /// Like [`Self::read`], for a file that holds exactly the inputs of the program's interface.
    pub(crate) fn read_by_interface(&self, program: &Program) -> Result<Value> {
        let mismatch = |message| Error::new(ErrorCode::InterfaceMismatch, message);
        let inputs = &program.interface()?.inputs;
        let mut args = Map::new();
        for (name, value) in self.file(|args| files::object(args, "{NAME: value}"))?.iter() {
            let names = inputs.iter().map(|(name, _)| name.as_str());
            let input = inputs.iter().find(|(declared, _)| declared == name);
            let (_, target) = input.ok_or_else(|| mismatch(unknown("interface input", name, names)))?;
            args = set(&args, target, value.clone());
        }
        let args = self.add_named(args, &parameters(program))?;
        match inputs.iter().find(|(_, target)| !is_given(&args, target)) {
            Some((name, _)) => Err(mismatch(format!("no value for the interface input `{name}`"))),
            None => Ok(args.into()),
        }
    }

    fn file(&self, interpret: fn(Value) -> Result<Map>) -> Result<Map> {
        let read = |path| files::read_or_stdin(path, files::SMALL, interpret);
        Ok(self.args.as_deref().map(read).transpose()?.unwrap_or_default())
    }

    fn complete(&self, from_file: Map, program: &Program) -> Result<Value> {
        let parameters = parameters(program);
        strays(&from_file, &parameters).take(MAX_WARNINGS).for_each(terminal::warn);
        let args = self.add_named(from_file, &parameters)?;
        let missing =
            parameters.iter().filter(|wanted| !wanted.port.optional && !is_given(&args, &wanted.target));
        for Parameter { name, target, port } in missing {
            let flag = match Spelling::of(port) {
                Spelling::Text => format!("--arg {name}=TEXT"),
                Spelling::Number => format!("--arg {name}=NUMBER"),
                Spelling::Boolean => format!("--arg {name}=true|false"),
                Spelling::Json => format!("--arg-json {name}=JSON"),
            };
            if !self.arg.is_empty() || !self.arg_json.is_empty() {
                return Err(usage(format_args!("no value for the parameter `{name}`; add {flag}")));
            }
            let Endpoint { cell, port } = target;
            terminal::warn(format_args!(
                "no value for the parameter `{name}`, so whatever needs it is skipped; \
                 add {flag}, or {{\"{cell}\": {{\"{port}\": ...}}}} to the --args file"
            ));
        }
        Ok(args.into())
    }

    fn add_named(&self, mut args: Map, parameters: &[Parameter]) -> Result<Map> {
        for assignment in &self.arg {
            let (parameter, text) = split("--arg", assignment, parameters)?;
            args = set(&args, &parameter.target, parameter.read(text)?);
        }
        for assignment in &self.arg_json {
            let (Parameter { name, target, .. }, text) = split("--arg-json", assignment, parameters)?;
            let value = json::parse(text)
                .map_err(|error| usage(format_args!("--arg-json {name}: {}", error.message)))?;
            args = set(&args, target, value);
        }
        Ok(args)
    }
}

/// The likeliest mistake is to leave out the cell, and list the parameters at the top.
fn by_cell(document: Value) -> Result<Map> {
    let cells = files::object(document, "{INPUT-CELL: {PORT: value}}")?;
    if let Some((key, _)) = cells.iter().find(|(_, ports)| ports.as_map().is_none()) {
        let message = format!(
            "`{key}` must be an input cell with an object of ports; parameters go inside one, as in {{\"input\": {{PORT: value}}}}"
        );
        return Err(Error::new(ErrorCode::ParseFailed, message));
    }
    Ok(cells)
}

fn split<'a>(
    flag: &str,
    assignment: &'a str,
    parameters: &'a [Parameter],
) -> Result<(&'a Parameter<'a>, &'a str)> {
    let Some((name, value)) = assignment.split_once('=') else {
        return Err(usage(format_args!("{flag} takes NAME=VALUE, but `{assignment}` has no `=`")));
    };
    match parameters.iter().find(|parameter| parameter.name == name) {
        Some(parameter) => Ok((parameter, value)),
        None => Err(usage(unknown("parameter", name, parameters.iter().map(|known| known.name.as_str())))),
    }
}

/// Each goes by its name in the source, else in the interface, else by its port, with the cell if need be.
fn parameters(program: &Program) -> Vec<Parameter<'_>> {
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

/// A sentence for each entry of an arguments file that reaches no port.
fn strays<'a>(args: &'a Map, parameters: &'a [Parameter]) -> impl Iterator<Item = String> + 'a {
    let targets = || parameters.iter().map(|parameter| &parameter.target);
    args.iter().flat_map(move |(cell, given)| {
        let ports =
            move || targets().filter(move |target| target.cell == *cell).map(|target| target.port.as_str());
        let is_cell = ports().next().is_some();
        let stray_cell =
            (!is_cell).then(|| unknown("input cell", cell, targets().map(|target| target.cell.as_str())));
        let names = given.as_map().filter(|_| is_cell).into_iter().flat_map(Map::keys);
        let stray_ports = names.filter(move |name| !ports().any(|port| port == *name));
        stray_cell.into_iter().chain(stray_ports.map(move |name| unknown("input port", name, ports())))
    })
}

/// Says that `name` is not among the `known`, and which was probably meant.
fn unknown<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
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

fn is_given(args: &Map, target: &Endpoint) -> bool {
    args.get(&target.cell).is_some_and(|ports| ports.get(&target.port).is_some())
}

fn set(args: &Map, target: &Endpoint, value: Value) -> Map {
    let ports = args.get(&target.cell).and_then(Value::as_map).cloned().unwrap_or_default();
    args.with(target.cell.clone(), ports.with(target.port.clone(), value))
}
