//! `algal.diagram.v1`.

use algal_analysis::{Frame, Site};
use algal_compiler::{COMPILER_VERSION, PROFILE};
use algal_contract::manifest::{Endpoint, Port};
use algal_contract::receipt::Failure;
use algal_contract::{Text, Value, value};

use crate::view::{Diagram, Edge, EdgeKind, Focus, Graph, Node, Origin, Outcome, Run, View};

impl Diagram {
    /// The document.
    pub fn to_value(&self) -> Value {
        let (nodes, edges) = self.members(&self.graph);
        let source = |(_, digest): &(Text, _)| value!({ "digest": *digest, "compilerVersion": COMPILER_VERSION, "profile": PROFILE });
        Value::of_present([
            ("contract", Some("algal.diagram.v1".into())),
            ("view", Some(self.view.as_str().into())),
            ("name", Some(self.manifest.name().into())),
            ("key", Some(self.manifest.key().into())),
            ("manifestDigest", Some(self.manifest.digest().into())),
            ("budgets", Some(self.manifest.budgets().to_value())),
            ("nodes", Some(nodes)),
            ("edges", Some(edges)),
            ("source", self.source.as_ref().map(source)),
            ("receipt", self.run.as_ref().map(receipt)),
            ("scope", self.focus.as_ref().map(|focus| self.scope(focus))),
        ])
    }

    fn members(&self, graph: &Graph) -> (Value, Value) {
        let mut nodes: Vec<&Node> = graph.nodes.iter().collect();
        if self.view == View::Exact {
            nodes.sort_by_key(|node| &node.id);
        }
        let edges = graph.edges.iter().enumerate().map(|(index, one)| edge(index, one, graph));
        (nodes.into_iter().map(|node| self.node(node)).collect(), edges.collect())
    }

    fn node(&self, node: &Node) -> Value {
        let exact = |value: Value| (self.view == View::Exact).then_some(value);
        let folded = |value: Value| (self.view == View::Source).then_some(value);
        let groups = node.groups.iter().map(|group| {
            let (nodes, edges) = self.members(&group.graph);
            value!({ "label": &group.label, "nodes": nodes, "edges": edges })
        });
        let outcome = node.outcome.as_ref();
        Value::of_present([
            ("id", Some((&node.id).into())),
            ("kind", Some(node.kind.into())),
            ("category", Some(node.category.as_str().into())),
            ("label", Some(node.name().into())),
            ("details", Some(node.details.iter().collect())),
            ("rank", Some(node.rank.into())),
            ("inputs", exact(ports(&node.ports.inputs))),
            ("outputs", exact(ports(&node.ports.outputs))),
            ("interfaceInputs", exact(node.ports.interface_inputs.iter().collect())),
            ("interfaceOutputs", exact(node.ports.interface_outputs.iter().collect())),
            ("cells", folded(node.cells.iter().collect())),
            ("maxAgentCalls", folded(node.calls.unwrap_or(0).into())),
            ("groups", folded(groups.collect())),
            ("source", node.origin.as_ref().map(|origin| annotation(node, origin))),
            ("status", outcome.map(|outcome| outcome.status.as_str().into())),
            ("evidence", outcome.map(evidence)),
            ("work", outcome.map(|outcome| outcome.work.into())),
            (
                "attempts",
                outcome.filter(|it| !it.may_have_more_attempts).map(|outcome| outcome.attempts.into()),
            ),
        ])
    }

    fn scope(&self, focus: &Focus) -> Value {
        Value::of_present([
            ("rootManifestDigest", Some(focus.root.into())),
            ("rootReceiptDigest", self.run.as_ref().map(|run| run.digest.into())),
            ("invocationPath", Some((&focus.path).into())),
            ("source", self.source.as_ref().map(|(key, _)| key.into())),
            ("generated", Some(self.source.is_none().into())),
            ("frames", Some(focus.frames.iter().map(frame).collect())),
        ])
    }
}

fn ports(ports: &[(Text, Option<Port>)]) -> Value {
    ports.iter().map(|(name, port)| value!({ "name": name, "type": port_type(port) })).collect()
}

fn port_type(port: &Option<Port>) -> Value {
    port.as_ref().map_or(Value::Null, Port::to_value)
}

fn annotation(node: &Node, Origin { span, operation, summary, details, .. }: &Origin) -> Value {
    let details: Value = details.iter().collect();
    value!({ "title": node.name(), "operation": *operation, "summary": summary, "details": details, "span": span.to_value() })
}

fn evidence(outcome: &Outcome) -> Value {
    Value::of_present([
        ("rounds", outcome.rounds.map(Value::from)),
        ("turns", outcome.turns.map(Value::from)),
        ("items", outcome.items.map(Value::from)),
        ("failure", outcome.failure.as_ref().map(|error| error.to_value())),
    ])
}

fn edge(index: usize, edge: &Edge, graph: &Graph) -> Value {
    let id = format!("e{index}");
    let Some((wire, carried)) = &edge.wire else {
        return value!({ "id": id, "from": &graph.nodes[edge.from].id, "to": &graph.nodes[edge.to].id, "kind": "data" });
    };
    let end = |end: &Endpoint| value!({ "cell": &end.cell, "port": &end.port });
    let ports = format!("{} → {}", wire.from.port, wire.to.port);
    Value::of_present([
        ("id", Some(id.into())),
        ("from", Some(end(&wire.from))),
        ("to", Some(end(&wire.to))),
        ("guard", wire.guard.as_ref().map(|guard| guard.to_value())),
        ("kind", Some(if wire.on_fail { "failure" } else { "data" }.into())),
        ("type", Some(port_type(carried))),
        (
            "label",
            Some(
                if edge.kind == EdgeKind::Data { ports } else { format!("{ports} {}", edge.caption) }.into(),
            ),
        ),
    ])
}

fn receipt(run: &Run) -> Value {
    let failure = |Failure { error, path }: &Failure| {
        Value::of_present([
            ("code", Some(error.code.as_str().into())),
            ("message", Some((&error.message).into())),
            ("path", path.as_ref().map(Value::from)),
        ])
    };
    Value::of_present([
        ("digest", Some(run.digest.into())),
        ("outcome", Some(run.outcome.as_str().into())),
        ("verification", Some("digest-bound".into())),
        ("failure", run.failure.as_ref().map(failure)),
    ])
}

fn frame(frame: &Frame) -> Value {
    let location = |Site { source, cell, .. }: &Site| {
        let annotation = cell.annotation();
        value!({ "source": source, "cellId": &cell.id, "role": cell.role, "span": cell.span.to_value(), "annotation": annotation })
    };
    Value::of_present([
        ("path", Some((&frame.path).into())),
        ("kind", Some(frame.kind.as_str().into())),
        ("manifestDigest", Some(frame.manifest_digest.into())),
        ("index", frame.index.map(Value::from)),
        ("location", frame.caller.as_ref().map(location)),
    ])
}
