//! An admitted manifest, with every name resolved.

use std::sync::Arc;

use super::{Expansion, Function, ToolSignature};
use crate::Text;
use crate::expr::Language;
use crate::manifest::{Cell, Manifest, Ports};

/// A manifest whose cells fit together.
///
/// Nodes have the indices of the manifest's cells, and wires those of its edges.
#[derive(Debug)]
pub struct Graph {
    pub(super) manifest: Manifest,
    pub(super) nodes: Vec<Node>,
    pub(super) wires: Vec<Wire>,
    pub(super) order: Vec<usize>,
    pub(super) inputs: Boundary,
    pub(super) outputs: Boundary,
    pub(super) expansion: Expansion,
}

impl Graph {
    /// The manifest that was admitted.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What admission found out about each cell.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Each cell beside its node.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (&Cell, &Node)> {
        self.manifest.cells().iter().zip(&self.nodes)
    }

    /// Whether any of its cells, or of its children's at any depth, is as `test` asks.
    pub fn any_cell(&self, test: &dyn Fn(&Cell, &Node) -> bool) -> bool {
        self.cells().any(|(cell, node)| {
            test(cell, node) || node.child.as_ref().is_some_and(|child| child.graph.any_cell(test))
        })
    }

    /// Whether, in a run of it, an `algal.expr.v1` cell that runs out of room is evaluated again with more. A large
    /// value that an extended expression makes may pass through any cell.
    pub fn gives_extended_room(&self) -> bool {
        let is_extended = |cell: &Cell, _: &Node| {
            cell.kind.expression().is_some_and(|it| it.language() == Language::Extended)
        };
        self.manifest().budgets().gives_extended_room() || self.any_cell(&is_extended)
    }

    /// The two ends of each edge.
    pub fn wires(&self) -> &[Wire] {
        &self.wires
    }

    /// The indices of the cells in the order in which a run handles them: pass after pass over the
    /// manifest, taking each cell whose producers have all been taken.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The interface's inputs; none if there is no interface.
    pub fn inputs(&self) -> &Boundary {
        &self.inputs
    }

    /// The interface's outputs; none if there is no interface.
    pub fn outputs(&self) -> &Boundary {
        &self.outputs
    }

    /// The size of this graph with every child written out.
    pub fn expansion(&self) -> Expansion {
        self.expansion
    }
}

/// What admission found out about one cell.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Node {
    /// Its input ports, declared or inherited.
    pub inputs: Ports,
    /// Its output ports, declared or inherited.
    pub outputs: Ports,
    /// The indices of the edges into it, ascending.
    pub incoming: Vec<usize>,
    /// Whether a failure edge leaves it, so that its failure does not end the run.
    pub handled: bool,
    /// What it can call: the one callee of an `fn` or `tool` cell, or a model's `tools`, in order.
    pub callees: Vec<(Text, Callee)>,
    /// The manifest that an `organism`, `repeat` or `each` cell embeds.
    pub child: Option<Child>,
}

impl Node {
    /// The callee with this name.
    pub fn callee(&self, name: &str) -> Option<&Callee> {
        self.callees.iter().find(|(declared, _)| declared == name).map(|(_, callee)| callee)
    }
}

/// What the name of a function or tool stands for.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A built-in function.
    Function(&'static Function),
    /// One of the host's tools.
    Tool(Arc<ToolSignature>),
    /// The reserved tool [`super::CONTEXT_TOOL`], which every host admits.
    Context,
}

/// An embedded manifest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Child {
    /// The child, shared between the cells that embed it.
    pub graph: Arc<Graph>,
    /// The transport, only if the child was really fetched through it for this cell.
    pub fetched_via: Option<Text>,
}

/// The two ends of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wire {
    /// One of the producer's outputs.
    pub from: PortIndex,
    /// One of the consumer's inputs.
    pub to: PortIndex,
}

/// A port of a cell, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortIndex {
    /// An index into [`Graph::nodes`].
    pub cell: usize,
    /// An index into that node's inputs or outputs.
    pub port: usize,
}

/// One side of an interface, in written order.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Boundary {
    /// The interface's names, each with the type of its target.
    pub ports: Ports,
    /// The target of each name. On either side it is an output port, for an input that of an `input` cell.
    pub targets: Vec<PortIndex>,
}
