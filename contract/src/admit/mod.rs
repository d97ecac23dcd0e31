//! Admission: resolving what a manifest names, and checking that its cells fit together.
//!
//! A `spawn` cell copies a refusal into its receipt, so the messages and the order of the checks are fixed.
//!
//! ```
//! use algal_contract::admit::{MemoryCatalog, admit};
//! use algal_contract::{manifest::Manifest, value};
//!
//! let manifest = Manifest::parse(&value!({
//!     "contract": "algal.organism.v1", "key": "organism:count", "name": "Count",
//!     "cells": [
//!         { "id": "next", "kind": "fn", "fn": "inc.v1" },
//!         { "id": "start", "kind": "input", "outputs": { "n": "json" } },
//!     ],
//!     "edges": [{ "from": { "cell": "start", "port": "n" }, "to": { "cell": "next", "port": "value" } }],
//! }))?;
//! let graph = admit(&manifest, &mut MemoryCatalog::default())?;
//! assert_eq!(graph.order(), [1, 0]);
//! # Ok::<(), algal_contract::Error>(())
//! ```

mod catalog;
mod error;
mod expansion;
mod function;
mod graph;
mod interface;
mod node;
mod reach;
mod tool;
mod view;
mod wire;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use catalog::{Catalog, Fetched, MemoryCatalog};
pub use error::{AdmitError, Place, Site};
pub use expansion::Expansion;
pub use function::{Function, FunctionBody, SimpleBody};
pub use graph::{Boundary, Callee, Child, Graph, Node, PortIndex, Wire};
pub use node::own_ports;
pub use tool::{CONTEXT_TOOL, ToolEffect, ToolSignature};

use crate::manifest::{CellKind, ChildCell, Manifest};
use crate::{Digest, ErrorCode, Reason, Result, Text};
use error::refuse;
use expansion::Tally;
use reach::Reach;

/// Admits a manifest and everything it embeds. Each distinct child is checked once.
///
/// # Errors
///
/// The first fault found, and where it is.
pub fn admit(manifest: &Manifest, catalog: &mut dyn Catalog) -> Result<Arc<Graph>, AdmitError> {
    Admission::new(manifest, catalog, &mut BTreeMap::new()).graph(manifest, 0)
}

/// Admits manifests and remembers the results, so that none is looked up or checked again.
///
/// Use one admitter with one catalog, to which things may be added but from which none is taken.
#[derive(Debug, Default)]
pub struct Admitter {
    /// Apart from the children, because a root may be written in another order than its stored copy.
    roots: BTreeMap<Digest, Arc<Graph>>,
    children: BTreeMap<Digest, Arc<Graph>>,
}

impl Admitter {
    /// Like [`admit`], but reuses earlier work.
    ///
    /// # Errors
    ///
    /// As for [`admit`]. Refusals are not remembered.
    pub fn admit(
        &mut self,
        manifest: &Manifest,
        catalog: &mut dyn Catalog,
    ) -> Result<Arc<Graph>, AdmitError> {
        let known = self.roots.get(&manifest.digest());
        if let Some(graph) = known.filter(|graph| graph.manifest.is_clone_of(manifest)) {
            return Ok(graph.clone());
        }
        let mut admission = Admission::new(manifest, catalog, &mut self.children);
        let graph = admission.graph(manifest, 0)?;
        if admission.fetches == 0 {
            self.roots.insert(manifest.digest(), graph.clone());
        }
        Ok(graph)
    }
}

/// The admission of one root.
struct Admission<'a> {
    catalog: &'a mut dyn Catalog,
    admitted: &'a mut BTreeMap<Digest, Arc<Graph>>,
    tally: Tally,
    /// A graph that records a fetch is never reused: its next use finds that child in the store.
    fetches: usize,
}

impl<'a> Admission<'a> {
    fn new(
        root: &Manifest,
        catalog: &'a mut dyn Catalog,
        admitted: &'a mut BTreeMap<Digest, Arc<Graph>>,
    ) -> Self {
        Admission { catalog, admitted, tally: Tally::new(root), fetches: 0 }
    }

    fn graph(&mut self, manifest: &Manifest, depth: usize) -> Result<Arc<Graph>, AdmitError> {
        self.tally.count(manifest, depth)?;
        check_ids(manifest)?;
        let children = (0..manifest.cells().len()).map(|index| self.child(manifest, index, depth + 1));
        let children = children.collect::<Result<Vec<_>, _>>()?;
        connect(manifest, children, self.catalog).map(Arc::new)
    }

