//! One manifest in the terms of its source: what the author wrote, and which cells each part became.

mod caption;
mod dialogue;
mod fold;
mod operands;

use algal_compiler::line_index::Span;
use algal_compiler::source_map::{MappedCell, Mapper};
use algal_compiler::{Compiler, lower};
use algal_contract::{Manifest, Text};
use caption::Captioner;
use operands::Namer;

use crate::trace::{self, Frame};

/// The program of one run, or of one child run.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The manifest that runs.
    pub manifest: Manifest,
    /// The file that it was written in. A generated wrapper has none.
    pub source: Option<Text>,
    /// Whether the compiler made it for a block, a tool call or a held call, so that it is no file's program.
    pub is_generated: bool,
    /// The child runs that lead to it, outermost first.
    pub frames: Vec<Frame>,
    /// Each cell in manifest order. A wrapper lists none.
    pub cells: Vec<Written>,
    /// For each cell in manifest order, a wrapper's too.
    pub ports: Vec<PortNames>,
    /// What the author wrote.
    pub flow: Flow,
}

/// One cell in the author's words.
#[derive(Clone, Debug)]
pub struct Written {
    /// Where it came from.
    pub mapped: MappedCell,
    /// What it asks and reads.
    pub details: Vec<String>,
}

/// The author's names for the values on one cell's ports.
#[derive(Clone, Debug, Default)]
pub struct PortNames {
    /// The ports that bring it a value. One that only holds it back is left out.
    pub inputs: Vec<PortName>,
    /// The ports on which it gives a value that has a name in the source.
    pub outputs: Vec<PortName>,
}

/// The value on one port.
#[derive(Clone, Debug)]
pub struct PortName {
    /// The port, as the manifest has it.
    pub port: Text,
    /// The value, as the source has it.
    pub name: Text,
    /// For a parameter, its type as the source has it.
    pub ty: Option<String>,
}

/// The steps of one block, each after those that it needs.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// The steps.
    pub steps: Vec<Step>,
    /// What each waits for.
    pub links: Vec<Link>,
}

/// One step needs another, or something inside it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The earlier step.
    pub from: usize,
    /// The later step.
    pub to: usize,
    /// False if it only waits its turn, as tool calls and approvals do.
    pub carries_value: bool,
}

/// One thing that the author wrote.
#[derive(Clone, Debug)]
pub struct Step {
    /// The cell that does its work; for a parameter, that cell and its port.
    pub id: Text,
    /// What it is.
    pub construct: Construct,
    /// The name that its value is given, or `return`.
    pub name: Option<Text>,
    /// Its first words, such as `match ticket.topic`.
    pub head: String,
    /// What it asks, reads or computes.
    pub details: Vec<String>,
    /// The ids of its cells, in manifest order. Those of its parts are not among them.
    pub cells: Vec<Text>,
    /// For a call that the compiler moved into a child, the cell there that takes the arguments.
    pub inner_cell: Option<Text>,
    /// For an agent with a loop, the cell that makes its last turn.
    pub last_turn: Option<Text>,
    /// Where it stands.
    pub span: Span,
    /// The most model calls that it makes, its parts included.
    pub calls: u64,
    /// Its arms, or its body.
    pub parts: Vec<Part>,
}

/// A block inside a step.
#[derive(Clone, Debug)]
pub struct Part {
    /// When it runs.
    pub label: String,
    /// Whether it runs as a child of the step's cell, and not beside it.
    pub is_child: bool,
    /// What it holds.
    pub flow: Flow,
}

/// The kinds of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its keyword")]
pub enum Construct {
    Parameter,
    Expression,
    Assert,
    Generate,
    Agent,
    Decide,
    Approve,
    Call,
    Tool,
    Each,
    Branch,
    Try,
    Repeat,
}

pub(crate) fn outline(compiler: &Compiler, entry: &str, invocation: &str) -> Option<Outline> {
    let db = compiler.db();
    let prefix = if invocation.is_empty() { String::new() } else { format!("{invocation}/") };
    let found = trace::invocation(db, compiler.file(entry)?, &prefix)?;
    let (mapper, captioner) = (Mapper::new(db, found.file), Captioner::new(db, found.file));
    let namer = Namer { captioner: &captioner, root: &lower::lower(db, found.file).plan };
    let written = found
        .plan
        .cells
        .iter()
        .filter(|_| !found.is_wrapper)
        .map(|cell| Written { mapped: mapper.cell(cell), details: captioner.details(cell) });
    Some(Outline {
        manifest: found.manifest,
        source: (!found.is_wrapper).then(|| found.file.key(db).clone()),
        is_generated: found.is_generated,
        frames: found.frames,
        cells: written.collect(),
        ports: found.plan.cells.iter().map(|cell| namer.ports(found.plan, cell)).collect(),
        flow: fold::flow(&captioner, found.plan),
    })
}
