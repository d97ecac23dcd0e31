//! The one model from which every format is written.

pub(crate) mod attempts;
mod cell;
pub(crate) mod exact;
mod rank;
pub(crate) mod run;
pub(crate) mod source;
mod words;

use algal_analysis::{Frame, PortNames};
use algal_compiler::Span;
use algal_contract::manifest::{self, Port};
use algal_contract::receipt::{self, Failure, Status, Work};
use algal_contract::{Digest, Error, Manifest, Receipt, Text};
use rank::ranks;

/// How closely a diagram follows the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// A node for each cell and an edge for each edge.
    Exact,
    /// A node for each thing that the author wrote.
    Source,
}

/// A program, or one child run of it, ready to be written out.
#[derive(Debug)]
pub struct Diagram {
    /// Which view it is.
    pub view: View,
    /// The manifest shown.
    pub manifest: Manifest,
    /// Its nodes and edges.
    pub graph: Graph,
    /// The key of the file that spans point into, and the digest of its text.
    pub source: Option<(Text, Digest)>,
    pub(crate) run: Option<Run>,
    pub(crate) focus: Option<Focus>,
}

/// The root run.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) digest: Digest,
    pub(crate) outcome: receipt::Outcome,
    pub(crate) failure: Option<Failure>,
    work: Work,
}

#[derive(Debug)]
pub(crate) struct Focus {
    pub(crate) path: Text,
    pub(crate) root: Digest,
    pub(crate) frames: Vec<Frame>,
    pub(crate) is_generated: bool,
}

/// Nodes that stand side by side. No edge leaves it.
#[derive(Debug, Default)]
pub struct Graph {
    /// In written order.
    pub nodes: Vec<Node>,
    /// In written order.
    pub edges: Vec<Edge>,
}

/// A cell, or something that the author wrote.
#[derive(Debug, Default)]
pub struct Node {
    /// Unique in the diagram. In the exact view it is the cell's id.
    pub id: Text,
    /// The kind of cell, or of construct.
    pub kind: &'static str,
    /// How it is drawn.
    pub category: Category,
    /// What it does, in a few words.
    pub head: String,
    /// Its name. An unnamed part of a block has none.
    pub label: String,
    /// Its prompt, its limits and the like.
    pub details: Vec<String>,
    /// The most model calls that it can make, where that is known and above zero.
    pub calls: Option<u64>,
    /// How many nodes lie before it on the longest path.
    pub rank: usize,
    /// The cell that does its work.
    pub main_cell: Text,
    /// All the cells that it stands for, in manifest order.
    pub cells: Vec<Text>,
    /// Where it was written.
    pub origin: Option<Origin>,
    /// What the run made of it.
    pub outcome: Option<Outcome>,
    /// Its arms, or its body.
    pub groups: Vec<Group>,
    /// For a call that runs in a child of its main cell, the cell there that takes the arguments.
    pub(crate) inner_cell: Option<Text>,
    /// For an agent whose main cell is a loop, the cell that makes its last turn.
    pub(crate) last_turn: Option<Text>,
    pub(crate) ports: Ports,
}

/// Each port with its type, if that is known, and the interface entries on the cell.
#[derive(Debug, Default)]
pub(crate) struct Ports {
    pub(crate) inputs: Vec<(Text, Option<Port>)>,
    pub(crate) outputs: Vec<(Text, Option<Port>)>,
    pub(crate) interface_inputs: Vec<String>,
    pub(crate) interface_outputs: Vec<String>,
    /// In the exact view of source, what the author calls their values.
    pub(crate) names: Option<PortNames>,
}

/// The place of a node in its file.
#[derive(Debug)]
pub struct Origin {
    /// The text that it covers.
    pub span: Span,
    pub(crate) operation: &'static str,
    pub(crate) summary: String,
    pub(crate) details: Vec<String>,
}

/// What became of a node, over every time that it was reached.
#[derive(Debug)]
pub struct Outcome {
    /// The gravest way in which it ended.
    pub status: Status,
    /// The receipt's paths for its cells.
    pub paths: Vec<Text>,
    /// How often it ran.
    pub runs: u64,
    /// The units that it spent.
    pub work: u64,
    /// The model attempts and tool calls made in it.
    pub attempts: u64,
    /// Whether the receipt has attempts that may be its own, but does not say whose they are.
    pub may_have_more_attempts: bool,
    /// The rounds that a `repeat` began.
    pub rounds: Option<u64>,
    /// The turns that an `agent` began.
    pub turns: Option<u64>,
    /// The items that an `each` began.
    pub items: Option<u64>,
    /// Its failure, as recorded.
    pub failure: Option<Error>,
    /// Why it failed, in a sentence that starts with the item if it failed in one.
    pub cause: Option<String>,
}

/// A block inside a node.
#[derive(Debug)]
pub struct Group {
    /// When it runs.
    pub label: String,
    /// Whether it runs as a child of the node's main cell, and not beside it.
    pub is_child: bool,
    /// What it holds.
    pub graph: Graph,
}

/// A value on its way from one node to another.
#[derive(Debug)]
pub struct Edge {
    /// The producer's place among the graph's nodes.
    pub from: usize,
    /// The consumer's.
    pub to: usize,
    /// What it carries.
    pub kind: EdgeKind,
    /// The little that a picture says about it, if anything.
    pub caption: String,
    /// In the exact view, the manifest's edge and the type of its value.
    pub(crate) wire: Option<(manifest::Edge, Option<Port>)>,
}

/// What an edge carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// A value.
    Data,
    /// A value, if a condition holds.
    Guard,
    /// Its producer's failure.
    Failure,
}

/// The families of node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Category {
    /// Arguments.
    Input,
    /// Computation.
    #[default]
    Pure,
    /// A model call.
    Model,
    /// An approval or a search.
    Effect,
    /// A host tool.
    Tool,
    /// Something that runs other cells.
    Composition,
    /// The store.
    State,
}

impl View {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            View::Exact => "exact",
            View::Source => "source",
        }
    }
}

impl Category {
    /// The word that every format uses.
    pub fn as_str(self) -> &'static str {
        match self {
            Category::Input => "input",
            Category::Pure => "pure",
            Category::Model => "model",
            Category::Effect => "effect",
            Category::Tool => "tool",
            Category::Composition => "composition",
            Category::State => "state",
        }
    }
}

impl Run {
    pub(crate) fn of(receipt: &Receipt) -> Run {
        Run {
            digest: receipt.digest,
            outcome: receipt.outcome,
            failure: receipt.failure.clone(),
            work: receipt.work,
        }
    }
}

impl Ports {
    /// The author's name for what arrives on a port.
    pub(crate) fn input_name(&self, port: &str) -> Option<&Text> {
        self.names.as_ref()?.inputs.iter().find(|it| it.port == port).map(|it| &it.name)
    }

    /// The author's name for what leaves on a port.
    pub(crate) fn output_name(&self, port: &str) -> Option<&Text> {
        self.names.as_ref()?.outputs.iter().find(|it| it.port == port).map(|it| &it.name)
    }
}

impl Graph {
    /// Its nodes and those inside them, each before its groups.
    pub fn all_nodes(&self) -> Vec<&Node> {
        let mut all = Vec::new();
        for node in &self.nodes {
            all.push(node);
            all.extend(node.groups.iter().flat_map(|group| group.graph.all_nodes()));
        }
        all
    }
}
