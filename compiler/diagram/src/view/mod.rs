//! The one model from which every format is written.

mod cell;
pub(crate) mod exact;
pub(crate) mod run;
pub(crate) mod source;

use algal_compiler::{Frame, Measure, Span};
use algal_contract::manifest::{self, CellKind, ChildMode, Port};
use algal_contract::receipt::{self, Failure, Status, Work};
use algal_contract::{Digest, Error, Manifest, Receipt, Text};

use crate::text::counted;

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
    pub(crate) ports: Ports,
}

/// Each port with its type, if that is known, and the interface entries on the cell.
#[derive(Debug, Default)]
pub(crate) struct Ports {
    pub(crate) inputs: Vec<(Text, Option<Port>)>,
    pub(crate) outputs: Vec<(Text, Option<Port>)>,
    pub(crate) interface_inputs: Vec<String>,
    pub(crate) interface_outputs: Vec<String>,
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
    /// The rounds of a `repeat`, when more than one.
    pub rounds: Option<u64>,
    /// The items of an `each`.
    pub items: Option<u64>,
    /// Why it failed.
    pub failure: Option<Error>,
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

impl Diagram {
    /// The program's name, and which child run of it is shown.
    pub fn title(&self) -> String {
        match &self.focus {
            Some(focus) => format!("{} at {}", self.manifest.name(), focus.path),
            None => self.manifest.name().to_string(),
        }
    }

    /// The budget or, with a receipt, how the run ended.
    pub(crate) fn subtitle(&self) -> String {
        let calls = |amount| Measure::AgentCalls.words(amount);
        let Some(Run { outcome, work, .. }) = &self.run else {
            return format!("budget: {}", calls(self.manifest.budgets().max_agent_calls));
        };
        let whole = if self.focus.is_some() { "whole run" } else { "run" };
        format!("{whole} {outcome}: {}, {}", calls(work.agent_calls), Measure::Work.words(work.units))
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

impl Node {
    /// Its head, marked if it calls a model.
    pub(crate) fn marked_head(&self) -> String {
        if self.category == Category::Model { format!("✦ {}", self.head) } else { self.head.clone() }
    }

    pub(crate) fn bound(&self) -> Option<String> {
        self.calls.map(|calls| format!("≤ {}", counted(calls, "call")))
    }

    /// A word for it that is never empty.
    pub(crate) fn name(&self) -> &str {
        let words = [&self.label, &self.head].into_iter().chain(&self.details);
        words.map(String::as_str).find(|word| !word.is_empty()).unwrap_or(self.kind)
    }
}

impl Outcome {
    pub(crate) fn summary(&self) -> String {
        let mark = match self.status {
            Status::Committed => '✓',
            Status::Skipped => '–',
            Status::Failed => '✕',
            Status::Suspended => '‖',
        };
        let counts = [
            (self.runs > 1).then(|| counted(self.runs, "run")),
            self.items.map(|items| counted(items, "item")),
            self.rounds.map(|rounds| counted(rounds, "round")),
            (self.attempts > 0).then(|| counted(self.attempts, "attempt")),
            (self.work > 0).then(|| format!("work {}", self.work)),
        ];
        counts
            .into_iter()
            .flatten()
            .fold(format!("{mark} {}", self.status), |text, count| text + " · " + &count)
    }
}

/// For each node, the length of the longest path to it. A cycle leaves some node without one.
fn ranks(count: usize, links: &[(usize, usize)]) -> Result<Vec<usize>, usize> {
    let mut ranks = vec![0; count];
    let mut waiting = vec![0; count];
    links.iter().for_each(|(_, to)| waiting[*to] += 1);
    let mut ready: Vec<usize> = (0..count).filter(|node| waiting[*node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &(_, to) in links.iter().filter(|(from, _)| *from == node) {
            ranks[to] = ranks[to].max(ranks[node] + 1);
            waiting[to] -= 1;
            ready.extend((waiting[to] == 0).then_some(to));
        }
    }
    waiting.iter().position(|left| *left > 0).map_or(Ok(ranks), Err)
}

/// The path of some child run, as an example of a focus.
pub(crate) fn first_child(manifest: &Manifest) -> Option<String> {
    manifest.cells().iter().find_map(|cell| match &cell.kind {
        CellKind::Child(child) => Some(match child.mode {
            ChildMode::Once => cell.id.to_string(),
            ChildMode::Repeat(_) => format!("{}/r0", cell.id),
            ChildMode::Each(_) => format!("{}/i0", cell.id),
        }),
        _ => None,
    })
}
