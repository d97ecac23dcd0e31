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
    /// Bytes of their normal forms.
    pub bytes: usize,
    /// How deep the deepest lies; 0 without children.
    pub depth: usize,
}

impl Expansion {
    /// One manifest, without its children.
    pub(super) fn of(manifest: &Manifest) -> Expansion {
        let (cells, edges) = (manifest.cells().len(), manifest.edges().len());
        Expansion { manifests: 1, cells, edges, bytes: manifest.to_value().size(), depth: 0 }
    }

    /// This, with `part` embedded `depth` below the root.
    pub(super) fn with(self, part: Expansion, depth: usize) -> Expansion {
        Expansion {
            manifests: self.manifests + part.manifests,
            cells: self.cells + part.cells,
            edges: self.edges + part.edges,
            bytes: self.bytes + part.bytes,
            depth: self.depth.max(depth + part.depth),
        }
    }

    /// Counts one manifest, without its children.
    pub(super) fn count(&mut self, manifest: &Manifest, depth: usize) -> Result<(), AdmitError> {
        *self = self.with(Expansion::of(manifest), depth);
        self.check().map_err(|error| AdmitError::new(error, manifest, Site::Whole))
    }

    /// Counts one more use of an admitted graph, in one step if it fits.
    pub(super) fn count_again(&mut self, graph: &Graph, depth: usize) -> Result<(), AdmitError> {
        let total = self.with(graph.expansion, depth);
        if total.check().is_ok() {
            *self = total;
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

    fn check(&self) -> Result<()> {
        if self.depth > limits::EXPANDED_DEPTH {
            let message = format!("embedding chain exceeds compile depth {}", limits::EXPANDED_DEPTH);
            refuse(ErrorCode::DepthExceeded, message)
        } else if self.manifests > limits::EXPANDED_MANIFESTS
            || self.cells > limits::EXPANDED_CELLS
            || self.edges > limits::EXPANDED_EDGES
        {
            refuse(ErrorCode::BudgetExhausted, "expanded compilation count budget exceeded")
        } else if self.bytes > limits::EXPANDED_BYTES {
            refuse(ErrorCode::BudgetExhausted, "expanded compilation manifest byte budget exceeded")
        } else {
            Ok(())
        }
    }
}
