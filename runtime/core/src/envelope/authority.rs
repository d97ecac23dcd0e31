//! What the cells that can run are able to touch.

use std::collections::{BTreeMap, BTreeSet};

use algal_contract::Text;
use algal_contract::admit::{Callee, Node, ToolEffect};
use algal_contract::manifest::{Cell, CellKind, PortType, Ports, SlotMode};

use super::{Envelope, Occurrence};

/// What a program can reach. Cells are named by paths with no rounds or items.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Authority {
    /// The `spawn` cells. If there is one, the program is open: it can run manifests that are not known yet.
    pub spawns: BTreeSet<String>,
    /// Each capability class that a port names.
    pub capabilities: BTreeMap<Text, Capability>,
    /// The cells that can call each built-in function.
    pub functions: BTreeMap<Text, BTreeSet<String>>,
    /// Each tool's effect, and the cells that can call it.
    pub tools: BTreeMap<Text, (ToolEffect, BTreeSet<String>)>,
    /// The cells that use each slot, and how.
    pub slots: BTreeMap<Text, Vec<(SlotMode, String)>>,
}

/// Where the handles of one class come from and go.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Capability {
    /// The root's input cells that take one, and the cells whose tools give one.
    pub producers: BTreeSet<String>,
    /// The cells that receive one, or whose tools take one. A cell that only passes it to a child is not among them.
    pub consumers: BTreeSet<String>,
}

/// Whether a program can use a capability.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The graph does not rule out a consumer's running.
    Can,
    /// No run does.
    Cannot,
    /// No known cell does, but a spawned one might.
    Unknown,
}

impl Verdict {
    /// The word that reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Can => "can",
            Verdict::Cannot => "cannot",
            Verdict::Unknown => "unknown",
        }
    }
}

impl Authority {
    /// Whether a capability of this class can be used.
    pub fn verdict(&self, class: &str) -> Verdict {
        match self.capabilities.get(class) {
            Some(capability) if !capability.consumers.is_empty() => Verdict::Can,
            _ if self.spawns.is_empty() => Verdict::Cannot,
            _ => Verdict::Unknown,
        }
    }

    pub(super) fn of(envelope: &Envelope) -> Authority {
        let mut authority = Authority::default();
        for node in envelope.occurrences.iter().flat_map(|at| at.graph.nodes()) {
            for class in classes(&node.inputs).chain(classes(&node.outputs)) {
                authority.capabilities.entry(class).or_default();
            }
        }
        for (at, cell, node) in envelope.runnable() {
            authority.add(at, cell, node);
        }
        authority
    }

    fn add(&mut self, at: &Occurrence, cell: &Cell, node: &Node) {
        let path = at.path_of(&cell.id);
        match &cell.kind {
            CellKind::Input { outputs } if at.depth == 0 => self.produces(&path, outputs),
            CellKind::Slot(slot) => {
                self.slots.entry(slot.name.clone()).or_default().push((slot.mode, path.clone()))
            }
            CellKind::Spawn => _ = self.spawns.insert(path.clone()),
            CellKind::Child(_) => {}
            _ => self.consumes(&path, &node.inputs),
        }
        for (name, callee) in &node.callees {
            let callers = match callee {
                Callee::Function(_) => self.functions.entry(name.clone()).or_default(),
                Callee::Context => self.tool(name, ToolEffect::Read),
                Callee::Tool(tool) => {
                    // A model writes its tools' inputs itself, so it needs no port to present a handle.
                    self.consumes(&path, &tool.inputs);
                    self.produces(&path, &tool.outputs);
                    self.tool(name, tool.effect)
                }
            };
            callers.insert(path.clone());
        }
    }

    fn tool(&mut self, name: &Text, effect: ToolEffect) -> &mut BTreeSet<String> {
        &mut self.tools.entry(name.clone()).or_insert((effect, BTreeSet::new())).1
    }

    fn produces(&mut self, path: &str, ports: &Ports) {
        for class in classes(ports) {
            self.capabilities.entry(class).or_default().producers.insert(path.to_owned());
        }
    }

    fn consumes(&mut self, path: &str, ports: &Ports) {
        for class in classes(ports) {
            self.capabilities.entry(class).or_default().consumers.insert(path.to_owned());
        }
    }
}

fn classes(ports: &Ports) -> impl Iterator<Item = Text> {
    ports.iter().filter_map(|(_, port)| match &port.ty {
        PortType::Cap(class) => Some(class.clone()),
        _ => None,
    })
}
