//! Resolving a manifest's own interface.

use super::{AdmitError, Boundary, Node, PortIndex, Site};
use crate::manifest::{CellKind, Endpoint, Manifest};
use crate::{Error, ErrorCode, Text};

/// The inputs and the outputs.
pub(super) fn resolve(manifest: &Manifest, nodes: &[Node]) -> Result<(Boundary, Boundary), AdmitError> {
    let Some(interface) = manifest.interface() else { return Ok(Default::default()) };
    let resolver = Resolver { manifest, nodes };
    Ok((
        resolver.side(&interface.inputs, Site::Input, |name, target| resolver.input(name, target))?,
        resolver
            .side(&interface.outputs, Site::Output, |name, target| resolver.port("output", name, target))?,
    ))
}

struct Resolver<'a> {
    manifest: &'a Manifest,
    nodes: &'a [Node],
}

impl Resolver<'_> {
    fn side(
        &self,
        entries: &[(Text, Endpoint)],
        site: fn(Text) -> Site,
        find: impl Fn(&str, &Endpoint) -> Result<PortIndex, String>,
    ) -> Result<Boundary, AdmitError> {
        let mut targets = Vec::with_capacity(entries.len());
        for (name, target) in entries {
            targets.push(find(name, target).map_err(|message| {
                let error = Error::new(ErrorCode::InterfaceMismatch, message);
                AdmitError::new(error, self.manifest, site(name.clone()))
            })?);
        }
        let ports = (entries.iter().zip(&targets)).map(|((name, _), target)| {
            (name.clone(), self.nodes[target.cell].outputs[target.port].1.clone())
        });
        Ok(Boundary { ports: ports.collect(), targets })
    }

    fn input(&self, name: &str, target: &Endpoint) -> Result<PortIndex, String> {
        match self.manifest.position(&target.cell).map(|index| &self.manifest.cells()[index].kind) {
            Some(CellKind::Input { .. }) => self.port("input", name, target),
            Some(_) => Err(format!(r#"interface input "{name}" must target an input cell"#)),
            None => Err(format!(
                r#"organism "{}" interface references missing cell "{}""#,
                self.manifest.key(),
                target.cell
            )),
        }
    }

    fn port(&self, side: &str, name: &str, target: &Endpoint) -> Result<PortIndex, String> {
        let in_cell =
            |cell: usize| Some(PortIndex { cell, port: self.nodes[cell].outputs.position(&target.port)? });
        let found = self.manifest.position(&target.cell).and_then(in_cell);
        found.ok_or_else(|| format!(r#"interface {side} "{name}" targets missing port "{target}""#))
    }
}
