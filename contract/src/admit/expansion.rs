//! The limits on a manifest with all its children written out.

use super::Graph;
use super::error::{AdmitError, Site, refuse};
use crate::manifest::{Manifest, limits};
use crate::{ErrorCode, Result};

/// The size of a manifest with each child counted at every use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expansion {
    /// Manifests, the root included.
    pub manifests: usize,
    /// Their cells.
    pub cells: usize,
    /// Their edges.
    pub edges: usize,
    /// Bytes of the children's normal forms. The root's own are measured only near the limit.
    pub child_bytes: usize,
    /// How deep the deepest lies; 0 without children.
    pub depth: usize,
}

impl Expansion {
    /// One manifest, without its children.
    pub(super) fn of(manifest: &Manifest) -> Expansion {
        let (cells, edges) = (manifest.cells().len(), manifest.edges().len());
        Expansion { manifests: 1, cells, edges, child_bytes: 0, depth: 0 }
    }

    /// That of `manifest`, as a part of another's.
    pub(super) fn embedded(self, manifest: &Manifest) -> Expansion {
        Expansion { child_bytes: self.child_bytes + manifest.size(), ..self }
    }

    /// This, with `part` embedded `depth` below the root.
    pub(super) fn with(self, part: Expansion, depth: usize) -> Expansion {
        Expansion {
            manifests: self.manifests + part.manifests,
            cells: self.cells + part.cells,
            edges: self.edges + part.edges,
            child_bytes: self.child_bytes + part.child_bytes,
            depth: self.depth.max(depth + part.depth),
        }
    }
}

/// What the admission of one root has met so far.
pub(super) struct Tally {
    root: Manifest,
    total: Expansion,
}

impl Tally {
    pub(super) fn new(root: &Manifest) -> Tally {
        Tally { root: root.clone(), total: Expansion::default() }
    }

    /// Counts one manifest, without its children.
    pub(super) fn count(&mut self, manifest: &Manifest, depth: usize) -> Result<(), AdmitError> {
        let own = Expansion::of(manifest);
        self.total = self.total.with(if depth == 0 { own } else { own.embedded(manifest) }, depth);
        self.check(self.total).map_err(|error| AdmitError::new(error, manifest, Site::Whole))
    }

    /// Counts one more use of an admitted child, in one step if it fits.
    pub(super) fn count_again(&mut self, graph: &Graph, depth: usize) -> Result<(), AdmitError> {
        let total = self.total.with(graph.expansion.embedded(&graph.manifest), depth);
        if self.check(total).is_ok() {
            self.total = total;
            return Ok(());
        }
        // Which limit strikes first decides the message, so follow the one path on which it does.
        self.count(&graph.manifest, depth)?;
        for (index, node) in graph.nodes.iter().enumerate() {
            if let Some(child) = &node.child {
                self.count_again(&child.graph, depth + 1)
                    .map_err(|fault| fault.below(&graph.manifest, index))?;
            }
        }
        Ok(())
    }

    fn check(&self, total: Expansion) -> Result<()> {
        if total.depth > limits::EXPANDED_DEPTH {
            let message = format!("embedding chain exceeds compile depth {}", limits::EXPANDED_DEPTH);
            refuse(ErrorCode::DepthExceeded, message)
        } else if total.manifests > limits::EXPANDED_MANIFESTS
            || total.cells > limits::EXPANDED_CELLS
            || total.edges > limits::EXPANDED_EDGES
        {
            refuse(ErrorCode::BudgetExhausted, "expanded compilation count budget exceeded")
        } else if total.child_bytes + limits::MANIFEST_BYTES > limits::EXPANDED_BYTES
            && total.child_bytes + self.root.size() > limits::EXPANDED_BYTES
        {
            refuse(ErrorCode::BudgetExhausted, "expanded compilation manifest byte budget exceeded")
        } else {
            Ok(())
        }
    }
}