    /// Admits what the cell at `index` embeds, if anything.
    fn child(&mut self, parent: &Manifest, index: usize, depth: usize) -> Result<Option<Child>, AdmitError> {
        let cell = &parent.cells()[index];
        let CellKind::Child(embedding) = &cell.kind else { return Ok(None) };
        let here = |error| AdmitError::new(error, parent, Site::Cell(index));
        let below = |fault: AdmitError| fault.below(parent, index);

        let digest = child_digest(&cell.id, embedding).map_err(here)?;
        if let Some(graph) = self.admitted.get(&digest) {
            self.tally.count_again(graph, depth).map_err(below)?;
            return Ok(Some(Child { graph: graph.clone(), fetched_via: None }));
        }
        let (manifest, fetched_via) = self.find(&cell.id, digest, embedding.via.as_ref()).map_err(here)?;
        let fetches = self.fetches;
        let graph = self.graph(&manifest, depth).map_err(below)?;
        if self.fetches == fetches {
            self.admitted.insert(digest, graph.clone());
        }
        Ok(Some(Child { graph, fetched_via }))
    }

    /// The child of cell `id`, and the transport if it had to be fetched.
    fn find(&mut self, id: &str, digest: Digest, via: Option<&Text>) -> Result<(Manifest, Option<Text>)> {
        if let Some(manifest) = self.catalog.manifest(digest)? {
            return Ok((manifest, None));
        }
        let reason = match via {
            None => Reason::ChildMissing { cell: id, digest },
            Some(transport) => match self.catalog.fetch(transport, digest)? {
                Fetched::Found(manifest) => {
                    self.fetches += 1;
                    return Ok((manifest, Some(transport.clone())));
                }
                Fetched::NoBundle => Reason::BundleMissing { cell: id, transport, digest },
                Fetched::NoTransport => Reason::TransportMissing { cell: id, digest, transport },
            },
        };
        Err(reason.into())
    }
}

fn child_digest(id: &str, embedding: &ChildCell) -> Result<Digest> {
    match Digest::parse(&embedding.manifest) {
        Some(digest) => Ok(digest),
        None => refuse(
            ErrorCode::ParseFailed,
            format!(r#"cell "{id}".manifest must be a sha256:<64 lowercase hex> digest"#),
        ),
    }
}

fn check_ids(manifest: &Manifest) -> Result<(), AdmitError> {
    for (index, cell) in manifest.cells().iter().enumerate() {
        if manifest.position(&cell.id) != Some(index) {
            return refuse(ErrorCode::ManifestInvalid, format!(r#"duplicate cell id "{}""#, cell.id))
                .map_err(|error| AdmitError::new(error, manifest, Site::Cell(index)));
        }
    }
    Ok(())
}

/// Checks one manifest whose children are admitted: ports, interface, edges, views, then cycles.
fn connect(
    manifest: &Manifest,
    children: Vec<Option<Child>>,
    catalog: &mut dyn Catalog,
) -> Result<Graph, AdmitError> {
    let at = |site| move |error| AdmitError::new(error, manifest, site);
    let parts = children.iter().flatten().map(|child| child.graph.expansion.embedded(&child.graph.manifest));
    let expansion = parts.fold(Expansion::of(manifest), |total, part| total.with(part, 1));

    let mut nodes = Vec::with_capacity(children.len());
    for (index, (cell, child)) in manifest.cells().iter().zip(children).enumerate() {
        nodes.push(node::resolve(cell, child, catalog).map_err(at(Site::Cell(index)))?);
    }
    let (inputs, outputs) = interface::resolve(manifest, &nodes)?;
    let wires = wire::resolve(manifest, &mut nodes)?;
    let reach = Reach::new(nodes.len(), &wires);
    for (index, cell) in manifest.cells().iter().enumerate() {
        view::check(manifest, &nodes, &reach, index).map_err(at(Site::Cell(index)))?;
        if let CellKind::Agent(agent) = &cell.kind {
            nodes[index].callees =
                node::model_tools(&cell.id, &agent.tools, catalog).map_err(at(Site::Cell(index)))?;
        }
    }
    let order = reach.order().or_else(|on_cycle| {
        refuse(ErrorCode::GraphCycle, "manifest graph contains a cycle; organisms must be acyclic")
            .map_err(at(Site::Cell(on_cycle)))
    })?;
    Ok(Graph { manifest: manifest.clone(), nodes, wires, order, inputs, outputs, expansion })
}
