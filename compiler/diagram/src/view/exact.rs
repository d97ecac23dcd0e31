//! A node for each cell, and an edge for each edge.

use std::collections::BTreeMap;

use algal_analysis::{Outline, PortName, PortNames, Written};
use algal_compiler::PortUse;
use algal_compiler::hir::kebab;
use algal_contract::manifest::{self, Cell, Endpoint, Guard, Port};
use algal_contract::{Error, ErrorCode, Manifest, Result, Text, admit};

use super::{Category, Edge, EdgeKind, Graph, Node, Origin, Ports, cell, ranks};

pub(crate) fn graph(
    manifest: &Manifest,
    admitted: Option<&admit::Graph>,
    outline: Option<&Outline>,
) -> Result<Graph> {
    let links = links(manifest)?;
    let ranks = match ranks(manifest.cells().len(), &links) {
        Ok(ranks) => ranks,
        Err(stuck) => {
            return refuse(format!("a cycle of edges leads to cell \"{}\"", manifest.cells()[stuck].id));
        }
    };
    let written = outline.map_or(&[][..], |outline| &outline.cells);
    let node = |(index, cell): (usize, &Cell)| {
        let known = match admitted.map(|graph| &graph.nodes()[index]) {
            Some(node) => (node.inputs.clone(), node.outputs.clone()),
            None => admit::own_ports(cell).unwrap_or_default(),
        };
        let node = Node { rank: ranks[index], ports: ports(manifest, &cell.id, known), ..cell::node(cell) };
        let node = match outline.and_then(|outline| outline.ports.get(index)) {
            Some(names) => with_names(node, names),
            None => node,
        };
        match written.get(index) {
            Some(written) => labelled(node, written),
            None => node,
        }
    };
    let nodes: Vec<Node> = manifest.cells().iter().enumerate().map(node).collect();
    let edges = manifest.edges().iter().zip(links).map(|(wire, link)| edge(wire, link, &nodes)).collect();
    Ok(Graph { nodes, edges })
}

/// The cells that each edge joins, once every name is known to stand for one cell.
fn links(manifest: &Manifest) -> Result<Vec<(usize, usize)>> {
    let mut cells = manifest.cells().iter().enumerate();
    if let Some((_, twin)) = cells.find(|(index, cell)| manifest.position(&cell.id) != Some(*index)) {
        return refuse(format!("two cells have the id \"{}\"", twin.id));
    }
    let find = |end: &Endpoint, whose: &str| match manifest.position(&end.cell) {
        Some(index) => Ok(index),
        None => refuse(format!("{whose} names {end}, but there is no cell \"{}\"", end.cell)),
    };
    for (_, end) in manifest.interface().iter().flat_map(|both| both.inputs.iter().chain(&both.outputs)) {
        find(end, "the interface")?;
    }
    manifest
        .edges()
        .iter()
        .map(|edge| Ok((find(&edge.from, "an edge")?, find(&edge.to, "an edge")?)))
        .collect()
}

fn ports(manifest: &Manifest, id: &Text, (inputs, outputs): (manifest::Ports, manifest::Ports)) -> Ports {
    let interface = manifest.interface().cloned().unwrap_or_default();
    let with_named = |declared: manifest::Ports, named: Vec<&Endpoint>| {
        let unknown = named.into_iter().filter(|end| end.cell == *id).map(|end| (end.port.clone(), None));
        let declared = declared.iter().map(|(name, port)| (name.clone(), Some(port.clone())));
        unknown.chain(declared).collect::<BTreeMap<Text, Option<Port>>>().into_iter().collect()
    };
    let entries = |entries: &[(Text, Endpoint)], write: fn(&Text, &Text) -> String| {
        let own = entries.iter().filter(|(_, end)| end.cell == *id);
        own.map(|(name, end)| (name, write(name, &end.port)))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    };
    let exposed = interface.inputs.iter().chain(&interface.outputs).map(|(_, end)| end);
    Ports {
        inputs: with_named(inputs, manifest.edges().iter().map(|edge| &edge.to).collect()),
        outputs: with_named(outputs, manifest.edges().iter().map(|edge| &edge.from).chain(exposed).collect()),
        interface_inputs: entries(&interface.inputs, |name, port| format!("{name} → {port}")),
        interface_outputs: entries(&interface.outputs, |name, port| format!("{port} → {name}")),
        names: None,
    }
}

