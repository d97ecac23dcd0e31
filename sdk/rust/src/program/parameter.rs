//! A program's parameters, and what each is called.

use algal_contract::manifest::{CellKind, Endpoint, Port};
use algal_contract::{Error, ErrorCode, Manifest, Result, Text};

use super::Program;
use crate::words::unknown;

/// A port of an input cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Its name in the source, else in the interface, else its port's, with the cell if need be.
    pub name: String,
    /// The cell and the port.
    pub target: Endpoint,
    /// What it takes.
    pub port: &'a Port,
}

impl Program {
    /// Its parameters.
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        let ports = input_ports(&self.manifest);
        let interface = self.manifest.interface().map_or(&[][..], |interface| &interface.inputs);
        let in_source = self.compilation().map_or(&[][..], |compiled| &compiled.parameters);
        let name = |target: &Endpoint| {
            if let Some(parameter) = in_source.iter().find(|parameter| parameter.port == target.port) {
                return parameter.name.to_string();
            }
            if let Some((name, _)) = interface.iter().find(|(_, exposed)| exposed == target) {
                return name.to_string();
            }
            let shared =
                ports.iter().any(|(other, _)| other.port == target.port && other.cell != target.cell)
                    || interface.iter().any(|(name, _)| *name == target.port);
            if shared { target.to_string() } else { target.port.to_string() }
        };
        ports
            .iter()
            .map(|(target, port)| Parameter { name: name(target), target: target.clone(), port })
            .collect()
    }

    /// The parameter of this name. The error says which was probably meant.
    pub fn parameter(&self, name: &str) -> Result<Parameter<'_>> {
        let all = self.parameters();
        all.iter().find(|parameter| parameter.name == name).cloned().ok_or_else(|| no_such(name, &all))
    }
}

pub(super) fn no_such(name: &str, known: &[Parameter]) -> Error {
    Error::new(ErrorCode::ParseFailed, unknown("parameter", name, known.iter().map(|it| it.name.as_str())))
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