fn with_names(mut node: Node, names: &PortNames) -> Node {
    if node.category == Category::Input {
        let typed = |PortName { name, ty, .. }: &PortName| {
            ty.as_ref().map_or(name.to_string(), |ty| format!("{name}: {ty}"))
        };
        node.details = names.outputs.iter().map(typed).collect();
    }
    node.ports.names = Some(names.clone());
    node
}

fn labelled(node: Node, Written { mapped, details }: &Written) -> Node {
    let shown = match mapped.role {
        _ if !details.is_empty() => details.to_vec(),
        "expression" | "effect-input" | "call-argument" | "repeat-start" | "repeat-until" => {
            vec![mapped.summary.clone()]
        }
        _ if node.category == Category::Input => node.details,
        _ => Vec::new(),
    };
    let says_more = mapped.role != node.kind && !["expression", "tool"].contains(&mapped.role);
    Node {
        head: if says_more {
            format!("{} · {}", node.head, mapped.role.replace('-', " "))
        } else {
            node.head
        },
        label: mapped.title.clone(),
        details: shown,
        origin: Some(Origin {
            span: mapped.span,
            operation: mapped.operation,
            summary: mapped.summary.clone(),
            details: details.to_vec(),
        }),
        ..node
    }
}

fn edge(wire: &manifest::Edge, (from, to): (usize, usize), nodes: &[Node]) -> Edge {
    let produced = nodes[from].ports.outputs.iter().find(|(name, _)| *name == wire.from.port);
    let (kind, caption) = match &wire.guard {
        _ if wire.on_fail => (EdgeKind::Failure, "✕ on failure".to_owned()),
        Some(guard) => (EdgeKind::Guard, format!("◆ if {}", condition(guard))),
        None => (EdgeKind::Data, port_names(wire, &nodes[from], &nodes[to])),
    };
    let carried = if wire.on_fail { Some(Port::JSON) } else { produced.and_then(|(_, port)| port.clone()) };
    Edge { from, to, kind, caption, wire: Some((wire.clone(), carried)) }
}

fn condition(guard: &Guard) -> String {
    match guard {
        Guard::Label(label) => label.to_string(),
        Guard::Field { field, equals } => format!("{field} = {equals}"),
        Guard::Expr(expression) => expression.program().canonical(),
    }
}

/// A port is named where there is a choice of them, by the author's name for its value if there is source.
fn port_names(wire: &manifest::Edge, from: &Node, to: &Node) -> String {
    let (given, taken) = (&wire.from.port, &wire.to.port);
    let has_source = to.ports.names.is_some();
    let is_made_up = |port: &str| has_source && PortUse::of(port) == PortUse::Numbered;
    // The cell that supplies a default stands for its parameter, as a port of the input cell does for another.
    let is_parameter =
        from.kind == "expr" && from.origin.as_ref().is_some_and(|it| it.operation == "default");
    let output = match from.ports.output_name(given) {
        _ if is_parameter => Some(from.label.as_str()),
        _ if from.ports.outputs.len() < 2 => None,
        None if is_made_up(given) => None,
        name => Some(name.unwrap_or(given).as_str()),
    };
    let input = match to.ports.input_name(taken) {
        _ if to.ports.inputs.len() < 2 => None,
        _ if has_source && matches!(PortUse::of(taken), PortUse::Arm | PortUse::Turn) => {
            return "then".to_owned();
        }
        // A parameter may be named `value_1`.
        name if is_made_up(taken) && name.is_none_or(|name| kebab(name) != *taken) => None,
        name => Some(name.unwrap_or(taken).as_str()),
    };
    match (output, input) {
        (Some(output), Some(input)) if output != input => format!("{output} → {input}"),
        (output, input) => output.or(input).unwrap_or_default().to_owned(),
    }
}

pub(crate) fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorCode::ManifestInvalid, message))
}
